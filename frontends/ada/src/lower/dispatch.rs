//! Tags and dispatching calls. A tag is the number of its type, and the frames around that.

use deadlock_model::{Expr, Failure, Function, Prim};

use super::calls::Supplied;
use super::certainty::surely_differ;
use super::code::{atom, element, equal, int, numbered, prim, tuple};
use super::places::Lvalue;
use super::{Header, Job, Lowerer};
use crate::semantics::{Call, Meaning, Placed, SubId, SubKind, Target, TypeId, Want};

pub(super) const TAG: &str = "'tag";

pub(super) const INDETERMINATE: &str =
    "This takes its tag from its context, which is not modelled.";

/// Whether a tag is that of this type or of a descendant.
pub(super) fn descends(tag: Expr, base: TypeId) -> Expr {
    prim(Prim::MapHas, [numbered("tag", base.0), element(1, tag)])
}

impl<'a> Lowerer<'a> {
    pub(super) fn tag(&mut self, ty: TypeId) -> Expr {
        let base = self.names.base(ty);
        self.tags.insert(base);
        let links = self
            .names
            .declaration_of(base)
            .map(|placed| self.links(placed.env.scope, None));
        let ancestors = self.names.ancestors(base);
        let ancestors = Expr::Map(
            ancestors
                .iter()
                .flat_map(|ancestor| [numbered("tag", ancestor.0), int(0)])
                .collect(),
        );
        tuple(
            [numbered("tag", base.0), ancestors]
                .into_iter()
                .chain(links.into_iter().flatten()),
        )
    }

    /// Whether an object is in a tagged subtype, which may be class-wide.
    pub(super) fn has_tag(&mut self, object: Expr, ty: TypeId) -> Expr {
        let (tag, base) = (
            prim(Prim::Component, [atom(TAG), object]),
            self.names.base(ty),
        );
        match self.names.is_class_wide(ty) {
            true => descends(tag, base),
            false => equal(element(0, tag), numbered("tag", base.0)),
        }
    }

    /// The type of an operation, and that of the object that the call's text gives it.
    fn controlling_types(
        &mut self,
        sub: SubId,
        call: &Call<'a>,
    ) -> Option<(TypeId, Option<TypeId>)> {
        let (position, formal) = self.names.controlling(sub)?;
        let actual = (call.arguments.get(position)?.placed()).map(|placed| {
            let ty = self.names.type_of(placed);
            self.names.designated_or_self(ty)
        });
        Some((formal, actual))
    }

    fn has_dynamic_operand(&mut self, sub: SubId, call: &Call<'a>) -> bool {
        let operand =
            (self.names.controlling(sub)).and_then(|pair| call.arguments.get(pair.0)?.placed());
        operand.is_some_and(|placed| self.is_dynamically_tagged(placed))
    }

    /// Whether it is class-wide, or the controlling result of a call that dispatches.
    fn is_dynamically_tagged(&mut self, operand: Placed<'a>) -> bool {
        let ty = self.names.type_of(operand);
        let ty = self.names.designated_or_self(ty);
        if self.names.is_class_wide(ty) {
            return true;
        }
        let Meaning::Call(call) = self.names.meaning(operand, Want::ANY) else {
            return false;
        };
        let base = self.names.base(ty);
        matches!(call.target, Target::Sub(sub)
            if self.names.controlling(sub).is_some_and(|pair| pair.1 == base)
                && self.has_dynamic_operand(sub, &call))
    }

    /// The job that makes a call, if the call dispatches.
    pub(super) fn dispatcher_for(&mut self, sub: SubId, call: &Call<'a>) -> Option<Job> {
        let (root, actual) = self.controlling_types(sub, call)?;
        let actual = actual.filter(|ty| self.names.ancestors(*ty).contains(&root));
        let is_specific = actual.is_some() && !self.has_dynamic_operand(sub, call);
        (!is_specific || self.names[sub].is_abstract())
            .then(|| Job::Dispatch(sub, self.names.base(actual.unwrap_or(root))))
    }

