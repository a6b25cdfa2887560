//! Comprehensions. Each generator becomes a function that calls itself, with what is left of its
//! sources as its first arguments and the variables that it uses as the rest.

use deadlock_model::{
    Callee, Expr, Failure, FunctionId, Instr, Label, Pattern, Prim, Segment, SegmentKind, Var,
};

use super::build::{self, NIL, prim};
use super::{Goal, Lowerer};
use crate::tree::{Kind, Node};

#[derive(Clone, Copy)]
struct Comprehension<'n> {
    node: &'n Node,
    templates: &'n [Node],
    /// Those that are not lowered yet.
    qualifiers: &'n [Node],
    /// Without a result to build, the loops run in constant space.
    is_discarded: bool,
}

struct Generator<'n> {
    pattern: &'n Node,
    source: &'n Node,
    is_strict: bool,
    is_binary: bool,
}

/// What one turn of a loop adds to the result.
enum Yield {
    Elements(Vec<Expr>),
    List(Expr),
}

/// How a generator matches its source.
struct Step {
    accept: Pattern,
    skip: Pattern,
    end: Pattern,
}

/// The generators that advance together, or none if the qualifier is a filter.
fn generators(qualifier: &Node) -> Vec<Generator<'_>> {
    let generators =
        qualifier
            .children
            .iter()
            .filter_map(|node| match (&node.kind, &node.children[..]) {
                (Kind::Generator(arrow), [pattern, source]) => Some(Generator {
                    pattern,
                    source,
                    is_strict: arrow.contains(':'),
                    is_binary: arrow.ends_with('='),
                }),
                _ => None,
            });
    generators.collect()
}

