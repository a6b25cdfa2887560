//! Turns the functions of one module into code. What lies in other modules is left to the linker.

mod assembler;
mod binaries;
pub(crate) mod build;
mod builtins;
mod calls;
mod clauses;
mod closures;
mod comprehensions;
mod control;
mod exceptions;
mod expressions;
mod frame;
mod patterns;
mod records;

use deadlock_model::{
    Callee, Expr, FileId, Function, FunctionId, Gap, GapKind, Instr, ModuleId, Name, Span, Traits,
    Var, elixir_module, plain_name,
};
use serde::{Deserialize, Serialize};

use crate::Options;
use crate::outline::{Definition, Outline};
use crate::tree::{Kind, Node, Signature};
use frame::Frame;

/// A module before linking. It numbers its functions and files from 0, every call by name is
/// [`deadlock_model::Callee::Foreign`], and `fun M:F/A` keeps its arity as a third operand.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Unit {
    pub name: Name,
    pub is_library: bool,
    pub functions: Vec<Function>,
    pub exports: Vec<(Signature, FunctionId)>,
    pub callbacks: Vec<Signature>,
    pub behaviours: Vec<Name>,
    /// The parse transforms that it is compiled with.
    #[serde(default)]
    pub transforms: Vec<Name>,
    /// As [`Outline::is_incomplete`].
    #[serde(default)]
    pub is_incomplete: bool,
    /// As [`Outline::is_elixir`].
    #[serde(default)]
    pub is_elixir: bool,
    pub gaps: Vec<Gap>,
}

impl Unit {
    pub fn has_export(&self, signature: Signature) -> bool {
        self.exports.iter().any(|pair| pair.0 == signature)
    }

    /// The protocol and the type, if it is the module of a `defimpl`.
    pub fn implementation(&self) -> Option<(Name, Name)> {
        let protocol = self.behaviours.first().filter(|_| self.is_elixir)?;
        let kind = self
            .name
            .strip_prefix(protocol.as_str())?
            .strip_prefix('.')?;
        Some((*protocol, Name::from(&elixir_module(plain_name(kind)))))
    }

    pub fn code(&self) -> impl Iterator<Item = &Instr> {
        self.functions.iter().flat_map(|function| &function.code)
    }

    /// Its calls by name.
    pub fn calls(&self) -> impl Iterator<Item = Call> {
        self.code().filter_map(|instr| match instr {
            Instr::Call { callee, args, .. }
                if let Callee::Foreign { module, name, .. } = **callee =>
            {
                Some((module, name, args.len() as u32))
            }
            _ => None,
        })
    }
}

/// A module, a function and its arity.
pub type Call = (Name, Name, u32);

/// What becomes of the value of an expression.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Return,
    Store(Var),
    Discard,
}

struct Lowerer<'a> {
    outline: &'a Outline,
    options: &'a Options,
    /// The module's definitions, and then its closures.
    functions: Vec<Option<Function>>,
    gaps: Vec<Gap>,
    /// Whether some source is missing, which would explain a name that is not defined.
    is_incomplete: bool,
    definition: &'a Definition,
    frame: Frame,
    /// In a named fun, the variable of its name and the value of that.
    own_closure: Option<(Var, Expr)>,
    /// Guards and patterns cannot hold instructions.
    in_guard: bool,
    depth: u32,
    cleanup_depth: u32,
    /// How many more record defaults the current definition may expand.
    defaults_left: u32,
}

