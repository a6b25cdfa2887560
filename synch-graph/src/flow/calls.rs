//! Calls and closures, and which of them get a context of their own.

use std::hash::{Hash, Hasher};

use deadlock_model::{Callee, Effect, Expr, FunctionId, Name};
use rustc_hash::FxHasher;

use super::budget::Remoteness;
use super::exprs::Operands;
use super::influence::{HEAVY, Influence};
use super::shape::{Alt, ClosureId, EXACT_LIST, Shape};
use super::{Cell, Closure, Context, Flow, Place, Scope, Setting};
use crate::ContextId;

/// How many calls deep code that cannot synchronize is followed, with resources and without.
const DISTANCE_WITH_RESOURCES: u8 = 4;
const DISTANCE_WITH_ATOMS: u8 = 2;
/// A function of at most this many instructions may be a wrapper or build a name.
const SMALL: usize = 24;
/// The most code behind a call that is followed for its atoms alone.
const LIGHT: u32 = 80;
/// The most code of a function that is followed whatever it is given, since it may build a name.
const CONSTRUCTOR: u32 = 3;
const CLOSURE_VARIANTS: usize = 12;
/// A behaviour with more implementers would merge processes that have nothing in common.
const MAX_IMPLEMENTERS: usize = 12;
const MAX_CALLEES: usize = 24;

fn find_variant<T: Copy>(variants: &[(u64, T)], key: u64) -> Option<T> {
    let found = variants.iter().find(|variant| variant.0 == key);
    found.map(|variant| variant.1)
}

