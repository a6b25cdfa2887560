//! The compiler options in a `rebar.config`, or in the `Makefile` of an erlang.mk project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use regex::Regex;

use crate::Options;
use crate::preprocess::{DEFAULT_RELEASE, Macro};
use crate::syntax::{self, Kind, Node};

#[derive(Default)]
pub(crate) struct BuildOptions {
    pub include_dirs: Vec<PathBuf>,
    pub macros: Vec<Arc<Macro>>,
    /// The configurations with a syntax error, whose options may be missing.
    pub damaged: Vec<PathBuf>,
}

impl BuildOptions {
    /// Adds the options of the configurations in `folder`, if there are any.
    pub fn read(&mut self, folder: &Path, options: &Options) {
        self.read_rebar_config(folder, options);
        self.read_makefile(folder, options);
    }

    /// Make is not run, so what is conditional or computed is left out.
    fn read_makefile(&mut self, folder: &Path, options: &Options) {
        let Ok(text) = deadlock_model::read_text(&folder.join("Makefile")) else {
            return;
        };
        let mut conditionals = 0_u32;
        for line in text.replace("\r\n", "\n").replace("\\\n", " ").lines() {
            let line = line.split('#').next().unwrap_or_default();
            match line.split_whitespace().next() {
                Some("ifdef" | "ifndef" | "ifeq" | "ifneq") => conditionals += 1,
                Some("endif") => conditionals = conditionals.saturating_sub(1),
                _ => {}
            }
            let Some((variable, flags)) = line.split_once('=').filter(|_| conditionals == 0) else {
                continue;
            };
            let variable = variable.trim_end_matches(['+', '?', ':']).trim();
            if variable == "ERLC_OPTS" || (variable == "TEST_ERLC_OPTS" && options.with_tests) {
                self.add_flags(&flags.replace("$(CURDIR)", "."), folder);
            }
        }
    }

    fn add_flags(&mut self, flags: &str, folder: &Path) {
        let mut words = flags.split_whitespace();
        while let Some(word) = words.next() {
            let Some((flag @ ("-D" | "-I"), joined)) = word.split_at_checked(2) else {
                continue;
            };
            let operand = if joined.is_empty() {
                words.next().unwrap_or_default()
            } else {
                joined
            };
            if operand.contains('$') {
                continue;
            }
            if flag == "-I" {
                self.include_dirs.push(folder.join(operand));
            } else {
                let (name, value) = operand.split_once('=').unwrap_or((operand, "true"));
                self.macros.push(Macro::parse(
                    name,
                    &value.trim_matches('\'').replace("\\\"", "\""),
                ));
            }
        }
    }

    fn read_rebar_config(&mut self, folder: &Path, options: &Options) {
        let Ok(text) = deadlock_model::read_text(&folder.join("rebar.config")) else {
            return;
        };
        let terms = syntax::parse_terms(&text);
        if terms
            .iter()
            .any(|term| matches!(term.kind, Kind::Unreadable(..)))
        {
            self.damaged.push(folder.join("rebar.config"));
        }
        let test_profile = Node::property(&terms, "profiles")
            .and_then(|profiles| Node::property(&profiles.children, "test"))
            .filter(|_| options.with_tests);
        let sections = test_profile
            .map(|profile| &profile.children)
            .into_iter()
            .chain([&terms]);
        let lists = sections.filter_map(|section| Node::property(section, "erl_opts"));
        for option in lists.flat_map(|list| &list.children) {
            match &option.children[..] {
                [tag, path] if tag.is_atom("i") => self
                    .include_dirs
                    .extend(path.text().map(|path| folder.join(path))),
                [tag, definition @ ..] if tag.is_atom("d") => self.define(definition),
                [tag, platform, definition @ ..]
                    if tag.is_atom("platform_define") && is_our_platform(platform, options) =>
                {
                    self.define(definition);
                }
                _ => {}
            }
        }
    }

    fn define(&mut self, definition: &[Node]) {
        let Some(name) = definition.first() else {
            return;
        };
        let value = definition
            .get(1)
            .cloned()
            .unwrap_or_else(|| Node::leaf(Kind::Atom("true".into()), name.extent));
        self.macros
            .extend(name.atom().map(|name| Macro::constant(name, value)));
    }
}

/// The platform is fixed, so that results do not depend on the machine that scans.
fn is_our_platform(pattern: &Node, options: &Options) -> bool {
    let platform = format!(
        "{}.0-x86_64-pc-linux-gnu-64",
        options.otp_release.unwrap_or(DEFAULT_RELEASE)
    );
    let pattern = pattern.text().and_then(|pattern| Regex::new(&pattern).ok());
    pattern.is_some_and(|pattern| pattern.is_match(&platform))
}
