//! Boxes and arrows, as both DOT and SVG draw them. All text is as the scanned code has it.

use deadlock_analyzer::{SynchKind, SynchPoint};

use crate::wording::short_place;

const TAGS_SHOWN: usize = 3;
const FILLS: [&str; 6] = [
    "#eef2f7", "#fdf3dc", "#e6f4e6", "#f3e9f7", "#e0f4f5", "#fbe9e4",
];

#[derive(Default)]
pub(super) struct Drawing {
    pub caption: String,
    pub legend: Vec<(Pen, &'static str)>,
    /// The names of the groups.
    pub groups: Vec<String>,
    pub nodes: Vec<Node>,
    pub arrows: Vec<Arrow>,
}

pub(super) struct Node {
    pub lines: Vec<String>,
    pub group: Option<usize>,
    pub tone: Tone,
}

pub(super) struct Arrow {
    pub from: usize,
    pub to: usize,
    pub lines: Vec<String>,
    pub pen: Pen,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Pen {
    pub tone: Tone,
    pub is_dashed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tone {
    Plain,
    Synch,
    Suspected,
    Found,
}

impl Tone {
    pub const ALL: [Self; 4] = [Self::Plain, Self::Synch, Self::Suspected, Self::Found];

    pub fn name(self) -> &'static str {
        ["plain", "synch", "suspected", "found"][self as usize]
    }

    pub fn colour(self) -> &'static str {
        ["#59636e", "#0b62c4", "#b86e00", "#c1121f"][self as usize]
    }

    /// It tells the tones apart without colour.
    pub fn width(self) -> u8 {
        [1, 1, 2, 3][self as usize]
    }

    pub fn pen(self, is_dashed: bool) -> Pen {
        Pen {
            tone: self,
            is_dashed,
        }
    }
}

impl Node {
    pub fn fill(&self) -> &'static str {
        FILLS[self.group.unwrap_or(0) % FILLS.len()]
    }
}

/// Such as `call charge`. Without tags, it quotes the code.
pub(super) fn action(point: &SynchPoint) -> String {
    let verb = match point.kind {
        SynchKind::Call => "call",
        SynchKind::AwaitStart => "await start",
        SynchKind::AwaitEnd => "await end",
        SynchKind::Receive => "receive",
        SynchKind::Spawn => "spawn",
        SynchKind::Send => "send",
        SynchKind::Reply => "reply",
        SynchKind::Signal => "signal",
        SynchKind::Begin => "begin",
        SynchKind::Serve => "main loop",
    };
    if let Some(location) = point
        .location
        .as_ref()
        .filter(|_| point.tags.is_empty() && point.kind < SynchKind::Begin)
    {
        let code = location.source.text[location.bytes.clone()]
            .lines()
            .next()
            .unwrap_or_default();
        return match code.starts_with(verb) {
            true => code.into(),
            false => format!("{verb}: {code}"),
        };
    }
    let tags = &point.tags[..point.tags.len().min(TAGS_SHOWN)];
    let more = if tags.len() < point.tags.len() {
        ", …"
    } else {
        ""
    };
    format!("{verb} {}{more}", tags.join(", "))
        .trim_end()
        .to_owned()
}

pub(super) fn whereabouts(point: &SynchPoint) -> Option<String> {
    match &point.location {
        Some(location) => Some(short_place(location)),
        None => (point.kind < SynchKind::Begin).then(|| "in library code".into()),
    }
}
