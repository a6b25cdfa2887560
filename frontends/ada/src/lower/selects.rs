//! Accept statements, and the four kinds of select statement.

use deadlock_model::{CallMode, Expr, Failure, Prim, Span, TaskOp, WaitLimit};

use super::Lowerer;
use super::code::{
    NIL, atom, element, equal, int, lasting, myself, not, numbered, prim, truth, tuple,
};
use super::entries::Pending;
use super::time::lasting_for;
use super::values::any;
use crate::semantics::{Meaning, PROGRAM_ERROR, Placed, Region, SubId, Target, Want};
use crate::syntax::{Kind, Node};

/// No task is taken to compute for this long.
const LONG_SECONDS: f64 = 10.0;

impl<'a> Lowerer<'a> {
    /// The entry of an accept statement, and its key.
    fn accepted_entry(&mut self, accept: Placed<'a>) -> Option<(SubId, Expr)> {
        let profile = self.names.profile_of(accept);
        let Target::Sub(entry) = self.names.entry_named(accept.part(0), &profile)?.target else {
            return None;
        };
        let index = accept.node.parts().nth(1).map(|index| accept.with(index));
        let index = self.family_index(entry, index);
        Some((entry, self.entry_key(entry, index)))
    }

    fn select(
        &mut self,
        any_entry: SubId,
        entries: Vec<Expr>,
        wait_limit: Expr,
        span: Span,
    ) -> Expr {
        self.note_effect();
        let channel = self
            .names
            .owner(any_entry)
            .map_or(NIL, |(owner, _)| self.channel(owner));
        self.code.span = span;
        self.code.task(
            TaskOp::Select,
            [
                channel,
                myself(),
                Expr::List([entries, vec![NIL]].concat().into()),
                wait_limit,
            ],
        )
    }

    fn rendezvous(&mut self, entry: SubId, selected: Expr, accept: Placed<'a>) {
        let call = self.code.fix(element(2, selected));
        let scope =
            self.names
                .add_scope(Region::Block, Some(accept.env), Some(accept.node.part(0)));
        self.serve(entry, call, scope, accept.node);
    }

    pub(super) fn accept_statement(&mut self, accept: Placed<'a>) {
        let Some((entry, key)) = self.accepted_entry(accept) else {
            return drop(self.unmodelled(accept.node.part(0), "This entry was not found."));
        };
        let span = Span {
            end: accept.node.part(0).span.end,
            ..accept.node.span
        };
        let selected = self.select(entry, vec![key], lasting(WaitLimit::Endless), span);
        self.rendezvous(entry, selected, accept);
    }

    /// The statements of an alternative after its first.
    fn rest_of(&mut self, branch: Placed<'a>) {
        branch
            .node
            .all(Kind::Statements)
            .for_each(|rest| self.statement(branch.with(rest)));
    }

    pub(super) fn length_of(&mut self, delay: Placed<'a>) -> WaitLimit {
        match self.names.seconds(delay.part(0)) {
            Some(seconds @ LONG_SECONDS..) => WaitLimit::Long(seconds as i64),
            _ => WaitLimit::Poll,
        }
    }

    /// The wait limit of a delay alternative, and its length if time counts.
    fn timeout(&mut self, delay: Placed<'a>) -> (WaitLimit, Option<Expr>) {
        let length = self.delay_length(delay.part(0));
        let wait_limit = self.wait_limit_of(delay);
        if wait_limit == WaitLimit::Deadline {
            self.note_deadline(delay.part(0));
        }
        (wait_limit, length)
    }

    /// A timeout is a deadline if all that it does is to report a failure and raise.
    fn wait_limit_of(&mut self, delay: Placed<'a>) -> WaitLimit {
        let statements: Vec<&Node> = delay
            .node
            .all(Kind::Statements)
            .flat_map(Node::parts)
            .collect();
        let Some((last, others)) = statements.split_last() else {
            return self.length_of(delay.part(0));
        };
        let mut target = |statement: &'a Node| match self
            .names
            .meaning(delay.with(statement.part(0)), Want::Statement)
        {
            Meaning::Call(call) if statement.kind == Kind::ProcedureCallStatement => {
                Some(call.target)
            }
            _ => None,
        };
        let only_reports = others
            .iter()
            .all(|node| matches!(target(node), Some(Target::Foreign(_))));
        let raises = last.kind == Kind::Raise
            || matches!(target(last), Some(Target::Sub(sub)) if self.names[sub].name.name == "raise_exception");
        if only_reports && raises {
            WaitLimit::Deadline
        } else {
            self.length_of(delay.part(0))
        }
    }

