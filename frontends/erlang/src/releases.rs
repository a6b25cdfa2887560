//! The releases of OTP, and one module from the different code that they compile.

use deadlock_beam::library::RELEASES;
use deadlock_beam::{Definition, Outline};
use deadlock_model::{FileId, GapKind};

use crate::syntax::{Extent, Kind, Node};

/// Its declarations hold where the releases cannot all have their own.
const PREFERRED: u32 = 27;

/// A set of releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Releases(u64);

impl Releases {
    pub const ALL: Self = Self((2 << *RELEASES.end()) - (1 << *RELEASES.start()));

    pub fn has(self, release: u32) -> bool {
        self.0 >> release.min(63) & 1 == 1
    }

    fn iter(self) -> impl Iterator<Item = u32> {
        RELEASES.filter(move |release| self.has(*release))
    }

    pub fn those(self, mut holds: impl FnMut(u32) -> bool) -> Self {
        Self(
            self.iter()
                .filter(|number| holds(*number))
                .map(|number| 1 << number)
                .sum(),
        )
    }

    /// The one that stands for them.
    pub fn representative(self) -> Option<u32> {
        self.iter().min_by_key(|number| number.abs_diff(PREFERRED))
    }

    fn test(self, extent: Extent) -> Node {
        let operation =
            |name: &str, operands| Node::new(Kind::Operator(name.into()), extent, operands);
        let compare = |name, release: u32| {
            let operands = [Kind::Release, Kind::Int(release.into())];
            operation(name, operands.map(|kind| Node::leaf(kind, extent)).into())
        };
        // Bounds, unlike equations, leave a range that a finding can state.
        let firsts = self.iter().filter(|number| !self.has(number - 1));
        let lasts = self.iter().filter(|number| !self.has(number + 1));
        let ranges = firsts.zip(lasts).map(|(first, last)| {
            operation("andalso", vec![compare(">=", first), compare("=<", last)])
        });
        let any = ranges.reduce(|a, b| operation("orelse", vec![a, b]));
        any.expect("code is compiled on some release")
    }

    /// The clause, taken only on these releases.
    fn guard(self, clause: &Node) -> Node {
        let (mut clause, extent) = (clause.clone(), clause.extent);
        if clause.child(&Kind::Guard).is_none() {
            let always = Node::leaf(Kind::Conjunction, extent);
            let before_body = clause.children.len().saturating_sub(1);
            (clause.children).insert(before_body, Node::new(Kind::Guard, extent, vec![always]));
        }
        let guards = clause
            .children
            .iter_mut()
            .filter(|child| child.kind == Kind::Guard);
        for alternative in guards.flat_map(|guard| &mut guard.children) {
            let tests = vec![alternative.clone(), self.test(extent)];
            match alternative.kind {
                Kind::Conjunction => alternative.children.push(self.test(extent)),
                _ => *alternative = Node::new(Kind::Conjunction, extent, tests),
            }
        }
        clause
    }
}

/// A function that differs between the variants gets the clauses of all, each for its releases.
pub(crate) fn merge(mut variants: Vec<(Outline, Releases)>) -> Outline {
    let mut versions: Vec<Vec<(Definition, Releases)>> = Vec::new();
    let mut positions = rustc_hash::FxHashMap::default();
    if variants.len() == 1 {
        return variants.remove(0).0;
    }
    for (outline, releases) in &mut variants {
        for definition in std::mem::take(&mut outline.definitions) {
            let position = *positions.entry(definition.signature).or_insert_with(|| {
                versions.push(Vec::new());
                versions.len() as u32 - 1
            });
            versions[position as usize].push((definition, *releases));
        }
    }
    let mut outlines = variants.into_iter().map(|variant| variant.0);
    let mut merged = outlines.next().expect("there is a variant");
    outlines.for_each(|other| merged.absorb(other));
    merged.definitions = Vec::from_iter(
        versions
            .into_iter()
            .map(|version| join(version, &mut merged)),
    );
    merged.by_signature = positions;
    merged
}

fn join(mut versions: Vec<(Definition, Releases)>, outline: &mut Outline) -> Definition {
    let (signature, file): (_, FileId) = (versions[0].0.signature, versions[0].0.file);
    for (other, _) in versions.extract_if(.., |version| version.0.file != file) {
        let cause =
            "Only some releases of OTP take this definition from this file, and it is left out.";
        outline.gap(
            other.file,
            other.clauses[0].extent,
            GapKind::Construct,
            cause.into(),
        );
    }
    let longest = versions.iter().map(|version| version.0.clauses.len()).max();
    let mut clauses = Vec::new();
    for position in 0..longest.unwrap_or(0) {
        let mut distinct: Vec<(&Node, Releases)> = Vec::new();
        for (definition, releases) in &versions {
            let Some(clause) = definition.clauses.get(position) else {
                continue;
            };
            match distinct.iter_mut().find(|pair| pair.0 == clause) {
                Some(same) => same.1.0 |= releases.0,
                None => distinct.push((clause, *releases)),
            }
        }
        let is_shared =
            |releases: Releases| versions.iter().all(|version| version.1.0 & releases.0 != 0);
        clauses.extend(
            distinct
                .into_iter()
                .map(|(clause, releases)| match is_shared(releases) {
                    true => clause.clone(),
                    false => releases.guard(clause),
                }),
        );
    }
    Definition {
        signature,
        file,
        clauses,
    }
}
