//! Clauses over abstract values, in first-match order.

use std::borrow::Cow;

use deadlock_model::{Clause, Expr, Literal, Pattern, Prim};
use smallvec::SmallVec;

use super::exprs::{Operands, head, pairs, tail};
use super::shape::{Alt, Alts, Shape};
use super::{Flow, Scope};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Never,
    Sometimes,
    Always,
}

/// What earlier clauses have left of a value. Most are only passed on to the next clause, so they
/// are interned only when a variable takes one.
struct Rest<'a> {
    alts: Cow<'a, [Alt<'a>]>,
    shape: Option<Shape>,
}

impl<'a> Flow<'a> {
    /// Binds the clauses that can match and marks their targets. Gives whether none may match.
    pub(super) fn select(
        &mut self,
        clauses: &[Clause],
        subjects: Operands,
        scope: &mut Scope,
    ) -> bool {
        let whole = subjects.iter().map(|shape| self.whole(*shape));
        let mut subjects: SmallVec<[Rest; 4]> = whole.collect();
        for clause in clauses {
            let settled = self.with_known_key(clause, scope);
            let clause = settled.as_ref().unwrap_or(clause);
            let columns = clause.patterns.iter().zip(&subjects);
            let fits = columns.map(|(pattern, subject)| self.fit_alts(pattern, &subject.alts));
            let fits: SmallVec<[Fit; 8]> = fits.take_while(|fit| *fit != Fit::Never).collect();
            if fits.len() < clause.patterns.len() {
                continue;
            }
            for (pattern, subject) in clause.patterns.iter().zip(&mut subjects) {
                self.bind_rest(pattern, subject, scope);
            }
            let verdicts = self.eval_all(&clause.guards, scope);
            if verdicts.is_empty()
                || verdicts
                    .iter()
                    .any(|verdict| self.shapes.may_equal(*verdict, Shape::TRUE))
            {
                scope.reached.insert(clause.target);
                self.note_arrival(clause, &subjects, scope);
                let is_unguarded = verdicts.is_empty() || verdicts.contains(&Shape::TRUE);
                if !self.leave_out(clause, &fits, is_unguarded, &mut subjects, scope) {
                    return false;
                }
            }
        }
        true
    }

