//! Runs tree-sitter, and keeps a syntax error from spreading beyond its function.

use std::cell::RefCell;
use std::ops::Range;

use deadlock_beam::tree::Extent;
use deadlock_model::{GapKind, Name};
use tree_sitter::{Parser, Tree};

use super::convert::{Converter, LOST_BODY};
use super::draft::{Draft, Edit};
use super::{Ast, Form, layout};

pub(crate) struct Parsed {
    pub root: Ast,
    /// The syntax errors that the tree does not show, each with its description.
    pub errors: Vec<(Extent, &'static str)>,
    /// The functions that have lost a clause to one.
    pub damaged: Vec<Name>,
}

impl Parsed {
    pub fn first_error(&self) -> Option<Extent> {
        fn inside(code: &Ast) -> Option<Extent> {
            match code.form {
                Form::Unreadable(GapKind::Syntax, _) => Some(code.extent),
                _ => code.children().iter().find_map(inside),
            }
        }
        let errors = self.errors.iter().map(|error| error.0);
        errors
            .chain(inside(&self.root))
            .min_by_key(|extent| extent.start)
    }
}

fn tree(text: &[u8]) -> Tree {
    thread_local! {
        static PARSER: RefCell<Parser> = {
            let mut parser = Parser::new();
            let grammar = tree_sitter_elixir::LANGUAGE.into();
            parser.set_language(&grammar).expect("the grammar suits the runtime");
            RefCell::new(parser)
        };
    }
    PARSER
        .with_borrow_mut(|parser| parser.parse(text, None))
        .expect("nothing cancels a parse")
}

pub(crate) fn parse_and_drop(text: &str) {
    tree(text.as_bytes());
}

/// The grammar can read `info` at the start of a line as `in fo`, so it gets another first letter.
fn disambiguated(text: &str) -> Vec<u8> {
    let (mut bytes, mut offset) = (text.as_bytes().to_vec(), 0);
    for line in text.split_inclusive('\n') {
        let code = line.trim_ascii_start();
        let rest = ["and", "in", "or", "when"]
            .iter()
            .find_map(|text| code.strip_prefix(text));
        if rest.is_some_and(|text| {
            text.starts_with(|character: char| {
                character.is_alphanumeric() || "_?".contains(character)
            })
        }) {
            bytes[offset + line.len() - code.len()] = b'x';
        }
        offset += line.len();
    }
    bytes
}

/// The code of the edited text, and whether that is free of errors.
fn attempt(text: &str, edits: Vec<Edit>) -> (Ast, bool) {
    let draft = Draft::new(text, edits);
    let tree = tree(&disambiguated(&draft.text));
    let root = tree.root_node();
    (
        Converter::new(&draft, root).convert(root),
        !root.has_error(),
    )
}

pub(crate) fn parse(text: &str) -> Parsed {
    let lines = layout::lines(text);
    let prose = layout::prose(&lines).into_iter().map(|range| (range, ""));
    // A wrong cut shows as an error.
    let (root, is_intact) = match attempt(text, prose.collect()) {
        (_, false) => attempt(text, Vec::new()),
        intact => intact,
    };
    let whole = Parsed {
        root,
        errors: Vec::new(),
        damaged: Vec::new(),
    };
    match is_intact {
        true => whole,
        false => repaired(text, &lines).unwrap_or(whole),
    }
}

fn is_inside(clauses: &[layout::Clause], place: usize) -> bool {
    let next = clauses.partition_point(|clause| clause.range.end <= place);
    clauses
        .get(next)
        .is_some_and(|clause| clause.range.start < place)
}

/// With the `end`s that the indentation calls for, or else without the bodies of broken functions.
fn repaired(text: &str, lines: &[layout::Line]) -> Option<Parsed> {
    let is_broken = |code: &str| tree(&disambiguated(code)).root_node().has_error();
    let (broken, intact): (Vec<_>, Vec<_>) = (layout::clauses(text, lines).into_iter())
        .partition(|clause| is_broken(&text[clause.range.clone()]));
    // A clause that parses is only indented oddly.
    let mut ends = layout::missing_ends(lines);
    ends.retain(|end| !is_inside(&intact, end.0.start));
    let extent = |range: &Range<usize>| Extent {
        start: range.start as u32,
        end: range.end as u32,
    };
    let with = |ends: &[(Range<usize>, usize)], clauses: &[layout::Clause]| {
        let (mut edits, mut errors) = (Vec::new(), Vec::new());
        for clause in clauses {
            let has_head =
                |end: &usize| !is_broken(&[&text[clause.range.start..*end], LOST_BODY].concat());
            edits.push(match clause.head_end.filter(has_head) {
                Some(end) => (end..clause.range.end, LOST_BODY),
                None => (clause.range.clone(), ""),
            });
            errors.push((extent(&clause.range), "The function has a syntax error."));
        }
        for (keyword, at) in ends
            .iter()
            .filter(|end| !is_inside(clauses, end.0.start) && !is_inside(clauses, end.1))
        {
            edits.push((*at..*at, "\nend"));
            errors.push((
                extent(keyword),
                "This `do` has no `end`. One is assumed where its indentation stops.",
            ));
        }
        let (root, is_intact) = attempt(text, edits);
        let damaged = clauses.iter().map(|clause| clause.name).collect();
        (
            Parsed {
                root,
                errors,
                damaged,
            },
            is_intact,
        )
    };
    let mut repairs = [(&ends[..], &[][..]), (&[], &broken), (&ends, &broken)].into_iter();
    let intact = repairs.find_map(|repair| Some(with(repair.0, repair.1)).filter(|pair| pair.1));
    Some(
        intact
            .or_else(|| (!broken.is_empty()).then(|| with(&[], &broken)))?
            .0,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each leaf in its place, except for what prose leaves or moves: an empty block, and the key of a block.
    fn forms(code: &Ast) -> Vec<(Form, u32)> {
        let own = (code.form != Form::Block && code.size == 1 && !code.is_atom("do"))
            .then(|| (code.form.clone(), code.extent.start));
        own.into_iter()
            .chain(code.children().iter().flat_map(forms))
            .collect()
    }

    #[test]
    fn prose_is_cut_without_moving_the_code() {
        let text = "# A comment.
defmodule Shop do
  @moduledoc ~S\"\"\"
  def not_code, do: 1
  \"\"\"
  @type t ::
          :open
          | :closed
  @spec name(t) :: String.t()
  def name(state) do
    \"\"\"
    # Text.
    @spec text :: t
    \"\"\" <> \"a
    #{state}\"
  end
end
";
        let cuts = layout::prose(&layout::lines(text)).into_iter();
        let words = Vec::from_iter(cuts.map(|cut| text[cut].split(' ').next().unwrap()));
        assert_eq!(words, ["#", "@moduledoc", "@type", "@spec"]);
        assert_eq!(
            forms(&parse(text).root),
            forms(&attempt(text, Vec::new()).0)
        );
    }
}
