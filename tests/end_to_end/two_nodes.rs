//! Peers that call each other across nodes are a cycle, and are told as one.

use crate::modular::server;
use crate::support::project::{Project, assert_contains};

fn project(statement: &str) -> Project {
    let handler = format!("poke, State) -> {statement}, ");
    Project::new(&[(
        "peer.erl",
        &server("peer", &[]).replace("poke, State) -> ", &handler),
    )])
}

#[test]
fn each_way_to_call_the_peers_is_a_cycle_of_two_nodes() {
    for statement in [
        "[gen_server:call({peer, Node}, ping, infinity) || Node <- nodes()]",
        "[rpc:call(Node, peer, ping, []) || Node <- nodes()]",
        "erpc:multicall(nodes(), peer, ping, [])",
    ] {
        let run = project(statement).run(&[]);
        assert_contains(&run.stdout, "[deadlock]");
        assert_contains(&run.stdout, "peer on the other node");
        assert_contains(&run.stdout, "A second node runs the same code");
    }
}

#[test]
fn a_cast_to_the_peers_is_no_cycle() {
    let project = project("[gen_server:cast({peer, Node}, poke) || Node <- nodes()]");
    assert_eq!(project.findings(&[]), [""; 0]);
}

#[test]
fn a_call_to_the_own_node_stays_a_self_call() {
    let project = project("gen_server:call({peer, node()}, ping, infinity)");
    assert_eq!(project.findings(&[]), ["self-call peer.erl:9"]);
}

#[test]
fn a_bound_on_states_limits_that_search_and_does_not_turn_it_off() {
    let project = project("[gen_server:call({peer, Node}, ping, infinity) || Node <- nodes()]");
    let finds = |states| {
        project
            .run(&["--max-states", states])
            .stdout
            .contains("peer on the other node")
    };
    assert!(finds("5000") && !finds("1"));
}
