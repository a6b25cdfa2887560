//! Tags and dispatching calls. A tag is the number of its type, and the frames around that.

use deadlock_model::{Expr, Failure, Function, Prim};

use super::calls::Supplied;
use super::code::{atom, element, equal, int, prim, tuple};
use super::places::Place;
use super::values::any;
use super::{Header, Job, Lowerer};
use crate::semantics::{Call, SubId, TypeId};

pub(super) const TAG: &str = "'tag";

impl<'a> Lowerer<'a> {
    pub(super) fn tag(&mut self, ty: TypeId) -> Expr {
        let base = self.names.base(ty);
        self.tags.insert(base);
        let links = self
            .names
            .declaration_of(base)
            .map(|own| self.links(own.env.scope, None));
        let ancestors = self.names.ancestors(base);
        let ancestors = Expr::Map(
            ancestors
                .iter()
                .flat_map(|own| [int(own.0), int(0)])
                .collect(),
        );
        tuple(
            [int(base.0), ancestors]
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
        any(vec![match self.names.is_class_wide(ty) {
            true => prim(Prim::MapHas, [int(base.0), element(1, tag)]),
            false => equal(element(0, tag), int(base.0)),
        }])
    }

    /// The job that makes a call, if the call dispatches.
    pub(super) fn dispatcher_for(&mut self, sub: SubId, call: &Call<'a>) -> Option<Job> {
        let (position, root) = self.names.controlling(sub)?;
        let actual = call
            .arguments
            .get(position)?
            .placed()
            .map(|actual| self.names.type_of(actual));
        let actual = actual.map(|ty| self.names.designated_or_self(ty));
        let actual = actual.filter(|ty| self.names.ancestors(*ty).contains(&root));
        let is_specific = actual.is_some_and(|ty| !self.names.is_class_wide(ty));
        (!is_specific || self.names[sub].is_abstract())
            .then(|| Job::Dispatch(sub, self.names.base(actual.unwrap_or(root))))
    }

    /// Does every job. A dispatcher is written again whenever it has got another case.
    pub(super) fn finish_jobs(&mut self) {
        let mut considered: rustc_hash::FxHashMap<usize, usize> = Default::default();
        loop {
            self.drain();
            for index in 0..self.functions.len() {
                let Job::Dispatch(sub, root) = self.jobs[index] else {
                    continue;
                };
                let known = considered.insert(index, self.tags.len());
                if known.is_none_or(|known| !self.descendants(root, known).is_empty()) {
                    self.functions[index] = Some(self.dispatcher(sub, root));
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

    fn dispatcher(&mut self, root: SubId, ty: TypeId) -> Function {
        let (profile, at) = (self.names.profile(root), self.names[root].declaration);
        let position = self.names.controlling(root).map_or(0, |own| own.0);
        let header = Header::hidden(self.names[root].name, profile.parameters.len(), None);
        self.function(header, |this, values| {
            let object = Place::at(values[position].clone());
            let places = this.received(&profile, values);
            let tag = this.read(&object.part(atom(TAG)).exclusive());
            let (result, unknown, end) = (this.code.var(), this.code.label(), this.code.label());
            let cases = this.descendants(ty, 0).into_iter();
            let cases: Vec<_> = cases
                .filter_map(|own| Some((own, this.names.overriding(root, own)?, this.code.label())))
                .collect();
            let tests = cases
                .iter()
                .map(|(own, _, label)| (equal(element(0, tag.clone()), int(own.0)), *label));
            let is_unknown = (prim(Prim::IsUnknown, [tag.clone()]), unknown);
            this.code.branch(
                [is_unknown].into_iter().chain(tests),
                unknown,
                Failure::Continues,
            );
            for (own, sub, label) in cases {
                this.code.place(label);
                let frames = this
                    .names
                    .declaration_of(own)
                    .map(|own| this.names.frames(own.env.scope));
                let frames = frames.into_iter().flatten().enumerate();
                this.body.frames = frames
                    .map(|(index, scope)| (scope, Place::at(element(index + 2, tag.clone()))))
                    .collect();
                let is_member = this.names.owner(sub).is_some();
                let supplied = Supplied {
                    object: is_member.then(|| object.clone()),
                    arguments: places[usize::from(is_member)..].to_vec(),
                    is_static: true,
                };
                let call = this.names.open_call(sub);
                let given = this.call(call, at, supplied);
                this.code.assign(result, given);
                this.code.jump(end);
            }
            this.code.place(unknown);
            let given = this.unknown_code(tag);
            this.code.assign(result, given.clone());
            for (index, (parameter, place)) in profile.parameters.iter().zip(&places).enumerate() {
                if this.is_copied_back(parameter) {
                    this.write(place, element(index, given.clone()));
                }
            }
            this.code.place(end);
            this.outcome(&profile, Expr::Var(result), &places)
        })
    }
}
