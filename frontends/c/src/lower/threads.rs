//! POSIX threads, mutexes and condition variables.

use deadlock_model::{
    Access, CallMode, Callee, Expr, FunctionId, Instr, JOINED, MemoryOp, Name, Op, Prim, TaskOp,
    WaitLimit,
};

use super::code::{Code, as_int, atom, choose, equal, int, is_nonzero, not, number, prim, truth};
use super::conversions::resize;
use super::functions::traits;
use super::places::Location;
use super::{Draft, Lowerer, Value};
use crate::Copies;
use crate::library::{self, Thread};
use crate::sources::Outcome;
use crate::syntax::{Expression, Extent};
use crate::types::{Integer, Kind, Opaque, Type};

fn myself() -> Expr {
    prim(Prim::Myself, [])
}

/// Whether it is the address of a global variable, or of a field of one.
fn is_fixed(address: &Expr) -> bool {
    match address {
        Expr::Prim(Prim::Address, parts) => parts.iter().all(is_fixed),
        _ => matches!(address, Expr::Literal(_)) && as_int(address).is_none(),
    }
}

fn lock(code: &mut Code, mutex: Expr) {
    code.task(TaskOp::Lock, [atom("mutex"), mutex, truth(true)]);
}

fn require_held(code: &mut Code, mutex: Expr, words: &str) {
    let is_held = code.task(TaskOp::Holds, [mutex]);
    code.fail_unless(is_held, words);
}

/// Gives what the thread has returned.
pub(super) fn join(code: &mut Code, thread: Expr) -> Expr {
    let ending = code.op(Op::Join, [thread, atom("infinity")]);
    prim(Prim::Element, [int(2), ending])
}

impl<'a> Lowerer<'a> {
    pub(super) fn thread(
        &mut self,
        thread: Thread,
        arguments: &'a [Expression],
        at: Extent,
    ) -> Outcome<Value> {
        if self.is_litmus {
            return self.refuse("a litmus test cannot use the thread library");
        }
        self.note_thread(thread, arguments, at)?;
        let handle = Type::from(Integer::SIZE);
        match thread {
            Thread::Create => self.create(arguments, at)?,
            Thread::Join => self.join(arguments, at)?,
            Thread::Exit => {
                let result = self.value_as(&arguments[0], &Type::void_pointer())?;
                self.locate(at);
                let (result, head) = (self.code.copy(result), self.code.label());
                let local = self.code.memory(MemoryOp::AnyLocal, []);
                self.code.when(is_nonzero(local.clone()), |code| {
                    code.memory(MemoryOp::Free, [local]);
                    code.jump(head);
                });
                self.code.op(Op::Exit, [result, truth(false)]);
                return Ok(Value::void());
            }
            Thread::Detach => {
                let thread = self.value_as(&arguments[0], &handle)?;
                self.locate(at);
                self.detach(thread);
            }
            Thread::Holds => {
                let mutex = self.object(&arguments[0], Opaque::Mutex, at)?;
                return Ok(Value::new(
                    number(self.code.task(TaskOp::Holds, [mutex])),
                    Integer::INT,
                ));
            }
            Thread::Myself => return Ok(Value::new(myself(), handle)),
            Thread::Equal => {
                let (a, b) = (
                    self.value_as(&arguments[0], &handle)?,
                    self.value_as(&arguments[1], &handle)?,
                );
                return Ok(Value::new(number(equal(a, b)), Integer::INT));
            }
            Thread::Lock => {
                let mutex = self.object(&arguments[0], Opaque::Mutex, at)?;
                lock(&mut self.code, mutex);
            }
            Thread::TryLock | Thread::Seize => {
                let mutex = self.object(&arguments[0], Opaque::Mutex, at)?;
                let is_taken = self.code.task(
                    TaskOp::TryLock,
                    [atom("mutex"), mutex, truth(thread == Thread::TryLock)],
                );
                return Ok(Value::new(
                    choose(is_taken, int(0), int(library::EBUSY)),
                    Integer::INT,
                ));
            }
            Thread::Unlock => {
                let mutex = self.object(&arguments[0], Opaque::Mutex, at)?;
                require_held(
                    &mut self.code,
                    mutex.clone(),
                    "unlocks a mutex that it does not hold",
                );
                self.code.task(TaskOp::Unlock, [mutex]);
            }
            Thread::Wait | Thread::TimedWait => return self.wait(arguments, atom("wait"), at),
            Thread::WaitForTurn => return self.wait(arguments, truth(true), at),
            Thread::Signal | Thread::Broadcast => {
                let condition = self.object(&arguments[0], Opaque::Condition, at)?;
                let op = if thread == Thread::Signal {
                    TaskOp::FlushOne
                } else {
                    TaskOp::Flush
                };
                self.code.task(op, [condition]);
            }
        }
        Ok(Value::int(0))
    }

