//! The places at which a process might wait although the graph has no point for that.

use deadlock_model::{
    Callee, Effect, Expr, FileId, Function, FunctionId, GapKind, Instr, Name, Program, Site, Span,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Doubt;
use super::funs::{self, Funs};
use crate::{ClassId, PointKind, Step, SynchGraph};

pub(super) struct BlindSpots<'g> {
    graph: &'g SynchGraph<'g>,
    is_service: fn(Name, Name) -> bool,
    gaps: (FxHashMap<FunctionId, Span>, FxHashMap<FileId, Span>),
    funs: Funs<'g>,
    conducts: FxHashMap<FunctionId, Conduct>,
}

/// What a library function may do.
#[derive(Clone, Copy, Default)]
struct Conduct {
    /// A sleep counts: it may be part of a loop that waits for another process.
    waits: bool,
    /// It calls a function that it is given.
    applies: bool,
}

impl<'g> BlindSpots<'g> {
    pub fn new(graph: &'g SynchGraph<'g>, is_service: fn(Name, Name) -> bool) -> Self {
        Self {
            graph,
            is_service,
            gaps: gaps(graph.program),
            funs: Funs::new(graph.program),
            conducts: FxHashMap::default(),
        }
    }

    /// Value flow skips code that seems not to matter, and clauses that no known message selects.
    /// So this reads all the text that a class could run, and compares.
    pub fn first(&mut self, id: ClassId) -> Option<Doubt> {
        let (graph, program) = (self.graph, self.graph.program);
        let (followed, lost) = (self.followed(id), &graph.class(id).lost_calls);
        let spawns = graph
            .points_of(id)
            .filter(|pair| pair.1.kind == PointKind::Spawn);
        let spawns: FxHashSet<Site> = spawns.filter_map(|spawn| spawn.1.blame).collect();
        let entered: FxHashSet<FunctionId> = graph.own_functions(id).collect();
        let (roots, called_otherwise) = (self.roots(id, &entered), self.called_otherwise(id));
        let (mut open, mut seen) = (roots.clone(), FxHashSet::default());
        while let Some(own) = open.pop() {
            let function = program.function(own);
            if function.traits.library || !seen.insert(own) {
                continue;
            }
            // Whoever calls a function by name, or makes a closure, is asked for what that applies.
            let is_root = match entered.contains(&own) {
                true => called_otherwise.contains(&own),
                false => roots.binary_search(&own).is_ok(),
            };
            let is_known = |fun: &Expr| {
                let is_asked = |position: usize| !is_root || position >= function.arity as usize;
                funs::is_literal(function, fun)
                    || funs::position(function, fun).is_some_and(is_asked)
            };
            for (label, (instr, span)) in (0..).zip(function.code.iter().zip(&function.spans)) {
                let site = Site {
                    function: own,
                    label,
                };
                if let Some(gap) = self.gaps.0.get(&own).or(self.gaps.1.get(&span.file)) {
                    return Some(Doubt::Code(id, Some(*gap)));
                }
                let (mut is_unknown, mut waits) = (false, matches!(instr, Instr::Receive(_)));
                if let Instr::Call { callee, args, .. } = instr {
                    match **callee {
                        Callee::Direct(callee) if program.function(callee).traits.library => {
                            let conduct = *(self.conducts.entry(callee))
                                .or_insert_with(|| conduct(program, callee));
                            is_unknown = conduct.applies
                                && (!followed.contains(&site) || lost.contains(&Some(site)))
                                && !has_literal_fun(function, args)
                                && !self.funs.only_applies_arguments(callee);
                            waits = conduct.waits;
                        }
                        Callee::Direct(callee) => open.push(callee),
                        Callee::Foreign {
                            module,
                            name,
                            effect,
                        } => {
                            is_unknown =
                                effect == Effect::Unknown && !(self.is_service)(module, name)
                        }
                        Callee::Value(_) | Callee::Spread(_) => {}
                    }
                }
                // Value flow has seen the funs of the code that it has entered, unless it has lost one.
                let is_seen = lost.is_empty()
                    && match instr {
                        Instr::Call { callee, .. } if let Callee::Direct(callee) = **callee => {
                            match program.function(callee).traits.library {
                                true => followed.contains(&site),
                                false => entered.contains(&callee),
                            }
                        }
                        _ => entered.contains(&own),
                    };
                is_unknown |= !is_seen
                    && !spawns.contains(&site)
                    && !self.funs.of_instr(instr).into_iter().all(is_known);
                // A function that is taken as a value may get any fun.
                let mut values = Vec::new();
                push_closures(instr, &mut values);
                is_unknown |= values.into_iter().any(|id| {
                    let arity = program.function(id).arity as usize;
                    (!entered.contains(&id) || !lost.is_empty())
                        && self.funs.applied(id).iter().any(|number| *number < arity)
                });
                if waits && !followed.contains(&site) {
                    return Some(Doubt::Wait(id, *span));
                } else if is_unknown {
                    return Some(Doubt::Code(id, Some(*span)));
                }
                if !spawns.contains(&site) {
                    push_closures(instr, &mut open);
                }
            }
        }
        let is_unread = |site: &Option<Site>| {
            site.is_none_or(|site| {
                !seen.contains(&site.function) || program.function(site.function).traits.library
            })
        };
        lost.iter().any(is_unread).then_some(Doubt::Code(id, None))
    }

