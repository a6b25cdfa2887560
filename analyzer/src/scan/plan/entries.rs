//! A closed program is also run whole from each `main/0`, which needs no candidate and no value flow.

use deadlock_checker::{Checker, Outcome, Scenario};
use deadlock_model::FunctionId;
use deadlock_synch_graph::ClassId;
use rayon::prelude::*;

use super::Planner;
use crate::scan::bounds;

impl Planner<'_> {
    pub fn run_entries(
        &self,
        checker: &Checker,
        is_stopped: &(dyn Fn() -> bool + Sync),
    ) -> Vec<Outcome> {
        let program = self.graph.program;
        let modules = program.modules.iter().filter(|_| program.foreign.is_closed);
        let entries = modules.filter_map(|module| module.exports.get(&("main".into(), 0)).copied());
        let entries = Vec::from_iter(entries.filter(|function| !self.graph.is_called(*function)));
        let entries = entries.into_par_iter().filter(|_| !is_stopped());
        entries
            .map(|function| self.run_entry(checker, function))
            .collect()
    }

    fn run_entry(&self, checker: &Checker, entry: FunctionId) -> Outcome {
        let classes: Vec<ClassId> = self.graph.class_ids().collect();
        let mut rescues = self.rescues(&classes);
        (rescues.iter_mut()).for_each(|all| all.retain(|call| call.function != entry));
        let is_alone = rescues.as_ref().is_some_and(Vec::is_empty);
        let mut scenario = Scenario {
            rescues,
            limits: bounds::closed(self.settings),
            is_exhaustive: false,
            ..self.whole_program(entry)
        };
        let outcome = checker.run(&scenario);
        // A probe forgets what a loop counts. With all states at hand, the exhaustive search need not.
        scenario.is_exhaustive = is_alone && outcome.bound.is_none() && outcome.defects.is_empty();
        match scenario.is_exhaustive {
            true => checker.run(&scenario),
            false => outcome,
        }
    }
}
