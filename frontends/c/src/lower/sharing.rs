//! Notes where the source may touch shared memory, for a translation that rewrites those places.

use std::collections::BTreeMap;

use deadlock_model::{Expr, Literal, Name, Prim, Span};
use rustc_hash::FxHashSet;

use super::Lowerer;
use super::places::{Location, Lvalue};
use crate::bounds::MAX_LOCATIONS;
use crate::library::{Atomic, Gives, Thread};
use crate::operator::Operator;
use crate::sources::{Outcome, refuse};
use crate::syntax::{Expression, ExpressionKind, Extent};
use crate::types::{Integer, Kind, Opaque, Type};

/// An object that is accessed. It has no integer type if it is a pointer.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub at: Extent,
    /// The extent is that of a pointer to it.
    pub is_indirect: bool,
    pub integer: Option<Integer>,
    /// It is a local variable whose address is not kept.
    pub is_local: bool,
}

pub(crate) enum Use {
    Read(Target),
    Write(Target, Extent),
    Modify {
        target: Target,
        operator: Operator,
        /// None for `++` and `--`.
        operand: Option<(Extent, Integer)>,
        gives: Gives,
        is_atomic: bool,
    },
    /// With the operands after the pointer. For a compare-exchange, where the expected value is.
    Atomic(Atomic, Target, Vec<Extent>, Option<Target>),
    /// With its order, unless that is always `seq_cst`.
    Fence(Option<Extent>),
    /// `adapted` names a function that takes no parameter.
    Create {
        slot: Target,
        function: Extent,
        adapted: Option<Name>,
        argument: Extent,
    },
    Thread(Thread, Vec<Extent>),
    Nothing,
}

#[derive(Default)]
pub(crate) struct Sharing {
    pub uses: BTreeMap<Extent, Use>,
    /// The expressions whose values are not used.
    pub discarded: FxHashSet<Extent>,
    /// Each shared scalar or mutex, as C names it.
    pub locations: Vec<(String, Kind)>,
    /// The token that opens the body of the entry function.
    pub entry_brace: usize,
    /// A `pthread_create` may run more than once.
    pub repeats_creation: bool,
    /// Where a pointer to the stack, the heap or a thread-local variable is first made.
    private_pointer: Option<Span>,
    /// Where a pointer of unknown origin may first reach another thread.
    passed_pointer: Option<Span>,
}

#[derive(PartialEq)]
enum Owner {
    Program,
    Thread,
    Unknown,
}