    /// The calls and receives that value flow has followed for this class.
    fn followed(&self, class: ClassId) -> FxHashSet<Site> {
        let graph = self.graph;
        let contexts = graph.callees_of(graph.class(class).entries.iter().copied());
        let calls = contexts.flat_map(|context| &graph.context(context).callers);
        let calls = calls.map(|&(caller, label)| Site {
            function: graph.context(caller).function,
            label,
        });
        calls
            .chain(graph.points_of(class).filter_map(|pair| pair.1.blame))
            .collect()
    }

    /// The functions that the class enters in another way than by a call of their name in user code.
    fn called_otherwise(&self, class: ClassId) -> FxHashSet<FunctionId> {
        let graph = self.graph;
        let is_by_name = |step: &Step| {
            !graph.is_in_library(step.0)
                && matches!(graph.program.instr(graph.site_of(*step)), Instr::Call { callee, .. } if matches!(**callee, Callee::Direct(_)))
        };
        let contexts = graph
            .callees_of(graph.class(class).entries.iter().copied())
            .map(|context| graph.context(context));
        contexts
            .filter(|context| context.is_entry || !context.callers.iter().all(is_by_name))
            .map(|context| context.function)
            .collect()
    }

    /// What it was seen to run, and the callbacks of those modules.
    fn roots(&self, id: ClassId, entered: &FxHashSet<FunctionId>) -> Vec<FunctionId> {
        let (program, class) = (self.graph.program, self.graph.class(id));
        let serves = self
            .graph
            .points_of(id)
            .any(|pair| pair.1.kind == PointKind::Serve);
        let modules = entered
            .iter()
            .map(|function| program.function(*function))
            .filter(|function| !function.traits.api);
        let mut modules: FxHashSet<_> = modules.map(|function| function.module).collect();
        if entered.is_empty() {
            modules.extend(&class.homes);
        }
        let modules = modules
            .into_iter()
            .map(|module| program.module(module))
            .filter(|_| serves);
        let exports = modules.flat_map(|module| module.exports.values()).copied();
        let callbacks = exports.filter(|function| !program.function(*function).traits.api);
        // A fun that neither sends nor waits has no context.
        let starter = class.site().filter(|_| entered.is_empty());
        let mut roots: Vec<_> = entered.iter().copied().chain(callbacks).collect();
        starter
            .iter()
            .for_each(|site| push_closures(program.instr(*site), &mut roots));
        roots.extend(
            starter
                .filter(|_| roots.is_empty())
                .map(|site| site.function),
        );
        roots.sort_unstable();
        roots
    }
}

fn push_closures(instr: &Instr, open: &mut Vec<FunctionId>) {
    instr.walk_operands(&mut |expr| {
        if let Expr::Closure(closure, _) = expr {
            open.push(*closure);
        }
    });
}

fn has_literal_fun(function: &Function, args: &[Expr]) -> bool {
    args.iter().any(|arg| funs::is_literal(function, arg))
}

/// The gaps that lie in one function, and for each file one of its others, which may hide any code.
fn gaps(program: &Program) -> (FxHashMap<FunctionId, Span>, FxHashMap<FileId, Span>) {
    let mut by_file: FxHashMap<FileId, Vec<(Span, bool)>> = FxHashMap::default();
    let mut of_files = FxHashMap::default();
    for gap in &program.gaps {
        match gap.kind {
            GapKind::Construct => by_file
                .entry(gap.span.file)
                .or_default()
                .push((gap.span, false)),
            _ => _ = of_files.entry(gap.span.file).or_insert(gap.span),
        }
    }
    let mut of_functions = FxHashMap::default();
    for id in program.function_ids() {
        let spans = &program.function(id).spans;
        let Some(first) = spans.first() else { continue };
        let own = || spans.iter().filter(|span| span.file == first.file);
        for (gap, is_placed) in by_file.get_mut(&first.file).into_iter().flatten() {
            if own().any(|span| span.start <= gap.start) && own().any(|span| gap.start < span.end) {
                if !funs::explains(program.function(id), *gap) {
                    of_functions.entry(id).or_insert(*gap);
                }
                *is_placed = true;
            }
        }
    }
    for (gap, _) in by_file.into_values().flatten().filter(|pair| !pair.1) {
        of_files.entry(gap.file).or_insert(gap);
    }
    (of_functions, of_files)
}

fn conduct(program: &Program, id: FunctionId) -> Conduct {
    let (mut conduct, mut seen) = (Conduct::default(), FxHashSet::default());
    // Each function comes with whether its funs may be those that the first caller passed.
    let mut open = vec![(id, true)];
    while let Some((id, is_given)) = open.pop() {
        let function = program.function(id);
        if !seen.insert((id, is_given)) {
            continue;
        }
        for instr in &function.code {
            match instr {
                Instr::Receive(_) => conduct.waits = true,
                Instr::Op { op, .. } => conduct.waits |= op.waits(),
                Instr::Call { callee, args, .. } => match **callee {
                    Callee::Direct(callee) => {
                        open.push((callee, is_given && !has_literal_fun(function, args)))
                    }
                    Callee::Value(_) | Callee::Spread(_) => conduct.applies |= is_given,
                    Callee::Foreign { .. } => {}
                },
                _ => {}
            }
            let mut closures = Vec::new();
            push_closures(instr, &mut closures);
            open.extend(closures.into_iter().map(|function| (function, is_given)));
        }
    }
    conduct
}
