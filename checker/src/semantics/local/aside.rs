//! The calls that a slice does not need. They run while that is cheap, and are otherwise uninterpreted.

use deadlock_model::{Effects, FunctionId, Influence, Origin, Prim, Site, Value, Values};

use super::activation::{End, Ending};
use super::{Env, Machine};
use crate::bounds::{
    ASIDE_FUEL, ASIDE_LIBRARY_FUEL, ASIDE_OVERRUNS, ASIDE_REPLAY_FACTOR, ASIDE_WEIGHT,
    ASIDE_WEIGHT_ON_UNKNOWNS, ASIDE_WEIGHT_WITH_PROCESS, ASIDE_WIDTH,
};
use crate::{Assumption, Bound};

impl<'a> Machine<'a> {
    /// The function's effects, if the slice does not need it.
    pub(super) fn aside(&self, id: FunctionId) -> Option<&'a Effects> {
        let relevant = self.scenario.slice.as_ref()?.relevant.as_ref()?;
        let effects = self.prepared.skeleton?.effects(id);
        let is_aside = match self.program.function(id).traits.library {
            true => effects.loops && !effects.acts && effects.applies.is_empty(),
            false => !relevant.contains(&id),
        };
        is_aside.then_some(effects)
    }

    pub(super) fn invoke_aside(
        &mut self,
        (id, effects): (FunctionId, &Effects),
        args: Values,
        mut env: Env,
        blame: Option<Site>,
    ) -> Vec<Ending> {
        let modular = self.scenario.modular();
        let holds_resources = args.iter().any(|arg| self.heap.has_resource(*arg));
        let is_modular = modular.is_some();
        let is_replay = self.scenario.limits.is_exact && !is_modular;
        let is_tried = match () {
            // What it asks of other processes, or finds in a store, is left open.
            _ if is_modular && (effects.communicates || effects.influence == Influence::Stores) => {
                false
            }
            // It may tell whether this process is the server.
            _ if is_modular && (holds_resources || effects.influence > Influence::Pure) => {
                effects.weight <= ASIDE_WEIGHT_WITH_PROCESS
            }
            _ if holds_resources || is_replay => true,
            // On unknown data it would only branch.
            _ if args.iter().any(|arg| self.heap.has_unknown(*arg)) => {
                effects.weight <= ASIDE_WEIGHT_ON_UNKNOWNS
            }
            _ => effects.weight <= ASIDE_WEIGHT,
        };
        let origin = self.origins[self.owner as usize];
        let is_fallible = modular
            .zip(origin)
            .is_some_and(|(modular, site)| modular.fallible.contains(&site));
        if is_tried
            && self
                .overruns
                .get(&id)
                .is_none_or(|count| *count < ASIDE_OVERRUNS)
        {
            let most = if effects.weight == 0 {
                ASIDE_LIBRARY_FUEL
            } else {
                ASIDE_FUEL
            };
            let allowed =
                (most * if is_replay { ASIDE_REPLAY_FACTOR } else { 1 }).min(self.fuel / 2);
            let (reserve, dropped) = (self.fuel - allowed, self.dropped);
            self.fuel = allowed;
            let endings = self.invoke(id, args.clone(), env.clone(), blame);
            let overran = self.fuel == 0;
            self.fuel += reserve;
            self.dropped = dropped;
            let is_stuck = is_modular && endings.is_empty();
            if !overran && !is_stuck {
                return self.merge_endings(endings, ASIDE_WIDTH);
            }
            let is_own_fault = allowed >= most / 4 && effects.weight > 0;
            *self.overruns.entry(id).or_default() += u8::from(is_own_fault);
        }
        self.hit(Bound::Computation);
        if effects.influence >= Influence::Dispatches || (is_modular && holds_resources) {
            self.hand_out(&mut env, &args, None);
        }
        let value = match (holds_resources, effects.influence) {
            (_, Influence::Spawns) if is_modular && effects.weight <= ASIDE_WEIGHT => {
                self.fresh(&mut env, Origin::Stranger)
            }
            (true, _) => {
                env.approximate |= !is_modular;
                self.fresh(&mut env, Origin::Blurred)
            }
            // The same test, made again, has the same answer.
            (false, Influence::Pure) => {
                let name = self.heap.int(id.0.into());
                let args = args
                    .iter()
                    .map(|arg| env.facts.resolve(&mut self.heap, *arg));
                let operands: Vec<Value> = [name].into_iter().chain(args).collect();
                self.heap.applied(Prim::Opaque, &operands)
            }
            (false, _) => self.fresh(&mut env, Origin::Plain),
        };
        let mut endings = Vec::new();
        if is_fallible && effects.raises && effects.weight > 0 {
            let mut env = env.clone();
            self.assumptions
                .add(Assumption::Fails(id), &mut env.assumed);
            let fault = &self.program.fault;
            let end = self.compute(|e| e.eval(fault, &[])).map(End::Raise);
            endings.extend(end.map(|end| Ending { end, env }));
        }
        let end = End::Return(value);
        endings.push(Ending { end, env });
        endings
    }
}
