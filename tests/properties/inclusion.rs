//! Release-Acquire allows all that sequential consistency does.

use crate::checks::{Model, Options};
use crate::generator::{Shape, programs};
use crate::support::random::{for_all, require};

#[test]
fn every_outcome_under_sc_is_one_under_ra() {
    // No brute force is needed here, so the programs can be longer.
    let shape = Shape {
        accesses: 9,
        ..Shape::LITMUS
    };
    for_all(
        300,
        &[("more", 25), ("the same", 10)],
        programs(shape),
        |program, kinds| {
            let [strong, weak] =
                [Model::Sc, Model::Ra].map(|model| Options::new(model).litmus(&program).outcomes);
            kinds.note("more", weak.len() > strong.len());
            kinds.note("the same", weak == strong);
            require(!strong.is_empty() && strong.is_subset(&weak), || {
                format!("RA lacks {:?}\n{}", &strong - &weak, program.litmus())
            })
        },
    );
}
