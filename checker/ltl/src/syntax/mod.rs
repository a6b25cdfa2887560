//! Reads formulas, by precedence climbing. From loosest to tightest: `<->`, `->`, `xor`, `||`, `&&`,
//! `U W R M`, prefix operators, comparisons, `+ -`, `* / % mod`. `->` and `U W R M` group to the right.

mod atoms;
mod lexer;
mod operators;

use indexmap::IndexMap;

use crate::formula::Tree;
use crate::limits::{MAX_ATOMS, MAX_DEPTH};
use crate::{Atom, Formula, Span, Term};
pub(crate) use lexer::is_plain_name;
use lexer::{Token, TokenKind};
use operators::Tokens;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// Empty if the formula ends too early.
    pub span: Span,
    pub message: String,
}

type Parsed<T> = Result<T, SyntaxError>;

fn error<T>(span: Span, message: impl Into<String>) -> Parsed<T> {
    let message = message.into();
    Err(SyntaxError { span, message })
}

pub(crate) fn parse(text: &str, predicates: &[&str], known: &[Atom]) -> Parsed<Formula> {
    let mut parser = Parser::new(text, predicates)?;
    parser.atoms = (known.iter().map(|atom| (atom.to_string(), atom.clone()))).collect();
    let root = parser.formula(0)?;
    if parser.peek().kind != TokenKind::End {
        return parser.expected("an operator");
    }
    let atoms = parser.atoms.into_values().collect();
    Ok(Formula { root, atoms })
}

impl Term {
    /// Reads one term, as the argument of a predicate is read.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let mut parser = Parser::new(text, &[])?;
        parser.in_call = true;
        let term = parser.term(0)?;
        if parser.peek().kind != TokenKind::End {
            return parser.expected("no more");
        }
        Ok(term)
    }
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    predicates: &'a [&'a str],
    position: usize,
    depth: usize,
    /// In the arguments of a predicate, where `m:f/2` is no division.
    in_call: bool,
    /// By canonical spelling.
    atoms: IndexMap<String, Atom>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, predicates: &'a [&'a str]) -> Parsed<Self> {
        Ok(Self {
            tokens: Tokens::new(lexer::tokenize(text)?),
            predicates,
            position: 0,
            depth: 0,
            in_call: false,
            atoms: IndexMap::new(),
        })
    }

    fn formula(&mut self, loosest: u8) -> Parsed<Tree> {
        let mut left = self.operand()?;
        while let Some(operator) = operators::binary(self.peek().text) {
            let (own, of_right_operand) = operators::precedence(operator);
            if own < loosest {
                break;
            }
            self.advance();
            let right = self.nested(|parser| parser.formula(of_right_operand))?;
            left = Tree::Binary(Box::new(left), operator, Box::new(right));
            self.check_depth(left.height())?;
        }
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<Tree> {
        let at = self.position;
        if let Some(operator) = self.tokens.prefix_operator(at) {
            self.advance();
            let operand = self.nested(Self::operand)?;
            return Ok(Tree::Unary(operator, Box::new(operand)));
        }
        if self.peek().text == "(" && !self.tokens.term_continues_after_group(at) {
            self.advance();
            let inner = self.nested(|parser| parser.formula(0))?;
            self.expect(")")?;
            return Ok(inner);
        }
        if let Some(value) = self.tokens.constant(at) {
            self.advance();
            return Ok(Tree::Constant(value));
        }
        if !self.tokens.may_start_atom(at) {
            return self.expected("a formula");
        }
        let atom = self.atom()?;
        let index = self.intern(atom);
        if index >= MAX_ATOMS {
            let message = format!("a formula can have at most {MAX_ATOMS} different atoms");
            return error(self.span_from(at), message);
        }
        Ok(Tree::Atom(index))
    }

    fn intern(&mut self, atom: Atom) -> usize {
        let entry = self.atoms.entry(atom.to_string());
        let index = entry.index();
        entry.or_insert(atom);
        index
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        self.check_depth(0)?;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// A chain such as `a + b + c` grows a deep tree with no recursion here, so its height counts too.
    fn check_depth(&self, height: usize) -> Parsed<()> {
        if self.depth + height > MAX_DEPTH {
            let message = format!("the formula is nested more than {MAX_DEPTH} levels deep");
            return error(self.span_from(self.position - 1), message);
        }
        Ok(())
    }

    fn peek(&self) -> &Token<'a> {
        self.tokens.get(self.position)
    }

    fn advance(&mut self) -> Span {
        let span = self.peek().span.clone();
        self.position += 1;
        span
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.peek().text == symbol;
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) {
            return Ok(());
        }
        self.expected(&format!("`{symbol}`"))
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        let token = self.peek();
        let message = match token.kind {
            TokenKind::End => format!("expected {what}, but the formula ends"),
            _ => format!("expected {what}, found `{}`", token.text),
        };
        error(token.span.clone(), message)
    }

    /// From the token at `first` to the last one read.
    fn span_from(&self, first: usize) -> Span {
        self.tokens.get(first).span.start..self.tokens.get(self.position - 1).span.end
    }
}
