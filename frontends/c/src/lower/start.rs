//! A whole C program: what it needs, and the function that starts it.

use std::rc::Rc;

use deadlock_model::{Access, Expr, FunctionId, Instr, MemoryOp, Span, TaskOp};

use super::code::{Code, int, truth};
use super::functions::traits;
use super::objects::Initial;
use super::{Binding, Draft, Lowered, Lowerer, Sharing};
use crate::preprocess::Preprocessed;
use crate::sources::{Outcome, Sources, refuse};
use crate::syntax::Item;
use crate::types::{Integer, Kind, Type};
use crate::{Copies, Options, library};

/// How much of what is needed has been lowered.
#[derive(Default)]
struct Progress {
    routines: usize,
    /// The first value of each needed global.
    values: Vec<Expr>,
}

pub(crate) fn lower_program(
    sources: &Sources,
    input: &Preprocessed,
    items: &[Item],
    options: &Options,
) -> Outcome<Lowered> {
    let mut lowerer = Lowerer::new(sources, input, options);
    lowerer.declare_items(items)?;
    let (start, _) = lowerer.program()?;
    Ok(lowerer.link(start))
}

/// Lowers the program only to learn where it uses shared memory.
pub(crate) fn note_sharing(
    sources: &Sources,
    input: &Preprocessed,
    items: &[Item],
    options: &Options,
) -> Outcome<Sharing> {
    let mut lowerer = Lowerer::new(sources, input, options);
    lowerer.sharing = Some(Sharing::default());
    lowerer.declare_items(items)?;
    let (_, entry) = lowerer.program()?;
    lowerer.finish_sharing(entry)
}

impl Lowerer<'_> {
    fn defined_routine(&mut self, name: &str) -> Outcome<usize> {
        match self.lookup(name.into()) {
            Some(Binding::Broken(problem)) => return Err(problem.clone()),
            Some(&Binding::Function(index)) => {
                if let Some((declaration, _)) = self.routines[index].definition {
                    self.locate(
                        declaration
                            .declarators
                            .first()
                            .map_or(declaration.at, |declarator| declarator.at),
                    );
                    return Ok(index);
                }
            }
            _ => {}
        }
        refuse(
            Span::default(),
            format!("the program defines no function `{name}`"),
        )
    }

    /// Gives the start, and the routine that it calls.
    fn program(&mut self) -> Outcome<(FunctionId, usize)> {
        let start = self.reserve_function();
        let has_thread_locals = ["_Thread_local", "thread_local", "__thread"]
            .iter()
            .any(|text| self.input.mentions(text));
        self.thread_setup = has_thread_locals.then(|| self.reserve_function());
        let entry = self.defined_routine(self.options.entry.as_deref().unwrap_or("main"))?;
        let (span, entry_id) = (self.code.span, self.need_routine(entry)?);
        let replica_set = self
            .options
            .replica_set
            .as_ref()
            .map(|replica_set| self.defined_routine(&replica_set.0))
            .transpose()?;
        let mut progress = Progress::default();
        self.need_watched_globals()?;
        self.lower_needed(&mut progress, entry)?;
        let uncreated = replica_set.filter(|index| self.routines[*index].launcher.is_none());
        if let Some(index) = uncreated {
            self.need_routine(index)?;
            self.lower_needed(&mut progress, entry)?;
        }
        if let Some((span, _)) = replica_set
            .and_then(|index| self.routines[index].pointed_to)
            .zip(self.indirect_creation)
        {
            return refuse(
                span,
                "a function that runs in many threads must be named in `pthread_create` itself",
            );
        }

        self.note_file_scope(&progress.values);
        let name = self.routines[entry].name;
        if let Some(setup) = self.thread_setup {
            let mut code = self.initialization(&progress.values, true, span);
            code.emit(Instr::Return(int(0)));
            self.drafts[setup.0 as usize] = Draft {
                name,
                traits: traits(true),
                code,
                ..Draft::default()
            };
        }
        self.code = self.initialization(&progress.values, false, span);
        if let Some(setup) = self.thread_setup {
            self.code.call(setup, Vec::new());
        }
        if let Some(index) = uncreated {
            self.spawn(index, int(0))?;
        }
        let arguments = self.entry_arguments(entry)?;
        self.code.call(entry_id, arguments);
        if library::DETACHING
            .iter()
            .any(|text| self.input.mentions(text))
        {
            self.code.task(TaskOp::Shutdown, []);
        }
        if !self.options.watched.is_empty() {
            // A claim must not count on what other threads would do after this.
            self.code.task(TaskOp::Halt, [truth(true)]);
        }
        self.code.emit(Instr::Return(int(0)));
        let code = std::mem::take(&mut self.code);
        self.drafts[start.0 as usize] = Draft {
            name,
            traits: traits(true),
            code,
            ..Draft::default()
        };
        if let (Some(index), Some((_, Copies::Any))) = (replica_set, &self.options.replica_set) {
            self.check_replica_set(index)?;
        }
        Ok((start, entry))
    }

    /// A function may need more globals, and the first value of a global more functions.
    fn lower_needed(&mut self, progress: &mut Progress, entry: usize) -> Outcome<()> {
        loop {
            if let Some(&index) = self.needed_routines.get(progress.routines) {
                self.lower_routine(index, index == entry)?;
                progress.routines += 1;
            } else if let Some(&index) = self.needed_globals.get(progress.values.len()) {
                let global = &self.globals[index];
                let ty = global.ty.clone();
                self.code.span = global.span;
                progress.values.push(match global.initial.clone() {
                    Initial::Lowered(value) => value,
                    Initial::Written(Some(initializer)) => {
                        self.static_value(&ty, initializer)?.expr
                    }
                    _ if matches!(ty.kind, Kind::Array(_, None)) => {
                        return self.refuse("this array needs a constant length");
                    }
                    Initial::Written(None) => self.zero(&ty)?,
                });
            } else {
                return Ok(());
            }
        }
    }

    fn initialization(&self, values: &[Expr], thread_locals: bool, span: Span) -> Code {
        let mut code = Code::default();
        for (index, value) in self.needed_globals.iter().zip(values) {
            let global = &self.globals[*index];
            if global.is_thread_local == thread_locals {
                code.span = global.span;
                code.release_vars(0);
                code.memory(
                    MemoryOp::Store(Access::Exclusive),
                    [global.address(), value.clone()],
                );
            }
        }
        code.span = span;
        code
    }

    /// `main` is run as if with no arguments after its name, which is null. Other parameters are zero.
    fn entry_arguments(&mut self, entry: usize) -> Outcome<Vec<Expr>> {
        let signature = self.routines[entry].signature.clone();
        match &signature.parameters[..] {
            [count, vector]
                if count.integer() == Some(Integer::INT)
                    && vector.pointee().is_some_and(|ty| ty.pointee().is_some()) =>
            {
                let address = super::objects::global_address("argv#".into(), "argv".into());
                let contents =
                    self.zero(&Kind::Array(Rc::new(Type::void_pointer()), Some(2)).into())?;
                self.code.memory(
                    MemoryOp::Store(Access::Exclusive),
                    [address.clone(), contents],
                );
                Ok(vec![int(1), super::code::address(address, int(0))])
            }
            parameters => parameters.iter().map(|ty| self.zero(ty)).collect(),
        }
    }
}
