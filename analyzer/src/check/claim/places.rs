//! The labels and functions that a process can be at, and the pauses that make it seen there.

use std::collections::BTreeMap;

use deadlock_checker::{Admission, CodeRange, Question, Watch};
use deadlock_ltl::{Segment, SegmentKind, Term};
use deadlock_model::{
    Callee, Expr, Function, FunctionId, Instr, Label, Name, Op, Program, TaskOp, Var,
};

use super::resolve::{Resolver, leading_words, segments, unique};
use crate::input::claim_error::{Checked, Mistake};

pub(super) enum CodeTarget {
    /// The statements that have one of these spellings of a label.
    Labels(Vec<Name>),
    Functions(Vec<FunctionId>),
}

impl Resolver<'_> {
    pub fn spot(&self, term: &Term) -> Checked<CodeTarget> {
        let (program, path) = (self.program, segments(term, "a label or a function")?);
        let (words, labels) = (leading_words(path), &program.symbols.labels);
        let is_named = |name: &&Name| words.len() == path.len() && self.ends_in(name, &words);
        let spellings: Vec<Name> = labels.iter().filter(is_named).copied().collect();
        let mut functions = self.functions_named(path);
        functions.retain(|id| !is_activated(program.function(*id)));
        let has_label = |function: &Function| {
            spellings
                .iter()
                .any(|name| !function.labelled(*name).is_empty())
        };
        if program.functions.iter().any(has_label) {
            return Ok(CodeTarget::Labels(spellings));
        }
        if !spellings.is_empty() || (functions.iter()).any(|id| program.function(*id).traits.atomic)
        {
            let message = "this is part of one atomic step, so no state has a process there";
            return Err(Mistake::new(&term.span, message));
        }
        if !functions.is_empty() {
            // Overloads and arities share a name.
            let name = |id: &FunctionId| (Name::from(&program.qualified_name(*id)), ());
            let names: BTreeMap<Name, ()> = functions.iter().map(name).collect();
            unique(names.into_iter().collect(), &term.span)?;
            return Ok(CodeTarget::Functions(functions));
        }
        let functions = self.written_functions();
        let functions = functions.filter(|id| !is_activated(program.function(*id)));
        let names = functions.map(|id| self.shortened(&program.qualified_name(id)).to_owned());
        let message = match self.shares_memory() {
            true => format!("there is no label or subprogram `{term}` that can be reached"),
            false => format!("there is no function `{term}`"),
        };
        Err(Mistake::new(&term.span, message)
            .offering(labels)
            .offering(names))
    }

    pub fn is_written(&self, id: FunctionId) -> bool {
        is_written(self.program.function(id))
    }

    pub fn written_functions(&self) -> impl Iterator<Item = FunctionId> {
        self.program
            .function_ids()
            .filter(|id| self.is_written(*id))
    }

    /// Those called `f`, `Outer.F`, `m:f` or `m:f/1`.
    pub fn functions_named(&self, path: &[Segment]) -> Vec<FunctionId> {
        use SegmentKind::{Arity, Function, Name};
        let (program, words) = (self.program, leading_words(path));
        let kinds: Vec<&SegmentKind> = path.iter().map(|segment| &segment.kind).collect();
        let (module, name, arity) = match kinds[..] {
            [Name(module), Function(name)] => (module, name, None),
            [Name(module), Function(name), Arity(arity)] => (module, name, Some(*arity)),
            _ if words.len() < path.len() => return Vec::new(),
            _ => {
                let dotted = |id| {
                    let own = program.function(id);
                    match deadlock_model::is_elixir_module(&program.module(own.module).name) {
                        true => program.qualified_name(id).as_str().into(),
                        false => own.name,
                    }
                };
                let named = self.written_functions().map(|id| (dotted(id), id));
                return self
                    .matching(named, &words)
                    .iter()
                    .map(|pair| pair.1)
                    .collect();
            }
        };
        let is_named = |id: &FunctionId| {
            let own = program.function(*id);
            own.name == *name
                && program.module(own.module).name == *module
                && arity.is_none_or(|arity| arity == own.arity)
        };
        self.written_functions().filter(is_named).collect()
    }
}

/// Whether users have written it, and given it a name.
fn is_written(function: &Function) -> bool {
    !function.traits.library && !function.traits.closure
}

/// Whether its process waits to be activated, and so is seen in it without a pause.
fn is_activated(function: &Function) -> bool {
    let is_wait =
        |instr: &Instr| matches!(instr, Instr::Op { op, .. } if *op == Op::Task(TaskOp::Dormant));
    function.code.iter().any(is_wait)
}

/// Adds the pauses, and then gives each `at` its code.
pub(super) fn locate(program: &mut Program, watch: &mut Watch, spots: &[CodeTarget]) {
    // For each function, whether it matters when it is left.
    let mut paused: BTreeMap<FunctionId, bool> = BTreeMap::new();
    for group in &watch.groups {
        if let Admission::StartsIn(roots) = &group.admission {
            let roots = roots
                .iter()
                .filter(|id| !is_activated(program.function(**id)));
            paused.extend(roots.map(|id| (*id, false)));
        }
    }
    for spot in spots {
        if let CodeTarget::Functions(functions) = spot {
            paused.extend(functions.iter().map(|id| (*id, true)));
        }
    }
    for (id, is_left) in paused {
        let exits = if is_left {
            exits(program, id)
        } else {
            Vec::new()
        };
        program.functions[id.0 as usize].add_pauses(&exits);
    }
    let places = watch
        .atoms
        .iter_mut()
        .filter_map(|atom| match &mut atom.question {
            Question::Within(_, code_ranges) => Some(code_ranges),
            _ => None,
        });
    for (code_ranges, spot) in places.zip(spots) {
        for (function, own) in program.function_ids().zip(&program.functions) {
            let ranges = match spot {
                CodeTarget::Labels(names) => {
                    names.iter().flat_map(|name| own.labelled(*name)).collect()
                }
                CodeTarget::Functions(ids) if ids.contains(&function) => own.interior(),
                CodeTarget::Functions(_) => Vec::new(),
            };
            code_ranges.extend(
                ranges
                    .into_iter()
                    .map(|labels| CodeRange { function, labels }),
            );
        }
    }
}

/// The ways out of a function. A tail call is one if it names another written function. Any other
/// but one of itself is part of its work, and is made to return to it.
fn exits(program: &mut Program, id: FunctionId) -> Vec<Label> {
    let function = program.function(id);
    let (mut code, mut spans) = (function.code.to_vec(), function.spans.to_vec());
    let (outcome, mut exits) = (Var(function.vars), Vec::new());
    for (label, instr) in (0..).zip(&function.code) {
        match instr {
            Instr::Return(_) => exits.push(label),
            Instr::Raise(_) if function.handler_at(label).is_none() => exits.push(label),
            Instr::Call {
                result: None,
                callee,
                args,
            } => match **callee {
                Callee::Direct(callee) if callee == id => {}
                Callee::Direct(callee) if is_written(program.function(callee)) => exits.push(label),
                _ => {
                    code[label as usize] = Instr::Jump(code.len() as Label);
                    code.push(Instr::Call {
                        result: Some(outcome),
                        callee: callee.clone(),
                        args: args.clone(),
                    });
                    exits.push(code.len() as Label);
                    code.push(Instr::Return(Expr::Var(outcome)));
                    spans.extend([function.spans[label as usize]; 2]);
                }
            },
            _ => {}
        }
    }
    let function = &mut program.functions[id.0 as usize];
    (function.code, function.spans, function.vars) = (code.into(), spans.into(), outcome.0 + 1);
    exits.sort_unstable();
    exits
}
