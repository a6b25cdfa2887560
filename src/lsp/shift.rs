//! Follows a place from one text of a file to a later one.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// The stretches in which two texts differ, as bytes of the old and of the new one.
pub struct Shift(Vec<(Range<usize>, Range<usize>)>);

impl Shift {
    pub fn between(old: &str, new: &str) -> Self {
        if old == new {
            return Self(Vec::new());
        }
        let [old_lines, new_lines] =
            [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
        let length = |lines: &[&str]| lines.iter().map(|line| line.len()).sum::<usize>();
        let (mut changes, mut from, mut to) = (Vec::new(), 0..0, 0..0);
        for operation in capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines) {
            from = from.end..from.end + length(&old_lines[operation.old_range()]);
            to = to.end..to.end + length(&new_lines[operation.new_range()]);
            if operation.tag() != DiffTag::Equal {
                let (before, after) = (&old[from.clone()], &new[to.clone()]);
                let head = common(before.chars(), after.chars());
                let tail = common(before[head..].chars().rev(), after[head..].chars().rev());
                changes.push((
                    from.start + head..from.end - tail,
                    to.start + head..to.end - tail,
                ));
            }
        }
        Self(changes)
    }

    /// Text inserted at either end stays outside. A place that was deleted becomes empty.
    pub fn apply(&self, bytes: &Range<usize>) -> Range<usize> {
        let start = match self.0.iter().rfind(|pair| pair.0.start <= bytes.start) {
            Some((from, to)) if bytes.start < from.end => to.start,
            Some((from, to)) => to.end + (bytes.start - from.end),
            None => bytes.start,
        };
        let end = match self.0.iter().rfind(|pair| pair.0.start < bytes.end) {
            Some((from, to)) => to.end + bytes.end.saturating_sub(from.end),
            None => bytes.end,
        };
        start..end.max(start)
    }
}

/// The bytes that both begin with.
fn common(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    let same = a.zip(b).take_while(|(a, b)| a == b);
    same.map(|(character, _)| character.len_utf8()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_a_call_through_edits_on_both_sides() {
        for (new, expected) in [
            ("é\na,\nf(x),\nb(\n", "f(x)"),
            ("a,\né = f(x),\nb\n", "f(x)"),
            ("a,\nf(é, y),\nb\n", "f(é, y)"),
            ("a,\nf(x) + 1,\nb\n", "f(x)"),
            ("a,\nb\n", ""),
            ("", ""),
        ] {
            let bytes = Shift::between("a,\nf(x),\nb\n", new).apply(&(3..7));
            assert_eq!(&new[bytes], expected);
        }
    }
}
