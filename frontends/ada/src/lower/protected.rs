//! Protected objects. Whoever holds the lock serves the queued calls before giving it up.

use deadlock_model::{Expr, Function, Prim, TaskOp, WaitLimit};

use super::code::{NIL, atom, element, equal, lasting, myself, not, numbered, prim, truth, tuple};
use super::places::Lvalue;
use super::{Header, Job, Lowerer};
use crate::semantics::{Placed, Role, ScopeId, SubId, SubKind, TypeId};
use crate::syntax::Kind;

/// The component that every protected object has whose making a run has seen.
const MADE: &str = "'made";

impl<'a> Lowerer<'a> {
    fn home(&self, sub: SubId) -> (TypeId, ScopeId) {
        self.names
            .owner(sub)
            .expect("it is an operation of a protected type")
    }

    fn entries_of(&mut self, ty: TypeId) -> Vec<SubId> {
        let mut entries = self.names.operations(ty);
        entries.retain(|sub| self.names[*sub].is_entry());
        entries
    }

    /// Whether a barrier can change when a call is queued or taken back.
    pub(super) fn counts_calls(&mut self, ty: TypeId) -> bool {
        let body = self.names.concurrent_body(ty);
        body.is_some_and(|body| {
            body.node
                .contains(|node| node.kind == Kind::Attribute && node.name == "count")
        })
    }

    /// Calls a job that captures the frames of a protected type.
    fn call_inside(&mut self, job: Job, scope: ScopeId, arguments: Vec<Expr>) -> Expr {
        let (function, links) = (self.request(job), self.links(scope, None));
        self.code.call(function, [arguments, links].concat())
    }

    /// A protected action on the object that is the function's frame for this scope.
    fn action(
        &mut self,
        (ty, scope): (TypeId, ScopeId),
        purpose: Expr,
        may_open: bool,
        work: impl FnOnce(&mut Self),
    ) {
        let (channel, object) = (
            self.channel(ty),
            self.frame(scope).address().unwrap_or(Expr::Unknown),
        );
        // This faults on a null access value.
        self.code.fix(prim(Prim::Address, [object.clone(), NIL]));
        self.code
            .task(TaskOp::Lock, [channel, object.clone(), purpose]);
        self.code.open_region();
        work(self);
        let cleanup = self.code.begin_cleanup();
        if may_open && !self.entries_of(ty).is_empty() {
            self.call_inside(Job::Service(ty), scope, Vec::new());
        }
        self.code.task(TaskOp::Unlock, [object]);
        self.code.end_cleanup(cleanup);
    }

    pub(super) fn reconsider_barriers(&mut self, object: &Lvalue, ty: TypeId) {
        if let Some(scope) = self.names.components(ty) {
            self.body.frames.push((scope, object.clone()));
            self.action((ty, scope), NIL, true, |_| {});
            self.body.frames.pop();
        }
    }

    pub(super) fn guarded(&mut self, sub: SubId) -> Function {
        let (home, profile, name) = (
            self.home(sub),
            self.names.profile(sub),
            self.names[sub].name,
        );
        self.function(
            Header::hidden(name, profile.parameters.len(), Some(home.1)),
            |this, values| {
                let outcome = this.code.new_var(NIL);
                this.action(
                    home,
                    atom(this.names.text(name)),
                    profile.result.is_none(),
                    |this| {
                        let given = this.call_inside(Job::Sub(sub), home.1, values);
                        this.code.assign(outcome, given);
                    },
                );
                Expr::Var(outcome)
            },
        )
    }

