//! What a private part hides from the code outside it.

use super::{Env, Names, ObjectId, ScopeId, SubId};

impl Names<'_> {
    /// A package as code at this place sees it.
    pub(super) fn seen_from(&self, package: ScopeId, place: Env) -> Env {
        let public = self[package].public;
        if public == u32::MAX
            || self
                .chain(place)
                .any(|own| own.scope == package && own.visible >= public)
        {
            return package.env();
        }
        Env {
            scope: package,
            visible: public,
        }
    }

    pub(super) fn is_hidden_sub(&self, sub: SubId, place: Env) -> bool {
        let declared = self[sub].declaration.env;
        declared.visible >= self.seen_from(declared.scope, place).visible
    }

    /// A hidden operation of a tagged type can still be called, as the one that it overrides.
    pub(super) fn is_unreachable_sub(&mut self, sub: SubId, place: Env) -> bool {
        self.is_hidden_sub(sub, place) && self.controlling(sub).is_none()
    }

    /// Whether it is a component of the full view of a private type.
    pub(super) fn is_hidden_field(&self, field: ObjectId, place: Env) -> bool {
        let declared = self[self[field].env.scope].parent;
        declared.is_some_and(|own| {
            self[field].name.span.start > self[own.scope].private_start
                && self.seen_from(own.scope, place).visible != u32::MAX
        })
    }
}
