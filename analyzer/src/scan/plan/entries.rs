//! A closed program is also run whole from each `main/0`, which needs no candidate and no value flow.

use deadlock_checker::Scenario;
use deadlock_synch_graph::ClassId;

use super::Planner;
use crate::scan::bounds;

impl Planner<'_> {
    pub fn entry_runs(&self) -> Vec<Scenario> {
        let (graph, program) = (self.graph, self.graph.program);
        let modules = program.modules.iter().filter(|_| program.foreign.is_closed);
        let entries = modules.filter_map(|own| own.exports.get(&("main".into(), 0)));
        let classes: Vec<ClassId> = graph.class_ids().collect();
        let run = |entry: &_| {
            let mut rescues = self.rescues(&classes);
            (rescues.iter_mut()).for_each(|all| all.retain(|call| call.function != *entry));
            Scenario {
                rescues,
                limits: bounds::closed(self.settings),
                is_exhaustive: false,
                ..self.whole_program(*entry)
            }
        };
        entries
            .filter(|own| !graph.is_called(**own))
            .map(run)
            .collect()
    }
}