    /// Its parameters are the index and the call.
    pub(super) fn enter(&mut self, entry: SubId) -> Function {
        let (home, name) = (self.home(entry), self.names[entry].name);
        self.function(Header::hidden(name, 2, Some(home.1)), |this, values| {
            let (index, call) = (values[0].clone(), values[1].clone());
            this.action(home, atom(this.names.text(name)), true, |this| {
                let object = this.frame(home.1).exclusive();
                let (address, mark) = (
                    this.address_of(&object),
                    this.read(&object.part(atom(MADE))),
                );
                let object = this.code.fix(prim(
                    Prim::Choose,
                    [prim(Prim::IsUnknown, [mark.clone()]), mark, address],
                ));
                let (is_open, end) = (this.code.new_var(truth(false)), this.code.label());
                // Of an unknown object nothing can be told, and its queue answers at once.
                let unknown = this
                    .code
                    .only_if(not(prim(Prim::IsUnknown, [object.clone()])));
                let barrier = this.call_inside(Job::Barrier(entry), home.1, vec![index.clone()]);
                this.code.assign(is_open, barrier);
                this.code.place(unknown);
                let closed = this.code.only_if(Expr::Var(is_open));
                this.call_inside(Job::EntryBody(entry), home.1, values);
                this.code.jump(end);
                this.code.place(closed);
                let (channel, key) = (this.channel(home.0), this.entry_key(entry, index));
                this.code
                    .task(TaskOp::Enqueue, [channel, object, key, call]);
                this.code.place(end);
            });
            NIL
        })
    }

