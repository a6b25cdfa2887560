//! Which calls get a context of their own.

use std::hash::{Hash, Hasher};

use deadlock_model::{FunctionId, Influence};
use rustc_hash::FxHasher;

use super::shape::{Alt, Atom, EXACT_LIST, Shape};
use super::{Cell, Context, Flow, Scope, Setting};
use crate::ContextId;

/// A function of at most this many instructions may be a wrapper or build a name.
const SMALL: usize = 32;

pub(super) fn find_variant<T: Copy>(variants: &[(u64, T)], key: u64) -> Option<T> {
    let found = variants.iter().find(|variant| variant.0 == key);
    found.map(|variant| variant.1)
}

impl Flow<'_> {
    /// Code that only computes is shared by all processes, but not by the places that call into
    /// its module, or one helper would mix the values of all its users.
    pub(super) fn setting(
        &self,
        id: FunctionId,
        level: Influence,
        args: &[Shape],
        trigger: Option<Atom>,
        scope: &Scope,
    ) -> Setting {
        let function = self.program.function(id);
        let inherited = self.contexts[scope.id.0 as usize].setting.blame;
        let is_next_door = function.module == self.program.function(scope.function).module;
        let blame = match level {
            _ if function.traits.shared => None,
            Influence::Pure | Influence::Stores if scope.class.is_none() && inherited.is_some() => {
                inherited
            }
            _ if function.traits.library && !function.traits.detached => scope.blame,
            Influence::Pure | Influence::Stores if !is_next_door => scope.blame,
            _ => None,
        };
        let is_anonymous = function.traits.library && blame.is_none();
        let is_message =
            |arg: &Shape| matches!(self.shapes.alts(*arg), [alt] if alt.tag() == trigger);
        let is_handling = match function.traits.library {
            true => {
                is_anonymous
                    && !function.traits.server_loop
                    && (level >= Influence::Dispatches || args.iter().any(is_message))
            }
            false => scope.class.is_some() && args.iter().any(is_message),
        };
        // What a callback does with a request matters even if it only computes.
        let is_callback = is_handling && self.program.function(scope.function).traits.library;
        Setting {
            trigger: trigger.filter(|_| is_handling),
            function: id,
            class: scope
                .class
                .filter(|_| level > Influence::Stores || is_anonymous || is_callback),
            blame,
        }
    }

    /// The context for these arguments. A new one is evaluated at once.
    pub(super) fn enter(
        &mut self,
        setting: Setting,
        args: &[Shape],
        distance: u8,
        caller: Option<&Scope>,
    ) -> ContextId {
        let function = self.program.function(setting.function);
        let synchronizes = distance == 0 && setting.class.is_some();
        let most = match (
            synchronizes,
            function.traits.library,
            function.code.len() <= SMALL,
        ) {
            (true, true, _) | (true, false, true) => 256,
            (false, _, true) => 6,
            _ => 2,
        };
        let mut key = self.key_of(args);
        let variants = self.variants.entry(setting).or_default();
        if find_variant(variants, key).is_none() && variants.len() >= most {
            key = 0;
        }
        if let Some(id) = find_variant(variants, key) {
            self.widen_arguments(id, args);
            let context = &self.contexts[id.0 as usize];
            if let Some(caller) = caller.filter(|_| context.is_queued && !context.is_running) {
                let asker = (!caller.consulted.contains(&id)).then_some(caller.id);
                stacker::maybe_grow(256 << 10, 8 << 20, || self.evaluate(id, asker));
            }
            return id;
        }
        let id = ContextId(self.contexts.len() as u32);
        variants.push((key, id));
        self.widenings += usize::from(key == 0);
        let args = args
            .iter()
            .map(|arg| {
                self.shapes
                    .trim(*arg, super::MAX_DEPTH, self.max_size(*arg))
            })
            .collect();
        self.contexts.push(Context {
            setting,
            args,
            trace: setting.class.map(|_| Box::default()),
            result: Cell::empty(),
            growth: 0,
            distance,
            is_queued: false,
            is_running: false,
        });
        stacker::maybe_grow(256 << 10, 8 << 20, || self.evaluate(id, None));
        id
    }

    fn widen_arguments(&mut self, id: ContextId, args: &[Shape]) {
        let mut cost = None;
        for (index, arg) in args.iter().enumerate() {
            let context = &self.contexts[id.0 as usize];
            let old = context.args[index];
            if let Some((new, byte)) = self.grown(old, *arg, context.growth, self.patience(id)) {
                self.contexts[id.0 as usize].args[index] = new;
                cost = cost.max(Some(byte));
            }
        }
        if let Some(cost) = cost {
            let context = &mut self.contexts[id.0 as usize];
            context.growth =
                context
                    .growth
                    .saturating_add(if context.is_queued { 1 } else { cost });
            self.enqueue(id);
        }
    }

    /// What tells calls apart: atoms, tags, functions and processes that are known exactly.
    fn key_of(&self, args: &[Shape]) -> u64 {
        let mut hasher = FxHasher::default();
        for arg in args {
            match self.shapes.alts(*arg) {
                [
                    Alt::Atom(_)
                    | Alt::Closure(_)
                    | Alt::Named(..)
                    | Alt::Process(_)
                    | Alt::Table(_),
                ] => arg.hash(&mut hasher),
                [Alt::Tuple(tag @ Some(_), parts)] if parts.len() <= 4 => {
                    (
                        tag,
                        parts.last().and_then(|last| self.shapes.as_atom(*last)),
                    )
                        .hash(&mut hasher);
                }
                [Alt::Tuple(tag @ Some(_), parts)] if parts.len() <= EXACT_LIST => {
                    tag.hash(&mut hasher)
                }
                // A blob would swallow the plain values that it was joined with.
                _ => self.shapes.has_blob(*arg).hash(&mut hasher),
            }
        }
        hasher.finish() | 1
    }
}
