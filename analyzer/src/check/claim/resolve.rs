//! Turns the atoms of a claim into what a search watches.

use deadlock_checker::{self as checker, Group, Question, Watch};
use deadlock_ltl::{Atom, Segment, SegmentKind, Span, Term, TermKind};
use deadlock_model::{FunctionId, Name, Program};

use super::Parsed;
use super::places::{self, CodeTarget};
use crate::ClaimError;
use crate::input::claim_error::{Checked, Mistake, Text};

/// What the names of a claim depend on, besides the code.
pub(crate) struct Context {
    pub entry: FunctionId,
    /// The names under which processes can be registered.
    pub registered: Vec<Name>,
    pub is_timed: bool,
}

pub(crate) struct Resolved {
    pub watch: Watch,
    /// For each group, the error to give if no run has such a process.
    pub absences: Vec<ClaimError>,
}

pub(super) struct Resolver<'a> {
    pub program: &'a Program,
    pub context: &'a Context,
    /// Each with its name as written, and where that is.
    pub groups: Vec<(Group, String, Span)>,
    /// The place of each `at`, in order.
    spots: Vec<CodeTarget>,
}

/// Gives the program the pauses that the claim needs.
pub(crate) fn resolve(
    parsed: &Parsed,
    program: &mut Program,
    context: &Context,
) -> Result<Resolved, ClaimError> {
    let mut resolver = Resolver {
        program,
        context,
        groups: Vec::new(),
        spots: Vec::new(),
    };
    let (mut watch, mut absences) = (Watch::default(), Vec::new());
    let mut note_groups = |resolver: &Resolver, text: &Text| {
        for (_, name, span) in &resolver.groups[absences.len()..] {
            let message = format!("no run of the program has a process `{name}`");
            absences.push(text.error(Mistake::new(span, message)));
        }
    };
    for (atom, text) in &parsed.atoms {
        let question = resolver
            .question(atom)
            .map_err(|mistake| text.error(mistake))?;
        note_groups(&resolver, text);
        let text = atom.to_string();
        watch.atoms.push(checker::Atom { text, question });
    }
    if let Some((term, text)) = &parsed.helpful {
        watch.helpful = Some(
            resolver
                .process(term)
                .map_err(|mistake| text.error(mistake))?,
        );
        note_groups(&resolver, text);
    }
    let Resolver { groups, spots, .. } = resolver;
    watch.groups = groups.into_iter().map(|group| group.0).collect();
    places::locate(program, &mut watch, &spots);
    Ok(Resolved { watch, absences })
}

impl Resolver<'_> {
    fn question(&mut self, atom: &Atom) -> Checked<Question> {
        let (name, args) = match atom {
            Atom::Compare(left, comparison, right) => {
                return self.comparison(left, *comparison, right);
            }
            Atom::Truth(term) => return self.truth(term),
            Atom::Call { name, args } => (name, &args[..]),
        };
        let complaint = match (name.text.as_str(), args) {
            ("done", [process]) => return Ok(Question::Done(self.process(process)?)),
            ("at", [process, place]) => {
                let (group, spot) = (self.process(process)?, self.spot(place)?);
                self.spots.push(spot);
                return Ok(Question::Within(group, Vec::new()));
            }
            ("done", _) => "`done` takes one process, as in done(Task)",
            ("at", _) => "`at` takes a process and a label or a function, as in at(Task, Label)",
            _ if self.shares_memory() => "this program has no messages",
            ("sent", [process, tag]) => {
                return Ok(Question::Sent(self.process(process)?, self.tag(tag)?));
            }
            ("received", [process, tag]) => {
                return Ok(Question::Received(self.process(process)?, self.tag(tag)?));
            }
            _ => "this takes a process and the tag of a message, as in sent(client, ping)",
        };
        Err(Mistake::new(&name.span, complaint))
    }

    pub fn shares_memory(&self) -> bool {
        !self.program.systems.is_empty()
    }

    pub fn is_same(&self, a: &str, b: &str) -> bool {
        a == b || (self.program.symbols.ignores_case && a.to_lowercase() == b.to_lowercase())
    }

    /// Whether the path ends in these words.
    pub fn ends_in(&self, path: &str, words: &[&str]) -> bool {
        let mut own = path.rsplit('.');
        let mut words = words.iter().rev();
        words.all(|word| own.next().is_some_and(|text| self.is_same(text, word)))
    }

    /// The things whose paths end in these words. A whole path wins over those that go on.
    pub fn matching<T>(
        &self,
        things: impl Iterator<Item = (Name, T)>,
        words: &[&str],
    ) -> Vec<(Name, T)> {
        let mut found: Vec<_> = things
            .filter(|thing| self.ends_in(&thing.0, words) && self.is_in_sight(&thing.0))
            .collect();
        let is_full = |pair: &(Name, T)| pair.0.split('.').count() == words.len();
        if found.iter().any(is_full) {
            found.retain(is_full);
        }
        found
    }

    /// Whether the path lies in no other main program.
    pub fn is_in_sight(&self, path: &str) -> bool {
        let starts = self.program.systems.iter().map(|system| system.start);
        !(starts.filter(|start| *start != self.context.entry))
            .any(|start| inside(path, &self.program.function(start).name).is_some())
    }

    /// Without the name of the main program.
    pub fn shortened<'p>(&self, path: &'p str) -> &'p str {
        inside(path, &self.program.function(self.context.entry).name).unwrap_or(path)
    }
}

/// What is left of a path after that of a declaration around it.
pub(super) fn inside<'p>(path: &'p str, outer: &str) -> Option<&'p str> {
    path.strip_prefix(outer)?.strip_prefix('.')
}

pub(super) fn segments<'t>(term: &'t Term, what: &str) -> Checked<&'t [Segment]> {
    match &term.kind {
        TermKind::Path(segments) => Ok(segments),
        _ => Err(Mistake::new(&term.span, format!("expected {what}"))),
    }
}

/// The names with which a path starts.
pub(super) fn leading_words(segments: &[Segment]) -> Vec<&str> {
    let words = segments.iter().map_while(|segment| match &segment.kind {
        SegmentKind::Name(name) => Some(name.as_str()),
        _ => None,
    });
    words.collect()
}

pub(super) fn span_of(segments: &[Segment]) -> Span {
    segments[0].span.start..segments[segments.len() - 1].span.end
}

/// The one thing among these, or `None` if there is none.
pub(super) fn unique<T>(mut found: Vec<(Name, T)>, span: &Span) -> Checked<Option<T>> {
    if found.len() < 2 {
        return Ok(found.pop().map(|pair| pair.1));
    }
    Err(match found.iter().all(|pair| pair.0 == found[0].0) {
        true => Mistake::new(
            span,
            "this is declared more than once there; rename one of them",
        ),
        false => Mistake::new(span, "this can mean several things; write more of its name")
            .offering(found.iter().map(|pair| pair.0)),
    })
}