    pub(super) fn selective_accept(&mut self, placed: Placed<'a>) {
        let (mut accepts, mut keys, mut delays) = (Vec::new(), Vec::new(), Vec::new());
        let (mut guards, mut guard) = (Vec::new(), truth(true));
        let (mut limits, mut lengths) = (Vec::new(), Vec::new());
        for node in placed.node.parts_before("else") {
            let alternative = placed.with(node);
            if node.kind == Kind::Guard {
                let condition = self.condition(alternative.part(0));
                guard = self.code.fix(condition);
                continue;
            }
            let is_open = std::mem::replace(&mut guard, truth(true));
            match (node.kind, node.part(0).kind) {
                (Kind::TerminateAlternative, _) => {
                    limits.push((WaitLimit::Terminable, is_open.clone()))
                }
                (_, Kind::Delay) => {
                    let (wait_limit, length) = self.timeout(alternative);
                    limits.push((wait_limit, is_open.clone()));
                    lengths.extend(length.map(|expr| (is_open.clone(), expr)));
                    delays.push((is_open.clone(), alternative));
                }
                _ => {
                    // The index of a closed alternative is not evaluated.
                    let key = self.code.new_var(truth(false));
                    let closed = self.code.only_if(is_open.clone());
                    let entry = self.accepted_entry(alternative.part(0));
                    entry
                        .iter()
                        .for_each(|(_, expr)| self.code.assign(key, expr.clone()));
                    self.code.place(closed);
                    let Some((entry, _)) = entry else {
                        return drop(self.unmodelled(node.part(0), "This entry was not found."));
                    };
                    keys.push(Expr::Var(key));
                    accepts.push((entry, alternative));
                }
            }
            guards.push(is_open);
        }
        let (otherwise, mut wait_limit) = (placed.after("else"), shortest_wait_limit(limits));
        if let Some(length) = shortest_length(lengths) {
            wait_limit = tuple([wait_limit, length]);
        }
        match otherwise {
            Some(_) => wait_limit = lasting(WaitLimit::Immediate),
            None if guards.contains(&truth(true)) => {}
            None => self.code.raise_if(not(any(guards)), atom(PROGRAM_ERROR)),
        }
        let Some(&(any_entry, _)) = accepts.first() else {
            return drop(self.unmodelled(placed.node, "This select has no accept statement."));
        };
        let selected = self.select(any_entry, keys, wait_limit, placed.node.children[0].span);
        let (timeout, end) = (self.code.label(), self.code.label());
        let labels: Vec<_> = accepts.iter().map(|_| self.code.label()).collect();
        let cases = (0..)
            .zip(&labels)
            .map(|(position, label)| (equal(element(0, selected.clone()), int(position)), *label));
        let has_timed_out = (equal(selected.clone(), atom("timeout")), timeout);
        self.code.branch(
            [has_timed_out].into_iter().chain(cases),
            end,
            Failure::Continues,
        );
        for ((entry, alternative), label) in accepts.into_iter().zip(labels) {
            self.code.place(label);
            self.rendezvous(entry, selected.clone(), alternative.part(0));
            self.rest_of(alternative);
            self.code.jump(end);
        }
        self.code.place(timeout);
        otherwise
            .into_iter()
            .for_each(|statements| self.statement(statements));
        self.shortest_delay(delays, end);
        self.code.place(end);
    }

