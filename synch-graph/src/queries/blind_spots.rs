//! The places at which a process might wait although the graph has no point for that.

use deadlock_model::{
    Callee, Effect, Expr, FileId, Function, FunctionId, Instr, Program, Site, Span,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Doubt;
use crate::{ClassId, PointKind, SynchGraph};

pub(super) struct BlindSpots<'g> {
    graph: &'g SynchGraph<'g>,
    gaps: FxHashMap<FileId, Span>,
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
    pub fn new(graph: &'g SynchGraph<'g>) -> Self {
        let gaps = graph.program.gaps.iter().rev();
        Self {
            graph,
            gaps: gaps.map(|gap| (gap.span.file, gap.span)).collect(),
            conducts: FxHashMap::default(),
        }
    }

    /// Value flow skips code that seems not to matter, and clauses that no known message selects.
    /// So this reads all the text that a class could run, and compares.
    pub fn first(&mut self, id: ClassId) -> Option<Doubt> {
        let (graph, program) = (self.graph, self.graph.program);
        let followed = self.followed(id);
        let spawns = graph
            .points_of(id)
            .filter(|own| own.1.kind == PointKind::Spawn);
        let spawns: FxHashSet<Site> = spawns.filter_map(|own| own.1.blame).collect();
        let entered: FxHashSet<FunctionId> = graph.own_functions(id).collect();
        let (mut open, mut seen) = (self.roots(id, &entered), FxHashSet::default());
        while let Some(own) = open.pop() {
            let function = program.function(own);
            if function.traits.library || !seen.insert(own) {
                continue;
            }
            for (label, (instr, span)) in (0..).zip(function.code.iter().zip(&function.spans)) {
                let site = Site {
                    function: own,
                    label,
                };
                if let Some(gap) = self.gaps.get(&span.file) {
                    return Some(Doubt::Code(id, Some(*gap)));
                }
                let (mut is_unknown, mut waits) = (false, matches!(instr, Instr::Receive(_)));
                if let Instr::Call { callee, args, .. } = instr {
                    match **callee {
                        Callee::Direct(callee) if program.function(callee).traits.library => {
                            let conduct = *(self.conducts.entry(callee))
                                .or_insert_with(|| conduct(program, callee));
                            is_unknown = conduct.applies
                                && !followed.contains(&site)
                                && !has_literal_fun(function, args);
                            waits = conduct.waits;
                        }
                        Callee::Direct(callee) => open.push(callee),
                        Callee::Foreign { effect, .. } => is_unknown = effect == Effect::Unknown,
                        Callee::Value(_) | Callee::Spread(_) => {
                            is_unknown = !entered.contains(&own)
                        }
                    }
                }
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
        (graph.class(id).runs_unknown_code).then_some(Doubt::Code(id, None))
    }

    /// The calls and receives that value flow has followed for this class.
    fn followed(&self, class: ClassId) -> FxHashSet<Site> {
        let graph = self.graph;
        let contexts = graph.callees_of(graph.class(class).entries.iter().copied());
        let calls = contexts.flat_map(|own| &graph.context(own).callers);
        let calls = calls.map(|&(caller, label)| Site {
            function: graph.context(caller).function,
            label,
        });
        calls
            .chain(graph.points_of(class).filter_map(|own| own.1.blame))
            .collect()
    }

    /// What it was seen to run, and the callbacks of those modules.
    fn roots(&self, id: ClassId, entered: &FxHashSet<FunctionId>) -> Vec<FunctionId> {
        let (program, class) = (self.graph.program, self.graph.class(id));
        let serves = self
            .graph
            .points_of(id)
            .any(|own| own.1.kind == PointKind::Serve);
        let modules = entered
            .iter()
            .map(|own| program.function(*own))
            .filter(|own| !own.traits.api);
        let mut modules: FxHashSet<_> = modules.map(|own| own.module).collect();
        if entered.is_empty() {
            modules.extend(&class.homes);
        }
        let modules = modules
            .into_iter()
            .map(|own| program.module(own))
            .filter(|_| serves);
        let exports = modules.flat_map(|own| own.exports.values()).copied();
        let callbacks = exports.filter(|own| !program.function(*own).traits.api);
        // A fun that neither sends nor waits has no context.
        let starter = class.site().filter(|_| entered.is_empty());
        let mut roots: Vec<_> = entered.iter().copied().chain(callbacks).collect();
        starter
            .iter()
            .for_each(|own| push_closures(program.instr(*own), &mut roots));
        roots.extend(starter.filter(|_| roots.is_empty()).map(|own| own.function));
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
    args.iter().any(|arg| match arg {
        Expr::Var(var) => {
            let mut values = function.code.iter().filter_map(|instr| match instr {
                Instr::Assign(own, value) if own == var => Some(value),
                _ => None,
            });
            matches!(
                (values.next(), values.next()),
                (Some(Expr::Closure(..)), None)
            )
        }
        _ => matches!(arg, Expr::Closure(..)),
    })
}

fn conduct(program: &Program, id: FunctionId) -> Conduct {
    let (mut conduct, mut seen) = (Conduct::default(), FxHashSet::default());
    // With each, whether the funs that it gets may be those of the first caller.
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
            open.extend(closures.into_iter().map(|own| (own, is_given)));
        }
    }
    conduct
}
