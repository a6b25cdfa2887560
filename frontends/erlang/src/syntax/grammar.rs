//! What becomes of each kind of tree-sitter node.

use std::sync::LazyLock;

use deadlock_model::{GapKind, Name};
use tree_sitter::Language;

use super::Kind;

pub(super) enum Rule {
    Keep(Kind),
    /// Its kind depends on the token between its operands.
    WithToken(fn(Name) -> Kind),
    /// Its children take its place.
    Unwrap,
    Parentheses,
    /// An attribute that the grammar does not know. Its first child is its name.
    NamedAttribute,
    /// A literal or a variable, made from its text.
    Leaf(fn(&str) -> Kind),
    Token(Name),
    /// A token that separates the children of a `try` or a `maybe`.
    Keyword,
    Skip,
    Error,
}

pub(super) fn language() -> Language {
    tree_sitter_erlang::LANGUAGE.into()
}

pub(super) fn rule(kind_id: u16) -> &'static Rule {
    static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
        let language = language();
        let rule = |id| match language.node_kind_for_id(id).unwrap_or_default() {
            name if language.node_kind_is_named(id) => named_rule(name),
            "of" | "else" => Rule::Keyword,
            token => Rule::Token(token.into()),
        };
        (0..language.node_kind_count() as u16).map(rule).collect()
    });
    // The id of an error node lies outside the grammar's own.
    RULES.get(usize::from(kind_id)).unwrap_or(&Rule::Error)
}

fn named_rule(name: &str) -> Rule {
    use super::literals;
    match name {
        "atom" => Rule::Leaf(literals::atom),
        "var" => Rule::Leaf(literals::variable),
        "integer" => Rule::Leaf(literals::integer),
        "float" => Rule::Leaf(literals::float),
        "char" => Rule::Leaf(literals::character),
        "string" => Rule::Leaf(literals::string),
        "binary_op_expr" | "unary_op_expr" => Rule::WithToken(Kind::Operator),
        "generator" | "b_generator" | "map_generator" => Rule::WithToken(Kind::Generator),
        "map_field" => Rule::WithToken(Kind::Association),
        "paren_expr" => Rule::Parentheses,
        "wild_attribute" => Rule::NamedAttribute,
        "anon_record_expr" | "anon_record_field_expr" | "anon_record_update_expr" => {
            Rule::Leaf(|_| {
                Kind::Unreadable(
                    GapKind::Construct,
                    "Records without a name are not modelled.".into(),
                )
            })
        }
        "arity" | "attr_name" | "field_expr" | "fun_decl" | "module" | "record_field_name"
        | "record_name" | "remote_module" => Rule::Unwrap,
        "comment"
        | "deprecated_attribute"
        | "export_record_attribute"
        | "export_type_attribute"
        | "feature_attribute"
        | "field_type"
        | "file_attribute"
        | "import_record_attribute"
        | "nominal"
        | "opaque"
        | "shebang"
        | "spec"
        | "type_alias"
        | "type_guards" => Rule::Skip,
        "record_decl" => Rule::Keep(Kind::Attribute("record".into())),
        "callback" => Rule::Keep(Kind::Attribute(name.into())),
        "compile_options_attribute" => Rule::Keep(Kind::Attribute("compile".into())),
        _ => match name.strip_prefix("pp_").or(name.strip_suffix("_attribute")) {
            Some(attribute) => Rule::Keep(Kind::Attribute(attribute.into())),
            None => Rule::Keep(kind(name)),
        },
    }
}

fn kind(name: &str) -> Kind {
    match name {
        "anonymous_fun" => Kind::Fun,
        "bin_element" => Kind::Segment,
        "binary" => Kind::Binary,
        "binary_comprehension" => Kind::BinaryComprehension,
        "bit_size_expr" => Kind::Size,
        "bit_type_list" => Kind::Types,
        "bit_type_unit" => Kind::Unit,
        "block_expr" | "clause_body" => Kind::Body,
        "call" => Kind::Call,
        "case_expr" => Kind::Case,
        "catch_clause" => Kind::CatchClause,
        "catch_expr" => Kind::Catch,
        "concatables" => Kind::Concatenation,
        "cond_match_expr" => Kind::MaybeMatch,
        "cr_clause" | "if_clause" => Kind::Clause,
        "expr_args" | "macro_call_args" | "replacement_parens" | "var_args" => Kind::Arguments,
        "external_fun" => Kind::RemoteFun,
        "fa" => Kind::NameAndArity,
        "fun_clause" => Kind::FunClause,
        "function_clause" => Kind::FunctionClause,
        "guard" | "replacement_guard_or" => Kind::Guard,
        "guard_clause" | "replacement_guard_and" => Kind::Conjunction,
        "if_expr" => Kind::If,
        "internal_fun" => Kind::LocalFun,
        "lc_exprs" => Kind::Qualifiers,
        "lc_or_zc_expr" => Kind::Zip,
        "list" => Kind::List,
        "list_comprehension" => Kind::ListComprehension,
        "macro_call_expr" => Kind::Macro,
        "macro_expr" | "replacement_expr_guard" => Kind::Guarded,
        "macro_lhs" => Kind::MacroHead,
        "macro_string" => Kind::Stringify,
        "map_comprehension" => Kind::MapComprehension,
        "map_expr" => Kind::Map,
        "map_expr_update" => Kind::MapUpdate,
        "match_expr" => Kind::Match,
        "maybe_expr" => Kind::Maybe,
        "pipe" => Kind::Cons,
        "qualified_record_name" => Kind::QualifiedName,
        "receive_after" | "try_after" => Kind::After,
        "receive_expr" => Kind::Receive,
        "record_expr" | "qualified_record_expr" => Kind::Record,
        "record_field" => Kind::Field,
        "record_field_expr" | "qualified_record_field_expr" => Kind::RecordAccess,
        "record_index_expr" => Kind::RecordIndex,
        "record_update_expr" | "qualified_record_update_expr" => Kind::RecordUpdate,
        "remote" => Kind::Remote,
        "replacement_cr_clauses" | "replacement_function_clauses" => Kind::Clauses,
        "try_class" => Kind::Class,
        "try_expr" => Kind::Try,
        "try_stack" => Kind::Stack,
        "tuple" => Kind::Tuple,
        "type_sig" => Kind::TypeSignature,
        _ => Kind::Other,
    }
}