    /// Writes a function in the scope of an entry's body. Its first parameter is the index.
    fn inside_entry(
        &mut self,
        entry: SubId,
        arity: usize,
        write: impl FnOnce(&mut Self, Option<(Placed<'a>, ScopeId)>, Vec<Expr>) -> Expr,
    ) -> Function {
        let body = match self.names.implementation(entry) {
            SubKind::Body(body) => Some(body),
            _ => None,
        };
        let at = body.map_or(self.names[entry].name, |body| body.node.declared());
        let mut header = Header {
            arity,
            ..self.header_of(entry, at)
        };
        header.traits.api = false;
        self.function(header, |this, values| {
            let opened = body.map(|body| (body, this.open_body(body)));
            if let Some((body, scope)) = opened
                && let Some(index) = body.node.child(Kind::EntryIndexSpecification)
            {
                let ty = this.names.subtype(body.with(index.part(1)));
                let (object, value) = (
                    this.names
                        .add_implicit(scope, index.part(0), Role::Constant, ty),
                    this.value_at(values[0].clone(), ty),
                );
                this.bind(object, Lvalue::Value(value));
            }
            write(this, opened, values)
        })
    }

    pub(super) fn barrier(&mut self, entry: SubId) -> Function {
        self.inside_entry(entry, 1, |this, body, _| {
            let condition = body.and_then(|(body, scope)| {
                Placed {
                    env: scope.env(),
                    ..body
                }
                .after("when")
            });
            let (is_open, start, end) = (this.code.var(), this.code.label(), this.code.label());
            let value = condition.map_or(truth(true), |condition| this.condition(condition));
            this.code.assign(is_open, value);
            // An exception in a barrier fails every call of the object.
            this.code.catch(start, end);
            let object = this
                .frame(this.home(entry).1)
                .address()
                .unwrap_or(Expr::Unknown);
            this.code.task(TaskOp::Flush, [object]);
            this.code.assign(is_open, truth(false));
            this.code.place(end);
            Expr::Var(is_open)
        })
    }

    pub(super) fn entry_body(&mut self, entry: SubId) -> Function {
        self.inside_entry(entry, 2, |this, body, values| {
            let call = values[1].clone();
            let Some((body, scope)) = body else {
                let arguments = this.unmodelled(
                    this.names[entry].name,
                    "The body of this entry was not scanned.",
                );
                return this
                    .code
                    .task(TaskOp::Reply, [call, tuple([atom("ok"), arguments])]);
            };
            // An exception goes to the caller alone.
            let (start, end) = (this.code.label(), this.code.label());
            this.serve(entry, call, scope, body.node);
            this.code.catch(start, end);
            this.code.place(end);
            NIL
        })
    }

    pub(super) fn service(&mut self, ty: TypeId) -> Function {
        let entries = self.entries_of(ty);
        let (_, scope) = self.home(entries[0]);
        self.function(
            Header::hidden(self.names[entries[0]].name, 0, Some(scope)),
            |this, _| {
                let (object, again) = (
                    this.frame(scope).address().unwrap_or(Expr::Unknown),
                    this.code.label(),
                );
                let open = this.open_entries(&entries, scope, object.clone());
                let done = this.code.only_if(not(equal(open.clone(), NIL)));
                let channel = this.channel(ty);
                let selected = this.code.task(
                    TaskOp::Select,
                    [channel, object, open, lasting(WaitLimit::Immediate)],
                );
                let flushed = this
                    .code
                    .only_if(not(equal(selected.clone(), atom("timeout"))));
                let key = element(1, selected.clone());
                for entry in entries {
                    let other = this
                        .code
                        .only_if(equal(element(1, key.clone()), numbered("entry", entry.0)));
                    this.call_inside(
                        Job::EntryBody(entry),
                        scope,
                        vec![element(2, key.clone()), element(2, selected.clone())],
                    );
                    this.code.place(other);
                }
                this.code.jump(again);
                this.code.place(done);
                this.code.place(flushed);
                NIL
            },
        )
    }

    /// The list of the entries that have a call and an open barrier.
    fn open_entries(&mut self, entries: &[SubId], scope: ScopeId, object: Expr) -> Expr {
        let queued = self.code.task(TaskOp::Queued, [object]);
        let (rest, open) = (self.code.new_var(queued), self.code.new_var(NIL));
        let next = self.code.label();
        let done = self.code.only_if(not(equal(Expr::Var(rest), NIL)));
        let key = self.code.fix(prim(Prim::Head, [Expr::Var(rest)]));
        for entry in entries {
            let other = self
                .code
                .only_if(equal(element(1, key.clone()), numbered("entry", entry.0)));
            let is_open =
                self.call_inside(Job::Barrier(*entry), scope, vec![element(2, key.clone())]);
            let closed = self.code.only_if(is_open);
            self.code
                .assign(open, Expr::List([key.clone(), Expr::Var(open)].into()));
            self.code.place(closed);
            self.code.place(other);
        }
        self.code.assign(rest, prim(Prim::Tail, [Expr::Var(rest)]));
        self.code.jump(next);
        self.code.place(done);
        Expr::Var(open)
    }

    /// Marks a new object, and starts a process for each interrupt that it handles. No master
    /// waits for those.
    pub(super) fn start_protected(&mut self, object: &Lvalue, ty: TypeId) {
        self.write(&object.part(atom(MADE)), truth(true));
        let root = self.names.root(ty);
        for sub in self.names.operations(root) {
            if self.names.handles_interrupts(sub) {
                let links = self.links(self.home(sub).1, Some(object));
                let source = Expr::Closure(self.request(Job::Interrupts(sub)), links.into());
                let (master, group) = (
                    tuple([NIL, atom("hardware")]),
                    tuple([myself(), atom("hardware")]),
                );
                let name = atom(format!(
                    "the interrupt for {}",
                    self.names.text(self.names[sub].name)
                ));
                self.code.task(
                    TaskOp::Create,
                    [atom("interrupt"), source, master, group.clone(), name],
                );
                self.activate(group);
            }
        }
    }

    pub(super) fn interrupts(&mut self, handler: SubId) -> Function {
        let (_, scope) = self.home(handler);
        self.function(
            Header::hidden(self.names[handler].name, 0, Some(scope)),
            |this, _| {
                this.code.task(TaskOp::Dormant, []);
                this.code.task(TaskOp::Activated, []);
                let again = this.code.label();
                this.call_inside(Job::Guarded(handler), scope, Vec::new());
                this.code.jump(again);
                NIL
            },
        )
    }
}
