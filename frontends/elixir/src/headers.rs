//! The headers of Erlang from which `Record.extract` takes records.

use std::path::{Component, Path};
use std::sync::Arc;

use deadlock_beam::tree::{Extent, Kind, Node};
use deadlock_beam::{ErlangSyntax, Options, library};
use deadlock_model::{Name, SourceFile, Texts};

use crate::syntax::{Ast, Form};

/// Where a path starts: in the project, in its dependencies, or in those of an umbrella and beside it.
const FOLDERS: [&str; 4] = [".", "deps", "../../deps", ".."];

/// The paths of headers that stand in an Elixir text as strings.
pub(crate) fn named_in(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices(".hrl\"").filter_map(|(at, _)| {
        let path = &text[text[..at].rfind('"')? + 1..at + ".hrl".len()];
        let leads_down = |component| matches!(component, Component::Normal(_) | Component::CurDir);
        Path::new(path).components().all(leads_down).then_some(path)
    })
}

pub(crate) fn read(path: &str, root: &Path, texts: &Texts) -> Option<Arc<str>> {
    let on_disk = |folder: &&str| texts.read(&root.join(folder).join(path)).ok();
    let built_in = || {
        let name = path.strip_prefix("kernel/include/")?;
        Some(
            library::HEADERS
                .iter()
                .find(|pair| pair.0 == name)?
                .1
                .into(),
        )
    };
    FOLDERS.iter().find_map(on_disk).or_else(built_in)
}

/// Each record with its fields and their defaults, as a keyword list.
pub(crate) fn records(text: Arc<str>, erlang: ErlangSyntax) -> impl Iterator<Item = (Name, Ast)> {
    // As a built-in file it includes none from the disk, on which the cache would not depend.
    let file = SourceFile {
        path: library::built_in_path("records.erl"),
        text,
        built_in: true,
    };
    let field = |part: &Node| {
        let default = part
            .children
            .get(1)
            .filter(|child| child.kind != Kind::Other);
        let default = default.map_or(node(Form::Atom("undefined".into()), []), constant);
        Some(node(
            Form::Tuple,
            [constant(part.children.first()?), default],
        ))
    };
    let records = (erlang.module)(&file, &Options::default())
        .records
        .into_iter();
    records.map(move |(name, fields)| (name, node(Form::List, fields.iter().filter_map(field))))
}

fn node(form: Form, children: impl IntoIterator<Item = Ast>) -> Ast {
    Ast::new(form, Extent::default(), children)
}

fn constant(value: &Node) -> Ast {
    let parts = value.children.iter().map(constant);
    match &value.kind {
        Kind::Atom(name) => node(Form::Atom(*name), []),
        Kind::Int(number) => node(Form::Int(*number), []),
        Kind::Text(text) => node(Form::Charlist((**text).into()), []),
        Kind::Tuple => node(Form::Tuple, parts),
        Kind::List if value.list_parts().1.is_none() => node(Form::List, parts),
        Kind::Map if value.children.is_empty() => node(Form::Map, []),
        _ => node(Form::Unknown, []),
    }
}
