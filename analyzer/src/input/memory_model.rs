//! The choice of a memory model.

use deadlock_c::Unit;

use crate::{Error, Settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryModel {
    SequentialConsistency,
    ReleaseAcquire,
    C11,
}

impl MemoryModel {
    /// As the command line has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::SequentialConsistency => "sc",
            Self::ReleaseAcquire => "ra",
            Self::C11 => "c11",
        }
    }
}

impl Settings {
    /// The model that is named, or else the one that a bound belongs to, or else the language's own.
    pub(crate) fn memory_model_or(&self, usual: MemoryModel) -> MemoryModel {
        match self.memory_model {
            Some(model) => model,
            None if self.context_bound.is_some() => MemoryModel::SequentialConsistency,
            None if self.view_bound.is_some() || self.unbounded.is_some() => {
                MemoryModel::ReleaseAcquire
            }
            None => usual,
        }
    }

    pub(crate) fn memory_model_of(&self, unit: &Unit) -> MemoryModel {
        self.memory_model_or(match unit.litmus {
            Some(_) => MemoryModel::ReleaseAcquire,
            None => MemoryModel::C11,
        })
    }

    pub(crate) fn check_memory_options(&self) -> Result<(), Error> {
        let model = self.memory_model_or(MemoryModel::C11);
        let is_weak = model == MemoryModel::ReleaseAcquire;
        let message = match (self.view_bound, self.context_bound, &self.unbounded) {
            (Some(_), _, Some(_)) => "--unbounded cannot be used with --view-bound",
            (Some(_), _, _) if !is_weak => {
                "--view-bound needs --memory-model ra, and no --context-bound"
            }
            (_, _, Some(_)) if !is_weak => {
                "--unbounded needs --memory-model ra, and no --context-bound"
            }
            (_, Some(_), _) if model != MemoryModel::SequentialConsistency => {
                "--context-bound needs --memory-model sc"
            }
            _ => return Ok(()),
        };
        Err(Error::Options(message.into()))
    }
}
