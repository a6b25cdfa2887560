//! What `mix.exs` says about a project. It is computed as far as it can be, and never run.

use std::path::{Path, PathBuf};

use deadlock_beam::quoted;
use deadlock_model::{Name, SourceFile, Texts};

use crate::expand::Expander;
use crate::syntax::{self, Ast, Form};

pub const PROJECT_FILE: &str = "mix.exs";

#[derive(Default)]
pub struct Project {
    root: PathBuf,
    /// `None` if they are not known, or if it is an umbrella.
    source_folders: Option<Vec<PathBuf>>,
    /// The application's callback module, and the text of the resource file that Mix would write.
    pub(crate) application: Option<(Name, String)>,
    /// What is wrong with its `mix.exs`.
    pub(crate) fault: Option<String>,
}

/// As Erlang source.
fn term(value: &Ast) -> Option<String> {
    let all = || {
        Some(
            value
                .children()
                .iter()
                .map(term)
                .collect::<Option<Vec<_>>>()?
                .join(", "),
        )
    };
    let codes = |list: Vec<u32>| Vec::from_iter(list.iter().map(u32::to_string)).join(", ");
    Some(match &value.form {
        Form::Atom(name) => quoted(name),
        Form::Int(number) if *number >= 0 => number.to_string(),
        Form::Text(text) => format!("<<{}>>", codes(text.bytes().map(u32::from).collect())),
        Form::Charlist(text) => format!("[{}]", codes(text.chars().map(u32::from).collect())),
        Form::List => format!("[{}]", all()?),
        Form::Tuple => format!("{{{}}}", all()?),
        _ => return None,
    })
}

fn application(name: &Ast, settings: &Ast) -> Option<(Name, String)> {
    let (module, argument) = settings.keyword("mod")?.pair()?;
    let known = |key| {
        let items = settings.keyword(key).map_or(&[][..], Ast::children);
        Vec::from_iter(items.iter().filter_map(term)).join(", ")
    };
    let text = format!(
        "{{application, {}, [{{mod, {{{}, {}}}}}, {{env, [{}]}}, {{start_phases, [{}]}}]}}.\n",
        term(name)?,
        term(module)?,
        term(argument).unwrap_or("[]".into()),
        known("env"),
        known("start_phases"),
    );
    Some((module.atom()?, text))
}

impl Project {
    /// Of the folder that holds a `mix.exs`.
    pub fn read(root: &Path, texts: &Texts, with_tests: bool) -> Self {
        let path = root.join(PROJECT_FILE);
        let (SourceFile { text, .. }, failure) = texts.source(&path);
        let parsed = syntax::parse(&text);
        let error = parsed.first_error().map(|extent| {
            let line = 1 + text[..extent.start as usize].matches('\n').count();
            format!("It has a syntax error at line {line}, so the project's folders or its application may be missing.")
        });
        let mut expander = Expander::new(&|_| None, with_tests);
        let modules = expander.run_file(&parsed, Name::default(), false);
        let mut result_of = |name: &str| {
            let mut definitions = modules
                .iter()
                .filter_map(|module| module.definitions.get(&(name.into(), 0)));
            expander.run(&definitions.next()?.clauses, &[], &parsed.root)
        };
        let (project, settings) = (result_of("project"), result_of("application"));
        let project = project.filter(Ast::is_keyword_list);
        let folder = |node: &Ast| match &node.form {
            Form::Text(text) => Some(root.join(text.trim_start_matches("./"))),
            _ => None,
        };
        let folders = |project: &Ast| match project.keyword("elixirc_paths") {
            Some(list) => list.items()?.iter().map(folder).collect(),
            None => project
                .keyword("apps_path")
                .is_none()
                .then(|| vec![root.join("lib")]),
        };
        let name = project.as_ref().and_then(|node| node.keyword("app"));
        Self {
            root: root.to_owned(),
            fault: failure.filter(|_| path.is_file()).or(error),
            source_folders: project.as_ref().and_then(folders),
            application: name
                .zip(settings.as_ref())
                .and_then(|pair| application(pair.0, pair.1)),
        }
    }

    /// Whether Mix compiles what is at this path below the project, if that is known.
    pub fn compiles(&self, path: &Path) -> Option<bool> {
        let folders = self
            .source_folders
            .as_ref()
            .filter(|_| path.starts_with(&self.root))?;
        Some(folders.iter().any(|file| path.starts_with(file)))
    }
}

/// The nearest folder above a path that has a `mix.exs`.
pub fn project_of(path: &Path) -> Option<&Path> {
    path.ancestors()
        .skip(1)
        .find(|path| path.join(PROJECT_FILE).is_file())
}

/// That of its `mix.exs`, or else the one above its sources.
pub(crate) fn root_of(file: &Path) -> PathBuf {
    let file = deadlock_beam::normalize(file);
    let folder = file.parent().unwrap_or(&file);
    let is_for_sources = |path: &&Path| path.ends_with("lib") || path.ends_with("src");
    let above_sources = || folder.ancestors().find(is_for_sources)?.parent();
    project_of(&file)
        .or_else(above_sources)
        .unwrap_or(folder)
        .to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(text: &str) -> Option<String> {
        let (root, mut texts) = (Path::new("/shop"), Texts::default());
        texts.set(&root.join(PROJECT_FILE), text.into());
        Project::read(root, &texts, false).fault
    }

    #[test]
    fn a_syntax_error_is_named_with_its_line() {
        let text = "defmodule Shop.MixProject do\n  def project, do: [app: :shop]\nend\n";
        assert_eq!(fault(text), None);
        for (part, broken, line) in [(":shop]", ":shop", "line 2,"), ("end\n", "", "line 1,")] {
            assert!(fault(&text.replace(part, broken)).unwrap().contains(line));
        }
    }
}
