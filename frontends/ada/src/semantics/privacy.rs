//! What a private part hides from the code outside it.

use super::{Env, Names, ObjectId, Placed, Scope, ScopeId, SubId};

/// What a walk outwards from a place has learnt about the private parts of ancestor units.
#[derive(Clone, Copy, Default)]
pub(super) enum PrivateVisibility {
    /// Still inside the unit, and perhaps in its visible part.
    #[default]
    Undecided,
    Hidden,
    /// From a private part, a private unit or a body.
    Visible,
}

impl PrivateVisibility {
    /// Takes in the next scope of the walk, and gives as much of it as the place sees.
    pub fn pass(&mut self, env: Env, scope: &Scope) -> Env {
        let is_past_visible_part = env.visible > scope.public || env.visible == u32::MAX;
        match (*self, scope.outlook) {
            (Self::Visible, _) => {}
            (_, Some(beyond)) => *self = beyond,
            (Self::Undecided, None) if is_past_visible_part && scope.unit.is_some() => {
                *self = Self::Visible
            }
            (Self::Undecided, None) => {}
            (Self::Hidden, None) => {
                let visible = env.visible.min(scope.public);
                return Env { visible, ..env };
            }
        }
        env
    }
}

impl<'a> Names<'a> {
    /// A package as code at this place sees it.
    pub(super) fn seen_from(&self, package: ScopeId, place: Env) -> Env {
        let public = self[package].public;
        if public == u32::MAX
            || self
                .chain(place)
                .any(|env| env.scope == package && env.visible > public)
        {
            return package.env();
        }
        Env {
            scope: package,
            visible: public,
        }
    }

    /// The names in an aspect are resolved at the end of the part that its declaration is in.
    pub(super) fn aspect_of(&self, declaration: Placed<'a>, name: &str) -> Option<Placed<'a>> {
        let (node, place) = (declaration.node.aspect(name)?, declaration.env);
        let (mut env, public) = (self.here(place.scope), self[place.scope].public);
        if place.visible <= public {
            env.visible = env.visible.min(public);
        }
        Some(Placed { node, env })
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
        declared.is_some_and(|env| {
            self[field].name.span.start > self[env.scope].private_start
                && self.seen_from(env.scope, place).visible != u32::MAX
        })
    }
}
