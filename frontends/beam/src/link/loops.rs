//! Finds the receives that a process comes back to.

use deadlock_model::{Callee, FunctionId, Instr, Label, Program};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::references::{known_call, named_in};

/// A receive repeats if a call after it leads back to its function.
pub(super) fn mark_repeating_receives(program: &mut Program) {
    let component = call_components(program);
    for id in program.function_ids() {
        let function = program.function(id);
        let returns = |instr| {
            continuation(program, id, instr)
                .is_some_and(|callee| component[callee.0 as usize] == component[id.0 as usize])
        };
        let repeats = |label: &usize| {
            let reached = function.reachable_from(&[*label as Label]);
            function
                .code
                .iter()
                .zip(reached)
                .any(|(instr, is_reached)| is_reached && returns(instr))
        };
        let receives = (0..function.code.len())
            .filter(|label| matches!(function.code[*label], Instr::Receive(_)));
        for label in receives.filter(repeats).collect::<Vec<_>>() {
            if let Instr::Receive(receive) = &mut program.functions[id.0 as usize].code[label] {
                receive.repeats = true;
            }
        }
    }
}

/// For each function, a number that it shares with those that it is mutually recursive with.
fn call_components(program: &Program) -> Vec<usize> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<_> = program.function_ids().map(|_| graph.add_node(())).collect();
    for caller in program.function_ids() {
        for callee in program
            .function(caller)
            .code
            .iter()
            .filter_map(|instr| continuation(program, caller, instr))
        {
            graph.add_edge(nodes[caller.0 as usize], nodes[callee.0 as usize], ());
        }
    }
    let mut component = vec![0; nodes.len()];
    for (number, members) in kosaraju_scc(&graph).iter().enumerate() {
        members
            .iter()
            .for_each(|member| component[member.index()] = number);
    }
    component
}

/// The function in which the process goes on after this call.
fn continuation(program: &Program, caller: FunctionId, instr: &Instr) -> Option<FunctionId> {
    let (callee, args) = known_call(instr)?;
    let function = program.function(callee);
    if function.traits.library && function.name == "hibernate" {
        return named_in(program, program.function(caller).module, args);
    }
    // A comprehension waits once for each element, and not for more work.
    let is_direct =
        matches!(instr, Instr::Call { callee, .. } if matches!(**callee, Callee::Direct(_)));
    (!(callee == caller && function.traits.closure && is_direct)).then_some(callee)
}
