//! Where variables live, and how they come to be.

use std::rc::Rc;

use deadlock_model::{Access, Expr, MemoryOp, Name, Prim, Span, Var};

use super::code::{NIL, address, as_int, atom, int, prim};
use super::places::{Location, Lvalue};
use super::unset::DefaultValue;
use super::{Binding, Lowerer};
use crate::sources::Outcome;
use crate::syntax::{Declaration, Declarator, Derivation, Initializer, Storage};
use crate::types::{Integer, Kind, Type};

/// A variable that lasts as long as the program or its thread.
pub(super) struct Global<'a> {
    pub name: Name,
    block: Name,
    pub ty: Type,
    pub span: Span,
    pub is_thread_local: bool,
    pub is_string: bool,
    is_defined: bool,
    is_needed: bool,
    pub initial: Initial<'a>,
    /// The value of a constant integer.
    pub known: Option<i64>,
}

#[derive(Clone)]
pub(super) enum Initial<'a> {
    /// To be lowered in the file's scope, if the variable is needed. Zero if there is none.
    Written(Option<&'a Initializer>),
    Lowered(Expr),
}

impl<'a> Global<'a> {
    fn new(name: Name, ty: Type, span: Span, initial: Initial<'a>) -> Self {
        Self {
            name,
            block: name,
            ty,
            span,
            is_thread_local: false,
            is_string: false,
            is_defined: true,
            is_needed: false,
            initial,
            known: None,
        }
    }

    pub fn is_at_file_scope(&self) -> bool {
        self.block == self.name
    }

    pub fn address(&self) -> Expr {
        if !self.is_thread_local {
            return global_address(self.block, self.name);
        }
        // A tuple would name a block that has to be allocated first.
        let block = Expr::List(Box::new([atom(self.block), prim(Prim::Myself, []), NIL]));
        address(address(NIL, block), atom(self.name))
    }
}

pub(super) fn global_address(block: Name, name: Name) -> Expr {
    address(address(NIL, atom(block)), atom(name))
}

#[derive(Clone)]
pub(super) struct Local {
    pub name: Name,
    /// The index of the token that starts its declarator.
    pub key: usize,
    pub ty: Type,
    /// It holds the value, or else the address of the block.
    pub var: Var,
    pub is_in_memory: bool,
    pub starts_unset: bool,
}

