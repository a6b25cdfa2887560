//! Reads the parts of a litmus test that are not C.

use deadlock_model::{Name, Span};

use super::Quantifier;
use super::formula::{Cell, Formula};
use crate::bounds::MAX_DEPTH;
use crate::literals;
use crate::lower::Datum;
use crate::preprocess::lexer::{Token, TokenKind, lex};
use crate::sources::{Outcome, Sources, refuse};

pub(super) struct Test {
    pub name: String,
    pub initial: Vec<(Cell, Datum)>,
    /// The threads, as C functions.
    pub tokens: Vec<Token>,
    pub locations: Vec<Cell>,
    pub filter: Option<Formula>,
    pub quantifier: Quantifier,
    pub condition: Formula,
}

pub(super) fn read(text: &str) -> Outcome<Test> {
    let mut reader = Reader {
        text,
        rest: text,
        threads: None,
    };
    let (name, initial) = (reader.header()?, reader.initial_state()?);
    let tokens = reader.threads()?;
    let (mut locations, mut filter) = (Vec::new(), None);
    loop {
        if reader.take("locations") {
            reader.expect("[")?;
            while !reader.take("]") {
                locations.push(reader.cell()?);
                reader.take(";");
            }
        } else if reader.take("filter") {
            filter = Some(reader.formula(0)?);
        } else {
            break;
        }
    }
    let (quantifier, condition) = reader.condition()?;
    Ok(Test {
        name,
        initial,
        tokens,
        locations,
        filter,
        quantifier,
        condition,
    })
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    /// How many there are, once they have been read.
    threads: Option<usize>,
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl<'a> Reader<'a> {
    fn here(&self) -> Span {
        let start = (self.text.len() - self.rest.len()).min(self.text.trim_end().len()) as u32;
        Span {
            file: Sources::MAIN,
            start,
            end: start,
        }
    }

    fn expected<T>(&self, what: &str) -> Outcome<T> {
        refuse(self.here(), format!("syntax error: expected {what}"))
    }

    /// What follows any blanks and comments. A comment that never ends is left to fail as syntax.
    fn ahead(&mut self) -> &'a str {
        loop {
            self.rest = self.rest.trim_start();
            let after = match self.rest.as_bytes() {
                [b'(', b'*', ..] => after_nested_comment(self.rest),
                [b'/', b'*', ..] => self.rest[2..].split_once("*/").map(|parts| parts.1),
                [b'/', b'/', ..] => Some(self.rest.split_once('\n').map_or("", |parts| parts.1)),
                _ => None,
            };
            match after {
                Some(after) => self.rest = after,
                None => return self.rest,
            }
        }
    }

    fn take(&mut self, text: &str) -> bool {
        let after = self.ahead().strip_prefix(text);
        let after =
            after.filter(|after| !(text.ends_with(is_in_word) && after.starts_with(is_in_word)));
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn expect(&mut self, text: &str) -> Outcome<()> {
        if self.take(text) {
            Ok(())
        } else {
            self.expected(&format!("`{text}`"))
        }
    }

    fn take_while(&mut self, is_inside: impl Fn(char) -> bool) -> &'a str {
        let rest = self.ahead();
        let taken;
        (taken, self.rest) = rest.split_at(rest.find(|c| !is_inside(c)).unwrap_or(rest.len()));
        taken
    }

    fn name(&mut self) -> Outcome<Name> {
        match self.take_while(is_in_word) {
            "" => self.expected("a name"),
            word => Ok(word.into()),
        }
    }

    /// The name, after which come descriptions up to the initial state.
    fn header(&mut self) -> Outcome<String> {
        if !self.take("C") {
            return refuse(
                self.here(),
                "only C litmus tests are read, which start with `C NAME`",
            );
        }
        let name = self.take_while(|c| !c.is_whitespace() && c != '{');
        if name.is_empty() {
            return self.expected("the name of the test");
        }
        while !self.take("{") {
            let end = match self.rest.as_bytes() {
                [] => None,
                [b'"', ..] => self.rest[1..].find('"').map(|end| end + 2),
                _ => self.rest.find('\n'),
            };
            match end {
                Some(end) => self.rest = &self.rest[end..],
                None => return self.expected("the initial state, in braces"),
            }
        }
        Ok(name.strip_suffix(".litmus").unwrap_or(name).into())
    }

    fn initial_state(&mut self) -> Outcome<Vec<(Cell, Datum)>> {
        let mut initial = Vec::new();
        while !self.take("}") {
            if self.take(";") {
                continue;
            }
            // All words but the last are a type.
            let mut cell = self.cell()?;
            while self.ahead().starts_with(|c| is_in_word(c) || c == '*') {
                while self.take("*") {}
                cell = self.cell()?;
            }
            if self.ahead().starts_with('[') {
                return refuse(self.here(), "arrays are not supported in a litmus test");
            }
            initial.push((
                cell,
                if self.take("=") {
                    self.datum()?
                } else {
                    Datum::Integer(0)
                },
            ));
            if !self.ahead().starts_with('}') {
                self.expect(";")?;
            }
        }
        self.take(";");
        Ok(initial)
    }

    fn cell(&mut self) -> Outcome<Cell> {
        if self.take("[") {
            let name = self.name()?;
            return self.expect("]").map(|()| Cell::Variable(name));
        }
        let name = self.name()?;
        if !self.take(":") {
            return Ok(Cell::Variable(name));
        }
        match name.trim_start_matches('P').parse() {
            Ok(thread) if self.threads.is_none_or(|count| thread < count) => {
                Ok(Cell::Register(thread, self.name()?))
            }
            _ => refuse(self.here(), format!("there is no thread {name}")),
        }
    }

    fn datum(&mut self) -> Outcome<Datum> {
        if self.take("ATOMIC_INIT(") || self.take("ATOMIC_VAR_INIT(") {
            let datum = self.plain_datum()?;
            return self.expect(")").map(|()| datum);
        }
        self.plain_datum()
    }

    fn plain_datum(&mut self) -> Outcome<Datum> {
        let is_negative = self.take("-");
        if !is_negative && !self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            self.take("&");
            return self.name().map(Datum::AddressOf);
        }
        match literals::integer(self.take_while(is_in_word)) {
            Ok((value, _)) => Ok(Datum::Integer(if is_negative {
                value.wrapping_neg()
            } else {
                value
            })),
            Err(reason) => refuse(self.here(), reason),
        }
    }

    fn threads(&mut self) -> Outcome<Vec<Token>> {
        let (mut tokens, mut count) = (Vec::new(), 0);
        loop {
            self.take("void");
            let is_thread = self
                .ahead()
                .strip_prefix('P')
                .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
            if count > 0 && !is_thread {
                self.threads = Some(count);
                return Ok(tokens);
            }
            let (origin, source) = (self.here(), self.rest);
            self.expect(&format!("P{count}"))?;
            let Some(length) = function_length(source) else {
                return refuse(origin, "the body of this thread lacks a `}`");
            };
            let own = lex(&source[..length], origin)?;
            tokens.push(Token {
                kind: TokenKind::Word,
                text: "void".into(),
                ..own[0]
            });
            tokens.extend(own);
            (self.rest, count) = (&source[length..], count + 1);
        }
    }

    fn condition(&mut self) -> Outcome<(Quantifier, Formula)> {
        if self.ahead().is_empty() {
            return Ok((Quantifier::ForAll, Formula::All(Vec::new())));
        }
        let quantifier = if self.take("forall") {
            Quantifier::ForAll
        } else if self.take("exists") {
            Quantifier::Exists
        } else if (self.take("~") || self.take("not")) && self.take("exists") {
            Quantifier::NotExists
        } else {
            return self.expected("`exists`, `~exists` or `forall`");
        };
        let formula = self.formula(0)?;
        self.take(";");
        if !self.ahead().is_empty() {
            return self.expected("the end of the test");
        }
        Ok((quantifier, formula))
    }

    fn formula(&mut self, depth: usize) -> Outcome<Formula> {
        let conjunction =
            |this: &mut Self| this.list("/\\", Formula::All, |this| this.literal(depth));
        let premise = self.list("\\/", Formula::Any, conjunction)?;
        if self.take("=>") {
            return Ok(Formula::Implies(Box::new([
                premise,
                self.formula(depth + 1)?,
            ])));
        }
        Ok(premise)
    }

    fn list(
        &mut self,
        sign: &str,
        make: fn(Vec<Formula>) -> Formula,
        part: impl Fn(&mut Self) -> Outcome<Formula>,
    ) -> Outcome<Formula> {
        let mut parts = vec![part(self)?];
        while self.take(sign) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 {
            parts.remove(0)
        } else {
            make(parts)
        })
    }

    fn literal(&mut self, depth: usize) -> Outcome<Formula> {
        if depth > MAX_DEPTH {
            return refuse(self.here(), "this condition is nested too deeply");
        }
        if self.take("~") || self.take("not") {
            return Ok(Formula::Not(Box::new(self.literal(depth + 1)?)));
        }
        if self.take("(") {
            let inner = self.formula(depth + 1)?;
            return self.expect(")").map(|()| inner);
        }
        if self.take("true") {
            return Ok(Formula::All(Vec::new()));
        }
        if self.take("false") {
            return Ok(Formula::Any(Vec::new()));
        }
        let cell = self.cell()?;
        let is_negated = self.take("!=") || self.take("<>");
        if !is_negated && !self.take("==") {
            self.expect("=")?;
        }
        let is_cell = self.ahead().starts_with('[')
            || self.rest.trim_start_matches(is_in_word).starts_with(':');
        let atom = if is_cell {
            Formula::Same(cell, self.cell()?)
        } else {
            Formula::Is(cell, self.datum()?)
        };
        Ok(if is_negated {
            Formula::Not(Box::new(atom))
        } else {
            atom
        })
    }
}

fn after_nested_comment(text: &str) -> Option<&str> {
    let (mut depth, mut index) = (0, 0);
    loop {
        match text.as_bytes().get(index..index + 2)? {
            b"(*" => (depth, index) = (depth + 1, index + 2),
            b"*)" if depth == 1 => return Some(&text[index + 2..]),
            b"*)" => (depth, index) = (depth - 1, index + 2),
            _ => index += 1,
        }
    }
}

/// Up to the brace that closes the first one.
fn function_length(text: &str) -> Option<usize> {
    let (mut depth, mut index) = (0, 0);
    loop {
        match &text.as_bytes()[index..] {
            [] => return None,
            [b'}', ..] if depth <= 1 => return Some(index + 1),
            [b'}', ..] => depth -= 1,
            [b'{', ..] => depth += 1,
            [b'/', b'/', ..] => index += text[index..].find('\n')?,
            [b'/', b'*', ..] => index += text[index + 2..].find("*/")? + 3,
            _ => {}
        }
        index += 1;
    }
}
