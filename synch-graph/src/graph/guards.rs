//! Which messages can bring a server into the state that the way to a wait asks for.

use deadlock_model::{Instr, Name};
use rustc_hash::FxHashSet;

use super::{Context, Step, SynchGraph};

/// They say nothing about the state of a protocol.
const COMMON_ATOMS: [&str; 6] = ["error", "false", "nil", "ok", "true", "undefined"];

impl SynchGraph<'_> {
    /// The triggers of the handlers that write an atom which selects a function or a clause on the way.
    pub fn preparing_tags(&self, steps: &[Step]) -> FxHashSet<Name> {
        let way = self.route(steps).filter(|step| !self.is_in_library(step.0));
        let (mut wanted, mut own_triggers) = (FxHashSet::default(), FxHashSet::default());
        for (id, label) in way.filter(|step| self.context(step.0).trigger.is_some()) {
            let function = self.program.function(self.context(id).function);
            own_triggers.extend(self.context(id).trigger);
            wanted.insert(function.name);
            for clause in super::handlers::clauses_before(function, label) {
                // The first atom of a tuple only tells what kind of record or message it is.
                let tags =
                    Vec::from_iter(clause.patterns.iter().filter_map(|pattern| pattern.tag()));
                clause.walk_exprs(&mut |expr| {
                    wanted.extend(expr.as_atom().filter(|name| !tags.contains(name)))
                });
            }
        }
        wanted.retain(|name| !COMMON_ATOMS.contains(&name.as_str()));
        let class = steps.first().map(|step| self.context(step.0).class);
        let handlers = class
            .into_iter()
            .flat_map(|class| self.handlers(class))
            .filter(|_| !wanted.is_empty());
        let writes = |context: &Context| {
            let (function, mut writes) = (self.program.function(context.function), false);
            if function.traits.library {
                return false;
            }
            for (label, instr) in (0..).zip(&function.code) {
                if context.reached.contains(label)
                    && matches!(instr, Instr::Return(_) | Instr::Assign(..))
                {
                    instr.walk_operands(&mut |expr| {
                        writes |= expr.as_atom().is_some_and(|name| wanted.contains(&name))
                    });
                }
            }
            writes
        };
        let preparing = handlers.filter(|handler| {
            let is_own = |id: &super::ContextId| self.context(*id).trigger == handler.trigger;
            let below = |id| self.context(id).callees().filter(is_own);
            let is_other = handler
                .trigger
                .is_some_and(|name| !own_triggers.contains(&name));
            is_other
                && super::breadth_first([handler.context], below).any(|id| writes(self.context(id)))
        });
        preparing.filter_map(|handler| handler.trigger).collect()
    }
}
