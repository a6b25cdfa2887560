//! The memory models, and the simplest of them that gives a program its behaviours under C11.

use deadlock_model::{Access, Instr, MemoryOp, MemoryOrder, Op, Program, TaskOp};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Memory {
    #[default]
    Sequential,
    /// Every load acquires and every store releases. A `seq_cst` fence updates one hidden variable.
    ReleaseAcquire,
    /// The orders as they are written, with the meaning of Lahav and others (PLDI 2017).
    Rc11(Orders),
}

/// What a program uses. A state keeps nothing for the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Orders {
    pub(crate) relaxed_reads: bool,
    pub(crate) relaxed_writes: bool,
    pub(crate) acquire_fences: bool,
    pub(crate) seq_cst_accesses: bool,
    pub(crate) seq_cst_fences: bool,
    weak_accesses: bool,
}

impl Orders {
    fn of(program: &Program) -> Self {
        let mut orders = Self::default();
        for instr in program.functions.iter().flat_map(|function| &function.code) {
            let Instr::Op { op, .. } = instr else {
                continue;
            };
            match *op {
                Op::Memory(MemoryOp::Load(Access::Atomic(order))) => {
                    orders.note(order, true, false)
                }
                Op::Memory(MemoryOp::Store(Access::Atomic(order))) => {
                    orders.note(order, false, true)
                }
                Op::Memory(MemoryOp::Update(_, success, failure)) => {
                    orders.note(success, true, true);
                    orders.note(failure, true, false);
                }
                Op::Task(TaskOp::Fence(order)) => {
                    orders.acquire_fences |= order.acquires();
                    orders.seq_cst_fences |= order == MemoryOrder::SeqCst;
                }
                _ => {}
            }
        }
        orders
    }

    fn note(&mut self, order: MemoryOrder, reads: bool, writes: bool) {
        self.relaxed_reads |= reads && !order.acquires();
        self.relaxed_writes |= writes && !order.releases();
        self.seq_cst_accesses |= order == MemoryOrder::SeqCst;
        self.weak_accesses |= order != MemoryOrder::SeqCst;
    }

    pub(crate) fn has_seq_cst(self) -> bool {
        self.seq_cst_accesses || self.seq_cst_fences
    }
}

impl Memory {
    /// All three agree with RC11 on the programs that they are chosen for, if those have no race.
    pub fn for_c11(program: &Program, finds_races: bool) -> Self {
        let orders = Orders::of(program);
        if !orders.weak_accesses {
            // RC11's guarantee for programs whose races are all between `seq_cst` accesses.
            Self::Sequential
        } else if !(orders.relaxed_reads || orders.relaxed_writes || orders.seq_cst_accesses) {
            // Each read synchronizes, so the fences can run in the order that RC11 gives them.
            Self::ReleaseAcquire
        } else {
            match finds_races {
                true => Self::Rc11(orders),
                false => Self::for_c11_with_races(program),
            }
        }
    }

    /// A plain access is a relaxed one.
    pub fn for_c11_with_races(program: &Program) -> Self {
        Self::Rc11(Orders {
            relaxed_reads: true,
            relaxed_writes: true,
            ..Orders::of(program)
        })
    }

    pub(crate) fn orders(self) -> Option<Orders> {
        match self {
            Self::Rc11(orders) => Some(orders),
            _ => None,
        }
    }

    /// The order that an access has in this model. `writes` matters only to an update.
    pub(crate) fn order_of(self, op: MemoryOp, writes: bool) -> MemoryOrder {
        match (self, op) {
            (Self::Sequential | Self::ReleaseAcquire, _) => MemoryOrder::AcquireRelease,
            (_, MemoryOp::Load(Access::Atomic(order)) | MemoryOp::Store(Access::Atomic(order))) => {
                order
            }
            (_, MemoryOp::Update(_, success, _)) if writes => success,
            (_, MemoryOp::Update(_, _, failure)) => failure,
            _ => MemoryOrder::Relaxed,
        }
    }

    /// Whether a fence of this order does anything.
    pub(crate) fn heeds_fence(self, order: MemoryOrder) -> bool {
        match self {
            Self::Sequential => false,
            Self::ReleaseAcquire => order == MemoryOrder::SeqCst,
            Self::Rc11(_) => order != MemoryOrder::Relaxed,
        }
    }
}
