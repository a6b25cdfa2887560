//! What a claim can name, and the pauses at its labels.

use deadlock_model::{Expr, FunctionId, Layout, Name, Op, Symbols, Variable, array};

use super::code::{NIL, atom, int};
use super::{Job, Lowerer};
use crate::bounds::MAX_CLAIM_DEPTH;
use crate::semantics::{ObjectId, Placed, Role, Shape, TypeId};
use crate::syntax::{Kind, Node};

impl<'a> Lowerer<'a> {
    /// Whether a claim has this word.
    pub(super) fn is_watched(&self, name: &Node) -> bool {
        self.watched.contains(&name.name) && !self.names.is_built_in(name)
    }

    /// Writes a statement with these labels.
    pub(super) fn labelled(&mut self, labels: &[&Node], statement: impl FnOnce(&mut Self)) {
        let mut pauses = Vec::new();
        for label in labels.iter().filter(|label| !self.names.is_built_in(label)) {
            let name = Name::from(self.names.text(label));
            self.labels.insert(name);
            pauses.extend(self.is_watched(label).then_some((name, label.span)));
        }
        for (name, span) in &pauses {
            self.code.span = *span;
            self.code.op(Op::Pause, [atom(*name)]);
        }
        statement(self);
        for (name, span) in pauses.iter().rev() {
            self.code.span = *span;
            self.code.op(Op::Pause, [atom(*name), NIL]);
        }
    }

    pub(super) fn symbols(&mut self) -> Symbols {
        let is_root = |(id, job): (u32, &Job)| matches!(job, Job::TaskBody(_)).then_some(id);
        let roots = (0..).zip(&self.jobs).filter_map(is_root).map(FunctionId);
        let mut symbols = Symbols {
            ignores_case: true,
            roots: roots.collect(),
            labels: self.labels.iter().copied().collect(),
            ..Symbols::default()
        };
        for object in std::mem::take(&mut self.declared) {
            let own = &self.names[object];
            if self.names.is_built_in(own.name) {
                continue;
            }
            let title = self.names[own.env.scope].title;
            let path = format!("{title}.{}", self.names.text(own.name)).into();
            let ty = self.names.object_type(object);
            let initial = self.names[object].initial;
            let value = initial.and_then(|placed| self.names.static_position(placed, ty));
            match value.filter(|_| self.names.constant(object).is_some()) {
                Some(value) => symbols.constants.push((path, value)),
                None => symbols.variables.push(self.symbol(object, path)),
            }
        }
        symbols
    }

    fn symbol(&mut self, object: ObjectId, path: Name) -> Variable {
        let (ty, own) = (self.names.object_type(object), &self.names[object]);
        let (name, role, initial, scope) = (own.name, own.role, own.initial, own.env.scope);
        let is_readable = (self.is_watched(name) || self.names.contents(ty).tasks)
            && role != Role::Renaming
            && self.framed.get(&object) != Some(&true)
            && !self.names.is_external(object);
        // Parameters get their values from outside, whatever their declarations say.
        let is_declared = is_readable && self.names[object].declaration.kind == Kind::Object;
        Variable {
            path,
            block: None,
            key: self.key_name(object),
            is_local: !self.names.frames(scope).is_empty(),
            layout: match is_readable {
                true => self.layout(ty, 0),
                false => Layout::Other,
            },
            initial: is_declared.then(|| self.first_value(ty, initial, 0)),
        }
    }

