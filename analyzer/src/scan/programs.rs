//! Hands the files of each language to its frontend. Erlang and Elixir make one program, Ada
//! another, and each C file one of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use deadlock_ada::{Input, Purpose};
use deadlock_c::{Copies, Options, Refusal, Unit};
use deadlock_model::{Name, Program, Texts};
use rayon::prelude::*;

use crate::discovery::{self, Inputs};
use crate::results::sources::Sources;
use crate::stored::cache::Cache;
use crate::stored::erlang_files::Loader;
use crate::{Caution, Gap, GapKind, Location, MemoryModel, Settings, Source};

/// The program of Erlang and Elixir, and the Ada program, each whole.
pub(crate) fn load(
    inputs: &Inputs,
    settings: &Settings,
    purpose: Purpose,
    watched: &[Name],
) -> Vec<Program> {
    let Inputs {
        erlang,
        ada,
        projects,
        ..
    } = inputs;
    let options = deadlock_beam::Options {
        is_whole_program: matches!(purpose, Purpose::Check),
        ..settings.erlang_options()
    };
    let erlang = (!erlang.is_empty()).then(|| {
        let (texts, cache) = (Texts::default(), Cache::open(None));
        let loader = Loader::new(erlang, &options, &texts, &cache).with_unscanned_macros(settings);
        let indexes = (0..erlang.len()).into_par_iter().with_max_len(1);
        let mut files: Vec<_> = indexes.map(|index| loader.load(index)).collect();
        files.extend(loader.damaged_configurations());
        loader.link(files, &deadlock_erlang::library(&options))
    });
    let read = |path: &PathBuf| Input::read(path, &Texts::default(), projects);
    let ada: Vec<Input> = ada.iter().map(read).collect();
    let purpose = if purpose == Purpose::Check && settings.timed {
        Purpose::TimedCheck
    } else {
        purpose
    };
    let ada = (!ada.is_empty()).then(|| deadlock_ada::load(&ada, purpose, watched, &|| ()));
    erlang.into_iter().chain(ada).collect()
}

pub(crate) fn c_options(
    settings: &Settings,
    entry: Option<&str>,
    copies: Option<Copies>,
) -> Options {
    Options {
        include_dirs: settings.include_dirs.clone(),
        defines: settings.defines.clone(),
        entry: entry.map(String::from),
        replica_set: settings.unbounded.clone().zip(copies),
        watched: Vec::new(),
        texts: Texts::default(),
    }
}

pub(crate) fn load_c(path: &Path, options: &Options) -> Result<Unit, Gap> {
    deadlock_c::load(path, options).map_err(|refusal| refused(refusal, &options.texts))
}

fn refused(refusal: Refusal, texts: &Texts) -> Gap {
    let text = texts.read(&refusal.path).unwrap_or_default().to_string();
    let mut lines = text.split_inclusive('\n');
    let start: usize = lines
        .by_ref()
        .take(refusal.line.saturating_sub(1))
        .map(str::len)
        .sum();
    let end = start + lines.next().map_or(0, |line| line.trim_end().len());
    let path = discovery::shown(&refusal.path);
    Gap {
        location: Location {
            source: Arc::new(Source { path, text }),
            bytes: start..end,
        },
        kind: GapKind::Refused,
        detail: refusal.message,
    }
}

/// Sequential consistency is stronger than every memory order, and the user has asked for it.
pub(crate) fn cautions(unit: &Unit, sources: &Sources, model: MemoryModel) -> Vec<Caution> {
    let cautions = unit.cautions.iter();
    let cautions = cautions.filter(|_| model == MemoryModel::ReleaseAcquire);
    cautions
        .filter_map(|(span, text)| {
            Some(Caution {
                location: sources.span(*span)?,
                text: text.clone(),
            })
        })
        .collect()
}
