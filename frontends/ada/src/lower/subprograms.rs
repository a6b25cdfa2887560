//! The bodies of subprograms.

use deadlock_model::{Expr, Function, Name, Traits};
use rustc_hash::FxHashSet;

use super::code::{NIL, atom};
use super::places::Lvalue;
use super::{Header, Lowerer};
use crate::library;
use crate::semantics::{PROGRAM_ERROR, Placed, Region, ScopeId, SubId, SubKind, TypeId};
use crate::syntax::{Kind, Node};

/// The names of a body's objects that must be in memory, since code outside its function may use
/// them or their address is taken. `None` if a subunit may use any.
pub(super) fn captured_names(body: &Node) -> Option<FxHashSet<Name>> {
    let (mut names, mut has_subunit) = (FxHashSet::default(), false);
    let mut note = |outer: &Node| {
        outer.walk(&mut |node| {
            has_subunit |= node.kind == Kind::Stub;
            names.extend(
                matches!(node.kind, Kind::Identifier | Kind::SelectedComponent)
                    .then_some(node.name),
            );
            true
        });
    };
    body.walk(&mut |node| {
        if node.kind == Kind::Declarations {
            node.children
                .iter()
                .filter(|item| !matches!(item.kind, Kind::Object | Kind::Pragma))
                .for_each(&mut note);
        } else if node.takes_access() {
            note(node);
        }
        true
    });
    (!has_subunit).then_some(names)
}

impl<'a> Lowerer<'a> {
    /// The header of a function that has the parameters and the frames of a subprogram.
    pub(super) fn header_of(&mut self, sub: SubId, at: &'a Node) -> Header<'a> {
        let scope = self.names[sub].declaration.env.scope;
        Header {
            name: self.names.title(sub),
            at,
            arity: self.names.profile(sub).parameters.len(),
            around: Some(scope),
            traits: Traits {
                api: self.names.is_exported(sub),
                defers_interrupts: self.names.is_built_in(at)
                    && self.names[scope]
                        .unit
                        .is_some_and(|unit| library::ignores_abort(&unit)),
                ..Traits::default()
            },
        }
    }

    /// The scope of a body, which has the function's frame.
    pub(super) fn open_body(&mut self, body: Placed<'a>) -> ScopeId {
        let scope = self
            .names
            .add_scope(Region::Frame, Some(body.env), Some(body.node.declared()));
        self.adopt_frame(scope);
        self.body.captured = captured_names(body.node);
        scope
    }

    /// Declares the parameters of a body as these places, and gives where they are then.
    pub(super) fn bind_parameters(
        &mut self,
        scope: ScopeId,
        owner: &'a Node,
        places: Vec<Lvalue>,
    ) -> Vec<Lvalue> {
        let objects = self
            .names
            .declare_parameters(scope, owner.child(Kind::Specification).unwrap_or(owner));
        objects
            .into_iter()
            .zip(places)
            .map(|(object, place)| self.bind(object, place))
            .collect()
    }

    pub(super) fn subprogram(&mut self, sub: SubId) -> Function {
        self.names.count_accidental_overriding(sub);
        let (profile, declaration) = (self.names.profile(sub), self.names[sub].declaration);
        let SubKind::Body(body) = self.names.implementation(sub) else {
            let header = self.header_of(sub, self.names[sub].name);
            return self.function(header, |this, values| {
                let (places, call) = (this.received(&profile, values), this.names.open_call(sub));
                let supplied = super::calls::Supplied {
                    arguments: places.clone(),
                    ..Default::default()
                };
                let result = if this.names[sub].is_abstract() {
                    Expr::Unknown
                } else {
                    this.call(call, declaration, supplied)
                };
                this.outcome(&profile, result, &places)
            });
        };
        let header = self.header_of(sub, body.node.declared());
        self.function(header, |this, values| {
            let (scope, places) = (this.open_body(body), this.received(&profile, values));
            let places = this.bind_parameters(scope, body.node, places);
            let ty = profile.result.unwrap_or(TypeId::UNKNOWN);
            let (result, exit) = (this.code.new_var(NIL), this.code.exit());
            this.body.result = Some((result, ty));
            this.body.returns.push(exit);
            match (body.node.child(Kind::Handled), body.node.after("is")) {
                (Some(_), _) => {
                    this.region(scope, body.node, false);
                    if profile.result.is_some() || this.names.never_returns(sub) {
                        this.code.raise(atom(PROGRAM_ERROR));
                    }
                }
                (None, Some(node)) if profile.result.is_some() => {
                    let value = this.owned(
                        Placed {
                            node,
                            env: scope.env(),
                        },
                        ty,
                    );
                    this.code.assign(result, value);
                }
                _ => {}
            }
            this.code.place(exit.label);
            this.outcome(&profile, Expr::Var(result), &places)
        })
    }
}
