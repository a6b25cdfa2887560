//! A program with the analyses that all of its searches share.

use std::sync::OnceLock;

use deadlock_model::{FunctionId, Program, Skeleton};

use crate::semantics::local::Liveness;

pub(crate) struct PreparedProgram<'a> {
    pub program: &'a Program,
    pub skeleton: Option<&'a Skeleton>,
    liveness: Vec<OnceLock<Box<Liveness>>>,
}

impl<'a> PreparedProgram<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self {
            program,
            skeleton: None,
            liveness: program.function_ids().map(|_| OnceLock::new()).collect(),
        }
    }

    pub fn liveness(&self, id: FunctionId) -> &Liveness {
        self.liveness[id.0 as usize]
            .get_or_init(|| Box::new(Liveness::of(self.program.function(id))))
    }
}
