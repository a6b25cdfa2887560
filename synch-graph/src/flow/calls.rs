//! Calls and closures, and which calls are followed.

use std::hash::{Hash, Hasher};

use deadlock_model::{
    Callee, Effect, Expr, Function, FunctionId, Influence, Instr, Name, Var, is_elixir_module,
};
use rustc_hash::FxHasher;

use super::contexts::find_variant;
use super::exprs::Operands;
use super::shape::{Alt, Alts, Atom, ClosureId, EXACT_LIST, Shape, Summary};
use super::{Closure, Flow, Place, Scope};

/// How many calls deep code that cannot synchronize is followed, with resources and without.
const DISTANCE_WITH_RESOURCES: u8 = 4;
const DISTANCE_WITH_ATOMS: u8 = 2;
/// The most code behind a call that is followed for its resources, and for its atoms alone.
const HEAVY: u32 = 400;
const LIGHT: u32 = 80;
/// The most code of a function that is followed whatever it is given, since it may build a name.
const CONSTRUCTOR: u32 = 3;
const CLOSURE_VARIANTS: usize = 12;
/// A behaviour with more implementers would merge processes that have nothing in common.
const MAX_IMPLEMENTERS: usize = 12;
const MAX_CALLEES: usize = 24;

/// The variables that a receive binds, and those that are bound to parts of them.
fn message_variables(function: &Function) -> Vec<Var> {
    let mut variables = Vec::new();
    for instr in &function.code {
        let is_message = match instr {
            Instr::Switch(switch) => {
                matches!(switch.subjects[..], [Expr::Var(own)] if variables.contains(&own))
            }
            _ => true,
        };
        let clauses = instr.clauses().iter().filter(|_| is_message);
        for pattern in clauses.flat_map(|clause| &clause.patterns) {
            pattern.for_each_binding(&mut |var| variables.push(var));
        }
    }
    variables
}

