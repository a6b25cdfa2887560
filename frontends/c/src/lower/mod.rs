//! Types the syntax tree and lowers it to the model, starting from the functions that run.
//!
//! Memory has no bytes. An object is a tree of scalars, and a pointer is a path in it or 0.

mod allocation;
mod atomics;
mod calls;
mod code;
mod containers;
mod conversions;
mod declarations;
mod expressions;
mod functions;
mod initializers;
mod link;
mod objects;
mod operators;
mod places;
mod race;
mod recursion;
mod sharing;
mod start;
mod statements;
mod symbols;
mod threads;
mod unions;
mod unset;

use std::rc::Rc;

use deadlock_model::{Expr, FunctionId, Name, Span, Symbols, Traits};
use rustc_hash::FxHashMap;

use crate::Options;
use crate::preprocess::Preprocessed;
use crate::sources::{Outcome, Problem, Sources, refuse};
use crate::syntax::{Declaration, Extent, Statement};
use crate::types::{Integer, Kind, Signature, Structs, Type};
use code::Code;
use functions::Body;
pub(crate) use link::Lowered;
use objects::{Global, Local};
pub(crate) use race::{Datum, Setting, lower_race};
pub(crate) use sharing::{Sharing, Target, Use};
pub(crate) use start::{lower_program, note_sharing};

#[derive(Clone)]
struct Value {
    expr: Expr,
    ty: Type,
}

impl Value {
    fn new(expr: Expr, ty: impl Into<Type>) -> Self {
        Self {
            expr,
            ty: ty.into(),
        }
    }

    fn int(value: i64) -> Self {
        Self::new(code::int(value), Integer::INT)
    }

    fn void() -> Self {
        Self::new(code::int(0), Kind::Void)
    }
}

#[derive(Clone)]
enum Binding {
    Type(Type),
    Constant(Value),
    Local(Local),
    /// An index into `Lowerer::globals`.
    Global(usize),
    /// An index into `Lowerer::routines`.
    Function(usize),
    /// Its declaration was refused, which matters only if it is used.
    Broken(Box<Problem>),
}

#[derive(Default)]
struct Scope {
    names: FxHashMap<Name, Binding>,
    tags: FxHashMap<Name, Type>,
}

/// A function of the source.
struct Routine<'a> {
    name: Name,
    signature: Rc<Signature>,
    definition: Option<(&'a Declaration, &'a Statement)>,
    /// Given when it is first needed.
    id: Option<FunctionId>,
    /// The function that a thread starts in to run it.
    launcher: Option<FunctionId>,
    /// Where it is first used as a value.
    pointed_to: Option<Span>,
}

/// A function of the model whose labels are not yet resolved.
#[derive(Default)]
struct Draft {
    name: Name,
    arity: u32,
    captures: u32,
    traits: Traits,
    code: Code,
}

struct Lowerer<'a> {
    sources: &'a Sources,
    input: &'a Preprocessed,
    options: &'a Options,
    /// The file's scope comes first.
    scopes: Vec<Scope>,
    structs: Structs,
    /// By the token that starts the declaration, since a function may be lowered twice.
    struct_definitions: FxHashMap<usize, usize>,
    statics: FxHashMap<usize, usize>,
    globals: Vec<Global<'a>>,
    routines: Vec<Routine<'a>>,
    drafts: Vec<Draft>,
    /// The routines and the globals that are needed, in the order of their first use.
    needed_routines: Vec<usize>,
    needed_globals: Vec<usize>,
    /// The function that gives a new thread its thread-local variables.
    thread_setup: Option<FunctionId>,
    /// The first `pthread_create` whose function is not known.
    indirect_creation: Option<Span>,
    first_stronger_order: Option<Span>,
    first_weaker_order: Option<Span>,
    /// Every access is atomic, and locals are registers.
    is_litmus: bool,
    /// False while only the type or the constant value of an expression is wanted.
    is_evaluated: bool,
    /// Only for a translation.
    sharing: Option<Sharing>,
    symbols: Symbols,
    code: Code,
    body: Body,
}

impl<'a> Lowerer<'a> {
    fn new(sources: &'a Sources, input: &'a Preprocessed, options: &'a Options) -> Self {
        Self {
            sources,
            input,
            options,
            scopes: vec![Scope::default()],
            structs: Structs::default(),
            struct_definitions: FxHashMap::default(),
            statics: FxHashMap::default(),
            globals: Vec::new(),
            routines: Vec::new(),
            drafts: Vec::new(),
            needed_routines: Vec::new(),
            needed_globals: Vec::new(),
            thread_setup: None,
            indirect_creation: None,
            first_stronger_order: None,
            first_weaker_order: None,
            is_litmus: false,
            is_evaluated: true,
            sharing: None,
            symbols: Symbols::default(),
            code: Code::default(),
            body: Body::default(),
        }
    }

    fn span(&self, at: Extent) -> Span {
        at.span(&self.input.tokens)
    }

    /// Blames the instructions and the refusals that come next on this construct.
    fn locate(&mut self, at: Extent) {
        self.code.span = self.span(at);
    }

    fn refuse<T>(&self, message: impl Into<String>) -> Outcome<T> {
        refuse(self.code.span, message)
    }

    fn is_in_library(&self) -> bool {
        self.body.traits.library
    }

    fn lookup(&self, name: Name) -> Option<&Binding> {
        self.scopes
            .iter()
            .rev()
            .find_map(|scope| scope.names.get(&name))
    }

    fn scope(&mut self) -> &mut Scope {
        self.scopes
            .last_mut()
            .expect("the file's scope is never left")
    }

    fn bind(&mut self, name: Name, binding: Binding) {
        self.scope().names.insert(name, binding);
    }

    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Scope::default());
        let result = lower(self);
        self.scopes.pop();
        result
    }

    /// Lowers something for its result alone. Also gives whether it needed no instruction.
    fn unevaluated<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<(T, bool)> {
        let (start, span, vars) = (
            self.code.position(),
            self.code.span,
            self.code.vars_in_use(),
        );
        let was_evaluated = std::mem::replace(&mut self.is_evaluated, false);
        let result = lower(self);
        let is_pure = self.code.position() == start;
        self.code.truncate(start);
        self.code.release_vars(vars);
        (self.is_evaluated, self.code.span) = (was_evaluated, span);
        Ok((result?, is_pure))
    }

    fn reserve_function(&mut self) -> FunctionId {
        self.drafts.push(Draft::default());
        FunctionId(self.drafts.len() as u32 - 1)
    }
}