    fn whole(&self, shape: Shape) -> Rest<'a> {
        Rest {
            alts: self.shapes.alts(shape).into(),
            shape: Some(shape),
        }
    }

    fn interned(&mut self, rest: &mut Rest<'a>) -> Shape {
        *(rest.shape).get_or_insert_with(|| self.shapes.intern(&rest.alts))
    }

    /// A clause that looks for `{Key, _}` at the head of a list, with the one atom that its key is.
    fn with_known_key(&self, clause: &Clause, scope: &Scope) -> Option<Clause> {
        let [Pattern::List(list)] = &clause.patterns[..] else {
            return None;
        };
        let [Pattern::Tuple(pair), rest] = &list[..] else {
            return None;
        };
        let [Pattern::Equal(Expr::Var(key)), value] = &pair[..] else {
            return None;
        };
        let key = self
            .shapes
            .name(self.shapes.as_atom(scope.vars[key.0 as usize])?);
        let pair = [
            Pattern::Equal(Expr::Literal(Literal::Atom(key))),
            value.clone(),
        ];
        Some(Clause {
            patterns: [Pattern::List(
                [Pattern::Tuple(pair.into()), rest.clone()].into(),
            )]
            .into(),
            ..clause.clone()
        })
    }

    /// Whether a map with these pairs may have the entry. This tells structs apart.
    fn may_have(&self, pairs: Shape, (key, pattern): &(Expr, Pattern)) -> bool {
        let Some(key) = key.as_atom() else {
            return true;
        };
        self.shapes.alts(pairs).iter().any(|pair| match pair {
            Alt::Tuple(Some(atom), parts) if parts.len() == 2 => {
                self.shapes.name(*atom) == key && self.fit(pattern, parts[1]) != Fit::Never
            }
            _ => true,
        })
    }

    pub(super) fn may_fit(&self, pattern: &Pattern, alt: &Alt) -> bool {
        self.fit_alt(pattern, alt) != Fit::Never
    }

    /// In a server's main loop, a clause that takes the rest of the messages gets only those.
    fn note_arrival(&mut self, clause: &Clause, subjects: &[Rest<'a>], scope: &mut Scope) {
        let ([subject], [Pattern::Any]) = (subjects, &clause.patterns[..]) else {
            return;
        };
        if self.program.function(scope.function).traits.server_loop {
            let is_unknown = matches!(clause.guards[..], [Expr::Prim(Prim::IsUnknown, _)]);
            let alts = subject.alts.iter();
            let alts =
                alts.filter(|alt| !is_unknown || matches!(alt, Alt::Blob(_) | Alt::Outside { .. }));
            let alts: Alts = alts.cloned().collect();
            scope
                .arrivals
                .push((clause.target, self.shapes.intern(&alts)));
        }
    }

    /// Takes from the subjects what the clause always matches. Gives whether anything is left.
    fn leave_out(
        &mut self,
        clause: &Clause,
        fits: &[Fit],
        is_unguarded: bool,
        subjects: &mut [Rest<'a>],
        scope: &Scope,
    ) -> bool {
        let columns = clause.patterns.iter().zip(subjects.iter()).enumerate();
        let mut doubtful = columns.filter(|(column, _)| fits[*column] != Fit::Always);
        let (column, kept): (usize, Vec<Alt>) =
            match (doubtful.next(), doubtful.next(), &clause.guards[..]) {
                (None, ..) if is_unguarded => return false,
                (Some((column, (pattern, subject))), None, _) if is_unguarded => {
                    let alts = subject.alts.iter();
                    (
                        column,
                        alts.filter(|alt| self.fit_alt(pattern, alt) != Fit::Always)
                            .cloned()
                            .collect(),
                    )
                }
                (None, _, [Expr::Prim(Prim::IsUnknown, tested)]) => {
                    let Expr::Var(var) = tested[0] else {
                        return true;
                    };
                    let tested = self.shapes.alts(scope.vars[var.0 as usize]);
                    let own = clause
                        .patterns
                        .iter()
                        .position(|pattern| *pattern == Pattern::Bind(var));
                    let Some(column) =
                        own.or(subjects.iter().position(|subject| *subject.alts == *tested))
                    else {
                        return true;
                    };
                    let alts = subjects[column].alts.iter();
                    (
                        column,
                        alts.filter(|alt| {
                            !matches!(
                                alt,
                                Alt::Blob(Shape::NONE | Shape::DATA | Shape::NIL)
                                    | Alt::Outside { .. }
                            )
                        })
                        .cloned()
                        .collect(),
                    )
                }
                _ => return true,
            };
        if kept.len() < subjects[column].alts.len() {
            subjects[column] = Rest {
                alts: kept.into(),
                shape: None,
            };
        }
        !subjects[column].alts.is_empty()
    }

    pub(super) fn fit(&self, pattern: &Pattern, shape: Shape) -> Fit {
        if matches!(pattern, Pattern::Any | Pattern::Bind(_)) && shape != Shape::NONE {
            return Fit::Always;
        }
        self.fit_alts(pattern, self.shapes.alts(shape))
    }

    fn fit_alts(&self, pattern: &Pattern, alts: &[Alt]) -> Fit {
        let mut fits = alts.iter().map(|alt| self.fit_alt(pattern, alt));
        let first = fits.next().unwrap_or(Fit::Never);
        if first == Fit::Sometimes || fits.any(|fit| fit != first) {
            Fit::Sometimes
        } else {
            first
        }
    }

    pub(super) fn fit_alt(&self, pattern: &Pattern, alt: &Alt) -> Fit {
        let sometimes = |is_possible: bool| {
            if is_possible {
                Fit::Sometimes
            } else {
                Fit::Never
            }
        };
        let all = |patterns: &[Pattern], parts: &mut dyn Iterator<Item = Shape>| {
            let mut worst = Fit::Always;
            for (pattern, part) in patterns.iter().zip(parts) {
                worst = worst.min(self.fit(pattern, part));
                if worst == Fit::Never {
                    break;
                }
            }
            worst
        };
        match (pattern, alt) {
            (Pattern::Any | Pattern::Bind(_), _) => Fit::Always,
            (Pattern::All(patterns), _) => patterns
                .iter()
                .map(|p| self.fit_alt(p, alt))
                .min()
                .unwrap_or(Fit::Always),
            (_, Alt::Blob(_) | Alt::Outside { .. }) => Fit::Sometimes,
            (Pattern::Equal(Expr::Literal(literal)), _) => match (literal, alt) {
                (Literal::Atom(name), Alt::Atom(atom)) if self.shapes.name(*atom) == *name => {
                    Fit::Always
                }
                (Literal::Nil, Alt::Nil) => Fit::Always,
                (Literal::Atom(_), _) => Fit::Never,
                (Literal::Text(_), Alt::Exact(_) | Alt::List(_)) => Fit::Sometimes,
                _ => sometimes(*alt == Alt::Data),
            },
            (Pattern::Equal(_), _) => Fit::Sometimes,
            (Pattern::Tuple(patterns), Alt::Tuple(_, parts)) if patterns.len() == parts.len() => {
                all(patterns, &mut parts.iter().copied())
            }
            (Pattern::List(patterns), Alt::Exact(_) | Alt::List(_)) => {
                let (rest, first) = patterns.split_last().expect("a list pattern has a tail");
                let is_open = matches!(rest, Pattern::Any | Pattern::Bind(_));
                let is_closed = *rest == Pattern::Equal(Expr::Literal(Literal::Nil));
                let length = match alt {
                    Alt::Exact(items)
                        if items.len() < first.len()
                            || (is_closed && items.len() > first.len()) =>
                    {
                        Fit::Never
                    }
                    Alt::Exact(_) if is_open || is_closed => Fit::Always,
                    _ if is_open && first.len() == 1 => Fit::Always,
                    _ => Fit::Sometimes,
                };
                length.min(all(first, &mut alt.parts().iter().copied().cycle()))
            }
            (Pattern::Map(entries), Alt::Map(pairs)) => {
                sometimes(entries.iter().all(|entry| self.may_have(*pairs, entry)))
            }
            (Pattern::List(_) | Pattern::Bytes(_), Alt::Data) => Fit::Sometimes,
            _ => Fit::Never,
        }
    }

    fn bind(&mut self, pattern: &Pattern, shape: Shape, scope: &mut Scope) {
        match pattern {
            Pattern::Bind(var) => scope.set(*var, shape, &mut self.shapes),
            _ => self.bind_rest(pattern, &mut self.whole(shape), scope),
        }
    }

    fn bind_rest(&mut self, pattern: &Pattern, rest: &mut Rest<'a>, scope: &mut Scope) {
        match pattern {
            Pattern::Any | Pattern::Equal(_) => return,
            Pattern::Bind(var) => return scope.set(*var, self.interned(rest), &mut self.shapes),
            Pattern::Bytes(_) => {
                return pattern
                    .for_each_binding(&mut |var| scope.set(var, Shape::DATA, &mut self.shapes));
            }
            _ => {}
        }
        let fitting: Alts = (rest.alts)
            .iter()
            .filter(|alt| self.fit_alt(pattern, alt) != Fit::Never)
            .cloned()
            .collect();
        let mut narrowed = || match fitting.len() == rest.alts.len() {
            true => self.interned(rest),
            false => self.shapes.intern(&fitting),
        };
        match pattern {
            Pattern::All(patterns) => {
                let shape = narrowed();
                for pattern in patterns {
                    self.bind(pattern, shape, scope);
                }
            }
            Pattern::Map(entries) => {
                let shape = narrowed();
                let own = pairs(&mut self.shapes, shape);
                for (key, pattern) in entries {
                    let key = self.eval(key, scope);
                    let value = self.shapes.look_up(own, key);
                    self.bind(pattern, value, scope);
                }
            }
            Pattern::Tuple(patterns) | Pattern::List(patterns) => {
                let is_list = matches!(pattern, Pattern::List(_));
                for (index, inner) in patterns.iter().enumerate() {
                    if matches!(inner, Pattern::Any | Pattern::Equal(_)) {
                        continue;
                    }
                    let part = self.shapes.project_alts(&fitting, |shapes, alt| match alt {
                        _ if is_list && index + 1 == patterns.len() => tail(shapes, alt, index),
                        Alt::Tuple(_, parts) | Alt::Exact(parts) => parts[index],
                        _ => head(alt),
                    });
                    self.bind(inner, part, scope);
                }
            }
            _ => {}
        }
    }
}
