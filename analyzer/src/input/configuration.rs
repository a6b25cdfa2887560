//! Reads settings from `deadlock-scan.toml`.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use crate::{Declaration, Error, Settings};

const FILE_NAME: &str = "deadlock-scan.toml";
const FILE_VERSION: u32 = 1;
const BEHAVIOURS: [&str; 5] = [
    "gen_server",
    "gen_statem",
    "gen_fsm",
    "gen_event",
    "supervisor",
];

impl Settings {
    pub const FILE_NAME: &str = FILE_NAME;

    /// Reads the nearest `deadlock-scan.toml` in or above `directory`, if there is one.
    pub fn discover(directory: &Path) -> Result<Self, Error> {
        let directory = directory
            .canonicalize()
            .map_err(Error::reading(directory))?;
        directory
            .ancestors()
            .map(|folder| folder.join(FILE_NAME))
            .find(|file| file.is_file())
            .map_or_else(|| Ok(Self::default()), |file| Self::load(&file))
    }

    /// Reads a configuration file. The paths in it are relative to its folder.
    pub fn load(file: &Path) -> Result<Self, Error> {
        let text = std::fs::read_to_string(file).map_err(Error::reading(file))?;
        Self::parse(&text, file)
    }

    fn parse(text: &str, file: &Path) -> Result<Self, Error> {
        let folder = file.parent().filter(|folder| *folder != Path::new(""));
        read_configuration(text)
            .and_then(|configuration| configuration.settings(folder.unwrap_or(Path::new("."))))
            .map_err(|Mistake { bytes, message }| Error::Configuration {
                path: file.to_owned(),
                line: 1 + text
                    .bytes()
                    .take(bytes.start)
                    .filter(|byte| *byte == b'\n')
                    .count(),
                message,
            })
    }
}

struct Mistake {
    bytes: Range<usize>,
    message: String,
}

impl Mistake {
    fn at<T>(value: &Spanned<T>, message: String) -> Self {
        Self {
            bytes: value.span(),
            message,
        }
    }
}

impl From<toml::de::Error> for Mistake {
    fn from(error: toml::de::Error) -> Self {
        Self {
            bytes: error.span().unwrap_or_default(),
            message: error.message().replacen("unknown field", "unknown key", 1),
        }
    }
}

