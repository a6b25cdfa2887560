//! Hands the files of each language to its frontend. Languages do not call each other, so each
//! is a program of its own.

use deadlock_ada::Purpose;
use deadlock_model::Program;

use crate::Settings;
use crate::discovery::Inputs;

pub(crate) fn load(
    inputs: &Inputs,
    settings: &Settings,
    purpose: Purpose,
    file_done: &(dyn Fn() + Sync),
) -> Vec<Program> {
    let Inputs {
        erlang,
        ada,
        projects,
    } = inputs;
    let erlang = (!erlang.is_empty())
        .then(|| deadlock_erlang::load(erlang, &settings.erlang_options(), file_done));
    let ada = (!ada.is_empty()).then(|| deadlock_ada::load(ada, projects, purpose, file_done));
    erlang.into_iter().chain(ada).collect()
}
