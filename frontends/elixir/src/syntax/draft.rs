//! A text as the parser gets it, and the way back to the places in the source.

use std::ops::Range;

use deadlock_beam::tree::Extent;

/// What takes the place of a range of the source.
pub(super) type Edit = (Range<usize>, &'static str);

pub(super) struct Draft {
    pub text: String,
    /// Each range of the source that is kept, after its start in the draft.
    runs: Vec<(usize, Range<usize>)>,
}

impl Draft {
    /// The edits must not overlap.
    pub fn new(source: &str, mut edits: Vec<Edit>) -> Self {
        edits.sort_by_key(|edit| edit.0.start);
        let (mut text, mut runs, mut kept) = (String::with_capacity(source.len()), Vec::new(), 0);
        for (range, new) in edits.into_iter().chain([(source.len()..source.len(), "")]) {
            runs.push((text.len(), kept..range.start));
            text += &source[kept..range.start];
            text += new;
            kept = range.end;
        }
        Self { text, runs }
    }

    /// What an edit has added lies at the end of the source before it.
    pub fn extent(&self, range: Range<usize>) -> Extent {
        let run = |index: usize, offset: usize| {
            let (start, run) = &self.runs[index];
            run.end.min(run.start + offset - start) as u32
        };
        let first = self.runs.partition_point(|run| run.0 <= range.start) - 1;
        let further = self.runs[first + 1..]
            .iter()
            .take_while(|pair| pair.0 < range.end);
        Extent {
            start: run(first, range.start),
            end: run(first + further.count(), range.end),
        }
    }
}