    /// Does every job. A dispatcher is written again whenever it has got another case.
    pub(super) fn finish_jobs(&mut self) {
        let mut considered: rustc_hash::FxHashMap<usize, usize> = Default::default();
        loop {
            self.drain();
            for index in 0..self.functions.len() {
                let job @ (Job::Dispatch(sub, root) | Job::Submit(sub, root)) = self.jobs[index]
                else {
                    continue;
                };
                let known = considered.insert(index, self.tags.len());
                if known.is_none_or(|known| !self.descendants(root, known).is_empty()) {
                    self.functions[index] = Some(match job {
                        Job::Dispatch(..) => self.dispatcher(sub, root),
                        _ => self.submitter(sub, root),
                    });
                }
            }
            if self.functions.len() == self.jobs.len() {
                return;
            }
        }
    }

    /// Among the tags from this position on.
    fn descendants(&mut self, root: TypeId, from: usize) -> Vec<TypeId> {
        let tags = self.tags[from..].iter().copied();
        tags.filter(|ty| self.names.ancestors(*ty).contains(&root))
            .collect()
    }

    /// Lowers a case for each type that overrides the operation, and one for an unknown tag.
    pub(super) fn switch_on_tag(
        &mut self,
        object: &Lvalue,
        (root, ty): (SubId, TypeId),
        mut case: impl FnMut(&mut Self, SubId),
        unknown: impl FnOnce(&mut Self, Expr),
    ) {
        let tag = self.read(&object.part(atom(TAG)).exclusive());
        let (other, end) = (self.code.label(), self.code.label());
        let cases = self.descendants(ty, 0).into_iter();
        let cases: Vec<_> = cases
            .filter_map(|case| Some((case, self.names.overriding(root, case)?, self.code.label())))
            .collect();
        let tests = cases.iter().map(|(ty, _, label)| {
            (
                equal(element(0, tag.clone()), numbered("tag", ty.0)),
                *label,
            )
        });
        let is_unknown = (prim(Prim::IsUnknown, [tag.clone()]), other);
        self.code.branch(
            [is_unknown].into_iter().chain(tests),
            other,
            Failure::Continues,
        );
        for (ty, sub, label) in cases {
            self.code.place(label);
            let frames = self
                .names
                .declaration_of(ty)
                .map(|placed| self.names.frames(placed.env.scope));
            let frames = frames.into_iter().flatten().enumerate();
            self.body.frames = frames
                .map(|(index, scope)| (scope, Lvalue::at(element(index + 2, tag.clone()))))
                .collect();
            case(self, sub);
            self.code.jump(end);
        }
        self.code.place(other);
        let given = self.unknown_code(tag);
        unknown(self, given);
        self.code.place(end);
    }

    /// Calls an overriding with the arguments of its root, the first of which may be its object.
    pub(super) fn call_overriding(&mut self, sub: SubId, places: &[Lvalue]) -> Expr {
        let is_member = self.names.owner(sub).is_some();
        let supplied = Supplied {
            object: places.first().cloned().filter(|_| is_member),
            arguments: places[usize::from(is_member)..].to_vec(),
            is_static: true,
        };
        let call = self.names.open_call(sub);
        self.call(call, self.names[sub].declaration, supplied)
    }

    fn dispatcher(&mut self, root: SubId, ty: TypeId) -> Function {
        let profile = self.names.profile(root);
        let position = self.names.controlling(root).map_or(0, |pair| pair.0);
        let header = Header::hidden(self.names[root].name, profile.parameters.len(), None);
        self.function(header, |this, values| {
            let (object, result) = (Lvalue::at(values[position].clone()), this.code.var());
            let places = this.received(&profile, values);
            let case = |this: &mut Self, sub| {
                let given = this.call_overriding(sub, &places);
                this.code.assign(result, given);
            };
            this.switch_on_tag(&object, (root, ty), case, |this, given| {
                this.code.assign(result, given.clone());
                for (index, (parameter, place)) in
                    profile.parameters.iter().zip(&places).enumerate()
                {
                    if this.is_copied_back(parameter) {
                        this.write(place, element(index, given.clone()));
                    }
                }
            });
            this.outcome(&profile, Expr::Var(result), &places)
        })
    }