fn read_configuration(text: &str) -> Result<Configuration, Mistake> {
    #[derive(Deserialize)]
    struct Header {
        version: Option<Spanned<u32>>,
    }

    // The version comes first, or a newer file would be blamed for its new keys.
    if let Some(version) = toml::from_str::<Header>(text)?.version
        && *version.get_ref() != FILE_VERSION
    {
        let message = format!(
            "this file has version {}, but this release of deadlock-scan reads only version \
             {FILE_VERSION}; a newer file needs a newer release",
            version.get_ref()
        );
        return Err(Mistake::at(&version, message));
    }
    Ok(toml::from_str(text)?)
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Configuration {
    #[serde(rename = "version")]
    _version: Option<u32>,
    exclude: Vec<String>,
    include_dirs: Vec<PathBuf>,
    defines: Vec<String>,
    tests: bool,
    otp_release: Option<Spanned<u32>>,
    bounds: Bounds,
    clones: BTreeMap<String, Spanned<String>>,
    spawns: Vec<DeclaredArgument>,
    applies: Vec<DeclaredArgument>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Bounds {
    max_states: Option<NonZeroUsize>,
    clients: Option<NonZeroUsize>,
    calls: Option<NonZeroUsize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DeclaredArgument {
    function: Spanned<String>,
    argument: Spanned<u32>,
}

impl Configuration {
    fn settings(self, folder: &Path) -> Result<Settings, Mistake> {
        let releases = Settings::OTP_RELEASES;
        if let Some(release) = &self.otp_release
            && !releases.contains(release.get_ref())
        {
            let (oldest, newest) = releases.into_inner();
            let message = format!("`otp-release` must be from {oldest} to {newest}");
            return Err(Mistake::at(release, message));
        }
        let declarations = |declared: &[DeclaredArgument]| -> Result<Vec<_>, _> {
            declared.iter().map(DeclaredArgument::declaration).collect()
        };
        let mut settings = Settings {
            include_dirs: self
                .include_dirs
                .iter()
                .map(|dir| folder.join(dir))
                .collect(),
            with_tests: self.tests,
            otp_release: self.otp_release.map(Spanned::into_inner),
            excludes: self.exclude,
            exclude_root: folder.to_owned(),
            clones: self
                .clones
                .into_iter()
                .map(clone_of)
                .collect::<Result<_, _>>()?,
            spawns: declarations(&self.spawns)?,
            applies: declarations(&self.applies)?,
            max_states: self.bounds.max_states.map(NonZeroUsize::get),
            clients: self.bounds.clients.map(NonZeroUsize::get),
            calls: self.bounds.calls.map(NonZeroUsize::get),
            ..Settings::default()
        };
        for definition in &self.defines {
            settings.define(definition);
        }
        Ok(settings)
    }
}

fn clone_of((module, behaviour): (String, Spanned<String>)) -> Result<(String, String), Mistake> {
    if !BEHAVIOURS.contains(&behaviour.get_ref().as_str()) {
        let known = BEHAVIOURS.join(", ");
        let message = format!("`{}` is not one of {known}", behaviour.get_ref());
        return Err(Mistake::at(&behaviour, message));
    }
    Ok((module, behaviour.into_inner()))
}

impl DeclaredArgument {
    fn declaration(&self) -> Result<Declaration, Mistake> {
        let written = self.function.get_ref();
        let Some((module, function, arity)) = split_function(written) else {
            let message = format!("`{written}` is not of the form `module:function/arity`");
            return Err(Mistake::at(&self.function, message));
        };
        let argument = *self.argument.get_ref();
        if !(1..=arity).contains(&argument) {
            let message = format!("`{written}` has no argument {argument}; the first one is 1");
            return Err(Mistake::at(&self.argument, message));
        }
        Ok(Declaration {
            module,
            function: function.to_owned(),
            arity,
            argument,
        })
    }
}

fn split_function(written: &str) -> Option<(String, &str, u32)> {
    let (module, rest) = match written.split_once(':') {
        Some((module, rest)) => (module.to_owned(), rest),
        None => {
            let is_alias = |pair: &(&str, &str)| pair.0.starts_with(char::is_uppercase);
            let (alias, rest) = written.rsplit_once('.').filter(is_alias)?;
            (deadlock_model::elixir_module(alias), rest)
        }
    };
    let (function, arity) = rest.rsplit_once('/')?;
    Some((module, function, arity.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(text: &str) -> String {
        let parsed = Settings::parse(text, Path::new(FILE_NAME));
        parsed.unwrap_err().to_string()
    }

    #[test]
    fn reads_every_key_of_version_1() {
        let text = include_str!("../../fixtures/version-1.toml");
        let declaration = |module: &str, function: &str, arity, argument| Declaration {
            module: module.into(),
            function: function.into(),
            arity,
            argument,
        };
        let expected = Settings {
            include_dirs: vec!["project/include".into()],
            defines: vec![("DEBUG".into(), None), ("LIMIT".into(), Some("3".into()))],
            with_tests: true,
            otp_release: Some(27),
            excludes: vec!["vendor/".into(), "*_generated.erl".into()],
            exclude_root: "project".into(),
            clones: vec![("my_server".into(), "gen_server".into())],
            spawns: vec![declaration("jobs", "submit", 2, 2)],
            applies: vec![declaration("metrics", "timed", 1, 1)],
            max_states: Some(5000),
            clients: Some(2),
            calls: Some(1),
            ..Settings::default()
        };
        let file = Path::new("project").join(FILE_NAME);
        assert_eq!(Settings::parse(text, &file).unwrap(), expected);
    }

    #[test]
    fn finds_the_file_from_a_folder_below() {
        let project = tempfile::tempdir().unwrap();
        let below = project.path().join("apps/shop");
        std::fs::create_dir_all(&below).unwrap();
        std::fs::write(project.path().join(FILE_NAME), "otp-release = 26").unwrap();
        assert_eq!(Settings::discover(&below).unwrap().otp_release, Some(26));
    }

    #[test]
    fn names_an_unknown_key_and_its_line() {
        let message = refusal("tests = true\n[bounds]\nmax-sates = 3\n");
        assert!(
            message.starts_with("deadlock-scan.toml:3: unknown key `max-sates`"),
            "{message}"
        );
    }

    #[test]
    fn refuses_a_newer_version_before_its_keys() {
        let message = refusal("novelty = 1\nversion = 2\n");
        assert!(message.contains(":2: this file has version 2"), "{message}");
    }

    #[test]
    fn refuses_values_that_mean_nothing() {
        for (text, expected) in [
            ("otp-release = 24", ":1: `otp-release` must be from 25"),
            ("[bounds]\nclients = 0", ":2: invalid value"),
            ("[clones]\nmine = 'genserver'", ":2: `genserver` is not"),
            ("[[spawns]]\nfunction = 'run'\nargument = 1", ":2: `run`"),
            ("[[applies]]\nfunction = 'a:b/1'\nargument = 2", ":3: `a:b"),
        ] {
            let message = refusal(text);
            assert!(message.contains(expected), "{message}");
        }
    }
}