impl Local {
    pub fn place(&self) -> Lvalue {
        let location = if self.is_in_memory {
            Location::Memory(address(Expr::Var(self.var), atom(self.name)))
        } else {
            Location::Local(self.clone(), Vec::new())
        };
        Lvalue::new(location, self.ty.clone())
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn declare_global(
        &mut self,
        name: Name,
        ty: Type,
        declaration: &Declaration,
        declarator: &'a Declarator,
    ) -> Outcome<()> {
        let (span, initializer) = (self.code.span, declarator.initializer.as_ref());
        let mut global = Global::new(name, ty.clone(), span, Initial::Written(initializer));
        global.is_thread_local = declaration.is_thread_local;
        global.is_defined = declaration.storage != Storage::Extern || initializer.is_some();
        let index = match self.scopes[0].names.get(&name) {
            Some(Binding::Global(index)) => *index,
            _ => self.globals.len(),
        };
        self.bind(name, Binding::Global(index));
        match self.globals.get_mut(index) {
            None => self.globals.push(global),
            Some(Global {
                initial: Initial::Written(Some(_)),
                ..
            }) if initializer.is_some() => {
                return self.refuse(format!("`{name}` is defined twice"));
            }
            Some(earlier)
                if initializer.is_some() || (global.is_defined && !earlier.is_defined) =>
            {
                *earlier = global
            }
            Some(_) => {}
        }
        let is_known =
            ty.qualifiers.is_const && !ty.qualifiers.is_volatile && ty.integer().is_some();
        if let Some(initializer) =
            initializer.filter(|_| is_known || matches!(ty.kind, Kind::Array(_, None)))
        {
            let (value, _) = self.unevaluated(|this| this.initial_value(&ty, initializer))?;
            (self.globals[index].ty, self.globals[index].known) = (value.ty, as_int(&value.expr));
        }
        Ok(())
    }

    pub(super) fn declare_static(
        &mut self,
        name: Name,
        ty: Type,
        declaration: &Declaration,
        declarator: &'a Declarator,
    ) -> Outcome<()> {
        let global = Global::new(name, ty.clone(), self.code.span, Initial::Written(None));
        let index = self.unique_global(declarator.at.first, global);
        self.globals[index].is_thread_local = declaration.is_thread_local;
        self.bind(name, Binding::Global(index));
        if let Some(initializer) = &declarator.initializer {
            let value = self.static_value(&ty, initializer)?;
            (self.globals[index].ty, self.globals[index].initial) =
                (value.ty, Initial::Lowered(value.expr));
        }
        let global = &self.globals[index];
        let initial = match &global.initial {
            Initial::Lowered(value) => Some(value.clone()),
            Initial::Written(_) => self.zero(&ty).ok(),
        };
        let ty = match global.is_thread_local {
            true => Kind::Void.into(),
            false => global.ty.clone(),
        };
        self.note_variable(name, global.block, false, &ty, initial.as_ref());
        Ok(())
    }

    /// A global that no other declaration can name.
    fn unique_global(&mut self, key: usize, mut global: Global<'a>) -> usize {
        *self.statics.entry(key).or_insert_with(|| {
            global.block = format!("{}#{}", global.name, self.globals.len()).into();
            self.globals.push(global);
            self.globals.len() - 1
        })
    }

    pub(super) fn string(&mut self, bytes: &[u8], key: usize) -> Outcome<Lvalue> {
        let open = Kind::Array(Rc::new(Integer::CHAR.into()), None).into();
        let value = self.text_value(&open, bytes)?;
        let global = Global::new(
            "string".into(),
            value.ty,
            self.code.span,
            Initial::Lowered(value.expr),
        );
        let index = self.unique_global(key, global);
        self.globals[index].is_string = true;
        self.global_place(index)
    }

    pub(super) fn global_place(&mut self, index: usize) -> Outcome<Lvalue> {
        let global = &mut self.globals[index];
        let place = Lvalue::new(Location::Memory(global.address()), global.ty.clone());
        if self.is_evaluated && !global.is_defined {
            let name = global.name;
            return self.refuse(format!("`{name}` is declared but not defined in this file"));
        }
        if self.is_evaluated && !std::mem::replace(&mut global.is_needed, true) {
            self.needed_globals.push(index);
        }
        Ok(place)
    }

    pub(super) fn new_local(&mut self, name: Name, key: usize, ty: Type) -> Local {
        let block = self.body.blocks.get(&key).copied();
        let register = self.body.registers.get(&name).copied();
        let var = block.or(register).unwrap_or_else(|| self.code.var());
        Local {
            name,
            key,
            ty,
            var,
            is_in_memory: block.is_some(),
            starts_unset: false,
        }
    }

    pub(super) fn declare_local(
        &mut self,
        name: Name,
        ty: Type,
        declarator: &'a Declarator,
    ) -> Outcome<()> {
        let mut local = self.new_local(name, declarator.at.first, ty.clone());
        local.starts_unset = declarator.initializer.is_none();
        // A register of a litmus test starts as 0.
        let filling = if self.is_litmus {
            DefaultValue::Zero
        } else {
            DefaultValue::Unset
        };
        let vars = self.code.vars_in_use();
        self.bind(name, Binding::Local(local.clone()));
        let value = match (
            &declarator.initializer,
            &ty.kind,
            declarator.derivations.last(),
        ) {
            (Some(initializer), ..) => {
                let value = self.initial_value(&ty, initializer)?;
                local.ty = value.ty.qualified(ty.qualifiers);
                self.bind(name, Binding::Local(local.clone()));
                value.expr
            }
            (None, Kind::Array(element, None), Some(Derivation::Array(Some(length)))) => {
                let length = self.value_as(length, &Integer::LONG.into())?;
                self.filled_array(element, prim(Prim::Subtract, [length, int(1)]), filling)?
            }
            (None, Kind::Array(_, None), _) => return self.refuse("this array needs a length"),
            (None, ..) => self.filled(&ty, filling)?,
        };
        self.locate(declarator.at);
        self.note_local(&local, declarator.initializer.as_ref().map(|_| &value));
        self.initialize(&local, value);
        self.code.release_vars(vars);
        Ok(())
    }

    pub(super) fn initialize(&mut self, local: &Local, value: Expr) {
        match local.place().location {
            Location::Memory(address) => drop(
                self.code
                    .memory(MemoryOp::Store(Access::Exclusive), [address, value]),
            ),
            _ if value == Expr::Var(local.var) => {}
            _ => self.code.assign(local.var, value),
        }
    }
}
