//! Converts declarations, type names and initializers.

use super::parse::{Converter, Node};
use super::{Base, Declaration, Declarator, Derivation, Designator, Extent, Initializer, Storage};
use crate::sources::{Outcome, refuse};
use crate::types::{Integer, Kind, Qualifiers};

const FLOATING: Kind = Kind::Unsupported("floating-point numbers are not supported");

impl Converter<'_> {
    pub fn declaration(&mut self, node: &Node) -> Outcome<Declaration> {
        let mut declaration = self.declaration_of(&node.children, node.at)?;
        match node.kind {
            "type_definition" => declaration.storage = Storage::Typedef,
            "type_descriptor" | "parameter_declaration" if declaration.declarators.is_empty() => {
                declaration.declarators.push(Declarator {
                    at: node.at,
                    ..Declarator::default()
                });
            }
            _ => {}
        }
        Ok(declaration)
    }

    /// The parts are specifiers and then declarators.
    pub fn declaration_of(&mut self, parts: &[Node], at: Extent) -> Outcome<Declaration> {
        let mut declaration = Declaration {
            storage: Storage::Automatic,
            is_thread_local: false,
            base: Base::Plain(Kind::Void),
            qualifiers: Qualifiers::default(),
            declarators: Vec::new(),
            at,
        };
        let mut has_base = false;
        for part in parts {
            match part.kind {
                "storage_class_specifier" => match self.text(part) {
                    "static" => declaration.storage = Storage::Static,
                    "extern" => declaration.storage = Storage::Extern,
                    _ => declaration.is_thread_local = true,
                },
                "type_qualifier" => qualify(&mut declaration.qualifiers, self.text(part)),
                "attribute_declaration" => {}
                "bitfield_clause" => match declaration.declarators.last_mut() {
                    Some(declarator) => declarator.is_bit_field = true,
                    None => return self.unexpected(part),
                },
                _ if has_base => declaration.declarators.push(self.declarator(part)?),
                _ => {
                    declaration.base = self.base(part, &mut declaration.qualifiers)?;
                    has_base = true;
                }
            }
        }
        Ok(declaration)
    }

    fn base(&mut self, node: &Node, qualifiers: &mut Qualifiers) -> Outcome<Base> {
        let child = |kind: &str| node.children.iter().find(|child| child.kind == kind);
        let tag = child("type_identifier").map(|tag| self.name(tag));
        Ok(match node.kind {
            "struct_specifier" | "union_specifier" => {
                let fields = child("field_declaration_list").map(|list| {
                    list.children
                        .iter()
                        .map(|field| self.declaration(field))
                        .collect()
                });
                Base::Struct {
                    tag,
                    members: fields.transpose()?,
                    is_union: node.kind == "union_specifier",
                }
            }
            "enum_specifier" => {
                let constants = child("enumerator_list").map(|list| {
                    let constant =
                        |node: &Node| Ok((self.name(node), self.optional(node.children.get(1))?));
                    list.children.iter().map(constant).collect::<Outcome<_>>()
                });
                Base::Enum(tag, constants.transpose()?)
            }
            "primitive_type" if node.at.last > node.at.first => {
                qualifiers.is_atomic |= self.text(node) == "_Atomic";
                Base::Of(Box::new(
                    self.operand_in(node.at.first + 1..node.at.last + 1)?,
                ))
            }
            "primitive_type" | "sized_type_specifier" | "type_identifier" => {
                self.simple_base(node, qualifiers)?
            }
            _ => return self.unexpected(node),
        })
    }

    fn simple_base(&self, node: &Node, qualifiers: &mut Qualifiers) -> Outcome<Base> {
        let mut integer = Integer::INT;
        for token in &self.tokens[node.at.first..=node.at.last] {
            match token.text.as_str() {
                "void" => return Ok(Base::Plain(Kind::Void)),
                "float" | "double" => return Ok(Base::Plain(FLOATING)),
                "__int128" => {
                    return Ok(Base::Plain(Kind::Unsupported(
                        "`__int128` is not supported",
                    )));
                }
                "__auto_type" => return Ok(Base::Inferred),
                "_Bool" => integer = Integer::BOOL,
                "char" => integer.bits = 8,
                "short" => integer.bits = 16,
                "long" => integer.bits = 64,
                "unsigned" => integer.signed = false,
                "int" | "signed" => {}
                word @ ("const" | "volatile" | "_Atomic") => qualify(qualifiers, word),
                _ if node.at.first == node.at.last => return Ok(Base::Named(token.text)),
                word => return refuse(token.span, format!("syntax error near `{word}`")),
            }
        }
        Ok(Base::Plain(Kind::Integer(integer)))
    }

    fn declarator(&mut self, whole: &Node) -> Outcome<Declarator> {
        let mut declarator = Declarator {
            at: whole.at,
            ..Declarator::default()
        };
        let mut next = Some(whole);
        while let Some(node) = next {
            let mut qualifiers = Qualifiers::default();
            let (modifiers, parts): (Vec<_>, Vec<_>) = node
                .children
                .iter()
                .partition(|child| child.kind == "type_qualifier");
            for modifier in modifiers {
                qualify(&mut qualifiers, self.text(modifier));
            }
            // Only an abstract declarator can have nothing inside it.
            let is_abstract = node.kind.starts_with("abstract_");
            next = (parts.first().copied())
                .filter(|first| !is_abstract || first.kind.starts_with("abstract_"));
            let operand = parts.get(usize::from(next.is_some())).copied();
            let derivation = match (node.kind.trim_start_matches("abstract_"), operand) {
                ("pointer_declarator", _) => Derivation::Pointer(qualifiers),
                ("array_declarator", length) => Derivation::Array(self.optional(length)?),
                ("function_declarator", Some(list)) if parts.len() <= 2 => self.parameters(list)?,
                ("init_declarator", Some(value)) => {
                    declarator.initializer = Some(self.initializer(value)?);
                    continue;
                }
                ("parenthesized_declarator" | "attributed_declarator", _) => continue,
                ("identifier" | "field_identifier" | "type_identifier", _) => {
                    declarator.name = Some(self.name(node));
                    continue;
                }
                _ => return self.unexpected(node),
            };
            declarator.derivations.push(derivation);
        }
        Ok(declarator)
    }

    fn parameters(&mut self, list: &Node) -> Outcome<Derivation> {
        let (mut parameters, mut is_variadic) = (Vec::new(), false);
        for child in &list.children {
            match child.kind {
                "variadic_parameter" => is_variadic = true,
                "parameter_declaration"
                    if self.text(child) == "void" && child.at.first == child.at.last => {}
                "parameter_declaration" => parameters.push(self.declaration(child)?),
                _ => return refuse(self.span(child), "a parameter needs a type"),
            }
        }
        Ok(Derivation::Function {
            parameters,
            is_variadic,
        })
    }

    pub fn initializer(&mut self, node: &Node) -> Outcome<Initializer> {
        if node.kind != "initializer_list" {
            return self.expression(node).map(Initializer::Single);
        }
        let mut items = Vec::new();
        for item in &node.children {
            let (value, designators) = match item.kind {
                "initializer_pair" => self.last_and_rest(item)?,
                _ => (item, &[][..]),
            };
            let designator = |node: &Node| match (node.kind, &node.children[..]) {
                ("field_designator", [field]) => Ok(Designator::Field(self.name(field))),
                ("subscript_designator", [index]) => self.expression(index).map(Designator::Index),
                ("subscript_range_designator", [first, last]) => Ok(Designator::Range(
                    self.expression(first)?,
                    self.expression(last)?,
                )),
                _ => refuse(self.span(node), "this kind of designator is not supported"),
            };
            let designators = designators.iter().map(designator).collect::<Outcome<_>>()?;
            items.push((designators, self.initializer(value)?));
        }
        Ok(Initializer::List(items, node.at))
    }
}

fn qualify(qualifiers: &mut Qualifiers, word: &str) {
    match word.trim_matches('_') {
        "Atomic" => qualifiers.is_atomic = true,
        "volatile" => qualifiers.is_volatile = true,
        _ => qualifiers.is_const = true,
    }
}