    /// Of several open delays the shortest expires, which is known only if all have a static length.
    fn shortest_delay(&mut self, mut delays: Vec<(Expr, Placed<'a>)>, end: deadlock_model::Label) {
        let mut length =
            |delay: Placed<'a>| self.names.seconds(delay.part(0).part(0)).map(f64::to_bits);
        let are_known = delays.iter().all(|delay| length(delay.1).is_some());
        delays.sort_by_cached_key(|delay| length(delay.1));
        while !delays.is_empty() {
            let (mut is_taken, delay) = delays.remove(0);
            if !are_known && !delays.is_empty() {
                let is_shortest = self.code.op(deadlock_model::Op::Unknown, []);
                let is_alone = not(any(delays.iter().map(|delay| delay.0.clone()).collect()));
                is_taken = prim(
                    Prim::And,
                    [is_taken, prim(Prim::Or, [is_alone, is_shortest])],
                );
            }
            let next = self.code.only_if(is_taken);
            self.rest_of(delay);
            self.code.jump(end);
            self.code.place(next);
        }
    }

    /// Makes the call that begins an alternative. `None` if it was of a procedure, and is over.
    fn begin_limited_call(&mut self, branch: Placed<'a>, call_mode: CallMode) -> Option<Pending> {
        let name = branch.part(0).part(0);
        if let Meaning::Call(call) = self.names.meaning(name, Want::Statement) {
            let call = self.names.through_renamings(*call);
            if let Some(pending) = self.begin_entry_call(&call, name, Default::default(), call_mode)
            {
                return Some(pending);
            }
        }
        self.procedure_call(name);
        None
    }

    /// A timed or a conditional entry call.
    pub(super) fn limited_call(&mut self, placed: Placed<'a>) {
        let (call, other) = (placed.part(0), placed.part(1));
        let is_conditional = placed.node.has("else");
        let Some(pending) = self.begin_limited_call(
            call,
            if is_conditional {
                CallMode::Conditional
            } else {
                CallMode::Revocable
            },
        ) else {
            return self.rest_of(call);
        };
        // The other task may always be late, so a conditional call can fail as a poll does.
        let (wait_limit, length) = if is_conditional {
            (WaitLimit::Poll, None)
        } else {
            self.timeout(other)
        };
        self.code.span = call.node.part(0).part(0).span;
        let (answer, end) = (
            self.collect(&pending, lasting_for(wait_limit, length)),
            self.code.label(),
        );
        let timeout = self
            .code
            .only_if(not(equal(answer.clone(), atom("timeout"))));
        self.end_entry_call(&pending, answer);
        self.rest_of(call);
        self.code.jump(end);
        self.code.place(timeout);
        if is_conditional {
            self.statement(other);
        } else {
            self.rest_of(other);
        }
        self.code.place(end);
    }

    pub(super) fn asynchronous_select(&mut self, placed: Placed<'a>) {
        let (trigger, abortable) = (placed.part(0), placed.part(1));
        self.note_effect();
        let (pending, (wait_limit, length)) = match trigger.node.part(0).kind {
            Kind::Delay => (None, self.timeout(trigger)),
            _ => match self.begin_limited_call(trigger, CallMode::Revocable) {
                None => return self.rest_of(trigger),
                pending => (pending, (WaitLimit::Endless, None)),
            },
        };
        let ticket = pending.as_ref().map_or_else(
            || numbered("call", self.serial()),
            |pending| pending.ticket.clone(),
        );
        let answer = self.code.new_var(atom("timeout"));
        self.code.span = placed.node.children[0].span;
        self.code.task(
            TaskOp::Arm,
            [ticket.clone(), lasting_for(wait_limit, length)],
        );
        self.code.open_region();
        let (start, finished) = (self.code.label(), self.code.label());
        // The trigger can come before anything of the abortable part, or after all of it.
        self.code.sleep(WaitLimit::Poll);
        let position = self.code.position();
        self.statement(abortable);
        self.note_abortable_part(abortable.node, position);
        self.code.sleep(WaitLimit::Poll);
        let exception = Expr::Var(self.code.catch(start, finished));
        self.code.raise_if(
            not(equal(
                exception.clone(),
                tuple([atom("interrupt"), ticket.clone()]),
            )),
            exception,
        );
        self.code.assign(answer, atom("expired"));
        self.code.place(finished);
        let cleanup = self.code.begin_cleanup();
        self.code.span = trigger.node.part(0).span;
        self.code.task(TaskOp::Disarm, [ticket]);
        if let Some(pending) = &pending {
            let given = self.collect(pending, lasting(WaitLimit::Immediate));
            self.code.assign(answer, given);
        }
        self.code.end_cleanup(cleanup);
        let end = self
            .code
            .only_if(not(equal(Expr::Var(answer), atom("timeout"))));
        pending
            .iter()
            .for_each(|pending| self.end_entry_call(pending, Expr::Var(answer)));
        self.rest_of(trigger);
        self.code.place(end);
    }
}

/// Of the kinds of wait limit whose guards are open, the one that can end soonest.
fn shortest_wait_limit(mut limits: Vec<(WaitLimit, Expr)>) -> Expr {
    limits.sort_by_key(|limit| match limit.0 {
        WaitLimit::Poll => 0,
        WaitLimit::Long(seconds) => -seconds,
        _ => i64::MIN,
    });
    limits.into_iter().fold(
        lasting(WaitLimit::Endless),
        |longer, (wait_limit, is_open)| {
            if is_open == truth(true) {
                lasting(wait_limit)
            } else {
                prim(Prim::Choose, [is_open, lasting(wait_limit), longer])
            }
        },
    )
}

/// Of the delays whose guards are open.
fn shortest_length(lengths: Vec<(Expr, Expr)>) -> Option<Expr> {
    let mut lengths = lengths.into_iter();
    let first = lengths.next()?;
    let (_, shortest) = lengths.fold(first, |(any_open, least), (is_open, expr)| {
        let is_shorter = prim(
            Prim::Or,
            [
                not(any_open.clone()),
                prim(Prim::Less, [expr.clone(), least.clone()]),
            ],
        );
        let wins = prim(Prim::And, [is_open.clone(), is_shorter]);
        (
            prim(Prim::Or, [any_open, is_open]),
            prim(Prim::Choose, [wins, expr, least]),
        )
    });
    Some(shortest)
}