impl Flow<'_> {
    pub(super) fn call(&mut self, callee: &Callee, exprs: &[Expr], scope: &mut Scope) -> Shape {
        let needs = match callee {
            Callee::Direct(id) => Some(self.skeleton.effects(*id).needs),
            _ => None,
        };
        let argument =
            |(position, expr)| match needs.is_none_or(|parameters| parameters.has(position)) {
                true => self.eval(expr, scope),
                false => Shape::NIL,
            };
        let args: Operands = exprs.iter().enumerate().map(argument).collect();
        if args.contains(&Shape::NONE) {
            return Shape::NONE;
        }
        match callee {
            Callee::Direct(id) if self.program.function(scope.function).traits.server_loop => {
                self.call_handlers(*id, exprs, args, scope)
            }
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
        for alt in self.shapes.alts(list) {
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
        let mut guessed = Vec::new();
        for alt in self.shapes.alts(function) {
            for args in lists {
                match *alt {
                    Alt::Closure(closure) => {
                        callees.extend(self.open_closure(closure, args, scope))
                    }
                    Alt::Named(module, name) => {
                        let found = self.functions_named(module, name, args.len() as u32, scope);
                        let plausible =
                            self.plausible_callees(module, name, args.len() as u32, scope);
                        let plausible = plausible
                            .into_iter()
                            .filter(|function| !found.contains(function));
                        guessed.extend(plausible.map(|id| (id, args.clone())));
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
        for (callees, is_guess) in [(callees, false), (guessed, true)] {
            let first = scope.trace.calls.len();
            for (id, args) in callees {
                let value = self.call_known(id, &args, scope.trigger, scope);
                result = self.shapes.join(result, value);
            }
            let made = first..scope.trace.calls.len();
            scope.trace.guesses.extend(made.filter(|_| is_guess));
        }
        if is_open {
            self.shapes.join(result, Shape::ANY)
        } else {
            result
        }
    }

    fn lose_track(&mut self, is_lost: bool, scope: &Scope) {
        if let Some(class) = scope.class.filter(|_| is_lost) {
            self.classes[class.0 as usize]
                .lost_calls
                .insert(scope.blame);
        }
    }

    fn may_lack_source(&self, module: Shape, name: Shape) -> bool {
        let mut modules = self.shapes.atoms(module).map(|atom| self.shapes.name(atom));
        self.shapes.has_blob(module)
            || self.shapes.has_blob(name)
            || modules.any(|module| {
                !self.program.modules_by_name.contains_key(&module)
                    || self.program.foreign.incomplete.contains(&module)
            })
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
            found.extend(
                self.shapes
                    .atoms(module)
                    .filter_map(|atom| resolve(self.shapes.name(atom))),
            );
        }
        found
    }

    /// What a call whose module or name is lost may plausibly mean, as far as that can synchronize.
    fn plausible_callees(
        &self,
        module: Shape,
        name: Shape,
        arity: u32,
        scope: &Scope,
    ) -> Vec<FunctionId> {
        let is_library = self.program.function(scope.function).traits.library;
        let mut callees = match (self.shapes.has_blob(module), self.shapes.has_blob(name)) {
            (false, false) => Vec::new(),
            (false, true) if is_library && scope.blame.is_none() => self.states_of(module, arity),
            _ => self.skeleton.plausible_callees(scope.site()).to_vec(),
        };
        callees.retain(|id| self.skeleton.effects(*id).influence >= Influence::Synchronizes);
        let is_client = scope
            .class
            .is_none_or(|class| class == crate::ClassId::CLIENT);
        if is_client || (self.shapes.has_blob(module) && callees.len() > MAX_IMPLEMENTERS) {
            callees.clear();
        }
        callees
    }

    /// What a library may call by a name that it keeps for these modules: their exports that are
    /// neither meant for clients nor declared as callbacks.
    fn states_of(&self, modules: Shape, arity: u32) -> Vec<FunctionId> {
        let program = self.program;
        let named = |name| {
            program
                .modules_by_name
                .get(&name)
                .into_iter()
                .flatten()
                .map(|id| program.module(*id))
        };
        let mut states = Vec::new();
        for module in self
            .shapes
            .atoms(modules)
            .flat_map(|atom| named(self.shapes.name(atom)))
        {
            let behaviours = || module.implements.iter().flat_map(|name| named(*name));
            let is_state = |(signature, id): &(&(Name, u32), &FunctionId)| {
                signature.1 == arity
                    && !program.function(**id).traits.api
                    && behaviours().all(|module| !module.callbacks.contains(signature))
            };
            states.extend(module.exports.iter().filter(is_state).map(|pair| *pair.1));
        }
        states.sort_unstable();
        states
    }

    /// A server's main loop hands on its messages one tag at a time, so each has a handler of its own.
    fn call_handlers(
        &mut self,
        id: FunctionId,
        exprs: &[Expr],
        mut args: Operands,
        scope: &mut Scope,
    ) -> Shape {
        let function = self.program.function(scope.function);
        let variables = (self.message_variables.entry(scope.function))
            .or_insert_with(|| message_variables(function));
        let from_message = |position: &usize| {
            let mut has_part = false;
            exprs[*position].walk(&mut |expr| {
                has_part |= matches!(expr, Expr::Var(var) if variables.contains(var))
            });
            has_part
        };
        let parts: Vec<usize> = (0..args.len()).filter(from_message).collect();
        let whole = exprs
            .iter()
            .position(|expr| Some(expr) == variables.first().map(|var| Expr::Var(*var)).as_ref());
        let arrival = scope
            .arrivals
            .iter()
            .find(|arrival| arrival.0 == scope.label);
        if let Some((position, arrival)) = whole.zip(arrival) {
            args[position] = arrival.1;
        }
        let takes_request = parts
            .iter()
            .any(|position| self.shapes.summary(args[*position]).has_request);
        let is_tagged = |position: &&usize| {
            let mut alts = self.shapes.alts(args[**position]).iter();
            matches!(exprs[**position], Expr::Var(_)) && alts.any(|alt| alt.tag().is_some())
        };
        let position = parts.iter().find(is_tagged).or(parts.first());
        let Some(&position) = position.filter(|_| id != scope.function) else {
            return self.call_apart(id, &args, scope);
        };
        let alts = self.shapes.alts(args[position]);
        let untagged: Alts = alts
            .iter()
            .filter(|alt| alt.tag().is_none())
            .cloned()
            .collect();
        let tagged = alts.iter().filter(|alt| alt.tag().is_some());
        let mut result = Shape::NONE;
        for message in tagged.map(std::slice::from_ref).chain([&untagged[..]]) {
            let Some(first) = message.first() else {
                continue;
            };
            args[position] = self.shapes.intern(message);
            let calls = scope.trace.calls.len();
            let value = self.call_known(id, &args, first.tag(), scope);
            result = self.shapes.join(result, value);
            if let Some(&(label, callee)) = scope.trace.calls.get(calls) {
                scope.trace.handlers.push((label, callee, takes_request));
            }
        }
        result
    }

    /// Library code gets tuples that start with different modules one at a time, so that a module
    /// stays with its own function and arguments.
    fn call_apart(&mut self, id: FunctionId, args: &[Shape], scope: &mut Scope) -> Shape {
        let is_module = |alt: &&Alt| {
            let name = alt.tag().map(|atom| self.shapes.name(atom));
            // A child of Elixir is a module, alone or with its argument.
            let fits = |name: &Name| match alt.parts().len() {
                0 | 2 => is_elixir_module(name),
                size => size == 3,
            };
            name.filter(fits)
                .is_some_and(|name| self.program.modules_by_name.contains_key(&name))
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
            return self.call_known(id, args, scope.trigger, scope);
        };
        let mut own: Operands = args.into();
        let mut result = Shape::NONE;
        for alt in self.shapes.alts(args[position]) {
            own[position] = self.shapes.single(*alt);
            let value = self.call_known(id, &own, scope.trigger, scope);
            result = self.shapes.join(result, value);
        }
        result
    }

    fn call_known(
        &mut self,
        id: FunctionId,
        args: &[Shape],
        trigger: Option<Atom>,
        scope: &mut Scope,
    ) -> Shape {
        let (function, effects) = (self.program.function(id), self.skeleton.effects(id));
        if let Some(class) = scope
            .class
            .filter(|_| effects.strays && !function.traits.library)
        {
            self.classes[class.0 as usize].strays = true;
        }
        let unknowns;
        let (args, trigger) = if function.traits.shared {
            unknowns = Operands::from_elem(Shape::ANY, args.len());
            (&unknowns[..], None)
        } else {
            (args, trigger)
        };
        let any =
            |test: fn(Summary) -> bool| args.iter().any(|arg| test(self.shapes.summary(*arg)));
        let is_higher_order = |alt: &Alt| matches!(alt, Alt::Closure(own) if self.skeleton.effects(self.closures[own.index as usize].function).is_higher_order);
        // Large code, such as a compiler, threads values through everything that it calls.
        let acts: fn(Summary) -> bool = match effects.weight < HEAVY {
            true => |arg| arg.is_active,
            false => |arg| arg.synchronizes,
        };
        let is_applied = |(position, arg): (usize, &Shape)| {
            effects.applies.has(position)
                && (acts(self.shapes.summary(*arg))
                    || self.shapes.alts(*arg).iter().any(is_higher_order))
        };
        let level = match any(acts) && args.iter().enumerate().any(is_applied) {
            true => effects.influence.max(Influence::Synchronizes),
            false => effects.influence,
        };
        let mut distance = 0;
        if level < Influence::Synchronizes {
            let is_nested =
                function.traits.library || function.traits.closure || id == scope.function;
            distance = self.contexts[scope.id.0 as usize].distance + u8::from(!is_nested);
            let is_callback = self.program.function(scope.function).traits.library && distance <= 1;
            let is_near = distance <= 1
                && scope
                    .class
                    .is_some_and(|class| class != crate::ClassId::CLIENT);
            let (has_resource, has_atom) = (any(|arg| arg.has_resource()), any(|arg| arg.has_atom));
            let weight = effects.weight;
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
        let setting = self.setting(id, level, args, trigger, scope);
        let callee = self.enter(setting, args, distance, Some(scope));
        scope.consulted.push(callee);
        if setting.class.is_some() {
            scope.trace.calls.push((scope.label, callee));
        }
        let cell = &mut self.contexts[callee.0 as usize].result;
        // Of a result that nothing uses, it only matters that there is one.
        if cell.value != Shape::NONE && !self.skeleton.is_result_needed(scope.site()) {
            return cell.value;
        }
        if let Err(position) = cell.readers.binary_search(&scope.id) {
            cell.readers.insert(position, scope.id);
        }
        cell.value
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
        let effects = self.skeleton.effects(id);
        let positions = self.program.function(id).arity as usize..;
        let applied = positions
            .zip(captures)
            .filter(|pair| effects.applies.has(pair.0));
        let mut applied = applied.map(|pair| self.shapes.summary(*pair.1));
        let synchronizes = effects.influence >= Influence::Synchronizes
            || applied.clone().any(|summary| summary.synchronizes);
        let is_active =
            effects.influence >= Influence::Dispatches || applied.any(|summary| summary.is_active);
        let is_resource = is_active
            || effects.influence > Influence::Pure
            || captures
                .iter()
                .any(|capture| self.shapes.summary(*capture).has_resource());
        modules.hash(&mut hasher);
        let flags = u64::from(synchronizes) + u64::from(is_active) + u64::from(is_resource);
        let mut key = hasher.finish() << 2 | flags;
        let variants = self
            .closure_variants
            .entry((id, scope.blame.filter(|_| is_library)))
            .or_default();
        // The library starts the servers of all modules, which must not merge as a project grows.
        let is_bounded = !is_library || modules.len() != 1;
        if is_bounded && find_variant(variants, key).is_none() && variants.len() >= CLOSURE_VARIANTS
        {
            key = flags;
        }
        let closure = find_variant(variants, key).unwrap_or_else(|| {
            let closure = ClosureId {
                index: self.closures.len() as u32,
                is_active,
                synchronizes,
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