    /// It matters to joins and to hangs, and a replica set has no room for it.
    fn detach(&mut self, thread: Expr) {
        if self.options.replica_set.is_none() {
            self.code.task(TaskOp::Detach, [thread]);
        }
    }

    /// The address of a mutex or a condition variable.
    fn object(&mut self, pointer: &'a Expression, kind: Opaque, call: Extent) -> Outcome<Expr> {
        let address = self.value_as(pointer, &Type::from(Kind::Opaque(kind)).pointer())?;
        self.locate(call);
        let address = self.code.share(address);
        // The load is a fault if the object is not there.
        if !is_fixed(&address) {
            (self.code).memory(MemoryOp::Load(Access::Presence), [address.clone()]);
        }
        Ok(address)
    }

    fn wait(&mut self, arguments: &'a [Expression], ticket: Expr, at: Extent) -> Outcome<Value> {
        let condition = self.object(&arguments[0], Opaque::Condition, at)?;
        let mutex = self.object(&arguments[1], Opaque::Mutex, at)?;
        self.discard_all(&arguments[2..], at)?;
        let (manner, wait_limit) = match arguments.len() {
            2 => (CallMode::Firm, WaitLimit::Endless),
            _ => (CallMode::Revocable, WaitLimit::Poll),
        };
        let is_in_library = self.is_in_library();
        let code = &mut self.code;
        require_held(
            code,
            mutex.clone(),
            "waits on a condition variable without holding the mutex",
        );
        // A wait may also end for no reason.
        let sleeps = if is_in_library {
            truth(true)
        } else {
            equal(code.task(TaskOp::Choose, [int(2)]), int(0))
        };
        let result = code.var();
        code.assign(result, int(0));
        code.when(sleeps.clone(), |code| {
            let call = Expr::Tuple(Box::new([
                myself(),
                ticket.clone(),
                atom(<&str>::from(manner)),
            ]));
            code.task(
                TaskOp::Enqueue,
                [atom("condition"), condition, myself(), call],
            );
        });
        code.task(TaskOp::Unlock, [mutex.clone()]);
        code.when(sleeps, |code| {
            let answer = code.task(
                TaskOp::Collect,
                [
                    atom("condition"),
                    ticket,
                    Expr::Literal(wait_limit.literal()),
                ],
            );
            code.assign(
                result,
                choose(
                    equal(answer, atom("timeout")),
                    int(library::ETIMEDOUT),
                    int(0),
                ),
            );
        });
        lock(code, mutex);
        Ok(Value::new(Expr::Var(result), Integer::INT))
    }

    fn create(&mut self, arguments: &'a [Expression], at: Extent) -> Outcome<()> {
        let slot = self.pointee(&arguments[0])?;
        if slot.ty.integer() != Some(Integer::SIZE) {
            return self.refuse("this must point to a `pthread_t`");
        }
        let attributes = match self.input.mentions(library::DETACHING[1]) {
            true => self
                .value_as(&arguments[1], &Type::void_pointer())
                .map(|expr| self.code.copy(expr))?,
            false => self.discard_all(&arguments[1..2], at).map(|()| int(0))?,
        };
        let routine = self.routine_named(&arguments[2]);
        let function = routine
            .is_none()
            .then(|| self.value_as(&arguments[2], &Type::void_pointer()))
            .transpose()?;
        let argument = self.value_as(&arguments[3], &Type::void_pointer())?;
        self.locate(at);
        let thread = match (routine, function) {
            _ if !self.is_evaluated => int(0),
            (Some(index), _) => self.spawn(index, argument)?,
            (None, function) => {
                self.indirect_creation.get_or_insert(self.code.span);
                let launcher = self.launcher("thread".into(), 2, |code, captured| {
                    code.invoke(Callee::Value(captured[0].clone()), captured[1..].to_vec())
                });
                let closure =
                    Expr::Closure(launcher, function.into_iter().chain([argument]).collect());
                self.code.op(Op::Spawn, [closure, truth(false)])
            }
        };
        if as_int(&attributes).is_none() {
            let past = self.code.label();
            self.code.unless(is_nonzero(attributes.clone()), past);
            let state = self
                .code
                .memory(MemoryOp::Load(Access::Exclusive), [attributes]);
            self.code.unless(is_nonzero(state), past);
            self.detach(thread.clone());
            self.code.place(past);
        }
        self.store(slot, thread)
    }

