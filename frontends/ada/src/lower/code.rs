//! Builds the instructions of one function, with the regions that must be cleaned up on the way out.

use std::ops::{Deref, DerefMut};

use deadlock_model::assembler::{Assembler, Assembly};
pub(super) use deadlock_model::assembler::{NIL, atom, prim};
use deadlock_model::{
    CallMode, Clause, Expr, Failure, Handler, Instr, Label, Literal, Pattern, Prim, Switch, TaskOp,
    Var, WaitLimit,
};

/// What stands for a declaration. Any other declaration can shift its number, so it is no integer:
/// a digest of the code must tell it from data.
pub(super) fn numbered(kind: &str, number: u32) -> Expr {
    atom(format!("{kind}#{number}"))
}

pub(super) fn lasting(wait_limit: WaitLimit) -> Expr {
    Expr::Literal(wait_limit.literal())
}

pub(super) fn word(call_mode: CallMode) -> Expr {
    atom(<&str>::from(call_mode))
}

pub(super) fn int(number: impl Into<i64>) -> Expr {
    Expr::Literal(Literal::Int(number.into()))
}

pub(super) fn truth(truth: bool) -> Expr {
    Expr::Literal(crate::semantics::boolean(truth))
}

pub(super) fn tuple(parts: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::Tuple(parts.into_iter().collect())
}

/// Counts from 0.
pub(super) fn element(index: usize, tuple: Expr) -> Expr {
    prim(Prim::Element, [int(index as i64 + 1), tuple])
}

pub(super) fn not(condition: Expr) -> Expr {
    prim(Prim::Not, [condition])
}

pub(super) fn equal(a: Expr, b: Expr) -> Expr {
    prim(Prim::Equal, [a, b])
}

pub(super) fn myself() -> Expr {
    prim(Prim::Myself, [])
}

/// Exceptions are atoms, so a tuple is an abort or the like, which no handler catches.
pub(super) fn is_interrupt(exception: Expr) -> Expr {
    prim(Prim::IsTuple, [exception])
}

/// A label, and how many regions are open there.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Exit {
    pub label: Label,
    depth: usize,
}

/// Code whose every way out leads through one cleanup.
struct Region {
    start: Label,
    cleanup: Label,
    exception: Var,
    /// Which of `exits` control is on its way to, counted from 1.
    route: Var,
    exits: Vec<Exit>,
}

/// A region whose cleanup is being written.
pub(super) struct Cleanup {
    /// The empty list if there is none.
    pub exception: Expr,
    region: Region,
}

#[derive(Default)]
pub(super) struct Code {
    assembler: Assembler,
    regions: Vec<Region>,
}

impl Deref for Code {
    type Target = Assembler;

    fn deref(&self) -> &Assembler {
        &self.assembler
    }
}

impl DerefMut for Code {
    fn deref_mut(&mut self) -> &mut Assembler {
        &mut self.assembler
    }
}

impl Code {
    /// One that no earlier code of the function has used.
    pub fn unused_var(&mut self) -> Var {
        self.reserve_used_vars();
        self.var()
    }

    /// Whether no instruction has come since the label.
    pub fn is_at(&self, label: Label) -> bool {
        self.position_of(label) == self.position()
    }

    /// The value as it is now, in a form that is cheap to repeat.
    pub fn fix(&mut self, value: Expr) -> Expr {
        match value {
            Expr::Literal(_) => value,
            _ => Expr::Var(self.new_var(value)),
        }
    }

    pub fn sleep(&mut self, wait_limit: WaitLimit) {
        self.task(TaskOp::Sleep, [lasting(wait_limit)]);
    }

    pub fn raise(&mut self, exception: Expr) {
        self.emit(Instr::Raise(exception));
    }

    /// Goes to the label of the first condition that holds.
    pub fn branch(
        &mut self,
        cases: impl IntoIterator<Item = (Expr, Label)>,
        otherwise: Label,
        failure: Failure,
    ) {
        let clause = |(condition, target)| Clause {
            patterns: Box::<[Pattern]>::default(),
            guards: Box::new([condition]),
            target,
        };
        self.emit(Instr::Switch(Box::new(Switch {
            subjects: Box::default(),
            clauses: cases.into_iter().map(clause).collect(),
            otherwise,
            failure,
        })));
    }

    /// Goes on if the condition holds, and otherwise to the label that it gives.
    pub fn only_if(&mut self, condition: Expr) -> Label {
        let (next, otherwise) = (self.label(), self.label());
        // As a subject it raises a fault, which a guard would take for false.
        self.emit(Instr::Switch(Box::new(Switch {
            subjects: Box::new([condition]),
            clauses: Box::new([Clause {
                patterns: Box::new([Pattern::Equal(truth(true))]),
                guards: Box::default(),
                target: next,
            }]),
            otherwise,
            failure: Failure::Continues,
        })));
        self.place(next);
        otherwise
    }

    pub fn raise_if(&mut self, condition: Expr, exception: Expr) {
        let otherwise = self.only_if(condition);
        self.raise(exception);
        self.place(otherwise);
    }

    /// Catches what the code since `start` raises. Control that raises nothing goes to `past`.
    pub fn catch(&mut self, start: Label, past: Label) -> Var {
        let end = self.label();
        self.jump(past);
        let (exception, target) = (self.var(), self.label());
        self.handle(Handler {
            start,
            end,
            exception,
            target,
        });
        exception
    }

    pub fn exit(&mut self) -> Exit {
        Exit {
            label: self.label(),
            depth: self.regions.len(),
        }
    }

    /// Jumps, through the cleanups on the way.
    pub fn leave(&mut self, exit: Exit) {
        let Some(region) = self
            .regions
            .get_mut(exit.depth..)
            .and_then(<[Region]>::last_mut)
        else {
            return self.jump(exit.label);
        };
        let index = region
            .exits
            .iter()
            .position(|other| *other == exit)
            .unwrap_or_else(|| {
                region.exits.push(exit);
                region.exits.len() - 1
            });
        let (route, cleanup) = (region.route, region.cleanup);
        self.assign(route, int(index as i64 + 1));
        self.jump(cleanup);
    }

    pub fn open_region(&mut self) {
        let (exception, route) = (self.new_var(NIL), self.new_var(int(0)));
        let (start, cleanup) = (self.label(), self.label());
        self.regions.push(Region {
            start,
            cleanup,
            exception,
            route,
            exits: Vec::new(),
        });
    }

    /// Ends the innermost region. Its cleanup comes next.
    pub fn begin_cleanup(&mut self) -> Cleanup {
        let region = self.regions.pop().expect("a region is open");
        let caught = self.catch(region.start, region.cleanup);
        self.assign(region.exception, Expr::Var(caught));
        self.place(region.cleanup);
        Cleanup {
            exception: Expr::Var(region.exception),
            region,
        }
    }

    pub fn end_cleanup(&mut self, Cleanup { exception, region }: Cleanup) {
        self.raise_if(not(equal(exception.clone(), NIL)), exception);
        for (route, exit) in (1..).zip(region.exits) {
            let otherwise = self.only_if(equal(Expr::Var(region.route), int(route)));
            self.leave(exit);
            self.place(otherwise);
        }
    }

    pub fn finish(self) -> Assembly {
        self.assembler.finish()
    }
}
