//! Library units, their with clauses, and package Standard.

use deadlock_model::Name;

use super::privacy::PrivateVisibility;
use super::types::{Definition, Shape, Type};
use super::{
    CONSTRAINT_ERROR, Entity, Env, Names, PROGRAM_ERROR, Placed, Region, STORAGE_ERROR, ScopeId,
    SubKind, TASKING_ERROR, TypeId,
};
use crate::library;
use crate::syntax::{Kind, Node};
use crate::units::{Part, UnitId, parent_name};

const CONTROL_CHARACTERS: &str = "nul soh stx etx eot enq ack bel bs ht lf vt ff cr so si dle dc1 dc2 dc3 dc4 nak syn etb can em sub esc fs gs rs us";

impl<'a> Names<'a> {
    pub(super) fn declare_standard(&mut self) {
        let standard = self.add_scope(Region::Package, None, None);
        for (id, shape) in TypeId::BUILT_IN {
            let added = self.add_type(Type::of_shape(shape));
            debug_assert_eq!(id, added);
        }
        let integer =
            |bits: u32| Shape::Integer(Some((i64::MIN >> (64 - bits), i64::MAX >> (64 - bits))));
        let mut types = vec![
            ("boolean", TypeId::BOOLEAN),
            ("integer", TypeId::INTEGER),
            ("character", TypeId::CHARACTER),
            ("string", TypeId::STRING),
            ("wide_string", TypeId::STRING),
            ("wide_wide_string", TypeId::STRING),
        ];
        for (name, lowest) in [("positive", 1), ("natural", 0)] {
            let mut subtype = Type::new(Definition::Subtype(TypeId::INTEGER, None));
            subtype.range = Some(Some((lowest, i32::MAX.into())));
            types.push((name, self.add_type(subtype)));
        }
        for (name, shape) in [
            ("short_short_integer", integer(8)),
            ("short_integer", integer(16)),
            ("long_integer", integer(64)),
            ("long_long_integer", integer(64)),
            ("wide_character", integer(17)),
            ("wide_wide_character", integer(32)),
            ("float", Shape::Real),
            ("long_float", Shape::Real),
            ("long_long_float", Shape::Real),
            ("duration", Shape::Real),
        ] {
            types.push((name, self.add_type(Type::of_shape(shape))));
        }
        for (name, ty) in types {
            self.insert(standard, name.into(), Entity::Type(ty));
        }
        for name in [
            CONSTRAINT_ERROR,
            PROGRAM_ERROR,
            TASKING_ERROR,
            STORAGE_ERROR,
        ] {
            self.insert(
                standard,
                name.to_lowercase().into(),
                Entity::Exception(name.into()),
            );
        }
        let ascii = self.add_scope(Region::Package, None, None);
        for (position, name) in (0..)
            .zip(CONTROL_CHARACTERS.split(' '))
            .chain([(127, "del")])
        {
            self.insert(
                ascii,
                name.into(),
                Entity::Literal(TypeId::CHARACTER, position),
            );
        }
        for (name, entity) in [
            ("ascii", Entity::Package(ascii)),
            ("false", Entity::Literal(TypeId::BOOLEAN, 0)),
            ("true", Entity::Literal(TypeId::BOOLEAN, 1)),
            ("numeric_error", Entity::Exception(CONSTRAINT_ERROR.into())),
            ("standard", Entity::Package(standard)),
        ] {
            self.insert(standard, name.into(), entity);
        }
    }

