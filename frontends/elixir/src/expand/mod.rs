//! Does what Elixir does at compile time: runs the bodies of modules, and expands macros.
//!
//! Values are syntax here, as they are to a macro. What cannot be computed is [`Form::Unknown`], and
//! a step that depends on it gives `None`.

mod definitions;
mod directives;
mod evaluate;
mod functions;
mod macros;
mod matching;
mod modules;
mod quote;
mod records;

use std::collections::BTreeSet;
use std::sync::Arc;

use deadlock_beam::tree::{Extent, Signature};
use deadlock_model::{GapKind, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::{Ast, Form, Variable};
pub(crate) use directives::{Env, Origin};
pub(crate) use evaluate::environment;
pub(crate) use functions::is_standard;
pub(crate) use macros::Context;

/// The steps and the nodes of syntax that the macros of one file may take.
pub(crate) const MAX_WORK: u64 = 3_000_000;

type Attributes = FxHashMap<Name, Ast>;

/// Finds a module of another file, or a header by its path.
pub(crate) type Lookup<'a> = &'a dyn Fn(Name) -> Option<Arc<Module>>;

/// A module whose body has run, and whose functions are not expanded yet.
#[derive(Default)]
pub(crate) struct Module {
    pub name: Name,
    pub definitions: FxHashMap<Signature, Definition>,
    /// Those of its struct, with their defaults.
    pub fields: Option<Vec<(Name, Ast)>>,
    pub behaviours: Vec<Name>,
    pub callbacks: Vec<Signature>,
    pub gaps: Vec<(Extent, GapKind, String)>,
    /// A macro that was not expanded may have defined or imported more.
    pub is_open: bool,
    attributes: Arc<Attributes>,
    accumulating: FxHashSet<Name>,
    overridable: FxHashSet<Signature>,
    /// For each function, the name that the definition before it now has.
    overridden: FxHashMap<Signature, Name>,
    /// The macros that run at its end, each with the attribute that names it.
    last_macros: Vec<(Name, Name, Extent)>,
}

impl Module {
    /// What stands for a header of Erlang: each record is an attribute that lists its fields.
    pub fn of_records(records: impl Iterator<Item = (Name, Ast)>) -> Self {
        Self {
            attributes: Arc::new(records.collect()),
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Function,
    Macro,
    Guard,
    /// The body of its one clause is `{tag, fields}`.
    Record,
    /// Replaced after `defoverridable`. Only `super` reaches it.
    Overridden,
}

#[derive(Clone)]
pub(crate) struct Definition {
    pub role: Role,
    pub is_public: bool,
    /// Counts the definitions of its module.
    pub position: usize,
    pub clauses: Arc<Vec<Clause>>,
}

#[derive(Clone)]
pub(crate) struct Clause {
    /// A list, in the place of the head.
    pub parameters: Ast,
    pub guard: Option<Ast>,
    pub body: Ast,
    pub scope: Scope,
    /// What `super` calls.
    pub overrides: Option<Name>,
}

/// What names mean at one place.
#[derive(Clone, Default)]
pub(crate) struct Scope {
    pub env: Arc<Env>,
    /// The function or macro that is being defined.
    pub function: Option<Signature>,
    /// As they were at a definition. `None` in the body of a module, where they still change.
    attributes: Option<Arc<Attributes>>,
    variables: Vec<(Variable, Ast)>,
}

/// Compiles one file.
pub(crate) struct Expander<'a> {
    lookup: Lookup<'a>,
    with_tests: bool,
    /// The modules whose bodies are running, the innermost last. The first holds what is in none.
    open: Vec<Module>,
    finished: FxHashMap<Name, Arc<Module>>,
    order: Vec<Name>,
    /// The modules that were looked for in other files.
    pub looks: BTreeSet<Name>,
    work: u64,
    /// The work at which the functions that now run are given up.
    deadline: Option<u64>,
    depth: u32,
    expansions: u32,
    /// The number of the one that runs.
    expansion: u32,
    /// While code from elsewhere runs, the place that all it makes is given.
    site: Option<Extent>,
    /// Of the use of the macro that runs.
    caller: Option<Scope>,
}

impl<'a> Expander<'a> {
    pub fn new(lookup: Lookup<'a>, with_tests: bool) -> Self {
        Self {
            lookup,
            with_tests,
            open: vec![Module::default()],
            finished: FxHashMap::default(),
            order: Vec::new(),
            looks: BTreeSet::new(),
            work: 0,
            deadline: None,
            depth: 0,
            expansions: 0,
            expansion: 0,
            site: None,
            caller: None,
        }
    }

    /// Gives whether the file is still within its limit.
    pub fn charge(&mut self, work: u32) -> bool {
        self.work += u64::from(work);
        !self.is_exhausted()
    }

    pub fn is_exhausted(&self) -> bool {
        self.work > MAX_WORK
    }

    /// A variable that no other code can name.
    pub fn fresh_variable(&mut self, place: &Ast) -> Ast {
        self.expansions += 1;
        place.with(Form::Var(("value".into(), self.expansions)), [])
    }

    /// Asks something of a module of this file or another, if its source is at hand.
    pub fn inspect<T>(&mut self, name: Name, ask: impl FnOnce(&Module) -> T) -> Option<T> {
        let open = self.open.iter().rev().find(|module| module.name == name);
        if let Some(module) = open.or(self.finished.get(&name).map(|module| &**module)) {
            return Some(ask(module));
        }
        self.looks.insert(name);
        (self.lookup)(name).map(|module| ask(&module))
    }

    pub fn definition(&mut self, module: Name, signature: Signature) -> Option<Definition> {
        self.inspect(module, |module| module.definitions.get(&signature).cloned())?
    }

    /// The value of `@name`, in the place of its use.
    pub fn attribute(&mut self, name: Name, place: &Ast, scope: &Scope) -> Ast {
        let module = self.open.last().expect("the file itself stays open");
        let attributes = scope.attributes.as_ref().unwrap_or(&module.attributes);
        let (value, extent) = (attributes.get(&name).cloned(), self.place(place));
        match value {
            Some(value) if self.charge(value.size) => value.moved_to(extent),
            None if self.inspect(scope.env.module, |module| module.is_open) == Some(false) => {
                Ast::leaf(Form::Atom("nil".into()), extent)
            }
            _ => Ast::leaf(Form::Unknown, extent),
        }
    }

    fn place(&self, code: &Ast) -> Extent {
        self.site.unwrap_or(code.extent)
    }

    fn module(&mut self) -> &mut Module {
        self.open.last_mut().expect("the file itself stays open")
    }

    /// For code of a module's body that may define something and is not followed.
    fn skip(&mut self, code: &Ast, kind: GapKind, cause: String) {
        let extent = self.place(code);
        let module = self.module();
        module.gaps.push((extent, kind, cause));
        module.is_open = true;
    }
}
