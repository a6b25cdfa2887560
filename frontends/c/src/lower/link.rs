//! What needs all functions at once: which loops may be polling, and what a replica set may do.

use deadlock_model::assembler::Assembly;
use deadlock_model::{
    Callee, Foreign, Function, FunctionId, Instr, MemoryOp, MemoryOrder, Module, ModuleId, Op,
    Policies, Program, Span, Symbols, System, TaskOp,
};

use super::code::{Code, atom};
use super::{Draft, Lowerer};
use crate::sources::{Outcome, Sources, refuse};

pub(crate) struct Lowered {
    functions: Vec<Function>,
    start: FunctionId,
    symbols: Symbols,
    pub cautions: Vec<(Span, String)>,
}

impl Lowered {
    pub fn into_program(self, sources: Sources) -> Program {
        let stem = sources
            .file(Sources::MAIN)
            .path
            .file_stem()
            .unwrap_or_default();
        let module = Module {
            name: stem.to_string_lossy().as_ref().into(),
            package: 0,
            exports: Default::default(),
            callbacks: Vec::new(),
            implements: Vec::new(),
        };
        Program {
            files: sources.files,
            modules: vec![module],
            functions: self.functions,
            modules_by_name: Default::default(),
            foreign: Foreign::default(),
            fault: atom("fault"),
            policies: Policies::SHARED_MEMORY,
            gaps: Vec::new(),
            systems: vec![System {
                extent: deadlock_model::Extent::Whole,
                shortcut: None,
                rescues: Vec::new(),
                size: 0,
                start: self.start,
                operations: Vec::new(),
            }],
            symbols: self.symbols,
            loops: Vec::new(),
            locking: Default::default(),
        }
    }
}

/// Whether what the instruction does may depend on other threads. `observers` says so of functions.
fn observes(instr: &Instr, observers: &[bool]) -> bool {
    match instr {
        Instr::Op { op, .. } => matches!(
            op,
            Op::Memory(MemoryOp::Load(_) | MemoryOp::Update(..))
                | Op::Task(TaskOp::Lock | TaskOp::TryLock)
        ),
        Instr::Call { callee, .. } => match **callee {
            Callee::Direct(id) => observers[id.0 as usize],
            _ => true,
        },
        _ => false,
    }
}

/// All instructions but each `Spin` that heads no loop, or one that only computes.
fn kept(code: &Code, observers: &[bool]) -> Vec<bool> {
    let mut last_jumps = vec![0; code.instrs().len() + 1];
    for (position, instr) in code.instrs().iter().enumerate() {
        if let Instr::Jump(label) = instr {
            last_jumps[code.position_of(*label)] = position;
        }
    }
    let is_kept = |(position, instr): (usize, &Instr)| {
        if !matches!(
            instr,
            Instr::Op {
                op: Op::Task(TaskOp::Spin),
                ..
            }
        ) {
            return true;
        }
        let turn = code
            .instrs()
            .get(position + 1..=last_jumps[position])
            .unwrap_or_default();
        // A loop that does nothing at all, such as `for (;;);`, waits for ever.
        let is_idle = turn.iter().all(|instr| {
            matches!(
                instr,
                Instr::Jump(_)
                    | Instr::Switch(_)
                    | Instr::Op {
                        op: Op::Task(TaskOp::Fail),
                        ..
                    }
            )
        });
        !turn.is_empty() && (is_idle || turn.iter().any(|instr| observes(instr, observers)))
    };
    code.instrs().iter().enumerate().map(is_kept).collect()
}

