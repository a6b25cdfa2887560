//! What the `Makefile` of an erlang.mk project says about its code and its application.

use std::path::Path;

use super::BuildOptions;
use super::make::{UNKNOWN, Variables};
use crate::Options;
use crate::preprocess::Macro;
use crate::releases::Releases;
use crate::syntax;

const MAKEFILE: &str = "Makefile";

pub(crate) fn is_makefile(file: &Path) -> bool {
    file.ends_with(MAKEFILE)
}

/// The text of the `.app` file that erlang.mk writes, if the application has a callback module.
pub(crate) fn generated_resource(makefile: &Path, text: &str) -> Option<String> {
    let folder = makefile.parent().filter(|_| text.contains("PROJECT"))?;
    let mut variables = Variables::of(text, folder);
    let is_generated = variables.includes_erlang_mk && super::application_name(folder).is_none();
    let mut known =
        |name| Some(variables.get(name)).filter(|text| !text.is_empty() && !text.contains(UNKNOWN));
    let name = known("PROJECT").filter(|_| is_generated)?;
    let module = known("PROJECT_MOD").unwrap_or_else(|| format!("{name}_app"));
    let needed = ["OTP_DEPS", "LOCAL_DEPS", "DEPS"]
        .into_iter()
        .filter_map(&mut known);
    let needed = Vec::from_iter(needed).join(" ");
    let needed =
        Vec::from_iter(needed.split_whitespace().map(|text| format!("'{text}'"))).join(", ");
    let environment = known("PROJECT_ENV").unwrap_or_else(|| "[]".into());
    folder.join(format!("src/{module}.erl")).is_file().then(|| {
        format!(
            "{{application, '{name}', [{{mod, {{'{module}', []}}}}, {{applications, [{needed}]}},\n{{env, {environment}\n}}]}}.\n"
        )
    })
}

impl BuildOptions {
    pub(super) fn read_makefile(&mut self, folder: &Path, options: &Options) {
        let path = folder.join(MAKEFILE);
        let Ok(text) = deadlock_model::read_text(&path) else {
            return;
        };
        let mut variables = Variables::of(&text, folder);
        let names = ["ERLC_OPTS"].into_iter();
        let names = names.chain(options.with_tests.then_some("TEST_ERLC_OPTS"));
        let words = names.map(|name| shlex::split(&variables.get(name)));
        let is_read =
            |words: Option<Vec<String>>| words.is_some_and(|word| self.add_flags(word, folder));
        if Vec::from_iter(words.map(is_read)).contains(&false) {
            let cause = "Make is not run, so a computed part of ERLC_OPTS is missing.";
            self.unread.push((path, cause));
        }
    }

    /// Whether all that can change the code is known.
    fn add_flags(&mut self, words: Vec<String>, folder: &Path) -> bool {
        let (mut words, mut is_known) = (words.into_iter(), true);
        while let Some(mut word) = words.next() {
            if ["-D", "-I", "-o", "-pa", "-pz"].contains(&word.trim_end_matches(UNKNOWN)) {
                word.extend(words.next());
            }
            if word.contains(UNKNOWN) {
                // A folder that is missed shows as a missing header.
                let changes_code = [
                    "-D",
                    "+{d,",
                    "+{parse_transform",
                    "+export_all",
                    "+\0",
                    "\0",
                ];
                is_known &= !changes_code.iter().any(|text| word.starts_with(text));
            } else if let Some(path) = word.strip_prefix("-I") {
                self.include_dirs.push(folder.join(path));
            } else if let Some(definition) = word.strip_prefix("-D") {
                let (name, value) = definition.split_once('=').unwrap_or((definition, "true"));
                self.macros.push((Macro::parse(name, value), Releases::ALL));
            } else if let Some(term) = word.strip_prefix('+') {
                let terms = syntax::parse_terms(&format!("{term}.\n"));
                terms.iter().for_each(|option| self.add(option, folder));
            }
        }
        is_known
    }
}
