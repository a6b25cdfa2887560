//! From places in the model to places in the user's files.

use std::sync::{Arc, OnceLock};

use deadlock_model::{FileId, FunctionId, Program, Site, Span};
use deadlock_synch_graph::{Class, Role};

use crate::{Location, Source, discovery};

pub(crate) struct Sources<'a> {
    pub program: &'a Program,
    working_directory: std::path::PathBuf,
    /// Only the files that a report mentions are copied.
    shown: Vec<OnceLock<Arc<Source>>>,
}

impl<'a> Sources<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self {
            program,
            working_directory: std::env::current_dir().unwrap_or_default(),
            shown: program.files.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    /// `None` for a library model.
    pub fn path(&self, file: FileId) -> Option<std::path::PathBuf> {
        let file = &self.program.files[file.0 as usize];
        (!file.built_in).then(|| discovery::shortened(&file.path, &self.working_directory))
    }

    /// `None` inside a library model.
    pub fn span(&self, span: Span) -> Option<Location> {
        let file = &self.program.files[span.file.0 as usize];
        let source = || {
            Arc::new(Source {
                path: discovery::shortened(&file.path, &self.working_directory),
                text: file.text.to_string(),
            })
        };
        (!file.built_in).then(|| Location {
            source: self.shown[span.file.0 as usize].get_or_init(source).clone(),
            bytes: span.start as usize..span.end as usize,
        })
    }

    pub fn site(&self, site: Site) -> Option<Location> {
        self.span(self.program.span(site))
    }

    pub fn entry(&self, function: FunctionId) -> Option<Location> {
        self.site(Site { function, label: 0 })
    }

    pub fn process_name(&self, class: &Class) -> String {
        // All that is known of a key in a registry of Elixir may be the name of that registry.
        let is_own = |name: &&deadlock_model::Name| {
            !class.has_computed_name || !deadlock_model::is_elixir_module(name)
        };
        match (class.role, class.names.first().filter(is_own)) {
            (_, Some(name)) => deadlock_model::plain_name(name).into(),
            (Role::Root(function), _) => self.function_name(function),
            (Role::Spawned(site), _) if !self.program.systems.is_empty() => {
                let traits = self.program.function(site.function).traits;
                let kind = if traits.fails_on_fault {
                    "thread"
                } else {
                    "task"
                };
                format!("a {kind} of {}", self.function_name(site.function))
            }
            (Role::Spawned(site), _) => {
                format!("the process of {}", self.function_name(site.function))
            }
            (Role::Client, _) => "client".into(),
        }
    }

    /// Such as `orders:handle_call/3`.
    pub fn function_name(&self, id: FunctionId) -> String {
        let function = self.program.function(id);
        let name = self.program.qualified_name(id);
        match function.traits {
            traits if traits.qualified => name,
            traits if traits.closure => format!("fun in {name}"),
            _ => format!("{name}/{}", function.arity),
        }
    }
}

/// Sorts places by file and then by position.
pub(crate) fn order(location: &Location) -> (std::path::PathBuf, usize) {
    (location.source.path.clone(), location.bytes.start)
}