    /// Gives the thread, or a tuple of the threads that stand for it.
    pub(super) fn spawn(&mut self, index: usize, argument: Expr) -> Outcome<Expr> {
        let id = self.need_routine(index)?;
        let (name, signature) = (
            self.routines[index].name,
            self.routines[index].signature.clone(),
        );
        if signature.parameters.len() > 1 || !signature.parameters.iter().all(Type::is_scalar) {
            return self.refuse(format!(
                "`{name}` cannot run as a thread, which has one pointer as its argument"
            ));
        }
        let launcher = self.routines[index].launcher.unwrap_or_else(|| {
            self.launcher(name, 1, |code, captured| {
                let pass = |ty: &Type| {
                    resize(
                        captured[0].clone(),
                        Integer::SIZE,
                        ty.integer().unwrap_or(Integer::SIZE),
                    )
                };
                code.call(id, signature.parameters.iter().map(pass).collect())
            })
        });
        self.routines[index].launcher = Some(launcher);
        let closure = Expr::Closure(launcher, Box::new([argument]));
        let replica_set = self
            .options
            .replica_set
            .as_ref()
            .filter(|replica_set| name == replica_set.0);
        let mut spawn = || self.code.op(Op::Spawn, [closure.clone(), truth(false)]);
        Ok(match replica_set.map(|replica_set| replica_set.1) {
            None => spawn(),
            Some(Copies::Exactly(count)) => Expr::Tuple((0..count).map(|_| spawn()).collect()),
            Some(Copies::Any) => self.code.task(TaskOp::SpawnReplicaSet, [closure]),
        })
    }

    /// The function in which a thread starts.
    fn launcher(
        &mut self,
        name: Name,
        captures: u32,
        run: impl FnOnce(&mut Code, &[Expr]) -> Expr,
    ) -> FunctionId {
        let mut code = Code::default();
        code.span = self.code.span;
        let captured: Vec<_> = (0..captures).map(|_| Expr::Var(code.var())).collect();
        if let Some(setup) = self.thread_setup {
            code.call(setup, Vec::new());
        }
        let result = run(&mut code, &captured);
        code.emit(Instr::Return(result));
        let id = self.reserve_function();
        self.drafts[id.0 as usize] = Draft {
            name,
            arity: 0,
            captures,
            traits: traits(true),
            code,
        };
        id
    }

    fn join(&mut self, arguments: &'a [Expression], at: Extent) -> Outcome<()> {
        let thread = self.value_as(&arguments[0], &Integer::SIZE.into())?;
        let is_wanted = self.try_constant(&arguments[1])?.is_none();
        let slot = is_wanted
            .then(|| self.pointee(arguments[1].without_casts()))
            .transpose()?;
        self.locate(at);
        let (thread, result) = (self.code.share(thread), self.code.var());
        let words = "joins a thread that has not been created";
        self.code.fail_unless(is_nonzero(thread.clone()), words);
        let mut is_single = truth(true);
        if let Some((_, Copies::Exactly(count))) = self.options.replica_set {
            is_single = not(prim(Prim::IsTuple, [thread.clone()]));
            self.code.assign(result, int(0));
            self.code.when(not(is_single.clone()), |code| {
                for position in 1..=count {
                    let returned = join(
                        code,
                        prim(Prim::Element, [int(position.into()), thread.clone()]),
                    );
                    code.assign(result, returned);
                }
            });
        }
        self.code.when(is_single, |code| {
            let returned = join(code, thread);
            let words = "joins a thread that has been joined or detached";
            code.fail_unless(not(equal(returned.clone(), atom(JOINED))), words);
            code.assign(result, if is_wanted { returned } else { int(0) });
        });
        let Some(slot) = slot else { return Ok(()) };
        let (slot, past) = (self.shared(slot), self.code.label());
        if !slot.ty.is_scalar() {
            return self.refuse("the result of a thread needs a `void **`");
        }
        if let Location::Memory(address) = &slot.location {
            self.code.unless(is_nonzero(address.clone()), past);
        }
        self.store(slot, Expr::Var(result))?;
        self.code.place(past);
        Ok(())
    }
}
