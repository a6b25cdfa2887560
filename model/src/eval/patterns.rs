//! Patterns and guards.

use super::{Eval, Evaluator, Imprecision, Stop};
use crate::{
    Clause, Expr, Kinds, Literal, Origin, Pattern, Prim, Question, Segment, SegmentKind, Term,
    Value,
};

/// The clause at which a selection has stopped for a question. The answer cannot revive an earlier
/// one, so the selection goes on from here.
#[derive(Clone, Copy, Default)]
pub struct ClauseCursor {
    clause: usize,
    serial: u32,
    consulted: Option<Origin>,
    imprecision: Option<Imprecision>,
}

impl Evaluator<'_> {
    /// The first clause that accepts the subjects, with its variables bound.
    pub fn select<'c>(
        &mut self,
        clauses: &'c [Clause],
        subjects: &[Value],
        vars: &mut [Value],
    ) -> Eval<Option<&'c Clause>> {
        self.select_from(&mut ClauseCursor::default(), clauses, subjects, vars)
    }

    pub fn select_from<'c>(
        &mut self,
        cursor: &mut ClauseCursor,
        clauses: &'c [Clause],
        subjects: &[Value],
        vars: &mut [Value],
    ) -> Eval<Option<&'c Clause>> {
        if cursor.clause > 0 {
            self.supply.next = self.supply.next.max(cursor.serial);
            (self.consulted, self.imprecision) = (cursor.consulted, cursor.imprecision);
        }
        for (index, clause) in clauses.iter().enumerate().skip(cursor.clause) {
            let parts = || clause.patterns.iter().zip(subjects.iter().copied());
            // A plain mismatch further right saves the questions about what comes before it.
            if parts().any(|(pattern, subject)| self.plainly_differs(pattern, subject)) {
                continue;
            }
            *cursor = ClauseCursor {
                clause: index,
                serial: self.supply.next,
                consulted: self.consulted,
                imprecision: self.imprecision,
            };
            if self.matches_all(parts(), vars)? && self.guards_hold(&clause.guards, vars)? {
                return Ok(Some(clause));
            }
        }
        Ok(None)
    }

    fn plainly_differs(&self, pattern: &Pattern, value: Value) -> bool {
        match (pattern, self.heap.term(value)) {
            (_, Term::Unknown(_)) => false,
            (Pattern::Equal(Expr::Literal(crate::Literal::Atom(name))), term) => {
                *term != Term::Atom(*name)
            }
            (Pattern::Tuple(patterns), Term::Tuple(parts)) if patterns.len() == parts.len() => {
                patterns
                    .iter()
                    .zip(parts.iter())
                    .any(|(pattern, part)| self.plainly_differs(pattern, *part))
            }
            (Pattern::Tuple(_), _) => true,
            (Pattern::All(patterns), _) => patterns
                .iter()
                .any(|pattern| self.plainly_differs(pattern, value)),
            _ => false,
        }
    }

    fn guards_hold(&mut self, guards: &[Expr], vars: &[Value]) -> Eval<bool> {
        for guard in guards {
            match self.eval(guard, vars).and_then(|value| self.is_true(value)) {
                Ok(false) | Err(Stop::Fault) => {}
                decided => return decided,
            }
        }
        Ok(guards.is_empty())
    }

    fn matches_all<'p>(
        &mut self,
        parts: impl Iterator<Item = (&'p Pattern, Value)>,
        vars: &mut [Value],
    ) -> Eval<bool> {
        for (pattern, value) in parts {
            match self.matches(pattern, value, vars) {
                Ok(true) => {}
                Err(Stop::Fault) => return Ok(false),
                other => return other,
            }
        }
        Ok(true)
    }

    fn matches(&mut self, pattern: &Pattern, value: Value, vars: &mut [Value]) -> Eval<bool> {
        match pattern {
            Pattern::Any => Ok(true),
            Pattern::Bind(var) => {
                vars[var.0 as usize] = value;
                Ok(true)
            }
            Pattern::Equal(expr) => {
                let expected = self.eval(expr, vars)?;
                self.equal(expected, value)
            }
            Pattern::Tuple(patterns) => self.matches_tuple(patterns, value, vars),
            Pattern::List(patterns) => {
                let Some((tail_pattern, heads)) = patterns.split_last() else {
                    return Ok(false);
                };
                let mut rest = value;
                let is_closed = *tail_pattern == Pattern::Equal(Expr::Literal(Literal::Nil));
                let unbounded = |stop| match stop {
                    Stop::Ask(Question::Kind(list, Kinds::CONS))
                        if is_closed && heads.len() > 1 =>
                    {
                        Stop::Ask(Question::Element(list))
                    }
                    _ => stop,
                };
                for pattern in heads {
                    match self.uncons(rest).map_err(unbounded)? {
                        Some((head, tail)) if self.matches(pattern, head, vars)? => rest = tail,
                        _ => return Ok(false),
                    }
                }
                self.matches(tail_pattern, rest, vars)
            }
            Pattern::Map(entries) => {
                if !self.is_kind(value, Kinds::MAP)? {
                    return Ok(false);
                }
                let map = self.resolve(value);
                for (key, pattern) in entries {
                    let key = self.eval(key, vars)?;
                    match self.map_find(key, map, false)? {
                        Some(found) if self.matches(pattern, found, vars)? => {}
                        _ => return Ok(false),
                    }
                }
                Ok(true)
            }
            Pattern::Bytes(segments) => {
                Ok(self.is_kind(value, Kinds::BYTES)?
                    && self.matches_bytes(segments, value, vars)?)
            }
            Pattern::All(patterns) => {
                self.matches_all(patterns.iter().map(|pattern| (pattern, value)), vars)
            }
        }
    }

    fn matches_tuple(
        &mut self,
        patterns: &[Pattern],
        value: Value,
        vars: &mut [Value],
    ) -> Eval<bool> {
        let value = self.resolve(value);
        if !self.heap.is_unknown(value) {
            let Some(parts) = self.tuple_parts(value, patterns.len())? else {
                return Ok(false);
            };
            return self.matches_all(patterns.iter().zip(parts.iter().copied()), vars);
        }
        if !self.is_tuple_of(value, patterns.len())? {
            return Ok(false);
        }
        // Most of a record's pattern is wildcards, which need no symbol.
        for (index, pattern) in patterns
            .iter()
            .enumerate()
            .filter(|(_, pattern)| **pattern != Pattern::Any)
        {
            let part = self.unknown_element(value, index);
            if !self.matches(pattern, part, vars)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn matches_bytes(
        &mut self,
        segments: &[Segment],
        value: Value,
        vars: &mut [Value],
    ) -> Eval<bool> {
        let value = self.resolve(value);
        if let Term::Bytes(bytes) = self.heap.term(value).clone()
            && let Some(matched) = self.matches_known_bytes(segments, &bytes, vars)?
        {
            return Ok(matched);
        }
        let layout = self.heap.int(segments.len() as i64);
        let fits = self.heap.applied(Prim::MapHas, &[layout, value]);
        if !self.is_true(fits)? {
            return Ok(false);
        }
        for segment in segments {
            // Fresh, since another layout would cut the same bytes differently.
            let part = self.supply.unknown(self.heap, Origin::Plain);
            if !self.matches(&segment.pattern, part, vars)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `None` if a segment is not whole bytes in a plain encoding.
    fn matches_known_bytes(
        &mut self,
        segments: &[Segment],
        mut bytes: &[u8],
        vars: &mut [Value],
    ) -> Eval<Option<bool>> {
        for segment in segments {
            let size = match &segment.bits {
                None => bytes.len(),
                Some(bits) => match self.eval(bits, vars).map(|bits| self.heap.as_int(bits))? {
                    Some(bits) if bits >= 0 && bits % 8 == 0 => bits as usize / 8,
                    _ => return Ok(None),
                },
            };
            let Some((taken, rest)) = bytes.split_at_checked(size) else {
                return Ok(Some(false));
            };
            let part = match segment.kind {
                SegmentKind::Bytes => Term::Bytes(taken.into()),
                SegmentKind::Int if size < 8 => Term::Int(
                    taken
                        .iter()
                        .fold(0, |sum, byte| sum << 8 | i64::from(*byte)),
                ),
                _ => return Ok(None),
            };
            let part = self.heap.make(part);
            if !self.matches(&segment.pattern, part, vars)? {
                return Ok(Some(false));
            }
            bytes = rest;
        }
        Ok(Some(bytes.is_empty()))
    }
}