    /// The unit of that full name. A child of a generic unit belongs to an instance of its parent.
    pub(super) fn library_unit(
        &mut self,
        name: Name,
        user: &'a Node,
        parent: Option<ScopeId>,
    ) -> Entity<'a> {
        let name = name.strip_prefix('.').map_or(name, Name::from);
        let unit = self.units.declaration(name, user);
        let entity = unit.and_then(|unit| self.declared_unit(unit, parent));
        entity.unwrap_or(Entity::Foreign(name))
    }

    pub fn declared_unit(&mut self, id: UnitId, parent: Option<ScopeId>) -> Option<Entity<'a>> {
        let unit = &self.units.all[id];
        let instance = parent.filter(|_| unit.node.kind == Kind::Generic);
        if let Some(known) = self.library_units.get(&(id, instance)) {
            return *known;
        }
        let parent = instance.or_else(|| {
            let parent = self.library_unit(parent_name(unit.name)?, unit.node, None);
            match self.settled(parent).first() {
                Some(Entity::Package(scope)) => Some(*scope),
                _ => None,
            }
        });
        // Declaring the parent may have needed this unit.
        if let Some(known) = self.library_units.get(&(id, instance)) {
            return *known;
        }
        self.library_units.insert((id, instance), None);
        let context = self.add_scope(
            Region::Package,
            Some(parent.unwrap_or(ScopeId::STANDARD).env()),
            None,
        );
        self[context].host = None;
        // A package is known before its contents, since a limited with clause can lead back to it.
        let package = (unit.node.kind == Kind::PackageDeclaration).then(|| {
            let package = self.add_scope(
                Region::Package,
                Some(context.env()),
                Some(unit.node.declared()),
            );
            self.library_units
                .insert((id, instance), Some(Entity::Package(package)));
            self[package].unit = Some(unit.name);
            package
        });
        self.declare_context(context, id);
        let entity = match package {
            Some(package) => {
                self.declare_package(package, unit.node);
                Some(Entity::Package(package))
            }
            None => self.declare(context, unit.node),
        };
        self.library_units.insert((id, instance), entity);
        self.recent.forget();
        if let Some(body) = self.units.body(id).filter(|body| *body != id) {
            let (node, env) = (
                self.units.all[body].node,
                self.context(body, context.env()).env(),
            );
            let body = Placed { node, env };
            match entity {
                Some(Entity::Package(package)) if node.kind == Kind::PackageBody => {
                    self[package].body = Some(body)
                }
                Some(Entity::Generic(generic)) => self[generic].body = Some(body),
                Some(Entity::Sub(sub)) => self[sub].kind = SubKind::Body(body),
                _ => {}
            }
        }
        if let Some(Entity::Generic(generic)) = entity {
            self[generic].unit = Some(unit.name);
        }
        entity
    }

    /// The scope of the context clause of a body or a subunit.
    pub(super) fn context(&mut self, unit: UnitId, around: Env) -> ScopeId {
        let scope = self.add_scope(Region::Package, Some(around), None);
        self.declare_context(scope, unit);
        scope
    }

    fn declare_context(&mut self, scope: ScopeId, id: UnitId) {
        let unit = &self.units.all[id];
        self[scope].outlook = Some(match unit.part {
            Part::Declaration if !unit.is_private() => PrivateVisibility::Hidden,
            _ => PrivateVisibility::Visible,
        });
        let ancestors = |name: Name| std::iter::successors(Some(name), |name| parent_name(*name));
        let own = (unit.part != Part::Subunit).then_some(unit.node.declared());
        for node in unit.withs(true).chain(own) {
            for name in ancestors(node.dotted()) {
                let (home, simple) = name.rsplit_once('.').unwrap_or(("", &name));
                if home.is_empty() || ancestors(unit.name).any(|ancestor| ancestor == home) {
                    self.insert(scope, simple.into(), Entity::Unit(name, node));
                }
            }
        }
        for name in unit.withs(false) {
            if !library::is_standard(&name.dotted())
                && self.units.declaration(name.dotted(), name).is_none()
            {
                let detail = format!(
                    "{} was not scanned, and is taken never to wait.",
                    self.text(name)
                );
                self.gap(name, detail);
            }
        }
        for clause in unit
            .context
            .iter()
            .filter(|item| item.kind == Kind::UseClause)
        {
            self.declare(scope, clause);
        }
    }
}