impl Lowerer<'_> {
    /// Makes atomic what only atomic functions call, so that its accesses are no steps of their own.
    fn spread_atomicity(&mut self) {
        let routines = || self.routines.iter();
        let pointed_to = routines().filter(|routine| routine.pointed_to.is_some());
        let mut open: Vec<_> = pointed_to.filter_map(|routine| routine.id).collect();
        // No routine is behind the start, the launchers of threads and their setup.
        let mut is_outside = vec![true; self.drafts.len()];
        for id in routines().filter_map(|routine| routine.id) {
            is_outside[id.0 as usize] = false;
        }
        let ids = (0..).map(FunctionId).zip(&mut is_outside);
        open.extend(ids.filter_map(|(id, flag)| std::mem::take(flag).then_some(id)));
        while let Some(id) = open.pop() {
            let Draft { code, traits, .. } = &self.drafts[id.0 as usize];
            if traits.atomic || std::mem::replace(&mut is_outside[id.0 as usize], true) {
                continue;
            }
            for instr in code.instrs() {
                if let Instr::Call { callee, .. } = instr
                    && let Callee::Direct(callee) = **callee
                {
                    open.push(callee);
                }
            }
        }
        for (draft, is_outside) in self.drafts.iter_mut().zip(is_outside) {
            draft.traits.atomic = !is_outside;
        }
    }

    pub(super) fn link(mut self, start: FunctionId) -> Lowered {
        self.spread_atomicity();
        let mut observers = vec![false; self.drafts.len()];
        let mut is_growing = true;
        while std::mem::take(&mut is_growing) {
            // Callees mostly come after their callers.
            for (index, draft) in self.drafts.iter().enumerate().rev() {
                if !observers[index]
                    && draft
                        .code
                        .instrs()
                        .iter()
                        .any(|instr| observes(instr, &observers))
                {
                    (observers[index], is_growing) = (true, true);
                }
            }
        }
        let finish = |Draft {
                          name,
                          arity,
                          captures,
                          traits,
                          code,
                      }| {
            let mut kept = kept(&code, &observers);
            for (is_kept, instr) in kept.iter_mut().zip(code.instrs()) {
                *is_kept &= !(traits.atomic
                    && matches!(
                        instr,
                        Instr::Op {
                            op: Op::Yield | Op::Pause,
                            ..
                        }
                    ));
            }
            let Assembly {
                code,
                spans,
                handlers,
                vars,
            } = code.finish(&kept);
            Function {
                module: ModuleId(0),
                name,
                arity,
                captures,
                vars,
                code,
                spans,
                handlers,
                traits,
            }
        };
        let cautions = [
            (
                self.first_stronger_order,
                "a seq_cst access is treated as release or acquire, so a failure may be a false alarm",
            ),
            (
                self.first_weaker_order,
                "a relaxed or consume access is treated as release or acquire, so a failure may be missed",
            ),
        ];
        let mut cautions: Vec<_> = cautions
            .into_iter()
            .filter_map(|(span, text)| Some((span?, text.into())))
            .collect();
        cautions.sort();
        Lowered {
            functions: self.drafts.into_iter().map(finish).collect(),
            start,
            symbols: self.symbols,
            cautions,
        }
    }

    /// Refuses what any number of threads that run this routine cannot do.
    pub(super) fn check_replica_set(&self, routine: usize) -> Outcome<()> {
        let name = self.routines[routine].name;
        let pointed_to = self
            .routines
            .iter()
            .filter(|routine| routine.pointed_to.is_some())
            .filter_map(|routine| routine.id);
        let mut is_seen = vec![false; self.drafts.len()];
        let mut open: Vec<_> = self.routines[routine]
            .id
            .map(|id| (id, Span::default()))
            .into_iter()
            .collect();
        while let Some((id, caller)) = open.pop() {
            if std::mem::replace(&mut is_seen[id.0 as usize], true) {
                continue;
            }
            let Draft { code, traits, .. } = &self.drafts[id.0 as usize];
            for (instr, span) in code.instrs().iter().zip(code.spans()) {
                let span = if traits.library { caller } else { *span };
                match instr {
                    Instr::Call { callee, .. } => match **callee {
                        Callee::Direct(callee) => open.push((callee, span)),
                        _ => open.extend(pointed_to.clone().map(|callee| (callee, span))),
                    },
                    Instr::Op { op, .. } if let Some(what) = read_modify_write(*op) => {
                        return refuse(
                            span,
                            format!(
                                "any number of threads run `{name}`, so it cannot use {what}: with read-modify-writes \
                             in an unbounded number of threads, reachability under Release-Acquire is undecidable"
                            ),
                        );
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}

/// What users call the operation, if it has the power of a read-modify-write.
fn read_modify_write(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::Memory(MemoryOp::Update(..)) => "a read-modify-write",
        Op::Task(TaskOp::Fence(MemoryOrder::SeqCst)) => {
            "a seq_cst fence, which is a read-modify-write"
        }
        Op::Task(TaskOp::Lock | TaskOp::TryLock | TaskOp::Unlock | TaskOp::Holds) => "a mutex",
        Op::Task(TaskOp::Flush | TaskOp::FlushOne) => "a condition variable",
        Op::Spawn | Op::Join | Op::Task(TaskOp::SpawnReplicaSet) => "a thread operation",
        Op::Yield => "an atomic function",
        _ => return None,
    })
}