    fn layout(&mut self, ty: TypeId, depth: usize) -> Layout {
        match self.names.shape(ty) {
            _ if depth > MAX_CLAIM_DEPTH => Layout::Other,
            Shape::Integer(_) | Shape::Modular(_) => Layout::Number(self.literals(ty)),
            Shape::Boolean => Layout::Boolean,
            Shape::Array(_) => {
                let element = self.names.element(ty);
                let mut layout = self.layout(element, depth + 1);
                for index in self.names.indexes(ty).into_iter().rev() {
                    layout = Layout::Array {
                        literals: self.literals(index),
                        bounds: self.names.static_range(index),
                        element: Box::new(layout),
                    };
                }
                layout
            }
            Shape::Record | Shape::Protected => {
                let fields = self.names.fields(ty).into_iter();
                let part = |field| {
                    let ty = self.names.object_type(field);
                    let layout = match self.is_watched(self.names[field].name) {
                        true => self.layout(ty, depth + 1),
                        false => Layout::Other,
                    };
                    (self.key_name(field), layout)
                };
                Layout::Record(fields.map(part).collect())
            }
            Shape::Task => {
                let body = self.jobs.get_index_of(&Job::TaskBody(self.names.root(ty)));
                body.map_or(Layout::Other, |id| Layout::Process(FunctionId(id as u32)))
            }
            _ => Layout::Other,
        }
    }

    fn literals(&mut self, ty: TypeId) -> Vec<Name> {
        let root = self.names.root(ty);
        let declaration = self.names.declaration_of(root).into_iter();
        let lists = declaration.flat_map(|placed| placed.node.all(Kind::EnumerationTypeDefinition));
        (lists.flat_map(Node::parts))
            .map(|literal| self.names.text(literal).into())
            .collect()
    }

    /// What is not static in it is unknown.
    fn first_value(&mut self, ty: TypeId, initial: Option<Placed<'a>>, depth: usize) -> Expr {
        match (self.names.shape(ty), initial) {
            _ if depth > MAX_CLAIM_DEPTH => Expr::Unknown,
            (Shape::Integer(_) | Shape::Modular(_) | Shape::Boolean, _) => {
                let initial = initial.or_else(|| self.names.default_value(ty));
                let position = initial.and_then(|placed| self.names.static_position(placed, ty));
                position.map_or(Expr::Unknown, |number| {
                    Expr::Literal(self.names.at_position(ty, number))
                })
            }
            (_, Some(initial)) if initial.node.kind != Kind::Aggregate => Expr::Unknown,
            (_, Some(initial)) if initial.node.child(Kind::Ancestor).is_some() => Expr::Unknown,
            (Shape::Record | Shape::Protected, _) => {
                let mut entries = Vec::new();
                for (field, initial) in self.initials(ty, initial, None) {
                    if self.is_watched(self.names[field].name) {
                        let ty = self.names.object_type(field);
                        entries.extend([self.key(field), self.first_value(ty, initial, depth + 1)]);
                    }
                }
                Expr::Map(entries.into())
            }
            (Shape::Array(_), _) => {
                let (indexes, element) = (self.names.indexes(ty), self.names.element(ty));
                self.first_elements(&indexes, element, initial, depth + 1)
            }
            _ => Expr::Unknown,
        }
    }

    fn first_elements(
        &mut self,
        indexes: &[TypeId],
        element: TypeId,
        aggregate: Option<Placed<'a>>,
        depth: usize,
    ) -> Expr {
        let Some((&index, inner)) = indexes.split_first() else {
            return self.first_value(element, aggregate, depth);
        };
        let Some(aggregate) = aggregate else {
            let each = self.first_elements(inner, element, None, depth);
            return Expr::Map([atom(array::OTHERS), each].into());
        };
        let (first, mut entries) = (self.names.static_range(index), Vec::new());
        for (count, association) in (0..).zip(aggregate.node.all(Kind::Association)) {
            let value = Some(aggregate.with(association.last()));
            let value = self.first_elements(inner, element, value, depth);
            let keys: Option<Vec<Expr>> = match association.choices() {
                _ if association.has("others") => Some(vec![atom(array::OTHERS)]),
                [] => first.and_then(|pair| Some(vec![int(pair.0.checked_add(count)?)])),
                choices => (choices.iter())
                    .map(|choice| self.names.static_position(aggregate.with(choice), index))
                    .map(|position| position.map(int))
                    .collect(),
            };
            let Some(keys) = keys else {
                return Expr::Unknown;
            };
            entries.extend(keys.into_iter().flat_map(|key| [key, value.clone()]));
        }
        Expr::Map(entries.into())
    }
}
