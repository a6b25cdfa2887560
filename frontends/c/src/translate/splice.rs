//! Prints tokens as source, with the uses of shared memory replaced.

use deadlock_model::Span;

use crate::lower::{Sharing, Use};
use crate::preprocess::lexer::Token;
use crate::sources::Sources;
use crate::syntax::Extent;

pub(super) struct Splicer<'a> {
    pub sources: &'a Sources,
    pub tokens: &'a [Token],
    pub sharing: &'a Sharing,
}

impl Splicer<'_> {
    /// All but the models of the library, which come first.
    pub fn program(&self) -> String {
        let is_model = |token: &&Token| self.sources.file(token.span.file).built_in;
        let first = self.tokens.iter().take_while(is_model).count();
        self.rewritten(Extent {
            first,
            last: self.tokens.len() - 1,
        })
    }

    pub fn rewritten(&self, at: Extent) -> String {
        self.print(at, &|_| true)
    }

    /// The object itself, where the same extent is also a read of it.
    pub fn designated(&self, at: Extent) -> String {
        self.print(at, &|extent| extent != at)
    }

    pub fn verbatim(&self, at: Extent) -> String {
        self.print(at, &|_| false)
    }

    fn print(&self, at: Extent, is_replaced: &dyn Fn(Extent) -> bool) -> String {
        let (mut text, mut first) = (String::new(), at.first);
        while first <= at.last {
            let token = &self.tokens[first];
            let starting_here = self
                .sharing
                .uses
                .range(Extent { first, last: first }..=Extent { first, ..at });
            let widest: Option<(&Extent, &Use)> =
                starting_here.rev().find(|pair| is_replaced(*pair.0));
            let piece = widest.map_or_else(
                || token.text.to_string(),
                |(at, usage)| self.replacement(*at, usage),
            );
            if first > at.first {
                self.separate(&mut text, first, &piece);
            }
            text.push_str(&piece);
            if first == self.sharing.entry_brace {
                text.push_str("\n\t__ra_start();");
            }
            first = widest.map_or(first, |pair| pair.0.last) + 1;
        }
        text
    }

    /// Keeps the lines of the source and their indentation, and keeps tokens from running together.
    fn separate(&self, text: &mut String, index: usize, next: &str) {
        let (before, span) = (self.tokens[index - 1].span, self.tokens[index].span);
        let is_word = |c: char| c.is_alphanumeric() || "_$.".contains(c);
        let is_sign = |c: char| "+-*/%&|^<>=!".contains(c);
        if before.file != span.file {
            text.push('\n');
        } else if before.end <= span.start
            && let between = self.sources.text(Span {
                start: before.end,
                end: span.start,
                ..span
            })
            && let Some((earlier, line)) = between.rsplit_once('\n')
        {
            text.push_str(if earlier.contains('\n') { "\n\n" } else { "\n" });
            text.extend(line.chars().take_while(|c| " \t".contains(*c)));
            return;
        }
        let is_touching = before.end == span.start && next == self.tokens[index].text;
        let would_join = (text.ends_with(is_word) && next.starts_with(is_word))
            || (text.ends_with(is_sign) && next.starts_with(is_sign));
        if self.tokens[index].follows_space || (would_join && !is_touching) {
            text.push(' ');
        }
    }
}
