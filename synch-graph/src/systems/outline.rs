//! Each function reduced to its tasking operations, and the calls that can lead to one.

use deadlock_model::{
    Callee, Expr, Function, FunctionId, Instr, Label, Literal, Name, Op, Program, TaskOp, WaitLimit,
};
use rustc_hash::FxHashSet;

/// The channel of the processes that depend on no master. Any process may join any of them.
const THREADS: &str = "'threads";

#[derive(Clone, Copy)]
pub(super) enum Item {
    Call(FunctionId),
    /// A call of a function value with this many arguments.
    Apply(u32),
    Closure(FunctionId),
    Create(Name, FunctionId),
    Op(TaskOp, Option<Name>, WaitLimit),
}

pub(super) struct Outlines {
    items: Vec<Vec<(Label, Item)>>,
    /// Kept apart from the functions, which are too large to stay in the cache.
    library: Vec<bool>,
    /// The channels whose locks can be held during another wait.
    pub nested_locks: FxHashSet<Name>,
}

fn word(expr: Option<&Expr>) -> Option<Name> {
    match expr? {
        Expr::Literal(Literal::Atom(name)) => Some(*name),
        _ => None,
    }
}

/// Its item is endless, since no process computes for that long.
pub(super) fn is_long_poll(instr: &Instr) -> bool {
    matches!(instr, Instr::Op { args, .. } if matches!(args.last(), Some(Expr::Literal(Literal::Int(_)))))
}

fn items_of(function: &Function) -> Vec<(Label, Item)> {
    let mut items = Vec::new();
    for (label, instr) in (0..).zip(&function.code) {
        match instr {
            Instr::Op {
                op: Op::Task(op),
                args,
                ..
            } => {
                let wait_limit = word(args.last()).and_then(|word| word.parse().ok());
                items.push((
                    label,
                    match (op, word(args.first()), args.get(1)) {
                        (TaskOp::Create, Some(channel), Some(Expr::Closure(body, _))) => {
                            Item::Create(channel, *body)
                        }
                        (_, channel, _) => {
                            Item::Op(*op, channel, wait_limit.unwrap_or(WaitLimit::Endless))
                        }
                    },
                ));
                if *op == TaskOp::Create {
                    continue;
                }
            }
            Instr::Op {
                op: Op::Spawn,
                args,
                ..
            } => match args[0] {
                Expr::Closure(body, _) => {
                    items.push((label, Item::Create(THREADS.into(), body)));
                    continue;
                }
                _ => items.push((label, Item::Apply(0))),
            },
            Instr::Op { op: Op::Join, .. } => {
                let join = Item::Op(
                    TaskOp::AwaitDependents,
                    Some(THREADS.into()),
                    WaitLimit::Endless,
                );
                items.push((label, join));
            }
            Instr::Call { callee, args, .. } => items.extend(match **callee {
                Callee::Direct(callee) => Some((label, Item::Call(callee))),
                Callee::Value(_) => Some((label, Item::Apply(args.len() as u32))),
                _ => None,
            }),
            _ => {}
        }
        instr.walk_operands(&mut |expr| {
            if let Expr::Closure(function, _) = expr {
                items.push((label, Item::Closure(*function)));
            }
        });
    }
    items
}

impl Item {
    fn blocks(self) -> bool {
        use TaskOp::{Activate, AwaitDependents, Collect, Lock, Select, Spin};
        match self {
            Self::Op(Select, _, wait_limit) => wait_limit != WaitLimit::Immediate,
            Self::Op(op, ..) => matches!(op, Activate | AwaitDependents | Collect | Lock | Spin),
            Self::Apply(_) => true,
            _ => false,
        }
    }
}

impl Outlines {
    pub fn of(program: &Program) -> Self {
        let mut items: Vec<_> = program.functions.iter().map(items_of).collect();
        let mut callers = vec![Vec::new(); items.len()];
        for (caller, list) in items.iter().enumerate() {
            for (_, item) in list {
                if let Item::Call(callee) | Item::Closure(callee) = item {
                    callers[callee.0 as usize].push(caller);
                }
            }
        }
        let reaching = |is_goal: &dyn Fn(Item) -> bool| {
            let mut reaches = vec![false; items.len()];
            let mut open: Vec<usize> = (0..items.len()).collect();
            open.retain(|index| items[*index].iter().any(|item| is_goal(item.1)));
            while let Some(index) = open.pop() {
                if !std::mem::replace(&mut reaches[index], true) {
                    open.extend(&callers[index]);
                }
            }
            reaches
        };
        let blocks = reaching(&Item::blocks);
        let matters = reaching(&|item| match item {
            Item::Op(op, ..) => !matches!(op, TaskOp::Sleep | TaskOp::Unfollowed),
            _ => matches!(item, Item::Create(..) | Item::Apply(_)),
        });
        let mut nested_locks = FxHashSet::default();
        for (list, function) in items.iter_mut().zip(&program.functions) {
            // Where the code itself says when to unlock, anything may come before that.
            nested_locks.extend(list.iter().filter_map(|(label, item)| {
                match (item, &function.code[*label as usize]) {
                    (Item::Op(TaskOp::Lock, channel, _), Instr::Op { args, .. }) => {
                        channel.filter(|_| word(args.get(2)).is_some_and(|name| name == "true"))
                    }
                    _ => None,
                }
            }));
            let calls_blocking = |item: &(Label, Item)| matches!(item.1, Item::Call(callee) if blocks[callee.0 as usize]);
            if list.iter().any(calls_blocking) {
                nested_locks.extend(list.iter().filter_map(|item| match item.1 {
                    Item::Op(TaskOp::Lock, channel, _) => channel,
                    _ => None,
                }));
            }
            list.retain(|item| match item.1 {
                Item::Call(callee) | Item::Closure(callee) => matters[callee.0 as usize],
                _ => true,
            });
        }
        Self {
            items,
            library: program
                .functions
                .iter()
                .map(|function| function.traits.library)
                .collect(),
            nested_locks,
        }
    }

    pub fn is_library(&self, function: FunctionId) -> bool {
        self.library[function.0 as usize]
    }

    pub fn items(&self, function: FunctionId) -> &[(Label, Item)] {
        &self.items[function.0 as usize]
    }

    /// The function values that can be made on the way from these functions.
    pub fn closures(&self, mut open: Vec<FunctionId>) -> Vec<FunctionId> {
        let (mut seen, mut closures) = (FxHashSet::default(), Vec::new());
        while let Some(function) = open.pop() {
            for (_, item) in self.items(function) {
                if let Item::Closure(function) = item {
                    closures.push(*function);
                }
                if let Item::Call(next) | Item::Closure(next) | Item::Create(_, next) = item {
                    open.extend(seen.insert(*next).then_some(next));
                }
            }
        }
        closures.sort_unstable();
        closures.dedup();
        closures
    }
}
