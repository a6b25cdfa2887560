//! What a claim can name, and the pauses at its labels.

use deadlock_model::{Expr, Layout, Name, Op, Variable};

use super::code::{NIL, as_int, atom};
use super::objects::Local;
use super::{Binding, Lowerer};
use crate::sources::Outcome;
use crate::types::{Integer, Kind, Type};

impl Lowerer<'_> {
    /// Whether a claim has this word.
    pub(super) fn is_watched(&self, name: Name) -> bool {
        self.options.watched.contains(&name) && !self.is_in_library()
    }

    /// Writes a statement with this label.
    pub(super) fn observed(
        &mut self,
        label: Name,
        statement: impl FnOnce(&mut Self) -> Outcome<()>,
    ) -> Outcome<()> {
        if !self.is_in_library() && !self.symbols.labels.contains(&label) {
            self.symbols.labels.push(label);
        }
        if !self.is_watched(label) {
            return statement(self);
        }
        let span = self.code.span;
        self.code.op(Op::Pause, [atom(label)]);
        statement(self)?;
        self.code.span = span;
        self.code.op(Op::Pause, [atom(label), NIL]);
        Ok(())
    }

    /// Lists a local of the function that is being lowered, and has it put in memory if it is watched.
    pub(super) fn note_local(&mut self, local: &Local, initial: Option<&Expr>) {
        if self.is_watched(local.name) && !local.is_in_memory {
            self.body.findings.addressed.insert(local.key, local.name);
        }
        let block = format!("{}#{}", local.name, local.key);
        self.note_variable(local.name, block.into(), true, &local.ty, initial);
    }

    /// A function may be lowered twice, and so list a variable twice.
    pub(super) fn note_variable(
        &mut self,
        name: Name,
        block: Name,
        is_local: bool,
        ty: &Type,
        initial: Option<&Expr>,
    ) {
        if self.options.watched.is_empty() || self.is_in_library() || !self.is_evaluated {
            return;
        }
        let variable = Variable {
            path: match self.scopes.len() {
                1 => name,
                _ => format!("{}.{name}", self.body.name).into(),
            },
            block: Some(block),
            key: name,
            is_local,
            layout: self.outline(name, ty),
            initial: initial.cloned(),
        };
        let variables = &mut self.symbols.variables;
        variables.retain(|other| (other.block, other.is_local) != (variable.block, is_local));
        variables.push(variable);
    }

    fn outline(&self, name: Name, ty: &Type) -> Layout {
        match &ty.kind {
            _ if !self.is_watched(name) && !name.starts_with('#') => Layout::Other,
            Kind::Integer(Integer::SIZE) => Layout::Word,
            Kind::Integer(_) | Kind::Pointer(_) => Layout::Number(Vec::new()),
            Kind::Array(element, length) => Layout::Array {
                literals: Vec::new(),
                bounds: length.map(|length| (0, i64::from(length) - 1)),
                element: Box::new(self.outline(name, element)),
            },
            Kind::Struct(id) => {
                let fields = self.structs.fields(*id);
                let parts = fields.iter();
                Layout::Record(
                    parts
                        .map(|field| (field.name, self.outline(field.name, &field.ty)))
                        .collect(),
                )
            }
            _ => Layout::Other,
        }
    }

    /// Makes the watched globals needed, even those that the program never uses.
    pub(super) fn need_watched_globals(&mut self) -> Outcome<()> {
        for name in &self.options.watched {
            if let Some(&Binding::Global(index)) = self.lookup(*name) {
                self.global_place(index)?;
            }
        }
        Ok(())
    }

    /// Lists what the file's scope declares. `values` are the first ones of the needed globals.
    pub(super) fn note_file_scope(&mut self, values: &[Expr]) {
        for index in 0..self.globals.len() {
            let global = &self.globals[index];
            if global.is_at_file_scope() && !self.sources.file(global.span.file).built_in {
                let position = self
                    .needed_globals
                    .iter()
                    .position(|global| *global == index);
                let (name, ty) = match global.is_thread_local {
                    true => (global.name, Kind::Void.into()),
                    false => (global.name, global.ty.clone()),
                };
                self.note_variable(name, name, false, &ty, position.map(|index| &values[index]));
            }
        }
        let constants = self.scopes[0].names.iter();
        let constants = constants.filter_map(|(name, binding)| match binding {
            Binding::Constant(value) => Some((*name, as_int(&value.expr)?)),
            _ => None,
        });
        let threads = self.routines.iter();
        let threads =
            threads.filter(|routine| routine.launcher.is_some() || routine.pointed_to.is_some());
        self.symbols.roots = threads.filter_map(|routine| routine.id).collect();
        self.symbols.constants = constants.chain([("NULL".into(), 0)]).collect();
    }
}
