//! Records, which are tagged tuples.

use deadlock_model::{Expr, Name, Pattern, Prim};

use super::build::{NIL, atom, int, prim};
use super::{Lowerer, collect_gaps};
use crate::tree::{Kind, Node};

/// Defaults that build other records can grow exponentially.
pub(super) const MAX_DEFAULTS: u32 = 100_000;

#[derive(Clone, Copy)]
struct Layout<'a> {
    tag: Name,
    fields: &'a [Node],
}

impl Layout<'_> {
    fn size(self) -> Expr {
        int(self.fields.len() as i64 + 1)
    }
}

fn name_of(field: &Node) -> Option<Name> {
    field.children.first()?.name()
}

/// What a record expression gives for a field, by its name or else through `_ =`.
fn given<'n>(fields: &'n [Node], declared: &Node) -> Option<&'n Node> {
    let named = |name: Option<Name>| fields.iter().find(|field| name_of(field) == name);
    let is_rest = |field: &&Node| field.children.first().is_some_and(Node::is_wildcard);
    named(name_of(declared))
        .or_else(|| fields.iter().find(is_rest))?
        .children
        .get(1)
}

impl<'a> Lowerer<'a> {
    fn layout(&mut self, name: &Node) -> Option<Layout<'a>> {
        let Some(tag) = name.name() else {
            self.unsupported(name);
            return None;
        };
        let fields = self.outline.records.get(&tag);
        if fields.is_none() {
            self.gap(name, format!("The record {tag} is not defined."));
        }
        Some(Layout {
            tag,
            fields: fields?,
        })
    }

    fn position(&mut self, layout: Layout, field: &Node) -> Option<Expr> {
        let name = field.name()?;
        let index = layout
            .fields
            .iter()
            .position(|declared| name_of(declared) == Some(name));
        if index.is_none() {
            self.gap(
                field,
                format!("The record {} has no field {name}.", layout.tag),
            );
        }
        Some(int(index? as i64 + 2))
    }

    pub(super) fn record_size(&self, tag: Name) -> Option<Expr> {
        self.outline
            .records
            .get(&tag)
            .map(|fields| Layout { tag, fields }.size())
    }

    pub(super) fn record(&mut self, node: &Node) -> Expr {
        let value = match (&node.kind, &node.children[..]) {
            (Kind::Record, [name, fields @ ..]) => self.new_record(name, fields),
            (Kind::RecordUpdate, [record, name, fields @ ..]) => {
                self.update_record(record, name, fields)
            }
            (Kind::RecordAccess, [record, name, field]) => {
                let record = self.value(record);
                self.layout(name).and_then(|layout| {
                    let position = self.position(layout, field)?;
                    Some(prim(
                        Prim::Field,
                        [record, atom(layout.tag), layout.size(), position],
                    ))
                })
            }
            (Kind::RecordIndex, [name, field]) => self
                .layout(name)
                .and_then(|layout| self.position(layout, field)),
            _ => Some(self.unsupported(node)),
        };
        value.unwrap_or(Expr::Unknown)
    }

    /// The names and values of the fields, evaluated in the order of the source.
    fn field_values<'n>(&mut self, fields: &'n [Node]) -> Vec<(&'n Node, Expr)> {
        let pairs = fields
            .iter()
            .filter_map(|field| field.children.first().zip(field.children.get(1)));
        pairs
            .map(|(name, value)| (name, self.value(value)))
            .collect()
    }

    fn new_record(&mut self, name: &Node, fields: &[Node]) -> Option<Expr> {
        let mut values = self.field_values(fields);
        let layout = self.layout(name)?;
        let rest = values
            .iter()
            .position(|(name, _)| name.is_wildcard())
            .map(|index| values.remove(index).1);
        let mut parts = Vec::with_capacity(layout.fields.len() + 1);
        parts.push(atom(layout.tag));
        for declared in layout.fields {
            let index = values
                .iter()
                .position(|(name, _)| name.name() == name_of(declared));
            parts.push(match (index, &rest, declared.children.get(1)) {
                (Some(index), ..) => values.swap_remove(index).1,
                (None, Some(rest @ (Expr::Literal(_) | Expr::Var(_))), _) => rest.clone(),
                (None, Some(_), _) => Expr::Unknown,
                (None, None, Some(default)) => self.default_value(default, name),
                (None, None, None) => atom("undefined"),
            });
        }
        for (undeclared, _) in values {
            self.position(layout, undeclared);
        }
        Some(Expr::Tuple(parts.into()))
    }

    /// A default may lie in a header, so it takes the place of its use, but sees no variable there.
    fn default_value(&mut self, default: &Node, at: &Node) -> Expr {
        if self.defaults_left == 0 {
            return self.gap(
                at,
                "The defaults of the records here expand to too much code.".into(),
            );
        }
        self.defaults_left -= 1;
        let default = default.moved_to(at.extent);
        collect_gaps(&default, self.definition.file, &mut self.gaps);
        let scope = std::mem::take(&mut self.frame.scope);
        let value = self.value(&default);
        self.frame.scope = scope;
        value
    }

    fn update_record(&mut self, record: &Node, name: &Node, fields: &[Node]) -> Option<Expr> {
        let record = self.value(record);
        let values = self.field_values(fields);
        let layout = self.layout(name)?;
        let mut operands = vec![record, atom(layout.tag), layout.size()];
        for (field, value) in values {
            operands.extend([self.position(layout, field)?, value]);
        }
        Some(Expr::Prim(Prim::SetFields, operands.into()))
    }

    pub(super) fn record_pattern(
        &mut self,
        name: &Node,
        fields: &[Node],
        shadowed: usize,
    ) -> Pattern {
        let Some(layout) = self.layout(name) else {
            self.is_incomplete = true;
            return Pattern::Equal(Expr::Unknown);
        };
        let mut parts = Vec::with_capacity(layout.fields.len() + 1);
        parts.push(Pattern::Equal(atom(layout.tag)));
        parts.resize(layout.fields.len() + 1, Pattern::Any);
        for (part, declared) in parts[1..].iter_mut().zip(layout.fields) {
            if let Some(pattern) = given(fields, declared) {
                *part = self.pattern(pattern, shadowed);
            }
        }
        Pattern::Tuple(parts.into())
    }

    pub(super) fn record_info(&mut self, item: &Node, name: &Node) -> Expr {
        match self.layout(name) {
            Some(layout) if item.is_atom("size") => layout.size(),
            Some(Layout { fields: [], .. }) => NIL,
            Some(layout) => Expr::List(
                layout
                    .fields
                    .iter()
                    .filter_map(name_of)
                    .map(atom)
                    .chain([NIL])
                    .collect(),
            ),
            None => Expr::Unknown,
        }
    }
}
