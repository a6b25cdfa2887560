//! The accessibility checks that a compiler leaves to the run. They are gaps.

use super::{Meaning, Names, Placed, Region, Role, ScopeId, Shape, TypeId, Want};
use crate::syntax::Kind;

const UNCHECKED: &str = "Whether what it designates lives long enough is not checked.";

/// How deep an object or a type is nested, which decides how long it lives.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Static(usize),
    /// It is that of what a caller has passed.
    Passed,
}

impl<'a> Names<'a> {
    /// A value of the target type is made to designate what this pointer or `'Access` does.
    pub fn count_accessibility(&mut self, source: Placed<'a>, target: TypeId) {
        let root = self.root(target);
        let declaration = self.declaration_of(root);
        let Some(named) = declaration.filter(|placed| placed.node.kind == Kind::Type) else {
            return;
        };
        let own = match source.node.kind {
            Kind::Attribute if source.node.name == "access" => self.object_level(source.part(0)),
            Kind::Attribute => return,
            _ => self.pointer_level(source),
        };
        if own > self.level(named.env.scope) {
            self.gap(source.node, UNCHECKED);
        }
    }

    /// An assignment to an object or a component of an anonymous access type has a check too.
    pub fn count_stored_pointer(&mut self, source: Placed<'a>, target: TypeId) {
        let own = self.type_of(source);
        let [Some(from), Some(to)] = [own, target].map(|ty| self.anonymous_access(ty)) else {
            return;
        };
        let level = match self.meaning(source, Want::ANY) {
            Meaning::Object(object) if !matches!(self[object].role, Role::Parameter(_)) => {
                self.level(from.env.scope)
            }
            _ => self.pointer_level(source),
        };
        if level > self.level(to.env.scope) {
            self.gap(source.node, UNCHECKED);
        }
    }

    fn anonymous_access(&mut self, ty: TypeId) -> Option<Placed<'a>> {
        let (root, is_access) = (self.root(ty), matches!(self.shape(ty), Shape::Access(_)));
        (self.declaration_of(root)).filter(|placed| is_access && placed.node.kind != Kind::Type)
    }

    fn level(&self, scope: ScopeId) -> Level {
        let is_master =
            |scope: &ScopeId| matches!(self[*scope].region, Region::Frame | Region::Block);
        Level::Static(self.hosts(scope).filter(is_master).count())
    }

    fn pointer_level(&mut self, pointer: Placed<'a>) -> Level {
        let ty = self.type_of(pointer);
        let root = self.root(ty);
        match (self.declaration_of(root), self.meaning(pointer, Want::ANY)) {
            (Some(placed), _) if placed.node.kind == Kind::Type => self.level(placed.env.scope),
            (Some(_), Meaning::Object(_)) => Level::Passed,
            (Some(_), Meaning::Field(record, field)) if self[field].role == Role::Discriminant => {
                self.prefix_level(record)
            }
            _ => Level::Static(0),
        }
    }

    fn prefix_level(&mut self, prefix: Placed<'a>) -> Level {
        let ty = self.type_of(prefix);
        match self.shape(ty) {
            Shape::Access(_) => self.pointer_level(prefix),
            _ => self.object_level(prefix),
        }
    }

    fn object_level(&mut self, name: Placed<'a>) -> Level {
        (self.deeper(|names| names.level_of_name(name))).unwrap_or(Level::Passed)
    }

    fn level_of_name(&mut self, name: Placed<'a>) -> Level {
        match self.meaning(name, Want::ANY) {
            Meaning::Object(object) => match (self[object].role, self[object].initial) {
                (Role::Renaming, Some(renamed)) => self.object_level(renamed),
                _ => self.level(self[object].env.scope),
            },
            Meaning::Dereference(pointer) => self.pointer_level(pointer),
            Meaning::Conversion(_, operand) => self.object_level(operand),
            Meaning::Field(..) | Meaning::Index | Meaning::Slice => self.prefix_level(name.part(0)),
            _ => Level::Static(0),
        }
    }
}
