//! `rebar.config`: options, profiles and overrides, of an application and of its umbrella.

use std::path::{Path, PathBuf};

use fancy_regex::Regex;
use globset::GlobBuilder;

use super::{BuildOptions, application_name};
use crate::Options;
use crate::preprocess::Macro;
use crate::releases::Releases;
use crate::syntax::{self, Kind, Node};

const CONFIG: &str = "rebar.config";
const SCRIPT: &str = "rebar.config.script";
/// Where umbrellas keep their applications unless they say otherwise.
const USUAL_FOLDERS: [&str; 3] = ["apps", "lib", "applications"];
/// How far below its umbrella an application may lie.
const MAX_DEPTH: usize = 4;

fn terms(folder: &Path) -> Vec<Node> {
    let text = deadlock_model::read_text(&folder.join(CONFIG));
    text.map_or_else(|_| Vec::new(), |text| syntax::parse_terms(&text))
}

fn list<'n>(section: &'n [Node], key: &str) -> &'n [Node] {
    Node::property(section, key).map_or(&[], |node| &node.children)
}

/// The folder of the project that builds this application among others.
pub(super) fn umbrella_of(root: &Path) -> Option<&Path> {
    let lists_it = |project: &&Path| {
        let (terms, below) = (terms(project), root.strip_prefix(project).unwrap_or(root));
        let patterns = list(&terms, "project_app_dirs").iter();
        patterns.filter_map(Node::text).any(|pattern| {
            let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
            let glob = GlobBuilder::new(pattern).literal_separator(true).build();
            glob.is_ok_and(|glob| glob.compile_matcher().is_match(below))
        })
    };
    let is_usual = |parent: &&Path| USUAL_FOLDERS.iter().any(|name| parent.ends_with(name));
    let listing = root.ancestors().skip(1).take(MAX_DEPTH).find(lists_it);
    listing.or_else(|| root.parent().filter(is_usual)?.parent())
}

pub(super) fn source_dirs(root: &Path) -> Vec<PathBuf> {
    let terms = terms(root);
    let named = [&terms[..], list(&terms, "erl_opts")].map(|items| list(items, "src_dirs"));
    let name = |node: &Node| node.text().or_else(|| node.children.first()?.text());
    let names = named.into_iter().flatten().filter_map(name);
    (names.chain(["src".into()]).map(|text| root.join(text))).collect()
}

/// The parts of a configuration that apply, the strongest first.
fn sections<'n>(terms: &'n [Node], options: &Options) -> Vec<&'n [Node]> {
    let named = options.rebar_profiles.iter().rev().map(String::as_str);
    let names = named.chain(options.with_tests.then_some("test"));
    let profiles = names.map(|name| list(list(terms, "profiles"), name));
    profiles.chain([terms]).collect()
}

fn is_same(a: &Node, b: &Node) -> bool {
    a.moved_to(b.extent) == b.moved_to(b.extent)
}

impl BuildOptions {
    pub(super) fn read_rebar(&mut self, root: &Path, umbrella: Option<&Path>, options: &Options) {
        let folders = [root].into_iter().chain(umbrella);
        let configs = Vec::from_iter(folders.map(|path| (path, self.config(path))));
        let mut chosen: Vec<(&Node, &Path)> = Vec::new();
        for (folder, terms) in &configs {
            let lists = sections(terms, options).into_iter();
            let own = lists.flat_map(|section| list(section, "erl_opts"));
            chosen.extend(own.map(|option| (option, *folder)));
        }
        // A project's overrides leave the application at its top alone.
        if let [_, (_, terms)] = &configs[..] {
            let name = application_name(root);
            let name = name.as_deref().or_else(|| root.file_name()?.to_str());
            let overrides = sections(terms, options).into_iter().rev();
            let overrides = Vec::from_iter(overrides.flat_map(|items| list(items, "overrides")));
            apply_overrides(&overrides, name.unwrap_or_default(), root, &mut chosen);
        }
        for (option, folder) in chosen {
            match &option.children[..] {
                [tag, platform, definition @ ..] if tag.is_atom("platform_define") => {
                    match releases_matching(platform) {
                        Some(releases) => self.define(definition, releases),
                        None => self.unread.push((
                            folder.join(CONFIG),
                            "The pattern of a platform_define cannot be read, so its macro may be missing.",
                        )),
                    }
                }
                _ => self.add(option, folder),
            }
        }
        if options
            .rebar_profiles
            .iter()
            .any(|profile| profile == "test")
        {
            self.macros
                .push((Macro::parse("TEST", "true"), Releases::ALL));
        }
    }

    fn config(&mut self, folder: &Path) -> Vec<Node> {
        let (terms, path) = (terms(folder), folder.join(CONFIG));
        if (terms.iter()).any(|term| matches!(term.kind, Kind::Unreadable(..))) {
            let cause = "The file has a syntax error, so its options may be missing.";
            self.unread.push((path, cause));
        } else if terms.is_empty() && path.exists() && deadlock_model::read_text(&path).is_err() {
            let cause = "The file cannot be read, so its options may be missing.";
            self.unread.push((path, cause));
        }
        if folder.join(SCRIPT).is_file() {
            let cause = "The script is not run, so the options that it sets are missing.";
            self.unread.push((folder.join(SCRIPT), cause));
        }
        terms
    }
}

/// In rebar3's order: by verb, and those for all applications before those for this one.
fn apply_overrides<'n>(
    overrides: &[&'n Node],
    application: &str,
    root: &'n Path,
    chosen: &mut Vec<(&'n Node, &'n Path)>,
) {
    for (verb, size) in ["override", "add", "del"]
        .into_iter()
        .flat_map(|text| [(text, 2), (text, 3)])
    {
        let fitting = overrides.iter().filter(|node| node.children.len() == size);
        let changes = fitting.filter_map(|node| match &node.children[..] {
            [tag, changes] if tag.is_atom(verb) => Some(changes),
            [tag, name, changes] if tag.is_atom(verb) && name.is_atom(application) => Some(changes),
            _ => None,
        });
        for named in changes.filter_map(|change| Node::property(&change.children, "erl_opts")) {
            let new = named.children.iter().map(|option| (option, root));
            match verb {
                "override" => *chosen = new.collect(),
                "add" => drop(chosen.splice(..0, new)),
                _ => chosen.retain(|pair| !named.children.iter().any(|gone| is_same(pair.0, gone))),
            }
        }
    }
}

/// The platform is fixed, so that results do not depend on the machine that scans.
fn releases_matching(pattern: &Node) -> Option<Releases> {
    let pattern = Regex::new(&pattern.text()?).ok()?;
    Some(Releases::ALL.those(|release| {
        let platform = format!("{release}.0-x86_64-pc-linux-gnu-64");
        pattern.is_match(&platform).unwrap_or(false)
    }))
}
