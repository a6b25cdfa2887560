//! Gives each process of a run its role, and its turns.

use deadlock_model::{Callee, FunctionId, Instr, Program, TimeoutKind};
use rustc_hash::FxHashMap;

use super::samples::{self, Inputs};
use super::turns::{self, Block};
use crate::semantics::local::Action;
use crate::semantics::transition::{StepLabel, World};
use crate::test_plan::{Entrance, Invocation, Posture, Role, Sample, TestPlan, Turn};
use crate::witness::causality::Causality;
use crate::witness::{Life, Record, Trace};

/// A role is a life of the trace.
pub(in crate::witness) fn write(
    world: &mut World,
    trace: &Trace,
    (causality, inputs): (&Causality, Inputs),
    names: &[String],
    stuck: &[u32],
) -> TestPlan {
    let (program, records) = (world.machine.program, &trace.records);
    // An argument is taken for a process only when the call uses it, which may be started later.
    let role = |step: usize, slot| {
        let mut later = records[step..].iter();
        later.find_map(|record| record.lives.get(&slot).copied())
    };
    let mut samples = inputs.samples(&mut world.machine.heap, &role);
    let mut parents = parents(records);
    let role = |(index, life): (usize, &Life)| {
        let is_stuck = stuck.contains(&life.slot) && trace.current[&life.slot] == index;
        let entrance = entrance(world, life, parents.remove(&index));
        let heap = &mut world.machine.heap;
        let name = life.registered.filter(|value| !heap.has_unknown(*value));
        Role {
            name: names[index].clone(),
            entrance,
            registered: name.map(|value| samples::constant(heap, value)),
            wait: is_stuck.then(|| posture(world, trace, life)),
        }
    };
    let roles = trace.lives.iter().enumerate().map(role).collect();
    let mut turns = Vec::new();
    for block in turns::blocks(records, causality) {
        let (Block::Run(step, _) | Block::Arrival(step)) = block;
        let (record, role) = (&records[step], records[step].life);
        turns.push(match (block, record.label, samples.remove(&step)) {
            (Block::Arrival(_), StepLabel::Fired(_), Some(message)) => Turn::Timer(role, message),
            (Block::Arrival(_), _, Some(message)) => Turn::Deliver(role, message),
            (_, StepLabel::Called(function, _), Some(Sample::Tuple(args))) => {
                let call = invocation(program, function, args);
                match record.is_of_client {
                    true => Turn::Call(role, call),
                    false => Turn::Start(role, call),
                }
            }
            (_, StepLabel::TimedOut, _) => Turn::Expire(role),
            _ => Turn::Run(role),
        });
        turns.extend(matches!(block, Block::Run(_, true)).then_some(Turn::Returned(role)));
    }
    TestPlan { roles, turns }
}

fn parents(records: &[Record]) -> FxHashMap<usize, Entrance> {
    let mut counts: FxHashMap<usize, usize> = FxHashMap::default();
    let child = |record: &Record| {
        let StepLabel::Spawned(child) = record.label else {
            return None;
        };
        let (parent, count) = (record.life, counts.entry(record.life).or_default());
        let elders = std::mem::replace(count, *count + 1);
        Some((record.lives[&child], Entrance::Child { parent, elders }))
    };
    records.iter().filter_map(child).collect()
}

fn entrance(world: &World, life: &Life, as_child: Option<Entrance>) -> Entrance {
    let program = world.machine.program;
    match world.origin(life.slot) {
        _ if world.is_away(life.slot) => Entrance::OtherNode,
        None => Entrance::Caller,
        Some(site) if program.function(site.function).traits.library => Entrance::Library,
        Some(site) => as_child.unwrap_or_else(|| {
            Entrance::Resident(start_function(program, site.function).map(|function| {
                let arity = program.function(function).arity as usize;
                let any = Sample::Any(Sample::List(Vec::new()).into());
                invocation(program, function, vec![any; arity])
            }))
        }),
    }
}

/// Of the exports of its module that lead to the function, the one with the fewest arguments.
fn start_function(program: &Program, spawner: FunctionId) -> Option<FunctionId> {
    let module = program.function(spawner).module;
    let own = Vec::from_iter(
        (program.function_ids()).filter(|id| program.function(*id).module == module),
    );
    let (mut callers, mut next) = (vec![spawner], 0);
    while let Some(&callee) = callers.get(next) {
        next += 1;
        let calls = |instr: &Instr| matches!(instr, Instr::Call { callee: instr, .. } if **instr == Callee::Direct(callee));
        for id in &own {
            if !callers.contains(id) && program.function(*id).code.iter().any(calls) {
                callers.push(*id);
            }
        }
    }
    callers.retain(|id| program.function(*id).traits.api);
    (callers.into_iter()).min_by_key(|id| program.function(*id).arity)
}

fn invocation(program: &Program, id: FunctionId, args: Vec<Sample>) -> Invocation {
    let function = program.function(id);
    Invocation {
        file: program.files[function.spans[0].file.0 as usize]
            .path
            .clone(),
        module: program.module(function.module).name.to_string(),
        function: function.name.to_string(),
        args,
    }
}

fn posture(world: &World, trace: &Trace, life: &Life) -> Posture {
    let (program, state) = (world.machine.program, &trace.last);
    let local = world.machine.local(state.living(life.slot).local);
    let function = local.frames.first();
    let function = function.map(|frame| program.function(frame.site.function));
    let is_receive = matches!(local.action, Action::Receive(_));
    let receive = function.filter(|function| is_receive && !function.traits.library);
    let traits = world.traits(state, life.slot);
    let wait = world.wait(state, life.slot);
    Posture {
        is_serving: traits.mid_request,
        receive: receive.map(|function| {
            let module = program.module(function.module).name;
            (module.to_string(), function.name.to_string())
        }),
        is_idle: traits.idles,
        has_deadline: wait.is_some_and(|wait| wait.timeout == Some(TimeoutKind::Deadline)),
    }
}
