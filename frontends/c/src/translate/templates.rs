//! The C that stands for each use of shared memory. It evaluates operands once, in the order of `load`.

use super::splice::Splicer;
use crate::library::{Atomic, Gives, SEQ_CST, Thread};
use crate::lower::{Target, Use};
use crate::operator::Operator;
use crate::syntax::Extent;
use crate::types::Integer;

fn integer_name(integer: Integer) -> &'static str {
    match (integer.bits, integer.signed) {
        (1, _) => "_Bool",
        (8, true) => "signed char",
        (8, false) => "unsigned char",
        (16, true) => "short",
        (16, false) => "unsigned short",
        (32, true) => "int",
        (32, false) => "unsigned",
        (_, true) => "long",
        (_, false) => "unsigned long",
    }
}

/// A constant of the runtime's `enum __ra_type`.
fn type_code(target: Target) -> String {
    match target.integer {
        None => "__RA_POINTER".into(),
        Some(Integer::BOOL) => "__RA_BOOL".into(),
        Some(Integer { bits: 64, .. }) => "__RA_WORD".into(),
        Some(Integer { bits, signed }) => format!("__RA_{}{bits}", if signed { 'I' } else { 'U' }),
    }
}

impl Splicer<'_> {
    pub fn replacement(&self, at: Extent, own: &Use) -> String {
        let is_used = !self.sharing.discarded.contains(&at);
        let (call, result) = match own {
            Use::Read(target) => (self.load(*target), Some(target)),
            Use::Write(target, value) => (self.store(*target, &self.word(*value)), Some(target)),
            Use::Modify {
                target,
                operator,
                operand,
                gives,
                is_atomic,
            } => {
                let gives = is_used.then_some(*gives);
                (
                    self.modify(*target, *operator, *operand, gives, *is_atomic),
                    Some(target),
                )
            }
            Use::Atomic(atomic, target, operands, expected) => {
                let gives_object = matches!(
                    atomic,
                    Atomic::Load
                        | Atomic::Exchange
                        | Atomic::TestAndSet
                        | Atomic::CompareAndSwap(Gives::Old)
                );
                (
                    self.atomic(*atomic, *target, operands, *expected),
                    gives_object.then_some(target),
                )
            }
            Use::Fence(None) => ("__VERIFIER_atomic_ra_fence()".into(), None),
            Use::Fence(Some(order)) => (
                format!(
                    "(({}) == {SEQ_CST} ? __VERIFIER_atomic_ra_fence() : (void)0)",
                    self.rewritten(*order)
                ),
                None,
            ),
            Use::Create {
                slot,
                function,
                adapted,
                argument,
            } => {
                let function = adapted.map_or_else(
                    || format!("(void *(*)(void *))({})", self.rewritten(*function)),
                    |name| format!("__ra_run_{name}"),
                );
                let thread = format!(
                    "__ra_create({function}, (void *)({}))",
                    self.rewritten(*argument)
                );
                let stored = self.store(*slot, &thread);
                (
                    format!("({stored}{})", if is_used { ", 0" } else { "" }),
                    None,
                )
            }
            Use::Thread(thread, arguments) => (self.thread(*thread, arguments), None),
            Use::Nothing => ("((void)0)".into(), None),
        };
        // The runtime gives every value as a `long`.
        match result.filter(|_| is_used) {
            Some(target) => format!("(({}){call})", self.type_name(*target)),
            None => call,
        }
    }

    fn type_name(&self, target: Target) -> String {
        match target.integer.filter(|integer| integer.bits < 64) {
            Some(integer) => integer_name(integer).into(),
            // The comma drops the qualifiers.
            None => format!(
                "__typeof__(((void)0, {}({})))",
                if target.is_indirect { "*" } else { "" },
                self.verbatim(target.at)
            ),
        }
    }

    fn address(&self, target: Target) -> String {
        if target.is_indirect {
            self.rewritten(target.at)
        } else {
            format!("&{}", self.designated(target.at))
        }
    }

    fn word(&self, value: Extent) -> String {
        format!("(long)({})", self.rewritten(value))
    }

    fn load(&self, target: Target) -> String {
        if target.is_local {
            return format!("(long)*({})", self.address(target));
        }
        format!(
            "__ra_load(({}), {})",
            self.address(target),
            type_code(target)
        )
    }

    fn store(&self, target: Target, word: &str) -> String {
        if target.is_local {
            return format!(
                "*({}) = ({}){word}",
                self.address(target),
                self.type_name(target)
            );
        }
        format!(
            "__ra_store(({}), {}, {word})",
            self.address(target),
            type_code(target)
        )
    }

    /// A block that takes the address as `__at`, makes the declarations, loads `__old`, and does the rest.
    fn after_load(&self, target: Target, declarations: &str, rest: &str) -> String {
        let (address, code) = (self.address(target), type_code(target));
        format!(
            "({{ const volatile void *__at = ({address}); {declarations} long __old = __ra_load(__at, {code}); {rest} }})"
        )
    }

    fn modify(
        &self,
        target: Target,
        operator: Operator,
        operand: Option<(Extent, Integer)>,
        gives: Option<Gives>,
        is_atomic: bool,
    ) -> String {
        let (operand, ty) = operand.map_or(("1".into(), Integer::INT), |(at, ty)| {
            (self.rewritten(at), ty)
        });
        // An atomic sum wraps, where a signed one would overflow.
        let wraps =
            target.integer.is_some() && matches!(operator, Operator::Add | Operator::Subtract);
        let own = if wraps {
            "unsigned long".into()
        } else {
            self.type_name(target)
        };
        let (write, code, sign) = (
            if is_atomic { "update" } else { "store" },
            type_code(target),
            operator.spelling(),
        );
        let result = if gives == Some(Gives::Old) {
            " __old;"
        } else {
            ""
        };
        self.after_load(
            target,
            &format!("{} __by = ({operand});", integer_name(ty)),
            &format!("__ra_{write}(__at, {code}, (long)(({own})__old {sign} __by));{result}"),
        )
    }

    fn atomic(
        &self,
        atomic: Atomic,
        target: Target,
        operands: &[Extent],
        expected: Option<Target>,
    ) -> String {
        let value = match operands.last() {
            Some(last) => self.word(*last),
            None => u8::from(atomic == Atomic::TestAndSet).to_string(),
        };
        let (ty, new) = (self.type_name(target), format!("long __new = {value};"));
        let update = format!("__ra_update(__at, {}, __new);", type_code(target));
        let luck = match atomic {
            Atomic::CompareExchange { is_weak: true } => " && __VERIFIER_nondet_bool()",
            _ => "",
        };
        let test =
            format!("_Bool __same = ({ty})__old == ({ty})__expected{luck}; if (__same) {update}");
        match (atomic, expected) {
            (Atomic::Load, _) => self.load(target),
            (Atomic::Exchange | Atomic::TestAndSet, _) => {
                self.after_load(target, &new, &format!("{update} __old;"))
            }
            (Atomic::CompareAndSwap(gives), _) => {
                let declarations = format!("{new} long __expected = {};", self.word(operands[0]));
                let result = if gives == Gives::Old {
                    "__old"
                } else {
                    "__same"
                };
                self.after_load(target, &declarations, &format!("{test} {result};"))
            }
            (_, Some(slot)) if slot.is_local => {
                let declarations = format!("{new} long __expected = {};", self.load(slot));
                self.after_load(
                    target,
                    &declarations,
                    &format!("{test} else {}; __same;", self.store(slot, "__old")),
                )
            }
            (_, Some(slot)) => {
                let (address, code) = (self.address(slot), type_code(slot));
                let declarations = format!(
                    "{new} const volatile void *__slot = ({address}); long __expected = __ra_load(__slot, {code});"
                );
                self.after_load(
                    target,
                    &declarations,
                    &format!("{test} else __ra_store(__slot, {code}, __old); __same;"),
                )
            }
            (_, None) => format!("((void){})", self.store(target, &value)),
        }
    }

    fn thread(&self, thread: Thread, arguments: &[Extent]) -> String {
        let function = match thread {
            Thread::Myself => return "((pthread_t)__ra_self)".into(),
            Thread::Join => "__ra_join",
            Thread::Detach => "__ra_detach",
            Thread::Lock => "__ra_lock",
            Thread::TryLock => "__ra_trylock",
            Thread::Unlock => "__ra_unlock",
            _ => unreachable!("no other call of the thread library is noted"),
        };
        let arguments: Vec<_> = arguments
            .iter()
            .map(|extent| format!("({})", self.rewritten(*extent)))
            .collect();
        format!("{function}({})", arguments.join(", "))
    }
}