impl Flow<'_> {
    pub(super) fn call(&mut self, callee: &Callee, args: &[Expr], scope: &mut Scope) -> Shape {
        let args = self.eval_all(args, scope);
        if args.contains(&Shape::NONE) {
            return Shape::NONE;
        }
        match callee {
            Callee::Direct(id) => self.call_apart(*id, &args, scope),
            Callee::Foreign {
                effect: Effect::Pure,
                ..
            } => self.shapes.blob(&args),
            Callee::Foreign { .. } => Shape::ANY,
            Callee::Value(function) => {
                let function = self.eval(function, scope);
                self.apply(function, &[args], scope)
            }
            Callee::Spread(function) => {
                let function = self.eval(function, scope);
                let lists = self.argument_lists(args[0]);
                self.apply(function, &lists, scope)
            }
        }
    }

    fn argument_lists(&mut self, list: Shape) -> Vec<Operands> {
        let mut lists = Vec::new();
        for alt in self.shapes.owned(list).iter() {
            match alt {
                Alt::Nil | Alt::Exact(_) => lists.push(alt.parts().into()),
                Alt::List(element) => {
                    lists.extend((1..=EXACT_LIST).map(|arity| Operands::from_elem(*element, arity)))
                }
                Alt::Blob(inside) => {
                    let element = self.shapes.part_of_blob(*inside);
                    lists.extend((0..=EXACT_LIST).map(|arity| Operands::from_elem(element, arity)));
                }
                _ => {}
            }
        }
        lists
    }

    /// Calls a function value with each list of arguments that fits it.
    pub(super) fn apply(
        &mut self,
        function: Shape,
        lists: &[Operands],
        scope: &mut Scope,
    ) -> Shape {
        let function = self.shapes.surfaced(function);
        let mut is_open = self.shapes.has_blob(function);
        self.lose_track(is_open, scope);
        let mut result = Shape::NONE;
        let mut callees: Vec<(FunctionId, Operands)> = Vec::new();
        for alt in self.shapes.owned(function).iter() {
            for args in lists {
                match *alt {
                    Alt::Closure(closure) => {
                        callees.extend(self.open_closure(closure, args, scope))
                    }
                    Alt::Named(module, name) => {
                        let found = self.functions_named(module, name, args.len() as u32, scope);
                        is_open |=
                            (found.is_empty() && lists.len() == 1) || self.shapes.has_blob(module);
                        self.lose_track(self.may_lack_source(module, name), scope);
                        let is_known = !found.is_empty() || !self.shapes.has_blob(module);
                        if let Some(site) =
                            scope.blame.filter(|site| site.function == scope.function)
                        {
                            *self.dynamic_calls.entry(site).or_default() |= is_known;
                        }
                        callees.extend(found.into_iter().map(|id| (id, args.clone())));
                    }
                    _ => {}
                }
            }
        }
        is_open |= callees.is_empty() && lists.len() > 1;
        if callees.len() > MAX_CALLEES {
            self.widenings += 1;
            callees.truncate(MAX_CALLEES);
            self.lose_track(true, scope);
            is_open = true;
        }
        for (id, args) in callees {
            let value = self.call_known(id, &args, scope);
            result = self.shapes.join(result, value);
        }
        if is_open {
            self.shapes.join(result, Shape::ANY)
        } else {
            result
        }
    }

    fn lose_track(&mut self, is_lost: bool, scope: &Scope) {
        if let Some(class) = scope.class.filter(|_| is_lost) {
            self.classes[class.0 as usize].runs_unknown_code = true;
        }
    }

    fn may_lack_source(&self, module: Shape, name: Shape) -> bool {
        let mut modules = self.shapes.atoms(module).map(|own| self.shapes.name(own));
        self.shapes.has_blob(module)
            || self.shapes.has_blob(name)
            || modules.any(|own| !self.program.modules_by_name.contains_key(&own))
    }

    pub(super) fn open_closure(
        &mut self,
        closure: ClosureId,
        args: &[Shape],
        scope: &Scope,
    ) -> Option<(FunctionId, Operands)> {
        let id = self.closures[closure.index as usize].function;
        let function = self.program.function(id);
        (function.arity as usize == args.len()).then(|| {
            let captures = (0..function.captures)
                .map(|index| self.read(Place::Capture(closure.index, index), scope));
            (id, args.iter().copied().chain(captures).collect())
        })
    }

    /// By the tracked module, or else by the behaviour that the calling module declares.
    fn functions_named(
        &mut self,
        module: Shape,
        name: Shape,
        arity: u32,
        scope: &Scope,
    ) -> Vec<FunctionId> {
        let module = self.shapes.surfaced(module);
        let caller = self.program.function(scope.function);
        let starter = scope
            .class
            .and_then(|class| self.classes[class.0 as usize].site());
        let home = scope.blame.or(starter).map_or(caller.module, |site| {
            self.program.function(site.function).module
        });
        let mut found = Vec::new();
        for name in self.shapes.atoms(name).map(|atom| self.shapes.name(atom)) {
            let resolve = |module: Name| self.program.resolve(home, module, name, arity);
            let before = found.len();
            found.extend(
                self.shapes
                    .atoms(module)
                    .filter_map(|atom| resolve(self.shapes.name(atom))),
            );
            let behaviour = self.program.module(caller.module);
            let is_callback =
                !caller.traits.library && behaviour.callbacks.contains(&(name, arity));
            let is_process = scope.class != Some(crate::ClassId::CLIENT);
            if found.len() == before && self.shapes.has_blob(module) && is_callback && is_process {
                let modules = self
                    .implementers
                    .get(&behaviour.name)
                    .filter(|all| all.len() <= MAX_IMPLEMENTERS);
                found.extend(
                    modules
                        .into_iter()
                        .flatten()
                        .filter_map(|module| resolve(*module)),
                );
            }
        }
        found
    }

    /// Library code gets tuples that start with different modules one at a time, so that a module
    /// stays with its own function and arguments.
    fn call_apart(&mut self, id: FunctionId, args: &[Shape], scope: &mut Scope) -> Shape {
        let is_module = |alt: &&Alt| match alt {
            Alt::Tuple(Some(tag), parts) if parts.len() == 3 => self
                .program
                .modules_by_name
                .contains_key(&self.shapes.name(*tag)),
            _ => false,
        };
        let is_mixed = |arg: &Shape| {
            self.shapes.alts(*arg).len() > 1
                && self.shapes.alts(*arg).iter().filter(is_module).count() > 1
        };
        let mixed = args
            .iter()
            .position(is_mixed)
            .filter(|_| self.program.function(id).traits.library);
        let Some(position) = mixed else {
            return self.call_known(id, args, scope);
        };
        let mut own: Operands = args.into();
        let mut result = Shape::NONE;
        for alt in self.shapes.owned(args[position]).iter() {
            own[position] = self.shapes.single(alt.clone());
            let value = self.call_known(id, &own, scope);
            result = self.shapes.join(result, value);
        }
        result
    }

    fn call_known(&mut self, id: FunctionId, args: &[Shape], scope: &mut Scope) -> Shape {
        let function = self.program.function(id);
        let any = |test: fn(super::shape::Summary) -> bool| {
            args.iter().any(|arg| test(self.shapes.summary(*arg)))
        };
        let level = match self.influences.level(id) {
            level if level < Influence::Synchronizes && any(|arg| arg.is_active) => {
                Influence::Synchronizes
            }
            level => level,
        };
        let mut distance = 0;
        if level < Influence::Synchronizes {
            let is_nested =
                function.traits.library || function.traits.closure || id == scope.function;
            distance =
                self.contexts[scope.id.0 as usize].remoteness.distance + u8::from(!is_nested);
            let is_callback = self.program.function(scope.function).traits.library && distance <= 1;
            let is_near = distance <= 1
                && scope
                    .class
                    .is_some_and(|class| class != crate::ClassId::CLIENT);
            let (has_resource, has_atom) = (any(|arg| arg.has_resource), any(|arg| arg.has_atom));
            let weight = self.influences.weight(self.program, id);
            let is_worth = match level {
                _ if is_callback && !function.traits.library => true,
                _ if has_resource => {
                    is_near || (distance <= DISTANCE_WITH_RESOURCES && weight < HEAVY)
                }
                Influence::Pure if !args.is_empty() && !has_atom => {
                    distance <= 1 && weight <= CONSTRUCTOR && !function.traits.library
                }
                _ if is_near => weight < HEAVY,
                _ => distance <= DISTANCE_WITH_ATOMS && weight < LIGHT,
            };
            if !is_worth {
                self.lose_track(level == Influence::Dispatches, scope);
                return self.shapes.blob(args);
            }
        }
        let setting = self.setting(id, level, scope);
        let depth = self.depth_of_call(id, scope);
        let is_beyond_means = self.is_beyond_means(scope.id, depth);
        self.lose_track(is_beyond_means, scope);
        if is_beyond_means && !self.variants.contains_key(&setting) {
            self.widenings += 1;
            return self.shapes.blob(args);
        }
        let callee = self.enter(setting, args, Remoteness { distance, depth }, Some(scope));
        scope.consulted.push(callee);
        if setting.class.is_some() {
            scope.calls.push((scope.label, callee));
        }
        let cell = &mut self.contexts[callee.0 as usize].result;
        if let Err(position) = cell.readers.binary_search(&scope.id) {
            cell.readers.insert(position, scope.id);
        }
        cell.value
    }

    /// Code that only computes is shared by all processes, but not by the places that call into
    /// its module, or one helper would mix the values of all its users.
    fn setting(&self, id: FunctionId, level: Influence, scope: &Scope) -> Setting {
        let function = self.program.function(id);
        let inherited = self.contexts[scope.id.0 as usize].setting.blame;
        let is_next_door = function.module == self.program.function(scope.function).module;
        let blame = match level {
            Influence::Pure | Influence::Stores if scope.class.is_none() && inherited.is_some() => {
                inherited
            }
            _ if function.traits.library && !function.traits.detached => scope.blame,
            Influence::Pure | Influence::Stores if !is_next_door => scope.blame,
            _ => None,
        };
        let is_anonymous = function.traits.library && blame.is_none();
        Setting {
            function: id,
            class: scope
                .class
                .filter(|_| level > Influence::Stores || is_anonymous),
            blame,
        }
    }

    /// The context for these arguments. A new one is evaluated at once.
    pub(super) fn enter(
        &mut self,
        setting: Setting,
        args: &[Shape],
        remoteness: Remoteness,
        caller: Option<&Scope>,
    ) -> ContextId {
        let function = self.program.function(setting.function);
        let synchronizes = remoteness.distance == 0 && setting.class.is_some();
        let most = match (
            synchronizes,
            function.traits.library,
            function.code.len() <= SMALL,
        ) {
            (true, true, _) => 64,
            (true, false, true) => 32,
            (false, _, true) => 6,
            _ => 2,
        };
        let mut key = self.key_of(args);
        let variants = self.variants.entry(setting).or_default();
        if find_variant(variants, key).is_none() && variants.len() >= most {
            key = 0;
        }
        if let Some(id) = find_variant(variants, key) {
            let own = &mut self.contexts[id.0 as usize].remoteness;
            own.depth = own.depth.min(remoteness.depth);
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
            .map(|arg| self.shapes.trim(*arg, super::MAX_DEPTH, super::MAX_SIZE))
            .collect();
        let account = self.account_of(setting, caller);
        self.contexts.push(Context {
            setting,
            args,
            calls: Vec::new(),
            effects: Vec::new(),
            result: Cell::empty(),
            growth: 0,
            remoteness,
            account,
            is_queued: false,
            is_running: false,
        });
        stacker::maybe_grow(256 << 10, 8 << 20, || self.evaluate(id, None));
        id
    }

    fn widen_arguments(&mut self, id: ContextId, args: &[Shape]) {
        if !self.may_run_again(id) {
            return;
        }
        let mut cost = None;
        for (index, arg) in args.iter().enumerate() {
            let context = &self.contexts[id.0 as usize];
            let old = context.args[index];
            if let Some((new, own)) = self.grown(old, *arg, context.growth, self.patience(id)) {
                self.contexts[id.0 as usize].args[index] = new;
                cost = cost.max(Some(own));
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
                // A blob would swallow the plain values that it was joined with.
                _ => self.shapes.has_blob(*arg).hash(&mut hasher),
            }
        }
        hasher.finish() | 1
    }

    /// Closures of one place stay apart by the modules and functions that they capture.
    pub(super) fn make_closure(
        &mut self,
        id: FunctionId,
        captures: &[Shape],
        scope: &Scope,
    ) -> Shape {
        if captures.contains(&Shape::NONE) {
            return Shape::NONE;
        }
        let is_library = self.program.function(id).traits.library;
        let mut hasher = FxHasher::default();
        let mut modules = Vec::new();
        for capture in captures {
            match *self.shapes.alts(*capture) {
                [Alt::Atom(atom)] if self.shapes.is_callback_module(atom) => {
                    modules.push(self.shapes.name(atom))
                }
                [Alt::Closure(inner)]
                    if self.closures[inner.index as usize].function != id || is_library =>
                {
                    modules.extend(&self.closures[inner.index as usize].modules);
                    inner.hash(&mut hasher);
                }
                _ => {}
            }
        }
        let is_active = self.influences.level(id) >= Influence::Dispatches
            || captures
                .iter()
                .any(|capture| self.shapes.summary(*capture).is_active);
        let is_resource = is_active
            || self.influences.level(id) > Influence::Pure
            || captures
                .iter()
                .any(|capture| self.shapes.summary(*capture).has_resource);
        modules.hash(&mut hasher);
        let flags = u64::from(is_active) + u64::from(is_resource);
        let mut key = hasher.finish() << 2 | flags;
        let variants = self
            .closure_variants
            .entry((id, scope.blame.filter(|_| is_library)))
            .or_default();
        if find_variant(variants, key).is_none() && variants.len() >= CLOSURE_VARIANTS {
            key = flags;
        }
        let closure = find_variant(variants, key).unwrap_or_else(|| {
            let closure = ClosureId {
                index: self.closures.len() as u32,
                is_active,
                is_resource,
            };
            variants.push((key, closure));
            self.closures.push(Closure {
                function: id,
                modules,
            });
            closure
        });
        for (index, capture) in (0..).zip(captures) {
            self.write(Place::Capture(closure.index, index), *capture);
        }
        self.shapes.single(Alt::Closure(closure))
    }
}
