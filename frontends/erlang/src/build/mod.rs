//! The compiler options that rebar3 or erlang.mk gives an application.

mod erlang_mk;
mod make;
mod rebar;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Options;
use crate::preprocess::Macro;
use crate::releases::Releases;
use crate::syntax::{Kind, Node};
pub(crate) use erlang_mk::{generated_resource, is_makefile};

#[derive(Default)]
pub(crate) struct BuildOptions {
    pub include_dirs: Vec<PathBuf>,
    /// Each with the releases on which it is defined. The first of a name wins.
    pub macros: Vec<(Arc<Macro>, Releases)>,
    /// What `-compile` could say as well.
    pub compile: Vec<Node>,
    /// The build files whose options may be missing, each with the cause.
    pub unread: Vec<(PathBuf, &'static str)>,
}

impl BuildOptions {
    /// Of the application in this folder.
    pub fn of(root: &Path, options: &Options) -> Self {
        let mut build = Self::default();
        let umbrella = rebar::umbrella_of(root);
        build.read_rebar(root, umbrella, options);
        for folder in [root].into_iter().chain(umbrella) {
            build.read_makefile(folder, options);
        }
        (build.include_dirs).extend(umbrella.map(|path| path.join("include")));
        build
    }

    /// One of the compiler's options, with paths relative to `folder`.
    fn add(&mut self, option: &Node, folder: &Path) {
        match &option.children[..] {
            [tag, path] if tag.is_atom("i") => {
                (self.include_dirs).extend(path.text().map(|path| folder.join(path)))
            }
            [tag, definition @ ..] if tag.is_atom("d") => self.define(definition, Releases::ALL),
            [tag, _] if tag.is_atom("parse_transform") => self.compile.push(option.clone()),
            _ if option.is_atom("export_all") => self.compile.push(option.clone()),
            _ => {}
        }
    }

    fn define(&mut self, definition: &[Node], releases: Releases) {
        let Some(name) = definition.first() else {
            return;
        };
        let truth = || Node::leaf(Kind::Atom("true".into()), name.extent);
        let value = definition.get(1).cloned().unwrap_or_else(truth);
        let definition = name.name().map(|name| Macro::constant(name, value));
        self.macros.extend(definition.map(|own| (own, releases)));
    }
}

/// Whether an ordinary build compiles the modules in this folder, whatever its name.
pub fn is_compiled_folder(folder: &Path) -> bool {
    let is_application = |root: &&Path| {
        let has = |mark: &&str| root.join(mark).exists();
        ["rebar.config", "erlang.mk", "ebin"].iter().any(has) || application_name(root).is_some()
    };
    let root = folder.ancestors().find(is_application);
    // An application may itself be called `test`, but is then one of an umbrella's.
    root.is_some_and(|root| match root == folder {
        true => application_name(root).is_some() && rebar::umbrella_of(root).is_some(),
        false => (rebar::source_dirs(root).iter()).any(|path| folder.starts_with(path)),
    })
}

/// As its `.app.src` file has it.
fn application_name(root: &Path) -> Option<String> {
    let entries = root.join("src").read_dir().ok()?.flatten();
    let name = |entry: std::fs::DirEntry| {
        Some(
            entry
                .file_name()
                .to_str()?
                .strip_suffix(".app.src")?
                .to_owned(),
        )
    };
    entries.filter_map(name).min()
}