impl Lowerer<'_> {
    pub(super) fn comprehension(&mut self, node: &Node, goal: Goal) {
        let (templates, qualifiers) = node.children.split_at(node.children.len() - 1);
        let is_discarded = goal == Goal::Discard;
        let comprehension = Comprehension {
            node,
            templates,
            qualifiers: &qualifiers[0].children,
            is_discarded,
        };
        let (module, conversion) = match node.kind {
            Kind::MapComprehension if !is_discarded => ("maps", "from_list"),
            Kind::BinaryComprehension if !is_discarded => ("erlang", "list_to_binary"),
            _ => return self.collect(comprehension, goal),
        };
        let list = self.frame.fresh();
        self.collect(comprehension, Goal::Store(list));
        self.call_named(
            module.into(),
            conversion.into(),
            vec![Expr::Var(list)],
            node,
            Some(goal),
        );
    }

    fn collect(&mut self, comprehension: Comprehension, goal: Goal) {
        let node = comprehension.node;
        let (mut join, skip) = (self.frame.fork(), self.frame.code.label());
        let list = match self.turn(comprehension, skip) {
            Yield::Elements(elements) => Expr::List(elements.into_iter().chain([NIL]).collect()),
            Yield::List(list) => list,
        };
        self.deliver(list, goal, node);
        self.leave(&mut join, node);
        self.frame.code.place(skip);
        self.deliver(NIL, goal, node);
        self.leave(&mut join, node);
        self.frame.meet(join);
    }

    /// The filters up to the next generator, and then its loop or else the templates.
    fn turn(&mut self, mut comprehension: Comprehension, skip: Label) -> Yield {
        while let [qualifier, later @ ..] = comprehension.qualifiers {
            comprehension.qualifiers = later;
            let generators = generators(qualifier);
            if !generators.is_empty() {
                let list = self.nested(qualifier, |this| this.run_loop(&generators, comprehension));
                return Yield::List(list.unwrap_or(Expr::Unknown));
            }
            for filter in &qualifier.children {
                match filter.kind {
                    Kind::Match => self.evaluate(filter, Goal::Discard),
                    _ => self.filter(filter, skip),
                }
            }
        }
        let element = |template: &Node| {
            let value = match template.kind {
                Kind::Association(_) => Expr::Tuple(self.values(&template.children).into()),
                _ => self.value(template),
            };
            // A primitive that raises must do so before the later turns run.
            Expr::Var(self.store(value, template))
        };
        Yield::Elements(comprehension.templates.iter().map(element).collect())
    }

    fn run_loop(&mut self, generators: &[Generator], comprehension: Comprehension) -> Option<Expr> {
        let source =
            |generator: &Generator| match (self.value(generator.source), &generator.pattern.kind) {
                (map, Kind::Association(_)) => prim(Prim::MapToList, [map]),
                (source, _) => source,
            };
        let mut args: Vec<_> = generators.iter().map(source).collect();
        let patterns = generators.iter().map(|generator| generator.pattern);
        let free = self.free_variables(
            patterns
                .chain(comprehension.qualifiers)
                .chain(comprehension.templates),
        );
        args.extend(free.iter().map(|(_, var)| Expr::Var(*var)));
        let id = self.inner_function(
            generators.len() as u32,
            &free,
            args.len() as u32,
            |this, id, inherited| {
                this.loop_body(id, generators, inherited, comprehension);
            },
        );
        self.emit_call(Callee::Direct(id), args, comprehension.node, None)
    }

    fn loop_body(
        &mut self,
        id: FunctionId,
        generators: &[Generator],
        inherited: Vec<Expr>,
        comprehension: Comprehension,
    ) {
        let node = comprehension.node;
        let shadowed = self.frame.scope.len();
        let (mut accepted, mut skipped, mut ended, mut next) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for generator in generators {
            let rest = self.frame.fresh();
            let Step { accept, skip, end } = self.step(generator, rest, shadowed);
            skipped.push(if generator.is_strict {
                accept.clone()
            } else {
                skip
            });
            accepted.push(accept);
            ended.push(end);
            next.push(Expr::Var(rest));
        }
        next.extend(inherited);
        let always_accepts = |pattern: &Pattern| matches!(pattern, Pattern::List(parts) if matches!(parts[0], Pattern::Any | Pattern::Bind(_)));
        let can_skip = accepted != skipped && !accepted.iter().all(always_accepts);
        let [(accepting, accept), (skipping, skip), (ending, end)] =
            [accepted, skipped, ended].map(|patterns| self.clause(patterns));
        let clauses = [Some(accepting), can_skip.then_some(skipping), Some(ending)];
        let sources = (0..generators.len() as u32)
            .map(|index| Expr::Var(Var(index)))
            .collect();
        self.switch(
            sources,
            clauses.into_iter().flatten().collect(),
            Failure::Crashes,
            node,
        );
        self.emit(
            Instr::Raise(build::mismatch("bad_generator", Expr::Var(Var(0)))),
            node,
        );
        self.frame.code.place(end);
        self.emit(Instr::Return(NIL), node);

        self.frame.code.place(accept);
        let produced = self.turn(comprehension, skip);
        if !comprehension.is_discarded {
            let later = self.frame.fresh();
            self.emit_call(
                Callee::Direct(id),
                next.clone(),
                node,
                Some(Goal::Store(later)),
            );
            let list = match produced {
                Yield::Elements(elements) => {
                    Expr::List(elements.into_iter().chain([Expr::Var(later)]).collect())
                }
                Yield::List(list) => prim(Prim::Append, [list, Expr::Var(later)]),
            };
            self.emit(Instr::Return(list), node);
        }
        self.frame.code.place(skip);
        self.emit_call(Callee::Direct(id), next, node, Some(Goal::Return));
    }

    fn step(&mut self, generator: &Generator, rest: Var, shadowed: usize) -> Step {
        let pattern = generator.pattern;
        if generator.is_binary {
            let mut segments = self.segment_patterns(&pattern.children, shadowed);
            segments.push(Segment {
                kind: SegmentKind::Bytes,
                bits: None,
                pattern: Pattern::Bind(rest),
            });
            let loosened = segments
                .iter()
                .cloned()
                .map(|segment| match segment.pattern {
                    Pattern::Equal(_) => Segment {
                        pattern: Pattern::Any,
                        ..segment
                    },
                    _ => segment,
                });
            return Step {
                skip: Pattern::Bytes(loosened.collect()),
                accept: Pattern::Bytes(segments.into()),
                end: Pattern::Any,
            };
        }
        let element = match pattern.kind {
            Kind::Association(_) => Pattern::Tuple(self.patterns(&pattern.children, shadowed)),
            _ => self.pattern(pattern, shadowed),
        };
        let cons = |head| Pattern::List([head, Pattern::Bind(rest)].into());
        Step {
            accept: cons(element),
            skip: cons(Pattern::Any),
            end: Pattern::Equal(NIL),
        }
    }
}
