//! Names a wait in a way that neither its line nor its layout changes.

use deadlock_model::{Callee, Clause, Expr, Function, Instr, Label, Literal, Pattern, Site, Span};
use petgraph::algo::dominators::simple_fast;
use petgraph::graph::DiGraph;
use serde::{Deserialize, Serialize};

use crate::input::ada_sources;
use crate::input::comments::comments;
use crate::input::languages::Language;
use crate::results::sources::Sources;

/// It is part of the baseline's format: a change to what it holds needs a new version of that.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Landmark {
    pub function: String,
    /// The tags of the clauses that the wait lies in, outermost first.
    pub clause: String,
    /// What is called, with the tags of its arguments.
    pub operation: String,
}

impl Landmark {
    pub fn of(sources: &Sources, site: Site) -> Self {
        match sources.program.function(site.function).traits.qualified {
            true => {
                let function = sources.function_name(site.function);
                Self::of_text(sources, function, sources.program.span(site))
            }
            false => Self::of_tags(sources, site),
        }
    }

    /// In Ada and C, the model names objects and entries by numbers that any declaration can shift.
    pub fn of_text(sources: &Sources, function: String, span: Span) -> Self {
        let file = &sources.program.files[span.file.0 as usize];
        let text = (file.text.get(span.start as usize..span.end as usize)).unwrap_or_default();
        let is_ada =
            ada_sources::is_source(&file.path) || ada_sources::is_source_if_named(&file.path);
        let (function, operation) = match is_ada {
            true => (
                function.to_lowercase(),
                tokens(text, Language::Ada).to_lowercase(),
            ),
            false => (function, tokens(text, Language::C)),
        };
        Self {
            function,
            clause: String::new(),
            operation,
        }
    }

    fn of_tags(sources: &Sources, site: Site) -> Self {
        let program = sources.program;
        let tags = |args: &[Expr]| joined(args.iter().filter_map(expr_tag));
        let operation = match program.instr(site) {
            Instr::Call { callee, args, .. } => {
                let name = match &**callee {
                    Callee::Direct(function) => program.qualified_name(*function),
                    Callee::Foreign { module, name, .. } => {
                        deadlock_model::function_name(module, name)
                    }
                    Callee::Value(_) | Callee::Spread(_) => "apply".into(),
                };
                format!("{name}({})", tags(args))
            }
            Instr::Receive(receive) => {
                let mut tags = Vec::from_iter(receive.clauses.iter().flat_map(clause_tags));
                tags.sort();
                format!("receive({})", joined(tags))
            }
            Instr::Op { args, .. } => format!("wait({})", tags(args)),
            _ => String::new(),
        };
        Self {
            function: sources.function_name(site.function),
            clause: joined(enclosing_tags(program.function(site.function), site.label)),
            operation,
        }
    }
}

/// The code without comments, and with a blank only between two words.
fn tokens(text: &str, language: Language) -> String {
    let mut code = text.to_owned();
    for comment in comments(text, language).into_iter().rev() {
        code.replace_range(comment, " ");
    }
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut tokens = String::new();
    for piece in code.split_whitespace() {
        if tokens.ends_with(is_in_word) && piece.starts_with(is_in_word) {
            tokens.push(' ');
        }
        tokens.push_str(piece);
    }
    tokens
}

fn joined(tags: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(tags).join(", ")
}

fn enclosing_tags(function: &Function, label: Label) -> Vec<String> {
    let labels = 0..function.code.len() as Label;
    let edges = labels.flat_map(|from| {
        let successors = function.successors(from).into_iter();
        successors.map(move |to| (from, to))
    });
    let mut graph = DiGraph::<(), ()>::from_edges(edges);
    while graph.node_count() < function.code.len() {
        graph.add_node(());
    }
    let dominators = simple_fast(&graph, 0.into());
    let above = dominators.dominators(label.into()).into_iter().flatten();
    let mut path = Vec::from_iter(above.map(|node| node.index() as Label));
    path.reverse();
    let tags = path.windows(2).filter_map(|pair| {
        let clauses = function.code[pair[0] as usize].clauses();
        // Past the function's head, a lone clause is mostly a match in an earlier statement.
        let is_choice = pair[0] == 0 || clauses.len() > 1;
        (clauses.iter()).find(|clause| is_choice && clause.target == pair[1])
    });
    tags.flat_map(clause_tags).collect()
}

fn clause_tags(clause: &Clause) -> impl Iterator<Item = String> {
    clause.patterns.iter().filter_map(pattern_tag)
}

/// An atom, or the one that a tuple starts with. Numbers are left out, as one may be a line.
fn expr_tag(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Literal(Literal::Atom(name)) => Some(name.to_string()),
        Expr::Tuple(parts) => expr_tag(parts.first()?),
        _ => None,
    }
}

fn pattern_tag(pattern: &Pattern) -> Option<String> {
    match pattern {
        Pattern::Equal(expr) => expr_tag(expr),
        Pattern::Tuple(parts) => pattern_tag(parts.first()?),
        Pattern::All(parts) => parts.iter().find_map(pattern_tag),
        _ => None,
    }
}