pub(crate) fn lower(mut outline: Outline, options: &Options) -> Unit {
    let mut gaps = std::mem::take(&mut outline.gaps);
    for definition in &outline.definitions {
        definition
            .clauses
            .iter()
            .for_each(|clause| collect_gaps(clause, definition.file, &mut gaps));
    }
    let mut functions = Vec::new();
    if let Some(definition) = outline.definitions.first() {
        let mut lowerer = Lowerer {
            outline: &outline,
            options,
            functions: outline.definitions.iter().map(|_| None).collect(),
            is_incomplete: !gaps.is_empty(),
            gaps,
            definition,
            frame: Frame::default(),
            own_closure: None,
            in_guard: false,
            depth: 0,
            cleanup_depth: 0,
            defaults_left: 0,
        };
        for (index, definition) in outline.definitions.iter().enumerate() {
            lowerer.define(FunctionId(index as u32), definition);
        }
        let finished =
            |function: Option<Function>| function.expect("every reserved function is finished");
        functions = lowerer.functions.into_iter().map(finished).collect();
        gaps = lowerer.gaps;
    }
    if outline.exports_all {
        outline.exports = outline
            .definitions
            .iter()
            .map(|definition| definition.signature)
            .collect();
    }
    let export = |signature: &Signature| {
        Some((
            *signature,
            FunctionId(*outline.by_signature.get(signature)?),
        ))
    };
    Unit {
        name: outline.name,
        is_library: outline.is_library,
        exports: outline.exports.iter().filter_map(export).collect(),
        functions,
        callbacks: outline.callbacks,
        behaviours: outline.behaviours,
        transforms: outline.transforms,
        is_incomplete: outline.is_incomplete,
        is_elixir: outline.is_elixir,
        gaps,
    }
}

fn collect_gaps(node: &Node, file: FileId, gaps: &mut Vec<Gap>) {
    node.walk(&mut |node| {
        if let Kind::Unreadable(kind, cause) = node.kind {
            gaps.push(Gap {
                span: node.extent.in_file(file),
                kind,
                detail: cause.to_string(),
            });
        }
    });
}

impl<'a> Lowerer<'a> {
    fn define(&mut self, id: FunctionId, definition: &'a Definition) {
        self.definition = definition;
        self.defaults_left = records::MAX_DEFAULTS;
        let (name, arity) = definition.signature;
        self.frame.vars = arity;
        let is_damaged = self.outline.damaged.contains(&name);
        self.function_clauses(
            &definition.clauses,
            arity,
            is_damaged,
            &definition.clauses[0],
        );
        let traits = self.outline.traits.get(&definition.signature).copied();
        self.finish(id, arity, 0, traits.unwrap_or_default());
    }

    /// Makes a function of the current frame, and leaves an empty one.
    fn finish(&mut self, id: FunctionId, arity: u32, captures: u32, traits: Traits) {
        let frame = std::mem::take(&mut self.frame);
        let assembly = frame.code.finish();
        self.functions[id.0 as usize] = Some(Function {
            module: ModuleId(0),
            name: self.definition.signature.0,
            arity,
            captures,
            vars: frame.vars,
            code: assembly.code,
            spans: assembly.spans,
            handlers: assembly.handlers,
            traits: Traits {
                library: self.outline.is_library,
                ..traits
            },
        });
    }

    fn span(&self, node: &Node) -> Span {
        node.extent.in_file(self.definition.file)
    }

    fn emit(&mut self, instr: Instr, node: &Node) {
        let span = self.span(node);
        self.frame.code.emit(instr, span);
    }

    fn gap(&mut self, node: &Node, detail: String) -> Expr {
        self.gaps.push(Gap {
            span: self.span(node),
            kind: GapKind::Construct,
            detail,
        });
        Expr::Unknown
    }

    fn undefined(&mut self, node: &Node, what: std::fmt::Arguments) -> Expr {
        if !self.is_incomplete {
            self.gap(node, format!("The {what} is not defined."));
        }
        Expr::Unknown
    }

    /// For a construct that cannot be lowered. The names that it binds stay undefined.
    fn unsupported(&mut self, node: &Node) -> Expr {
        self.is_incomplete = true;
        match node.kind {
            Kind::Unreadable(..) => Expr::Unknown,
            _ => self.gap(
                node,
                "This construct is not valid here, or is not modelled.".into(),
            ),
        }
    }
}
