//! The languages, and what a file is by its ending.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Erlang,
    Elixir,
    Ada,
    C,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Source,
    /// Source only if the user names it. In a folder, it is far more likely to be something else.
    SourceIfNamed,
    Script,
    Header,
    /// The resource file of an application.
    Application,
    /// Pragmas that hold for all units.
    Configuration,
    Project,
    Litmus,
}

pub const ENDINGS: &[(&str, Language, FileKind)] = &[
    ("erl", Language::Erlang, FileKind::Source),
    ("escript", Language::Erlang, FileKind::Script),
    ("hrl", Language::Erlang, FileKind::Header),
    ("app", Language::Erlang, FileKind::Application),
    ("ex", Language::Elixir, FileKind::Source),
    ("exs", Language::Elixir, FileKind::Script),
    ("ads", Language::Ada, FileKind::Source),
    ("adb", Language::Ada, FileKind::Source),
    ("ada", Language::Ada, FileKind::Source),
    ("a", Language::Ada, FileKind::SourceIfNamed),
    ("adc", Language::Ada, FileKind::Configuration),
    ("gpr", Language::Ada, FileKind::Project),
    ("c", Language::C, FileKind::Source),
    ("h", Language::C, FileKind::Header),
    ("litmus", Language::C, FileKind::Litmus),
];

/// Only the endings of Ada may be in either case.
pub fn classify(file: &Path) -> Option<(Language, FileKind)> {
    let extension = file.extension()?;
    ENDINGS.iter().find_map(|&(ending, language, kind)| {
        let fits = match language {
            Language::Ada => extension.eq_ignore_ascii_case(ending),
            _ => extension == ending,
        };
        fits.then_some((language, kind))
    })
}

impl FileKind {
    pub fn of(file: &Path) -> Option<Self> {
        classify(file).map(|(_, kind)| kind)
    }
}

impl Language {
    pub fn of(file: &Path) -> Option<Self> {
        classify(file).map(|(language, _)| language)
    }

    /// Of a file for the Erlang VM. An escript need have no ending.
    pub(crate) fn of_beam(file: &Path) -> Self {
        match Self::of(file) {
            Some(Self::Elixir) => Self::Elixir,
            _ => Self::Erlang,
        }
    }

    /// Whether the file is in this language, and of one of these kinds.
    pub fn has(self, file: &Path, kinds: &[FileKind]) -> bool {
        classify(file).is_some_and(|(language, kind)| language == self && kinds.contains(&kind))
    }

    /// What starts a comment that ends with its line.
    pub fn line_comment(self) -> &'static str {
        match self {
            Self::Erlang => "%",
            Self::Elixir => "#",
            Self::Ada => "--",
            Self::C => "//",
        }
    }
}