    /// That the dynamically tagged controlling operands have one tag. Only `"="` answers for those that differ.
    pub(super) fn check_same_tags(&mut self, sub: SubId, call: &Call<'a>, addresses: &[Expr]) {
        let Some((_, root)) = self.names.controlling(sub) else {
            return;
        };
        let (mut operands, mut others) = (Vec::new(), Vec::new());
        let parameters = call.arguments.iter().zip(&call.profile.parameters);
        for ((actual, parameter), address) in parameters.zip(addresses) {
            let formal = self.names.designated_or_self(parameter.ty);
            let is_controlling = self.names.base(formal) == root
                && !self.names.is_class_wide(formal)
                && (formal == parameter.ty || self.names.is_anonymous(parameter.ty));
            let Some(actual) = actual.placed().filter(|_| is_controlling) else {
                continue;
            };
            if self.is_dynamically_tagged(actual) {
                operands.push(Lvalue::at(address.clone()));
            } else if parameter
                .default
                .is_some_and(|placed| std::ptr::eq(placed.node, actual.node))
            {
                self.names.gap(actual.node, INDETERMINATE);
            } else {
                others.push(actual);
            }
        }
        for other in others.into_iter().filter(|_| !operands.is_empty()) {
            self.names.gap(other.node, INDETERMINATE);
        }
        if operands.len() < 2 || self.names[sub].name.name == "\"=\"" {
            return;
        }
        let tag_of = |object: &Lvalue| {
            let tag = self.read(&object.part(atom(TAG)).exclusive());
            self.code.fix(element(0, tag))
        };
        let tags: Vec<Expr> = operands.iter().map(tag_of).collect();
        for other in &tags[1..] {
            self.fail_if(surely_differ(&tags[0], other));
        }
    }

    /// The gaps of an operation that is called on a descendant of its type.
    pub(super) fn count_inheritance(&mut self, call: &Call<'a>, at: Placed<'a>) {
        let Target::Sub(sub) = call.target else {
            return;
        };
        self.names.count_late_inheritance(sub, call, at);
        self.names.count_implicit_twin(sub, at);
        let is_renaming = matches!(self.names.implementation(sub), SubKind::Renames(_));
        if (is_renaming || self.names.is_tagged(call.result))
            && let Some((formal, Some(ty))) = self.controlling_types(sub, call)
        {
            let is_descendant = self.names.base(ty) != formal;
            if is_renaming && (is_descendant || self.names.is_class_wide(ty)) {
                (self.names).gap(at.node, "This dispatches as the operation that it renames.");
            } else if is_descendant && call.result == formal {
                (self.names).gap(at.node, "Its result keeps the tag of the parent type.");
            }
        }
    }

    /// An extension inherits no `"="`: its own compares its components after calling its parent's.
    pub(super) fn count_extended_equality(&mut self, sub: SubId, call: &Call<'a>, at: Placed<'a>) {
        if self.names[sub].name.name != "\"=\"" || self.names.is_built_in(self.names[sub].name) {
            return;
        }
        let actual = call.arguments.first().and_then(|actual| actual.placed());
        if let Some((actual, (_, formal))) = actual.zip(self.names.controlling(sub)) {
            let ty = self.names.type_of(actual);
            if self.names.is_class_wide(ty)
                || self.names.fields(ty).len() > self.names.fields(formal).len()
            {
                self.unmodelled(at.node, "The components of an extension are not compared.");
            }
        }
    }

    /// A call may fit only an ancestor's names and defaults, and still runs the nearest overriding.
    pub(super) fn body_for(&mut self, sub: SubId, call: &Call<'a>) -> SubId {
        let nearest = self
            .controlling_types(sub, call)
            .and_then(|(root, actual)| {
                let base = self.names.base(actual?);
                let is_descendant = base != root && self.names.ancestors(base).contains(&root);
                is_descendant.then(|| self.names.overriding(sub, base))?
            });
        let has_body = |subprogram: &SubId| {
            self.names.owner(*subprogram).is_none()
                && matches!(self.names.implementation(*subprogram), SubKind::Body(_))
        };
        nearest.filter(has_body).unwrap_or(sub)
    }
}