impl Target {
    pub(super) fn new(expression: &Expression, is_indirect: bool, place: &Lvalue) -> Self {
        let is_local = matches!(&place.location, Location::Local(_, keys) if keys.is_empty());
        Self {
            at: expression.at,
            is_indirect,
            integer: place.ty.integer(),
            is_local,
        }
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn sharing(&mut self) -> Option<&mut Sharing> {
        self.sharing.as_mut().filter(|_| self.is_evaluated)
    }

    pub(super) fn note(&mut self, at: Extent, make: impl FnOnce() -> Use) {
        if let Some(sharing) = self.sharing() {
            sharing.uses.insert(at, make());
        }
    }

    pub(super) fn untranslatable(&mut self, what: &str) -> Outcome<()> {
        if self.sharing().is_some() {
            return self.refuse(format!("{what} cannot be translated"));
        }
        Ok(())
    }

    fn owner(&self, address: &Expr) -> Owner {
        match address {
            Expr::Prim(Prim::Address | Prim::Advance, parts) => match &parts[..] {
                [Expr::Literal(Literal::Nil), Expr::List(_)] => Owner::Thread,
                [Expr::Literal(Literal::Nil), _] => Owner::Program,
                _ => self.owner(&parts[0]),
            },
            Expr::Var(var) if self.body.blocks.values().any(|block| block == var) => Owner::Thread,
            Expr::Literal(_) | Expr::Closure(..) => Owner::Program,
            _ => Owner::Unknown,
        }
    }

    pub(super) fn is_private(&self, address: &Expr) -> bool {
        self.owner(address) == Owner::Thread
    }

    /// Whether an access to the place has to go through the runtime of the translation.
    pub(super) fn is_rewritten(&mut self, place: &Lvalue) -> Outcome<bool> {
        let is_shared = self.sharing().is_some()
            && matches!(&place.location, Location::Memory(address) if !self.is_private(address));
        if is_shared && matches!(place.ty.kind, Kind::Struct(_)) {
            self.untranslatable("a copy of a whole struct that may be shared")?;
        }
        Ok(is_shared && place.ty.is_scalar())
    }

    /// With no address, it is one of the heap.
    pub(super) fn note_pointer(&mut self, address: Option<&Expr>) {
        let span = self.code.span;
        if self.sharing.is_some()
            && address.is_none_or(|address| self.is_private(address))
            && let Some(sharing) = self.sharing()
        {
            sharing.private_pointer.get_or_insert(span);
        }
    }

    /// The value of the expression may reach another thread.
    pub(super) fn note_passed(&mut self, mut expression: &'a Expression) -> Outcome<()> {
        let span = self.code.span;
        while self.sharing().is_some() {
            let (value, _) = self.unevaluated(|this| this.value(expression))?;
            match &*expression.kind {
                ExpressionKind::Cast(_, inner) => expression = inner,
                _ if value.ty.pointee().is_none() || self.owner(&value.expr) == Owner::Program => {
                    break;
                }
                _ => {
                    self.note_unknown_passed(span);
                    break;
                }
            }
        }
        Ok(())
    }

    pub(super) fn note_unknown_passed(&mut self, span: Span) {
        if let Some(sharing) = self.sharing() {
            sharing.passed_pointer.get_or_insert(span);
        }
    }

    pub(super) fn note_atomic(
        &mut self,
        atomic: Atomic,
        target: Target,
        operands: &'a [Expression],
        at: Extent,
    ) -> Outcome<()> {
        if self.sharing().is_none() {
            return Ok(());
        }
        let mut expected = None;
        match atomic {
            Atomic::Fetch(operator, gives) => {
                let (value, _) = self.unevaluated(|this| this.value(&operands[0]))?;
                let operand = Some((operands[0].at, self.integer_type(&value)?));
                self.note(at, || Use::Modify {
                    target,
                    operator,
                    operand,
                    gives,
                    is_atomic: true,
                });
                return Ok(());
            }
            Atomic::CompareExchange { .. } => {
                let (slot, _) = self.unevaluated(|this| this.pointee(&operands[0]))?;
                expected = Some(Target::new(&operands[0], true, &slot));
            }
            _ => {}
        }
        self.note(at, || {
            Use::Atomic(
                atomic,
                target,
                operands.iter().map(|expression| expression.at).collect(),
                expected,
            )
        });
        operands
            .last()
            .map_or(Ok(()), |value| self.note_passed(value))
    }

    pub(super) fn note_thread(
        &mut self,
        thread: Thread,
        arguments: &'a [Expression],
        at: Extent,
    ) -> Outcome<()> {
        if self.sharing().is_none() {
            return Ok(());
        }
        match thread {
            Thread::Wait | Thread::TimedWait | Thread::Signal | Thread::Broadcast => {
                self.untranslatable("a condition variable")?
            }
            Thread::Exit | Thread::Equal => {}
            Thread::Create => {
                let (slot, _) = self.unevaluated(|this| this.pointee(&arguments[0]))?;
                let routine = self
                    .routine_named(&arguments[2])
                    .map(|index| &self.routines[index]);
                let adapted = routine
                    .filter(|routine| routine.signature.parameters.is_empty())
                    .map(|routine| routine.name);
                let is_local = matches!(slot.location, Location::Local(..));
                let slot = Target {
                    is_local,
                    ..Target::new(&arguments[0], true, &slot)
                };
                let (function, argument) = (arguments[2].at, arguments[3].at);
                self.note(at, || Use::Create {
                    slot,
                    function,
                    adapted,
                    argument,
                });
                let may_repeat = !self.body.is_entry
                    || self.body.continue_to.is_some()
                    || !self.body.targets.is_empty();
                if let Some(sharing) = self.sharing() {
                    sharing.repeats_creation |= may_repeat;
                }
                self.note_passed(&arguments[3])?;
            }
            _ => self.note(at, || {
                Use::Thread(
                    thread,
                    arguments.iter().map(|expression| expression.at).collect(),
                )
            }),
        }
        Ok(())
    }

    /// Completes the notes, once everything is lowered.
    pub(super) fn finish_sharing(&mut self, entry: usize) -> Outcome<Sharing> {
        let mut sharing = self.sharing.take().unwrap_or_default();
        if let Some((made, passed)) = sharing.private_pointer.zip(sharing.passed_pointer) {
            let line = self.sources.line(made);
            return refuse(
                passed,
                format!(
                    "this may share the stack or heap object of line {line} with another thread, but only global variables can be shared in a translation"
                ),
            );
        }
        for global in self
            .needed_globals
            .iter()
            .map(|index| &self.globals[*index])
        {
            if global.is_thread_local || is_constant(&global.ty) || global.is_string {
                continue;
            }
            if !global.is_at_file_scope() {
                return refuse(
                    global.span,
                    "a static local variable cannot be translated: move it out of its function",
                );
            }
            if self
                .add_locations(global.name.to_string(), &global.ty, &mut sharing.locations)
                .is_none()
            {
                return refuse(
                    global.span,
                    format!("at most {MAX_LOCATIONS} shared scalars can be translated"),
                );
            }
        }
        sharing.entry_brace = self.routines[entry]
            .definition
            .map_or(0, |(_, block)| block.at.first);
        Ok(sharing)
    }

    /// `None` if there are too many.
    fn add_locations(
        &self,
        name: String,
        ty: &Type,
        locations: &mut Vec<(String, Kind)>,
    ) -> Option<()> {
        match &ty.kind {
            Kind::Integer(_) | Kind::Pointer(_) | Kind::Opaque(Opaque::Mutex) => {
                locations.push((name, ty.kind.clone()))
            }
            Kind::Array(element, Some(length)) if *length as usize <= MAX_LOCATIONS => {
                (0..*length).try_for_each(|index| {
                    self.add_locations(format!("{name}[{index}]"), element, locations)
                })?;
            }
            Kind::Array(..) => return None,
            Kind::Struct(id) => {
                for field in self.structs.fields(*id).iter() {
                    let name = if field.is_anonymous {
                        name.clone()
                    } else {
                        format!("{name}.{}", field.name)
                    };
                    self.add_locations(name, &field.ty, locations)?;
                }
            }
            _ => {}
        }
        (locations.len() <= MAX_LOCATIONS).then_some(())
    }
}

fn is_constant(ty: &Type) -> bool {
    ty.qualifiers.is_const || matches!(&ty.kind, Kind::Array(element, _) if is_constant(element))
}
