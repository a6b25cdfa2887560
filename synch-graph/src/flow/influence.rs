//! How much each function can matter to processes, from the text of the program alone.

use deadlock_model::{Callee, Expr, FunctionId, Instr, Op, Prim, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Influence {
    /// It only computes, unless it is given a function that does more.
    Pure,
    /// It reads or writes a shared store, and so still does the same in every process.
    Stores,
    /// It knows its process.
    Local,
    /// It calls code that is chosen at run time.
    Dispatches,
    /// It can send, wait or watch.
    Synchronizes,
    Spawns,
}

pub const HEAVY: u32 = 400;

pub struct Influences {
    levels: Vec<Influence>,
    /// Whether scanned code other than the function itself names it.
    called: Vec<bool>,
    callees: Vec<Vec<FunctionId>>,
    weights: Vec<Option<u32>>,
}

impl Influences {
    pub fn of(program: &Program) -> Self {
        let mut levels = vec![Influence::Pure; program.functions.len()];
        let functions = program.functions.iter();
        let mut called: Vec<bool> = functions.map(|own| own.traits.called_elsewhere).collect();
        let mut callers: Vec<Vec<u32>> = vec![Vec::new(); levels.len()];
        let mut callees = vec![Vec::new(); levels.len()];
        for (index, function) in (0..).zip(&program.functions) {
            let mut level = Influence::Pure;
            let mut uses = |callee: FunctionId| {
                let callers = &mut callers[callee.0 as usize];
                if callee.0 != index && callers.last() != Some(&index) {
                    callers.push(index);
                    callees[index as usize].push(callee);
                    called[callee.0 as usize] |= !function.traits.library;
                }
            };
            for instr in &function.code {
                level = level.max(own_influence(instr));
                if let Instr::Call { callee, .. } = instr
                    && let Callee::Direct(callee) = **callee
                {
                    uses(callee);
                }
                instr.walk_operands(&mut |expr| match expr {
                    Expr::Closure(callee, _) => uses(*callee),
                    Expr::Prim(Prim::Myself, _) => level = level.max(Influence::Local),
                    Expr::Prim(Prim::FunctionNamed, _) => level = level.max(Influence::Dispatches),
                    _ => {}
                });
            }
            // Starting a service of the library is not the caller's own doing.
            if function.traits.detached {
                level = level.min(Influence::Synchronizes);
            }
            levels[index as usize] = level;
        }
        let mut changed: Vec<u32> = (0..levels.len() as u32).collect();
        while let Some(callee) = changed.pop() {
            let level = levels[callee as usize];
            for &caller in &callers[callee as usize] {
                if levels[caller as usize] < level {
                    levels[caller as usize] = level;
                    changed.push(caller);
                }
            }
        }
        Self {
            weights: vec![None; levels.len()],
            levels,
            called,
            callees,
        }
    }

    pub fn level(&self, function: FunctionId) -> Influence {
        self.levels[function.0 as usize]
    }

    /// The instructions of the user code that the function can reach, counted up to [`HEAVY`].
    pub fn weight(&mut self, program: &Program, id: FunctionId) -> u32 {
        *self.weights[id.0 as usize].get_or_insert_with(|| {
            let (mut reached, mut next, mut weight) = (vec![id], 0, 0);
            while let Some(&id) = reached.get(next).filter(|_| weight < HEAVY) {
                next += 1;
                let function = program.function(id);
                if !function.traits.library {
                    weight += function.code.len() as u32;
                    for callee in self.callees[id.0 as usize]
                        .iter()
                        .filter(|_| weight < HEAVY)
                    {
                        if !reached.contains(callee) {
                            reached.push(*callee);
                        }
                    }
                }
            }
            weight
        })
    }

    pub fn is_called(&self, function: FunctionId) -> bool {
        self.called[function.0 as usize]
    }
}

fn own_influence(instr: &Instr) -> Influence {
    match instr {
        Instr::Receive(receive) if !receive.clauses.is_empty() => Influence::Synchronizes,
        Instr::Op { op, .. } => match op {
            Op::Unknown | Op::UnknownOwner | Op::Impossible | Op::Escape | Op::NewReference => {
                Influence::Pure
            }
            Op::Spawn => Influence::Spawns,
            Op::LocalGet | Op::LocalPut | Op::LocalDelete | Op::LocalAll | Op::IsAlive => {
                Influence::Local
            }
            _ if op.uses_store() => Influence::Stores,
            _ => Influence::Synchronizes,
        },
        _ => Influence::Pure,
    }
}
