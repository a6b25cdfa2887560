//! `for`.

use deadlock_beam::tree::{Kind, Node};

use super::Translator;
use super::build::At;
use super::control::truth;
use crate::syntax::{Ast, Form};

/// A generator of bits, as one over the list of the values that it binds.
fn over_list(generator: &Ast) -> Option<Ast> {
    let (last, first) = generator
        .children()
        .split_last()
        .filter(|_| generator.form == Form::Bits)?;
    let segments = first.iter().chain([last.operands_of("<-")?.0]);
    let values = segments.map(|segment| segment.operands_of("::").map_or(segment, |pair| pair.0));
    let is_bound = |node: &&Ast| matches!(node.form, Form::Var((name, _)) if name != "_");
    let bound = generator.with(Form::Tuple, values.filter(is_bound).cloned());
    let body = bound.with(
        Form::List,
        [bound.with(Form::Tuple, [bound.atom_here("do"), bound.clone()])],
    );
    Some(generator.call_here(
        "<-",
        [bound, generator.call_here("for", [generator.clone(), body])],
    ))
}

impl Translator<'_, '_> {
    pub(super) fn comprehension(&mut self, qualifiers: &[Ast], options: &Ast) -> Option<Node> {
        let (at, body) = (At(options.extent), options.keyword("do")?);
        if let Some(initial) = options.keyword("reduce") {
            let reduction = self.reduction(qualifiers, initial, body)?;
            return Some(self.expression(&reduction));
        }
        let target = options.keyword("into").map(|node| self.expression(node));
        let mut steps = Vec::new();
        for qualifier in qualifiers {
            let (step, guard) = self.qualifier(qualifier)?;
            steps.extend(
                [step]
                    .into_iter()
                    .chain(guard)
                    .map(|node| at.node(Kind::Zip, [node])),
            );
        }
        let mut list = at.node(
            Kind::ListComprehension,
            [self.body(body), at.node(Kind::Qualifiers, steps)],
        );
        if options
            .keyword("uniq")
            .is_some_and(|node| node.is_atom("true"))
        {
            list = at.call("Elixir.Enum", "uniq", [list]);
        }
        Some(match target {
            Some(target) => self.enumerate(at, "into".into(), vec![list, target]),
            None => list,
        })
    }

    /// A generator or a filter, and the guard of the first.
    fn qualifier(&mut self, code: &Ast) -> Option<(Node, Option<Node>)> {
        let at = At(code.extent);
        if let (Form::Bits, [first @ .., last]) = (&code.form, code.children())
            && let Some((last, source)) = last.operands_of("<-")
        {
            let source = self.expression(source);
            let pattern = self.pattern(&code.with(Form::Bits, first.iter().chain([last]).cloned()));
            return Some((
                at.node(Kind::Generator("<=".into()), [pattern, source]),
                None,
            ));
        }
        let Some((head, source)) = code.operands_of("<-") else {
            return Some((truth(self.expression(code)), None));
        };
        let mut source = self.expression(source);
        if source.kind != Kind::List {
            source = self.enumerate(at, "to_list".into(), vec![source]);
        }
        let (pattern, guard) = head.guarded();
        let generator = at.node(
            Kind::Generator("<-".into()),
            [self.pattern(pattern), source],
        );
        let holds = guard.map(|node| {
            let passed = at.node(Kind::Clause, [self.guard(node), at.body([at.atom("true")])]);
            at.node(
                Kind::If,
                [passed, at.node(Kind::Clause, [at.body([at.atom("false")])])],
            )
        });
        Some((generator, holds))
    }

    /// With `reduce:`, each generator is an `Enum.reduce`.
    fn reduction(&mut self, qualifiers: &[Ast], initial: &Ast, clauses: &Ast) -> Option<Ast> {
        if qualifiers.len() > deadlock_beam::tree::MAX_DEPTH as usize {
            return None;
        }
        let sum = self.expander.fresh_variable(clauses);
        let keyword = |key: &str, value: Ast| sum.with(Form::Tuple, [sum.atom_here(key), value]);
        let sections = |pairs: Vec<Ast>| sum.with(Form::List, pairs);
        let mut inner = clauses.call_here(
            "case",
            [sum.clone(), sections(vec![keyword("do", clauses.clone())])],
        );
        for qualifier in qualifiers.iter().rev() {
            let qualifier = &over_list(qualifier).unwrap_or_else(|| qualifier.clone());
            let Some((head, source)) = qualifier.operands_of("<-") else {
                let branches = sections(vec![keyword("do", inner), keyword("else", sum.clone())]);
                inner = qualifier.call_here("if", [qualifier.clone(), branches]);
                continue;
            };
            let clause = |pattern: &Ast, body: Ast, guard: Option<&Ast>| {
                let parts = [head.with(Form::List, [pattern.clone(), sum.clone()]), body];
                head.with(Form::Clause, parts.into_iter().chain(guard.cloned()))
            };
            let ((pattern, guard), other) =
                (head.guarded(), head.with(Form::Var(("_".into(), 0)), []));
            let step = head.with(
                Form::Fn,
                [
                    clause(pattern, inner, guard),
                    clause(&other, sum.clone(), None),
                ],
            );
            inner =
                qualifier.remote_here("Elixir.Enum", "reduce", [source.clone(), sum.clone(), step]);
        }
        let start = initial.call_here("=", [sum.clone(), initial.clone()]);
        Some(clauses.with(Form::Block, [start, inner]))
    }
}
