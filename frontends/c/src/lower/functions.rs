//! Lowers the functions that are needed.

use std::collections::BTreeMap;

use deadlock_model::{Expr, FunctionId, Instr, Label, MemoryOp, Name, TaskOp, Traits, Var};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Code, atom, int};
use super::objects::Local;
use super::recursion::loop_tail_calls;
use super::statements::{Cases, Target};
use super::{Binding, Draft, Lowerer};
use crate::library;
use crate::sources::{Outcome, refuse};
use crate::syntax::{Declaration, Declarator, Derivation, Extent, Statement};
use crate::types::Type;

/// What lowering a body shows about its locals, by their keys. If it matters, the body is lowered again.
#[derive(Default)]
pub(super) struct Findings {
    pub addressed: BTreeMap<usize, Name>,
    pub counted: FxHashSet<usize>,
    /// Read in another way than to count.
    pub read: FxHashSet<usize>,
}

/// The function that is being lowered.
#[derive(Default)]
pub(super) struct Body {
    pub name: Name,
    pub traits: Traits,
    /// None outside a function.
    pub result: Option<Type>,
    /// For each local in memory, the variable with the address of its block.
    pub blocks: BTreeMap<usize, Var>,
    /// It runs the program, so threads may go on using its locals after it has returned.
    pub is_entry: bool,
    pub unread: FxHashSet<usize>,
    pub findings: Findings,
    /// In a litmus test, all locals of one name are one register.
    pub registers: FxHashMap<Name, Var>,
    /// Where a `return` goes in a litmus test.
    pub end: Option<Label>,
    pub break_to: Option<Label>,
    pub continue_to: Option<Label>,
    pub cases: Option<Cases>,
    pub targets: IndexMap<Name, Target>,
    /// The size of an allocation is being lowered, which need only agree with itself.
    pub is_sizing: bool,
    /// A loop would only try again if a weak compare-exchange here failed for no reason.
    pub retries: bool,
    /// The order of arguments, inside those of a call that has chosen one.
    pub is_backwards: Option<bool>,
}

pub(super) fn traits(library: bool) -> Traits {
    Traits {
        library,
        qualified: true,
        fails_on_fault: true,
        ..Traits::default()
    }
}

pub(super) fn parameters_of(declaration: &Declaration) -> impl Iterator<Item = &Declarator> {
    let parameters = match declaration
        .declarators
        .first()
        .and_then(|declarator| declarator.derivations.last())
    {
        Some(Derivation::Function { parameters, .. }) => &parameters[..],
        _ => &[],
    };
    parameters
        .iter()
        .flat_map(|parameter| parameter.declarators.first())
}

impl<'a> Lowerer<'a> {
    pub(super) fn need_routine(&mut self, index: usize) -> Outcome<FunctionId> {
        let routine = &self.routines[index];
        let name = routine.name;
        match (routine.id, routine.definition) {
            (Some(id), _) => Ok(id),
            _ if !self.is_evaluated => Ok(FunctionId(0)),
            (_, None) => self.refuse(format!("`{name}` is declared but not defined in this file")),
            _ => {
                let id = self.reserve_function();
                self.routines[index].id = Some(id);
                self.needed_routines.push(index);
                Ok(id)
            }
        }
    }

    pub(super) fn lower_routine(&mut self, index: usize, is_entry: bool) -> Outcome<()> {
        let routine = &self.routines[index];
        let (name, signature) = (routine.name, routine.signature.clone());
        let (id, (declaration, block)) = routine
            .id
            .zip(routine.definition)
            .expect("a needed routine has both");
        let mut traits = traits(self.sources.file(self.span(block.at).file).built_in);
        traits.atomic = name.starts_with(library::ATOMIC_PREFIX);
        let (mut addressed, mut unread) = (BTreeMap::<usize, Name>::new(), FxHashSet::default());
        loop {
            let result = Some(signature.result.clone());
            self.body = Body {
                name,
                traits,
                result,
                is_entry,
                unread,
                ..Body::default()
            };
            self.code = Code::default();
            self.locate(declaration.at);
            let arguments: Vec<Var> = signature
                .parameters
                .iter()
                .map(|_| self.code.var())
                .collect();
            if let Some(declarator) = declaration.declarators.first() {
                self.locate(declarator.at);
            }
            let head = self.code.label();
            self.code.task(TaskOp::Spin, []);
            for (key, local) in &addressed {
                self.code.span = self.input.tokens[*key].span;
                let block = self
                    .code
                    .memory(MemoryOp::Allocate, [atom(format!("{local}#{key}"))]);
                if let Expr::Var(var) = block {
                    self.body.blocks.insert(*key, var);
                }
            }
            self.scoped(|this| {
                for ((declarator, ty), var) in parameters_of(declaration)
                    .zip(&signature.parameters)
                    .zip(arguments)
                {
                    this.declare_parameter(declarator, ty, var);
                }
                this.lower_block(block)
            })?;
            self.return_with(int(0));
            if addressed.is_empty() {
                loop_tail_calls(&mut self.code, id, head, signature.result.is_void());
            }
            let Body {
                findings,
                unread: known,
                ..
            } = std::mem::take(&mut self.body);
            let is_unread = |key: &&usize| {
                !findings.read.contains(key) && !findings.addressed.contains_key(key)
            };
            unread = findings.counted.iter().filter(is_unread).copied().collect();
            if findings.addressed.is_empty() && unread.is_subset(&known) {
                break;
            }
            unread.extend(known);
            addressed.extend(findings.addressed);
        }
        let (arity, code) = (
            signature.parameters.len() as u32,
            std::mem::take(&mut self.code),
        );
        self.drafts[id.0 as usize] = Draft {
            name,
            arity,
            captures: 0,
            traits,
            code,
        };
        Ok(())
    }

    fn declare_parameter(&mut self, declarator: &Declarator, ty: &Type, argument: Var) {
        let Some(name) = declarator.name else { return };
        let key = declarator.at.first;
        let block = self.body.blocks.get(&key).copied();
        let local = Local {
            name,
            key,
            ty: ty.clone(),
            var: block.unwrap_or(argument),
            is_in_memory: block.is_some(),
            starts_unset: false,
        };
        self.locate(declarator.at);
        self.note_local(&local, None);
        self.initialize(&local, Expr::Var(argument));
        self.bind(name, Binding::Local(local));
    }

    /// Lowers the body of a function, and stops at its closing brace.
    pub(super) fn lower_block(&mut self, block: &'a Statement) -> Outcome<()> {
        self.statement(block)?;
        self.locate(Extent {
            first: block.at.last,
            ..block.at
        });
        match self
            .body
            .targets
            .iter()
            .find_map(|(name, target)| Some((name, target.missing?)))
        {
            Some((name, span)) => refuse(span, format!("there is no label `{name}`")),
            None => Ok(()),
        }
    }

    pub(super) fn return_with(&mut self, value: Expr) {
        if let Some(end) = self.body.end {
            return self.code.jump(end);
        }
        for block in self.body.blocks.values().filter(|_| !self.body.is_entry) {
            self.code.memory(MemoryOp::Free, [Expr::Var(*block)]);
        }
        self.code.emit(Instr::Return(value));
    }
}
