//! The Hanoi Omega-Automata format, version 1, which Spot reads.

use crate::cube::bits;
use crate::{Automaton, Cube};

impl Automaton {
    pub fn to_hoa(&self) -> String {
        let quoted =
            |name: &String| format!(" \"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""));
        let names: String = self.atom_names.iter().map(quoted).collect();
        let mut hoa = format!(
            "HOA: v1\nStates: {}\nStart: {}\nAP: {}{names}\nacc-name: Buchi\nAcceptance: 1 Inf(0)\n\
             properties: trans-labels explicit-labels state-acc\n--BODY--\n",
            self.states().len(),
            Self::INITIAL,
            self.atom_names.len(),
        );
        for (number, state) in self.states().iter().enumerate() {
            let acceptance = if state.accepting { " {0}" } else { "" };
            hoa += &format!("State: {number}{acceptance}\n");
            for edge in &state.edges {
                hoa += &format!("[{}] {}\n", label(edge.label), edge.target);
            }
        }
        hoa + "--END--\n"
    }
}

fn label(cube: Cube) -> String {
    if cube == Cube::TRUE {
        return "t".to_owned();
    }
    let literal = |atom: usize| {
        let sign = if cube.forbidden >> atom & 1 == 1 {
            "!"
        } else {
            ""
        };
        format!("{sign}{atom}")
    };
    let literals: Vec<_> = bits(cube.atoms().into()).map(literal).collect();
    literals.join("&")
}
