//! Reads atoms, and the terms and paths in them.

use super::lexer::TokenKind;
use super::{Parsed, Parser, error, operators};
use crate::{Atom, Name, Segment, SegmentKind, Term, TermKind};

impl Parser<'_> {
    pub(super) fn atom(&mut self) -> Parsed<Atom> {
        let next = self.position + 1;
        if self.predicates.contains(&self.peek().text)
            && self.tokens.get(next).text == "("
            && !self.tokens.term_continues_after_group(next)
        {
            return self.call();
        }
        let left = self.term(0)?;
        let Some(comparison) = operators::comparison(self.peek().text) else {
            return match left.kind {
                TermKind::Path(_) => Ok(Atom::Truth(left)),
                _ => error(
                    left.span,
                    "a number is not true or false: compare it with something",
                ),
            };
        };
        self.advance();
        Ok(Atom::Compare(left, comparison, self.term(0)?))
    }

    fn call(&mut self) -> Parsed<Atom> {
        let name = Name {
            text: self.peek().text.to_owned(),
            span: self.advance(),
        };
        self.expect("(")?;
        self.in_call = true;
        let args = if self.eat(")") {
            Vec::new()
        } else {
            self.terms_until(")")?
        };
        self.in_call = false;
        Ok(Atom::Call { name, args })
    }

    fn terms_until(&mut self, closer: &str) -> Parsed<Vec<Term>> {
        let mut terms = Vec::new();
        loop {
            terms.push(self.nested(|parser| parser.term(0))?);
            if !self.eat(",") {
                self.expect(closer)?;
                return Ok(terms);
            }
        }
    }

    pub(super) fn term(&mut self, loosest: u8) -> Parsed<Term> {
        let first = self.position;
        let mut left = self.factor()?;
        while let Some((operator, precedence)) = operators::arithmetic(self.peek().text)
            && precedence >= loosest
        {
            self.advance();
            let right = self.nested(|parser| parser.term(precedence + 1))?;
            let kind = TermKind::Binary(Box::new(left), operator, Box::new(right));
            left = Term {
                kind,
                span: self.span_from(first),
            };
            self.check_depth(left.height())?;
        }
        Ok(left)
    }

    fn factor(&mut self) -> Parsed<Term> {
        let first = self.position;
        if self.eat("(") {
            let inner = self.nested(|parser| parser.term(0))?;
            self.expect(")")?;
            return Ok(inner);
        }
        let kind = if self.eat("-") {
            TermKind::Negate(Box::new(self.nested(Self::factor)?))
        } else if let TokenKind::Int(value) = self.peek().kind {
            self.advance();
            TermKind::Int(value)
        } else {
            TermKind::Path(self.path()?)
        };
        Ok(Term {
            kind,
            span: self.span_from(first),
        })
    }

    fn path(&mut self) -> Parsed<Vec<Segment>> {
        let mut segments = vec![self.name(SegmentKind::Name, "a name or a number")?];
        let index = |term: Term| Segment {
            span: term.span.clone(),
            kind: SegmentKind::Index(term),
        };
        loop {
            if self.eat(".") {
                segments.push(self.name(SegmentKind::Name, "a name")?);
            } else if self.eat(":") {
                segments.push(self.name(SegmentKind::Function, "the name of a function")?);
                if self.in_call && self.eat("/") {
                    segments.push(self.count(SegmentKind::Arity, "an arity")?);
                }
            } else if self.eat("#") {
                segments.push(self.count(SegmentKind::Instance, "the number of an instance")?);
            } else if self.eat("[") {
                segments.extend(self.terms_until("]")?.into_iter().map(index));
            } else if self.eat("(") {
                segments.extend(self.terms_until(")")?.into_iter().map(index));
            } else {
                return Ok(segments);
            }
        }
    }

    fn name(&mut self, kind: fn(String) -> SegmentKind, what: &str) -> Parsed<Segment> {
        let first = self.position;
        let mut text = match &self.peek().kind {
            TokenKind::Word => self.peek().text.to_owned(),
            TokenKind::Quoted(name) => name.clone(),
            _ => return self.expected(what),
        };
        // The `Fd` of `done(Fd)` looked like a fused prefix, but a term holds no operators.
        while self.tokens.is_glued_to_next(self.position) {
            self.advance();
            text += self.peek().text;
        }
        self.advance();
        Ok(Segment {
            kind: kind(text),
            span: self.span_from(first),
        })
    }

    fn count(&mut self, kind: fn(u32) -> SegmentKind, what: &str) -> Parsed<Segment> {
        if let TokenKind::Int(value) = self.peek().kind
            && let Ok(count) = u32::try_from(value)
        {
            return Ok(Segment {
                kind: kind(count),
                span: self.advance(),
            });
        }
        self.expected(what)
    }
}
