//! Continues a paused process, frame by frame from the innermost.

use deadlock_model::{
    ClauseCursor, Evaluator, Facts, Instr, ModuleId, Op, Origin, Site, Supply, Value,
};

use super::activation::{Activation, End, Ending, Path, select, with_vars};
use super::calls::{Chain, Resolved};
use super::{Action, Env, Frame, Input, Local, LocalId, Machine, Stepped, Successor};
use crate::Bound;
use crate::bounds::MAX_FRAMES;

impl<'a> Machine<'a> {
    pub(super) fn resume(&mut self, id: LocalId, input: Input, env: Env) -> Stepped {
        let local = self.local(id).clone();
        let mut stepped = Stepped {
            accepts: !matches!(input, Input::Message(_)),
            ..Stepped::default()
        };
        let endings = if input == Input::Begin {
            self.start(&local.operands, env.clone())
        } else {
            let (mut body, vars) = self.restore(&local.frames);
            self.feed(
                &mut body,
                &local,
                Path {
                    vars,
                    env: env.clone(),
                },
                input,
                &mut stepped,
            );
            self.unwind(body, &local.frames)
        };
        for Ending { end, env } in self.merge_endings(endings, self.scenario.limits.width) {
            if self.program.policies.has_bounded_stack
                && matches!(&end, End::Paused(pause) if pause.frames.len() > MAX_FRAMES)
            {
                self.drop_path();
                continue;
            }
            stepped.successors.push(Successor {
                local: self.settle(end, env.dictionary),
                facts: env.facts,
                approximate: env.approximate || !env.doubts.is_empty(),
                assumed: env.assumed,
                memory: Some(env.memory),
            });
        }
        if stepped.successors.is_empty() && self.dropped {
            self.hit(Bound::Computation);
            stepped.accepts = true;
            stepped.successors.push(Successor {
                local: self.outside_code(Action::Lost, &[], env.dictionary),
                facts: env.facts,
                approximate: false,
                assumed: env.assumed,
                memory: None,
            });
        }
        stepped
    }

    pub(super) fn settle(&mut self, end: End, dictionary: Value) -> LocalId {
        match end {
            End::Return(value) => {
                self.outside_code(Action::Finish { raised: false }, &[value], dictionary)
            }
            End::Raise(value) => {
                self.outside_code(Action::Finish { raised: true }, &[value], dictionary)
            }
            End::Paused(pause) => self.intern(Local {
                frames: pause.frames,
                dictionary,
                action: pause.action,
                operands: pause.operands,
            }),
        }
    }

    fn start(&mut self, operands: &[Value], env: Env) -> Vec<Ending> {
        let resolve = |e: &mut Evaluator, _: &mut ClauseCursor| {
            Resolved::applied(e, operands[0], operands[1..].into())
        };
        let mut endings = Vec::new();
        for mut decision in self.decide(ModuleId(0), env, resolve) {
            if let Some(Resolved::Known(id, args)) = decision.outcome.result {
                self.called.insert(id);
                endings.extend(self.invoke(id, args, decision.env, None));
            } else {
                self.hand_out(&mut decision.env, operands, None);
                let end = End::Return(self.fresh(&mut decision.env, Origin::Foreign));
                endings.push(Ending {
                    end,
                    env: decision.env,
                });
            }
        }
        endings
    }

    /// The variables that a frame paused at this place holds.
    pub(super) fn saved_variables(&self, site: Site) -> &'a [u32] {
        let liveness = self.prepared.liveness(site.function);
        match self.program.instr(site) {
            Instr::Receive(_) => liveness.before(site.label),
            _ => liveness.across(site.label),
        }
    }

    /// The facts under which a clause of the receive takes the message, before its body runs.
    pub fn ways_to_take(
        &mut self,
        local: LocalId,
        message: Value,
        supply: Supply,
        facts: &Facts,
    ) -> Vec<Facts> {
        let frames = self.local(local).frames.clone();
        let Some(Instr::Receive(receive)) =
            frames.first().map(|frame| self.program.instr(frame.site))
        else {
            return Vec::new();
        };
        let (_, mut vars) = self.restore(&frames);
        let ways = self.branch(supply, facts, |e| {
            select(
                e,
                &mut ClauseCursor::default(),
                &receive.clauses,
                &[message],
                &mut vars,
            )
        });
        let taken = ways.into_iter().filter(|way| way.1.is_some());
        taken.map(|way| way.0).collect()
    }

    /// The first of these frames, ready to run.
    fn restore(&mut self, frames: &[Frame]) -> (Activation<'a>, Vec<Value>) {
        let Frame { site, saved } = frames[0];
        let body = self.activation(site.function, self.blame_of(&frames[1..]));
        let mut vars = vec![Value::NIL; body.function.vars as usize];
        let values = saved
            .map(|tuple| self.heap.term(tuple).children())
            .unwrap_or_default();
        for (var, value) in self.saved_variables(site).iter().zip(values) {
            vars[*var as usize] = value;
        }
        (body, vars)
    }

    fn feed(
        &mut self,
        body: &mut Activation<'a>,
        local: &Local,
        path: Path,
        input: Input,
        stepped: &mut Stepped,
    ) {
        let site = local.frames[0].site;
        match (input, self.program.instr(site)) {
            (Input::Raise(exception), _) => body.raise(site.label, path, exception),
            (
                Input::Access,
                Instr::Op {
                    op: Op::Memory(op), ..
                },
            ) => self.access(body, site.label, path, *op, &local.operands),
            (Input::Result(value), _) => body.deliver(site.label, path, value),
            (Input::Message(message), Instr::Receive(receive)) => {
                let Path { mut vars, env } = path;
                let decisions = self.decide(body.function.module, env, |e, cursor| {
                    select(e, cursor, &receive.clauses, &[message], &mut vars)
                });
                for (vars, decision) in with_vars(vars, decisions) {
                    if let Some(Some((target, bindings))) = decision.outcome.result {
                        stepped.accepts = true;
                        body.enter_clause(
                            Path {
                                vars,
                                env: decision.env,
                            },
                            target,
                            &bindings,
                        );
                    } else {
                        stepped.refuses = true;
                    }
                }
            }
            (Input::Timeout, Instr::Receive(receive)) => {
                if let Some(timeout) = &receive.timeout {
                    body.go(timeout.target, path);
                }
            }
            _ => unreachable!("only a receive takes a message or times out"),
        }
    }

    /// Runs the body of the first frame, and then each caller on what its callee gave.
    fn unwind(&mut self, mut body: Activation<'a>, mut frames: &[Frame]) -> Vec<Ending> {
        let mut paused = Vec::new();
        loop {
            let tail_callers = frames[1..].iter().take_while(|frame| frame.saved.is_none());
            let mut sites: Vec<Site> = tail_callers.map(|frame| frame.site).collect();
            sites.reverse();
            frames = &frames[1 + sites.len()..];
            let chain = Chain::resumed(sites, body.id);
            let mut done = Vec::new();
            for mut ending in self.finish(body, chain) {
                if let End::Paused(pause) = &mut ending.end {
                    pause.frames.extend_from_slice(frames);
                    paused.push(ending);
                } else {
                    done.push(ending);
                }
            }
            if done.is_empty() || frames.is_empty() {
                paused.extend(done);
                return paused;
            }
            let vars;
            (body, vars) = self.restore(frames);
            for (vars, ending) in with_vars(vars, done) {
                self.come_back(&mut body, frames[0].site.label, vars, ending);
            }
        }
    }
}
