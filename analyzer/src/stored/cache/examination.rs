//! An examination as the cache holds it: without the text of the files, which its key vouches for.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use deadlock_checker::test_plan::TestPlan;
use deadlock_model::SourceFile;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Cache, Key};
use crate::results::examination::{Examination, Standings};
use crate::{
    Dismissal, Dismissed, Finding, Frame, Gap, GapKind, Location, Participant, Rule, Source, Step,
    Totals, UnderSc, Wait, discovery,
};

type StoredLocation = (usize, Range<usize>);

#[derive(Serialize, Deserialize)]
struct Entry {
    /// With the key of the text, since summaries can bring two versions of one header.
    files: Vec<(PathBuf, Key)>,
    findings: Vec<StoredFinding>,
    /// With whether it is refuted.
    dismissed: Vec<(StoredLocation, bool, String)>,
    gaps: Vec<(StoredLocation, usize, String)>,
    totals: [usize; 5],
    standings: Standings,
}

#[derive(Serialize, Deserialize)]
struct StoredFinding {
    rule: usize,
    undecided: Option<String>,
    participants: Vec<(String, Option<StoredWait>)>,
    schedule: Vec<StoredStep>,
    assumptions: Vec<String>,
    under_sc: Option<usize>,
    culprits: usize,
    test_plan: Option<Arc<TestPlan>>,
}

#[derive(Serialize, Deserialize)]
struct StoredStep {
    participant: usize,
    action: String,
    addressee: Option<usize>,
    is_stuck: bool,
    place: Option<StoredLocation>,
}

#[derive(Serialize, Deserialize)]
struct StoredWait {
    place: StoredLocation,
    awaits: String,
    on: Option<usize>,
    deadline: bool,
    chain: Vec<(String, StoredLocation)>,
    landmark: crate::results::landmark::Landmark,
}

const UNDER_SC: [UnderSc; 3] = [UnderSc::Possible, UnderSc::Impossible, UnderSc::Unknown];

fn number<T: PartialEq>(all: &[T], own: T) -> usize {
    all.iter()
        .position(|other| *other == own)
        .expect("the list is complete")
}

#[derive(Default)]
struct Packer {
    files: Vec<(PathBuf, Key)>,
    positions: FxHashMap<*const Source, usize>,
}

impl Packer {
    fn place(&mut self, Location { source, bytes }: &Location) -> StoredLocation {
        let index = self
            .positions
            .entry(Arc::as_ptr(source))
            .or_insert_with(|| {
                self.files
                    .push((source.path.clone(), Key::of(&source.text)));
                self.files.len() - 1
            });
        (*index, bytes.clone())
    }

    fn wait(&mut self, wait: &Wait) -> StoredWait {
        let chain = wait.chain.iter();
        StoredWait {
            chain: chain
                .map(|frame| (frame.function.clone(), self.place(&frame.location)))
                .collect(),
            place: self.place(&wait.location),
            awaits: wait.awaits.clone(),
            landmark: wait.landmark.clone(),
            on: wait.on,
            deadline: wait.deadline,
        }
    }

    fn finding(&mut self, finding: &Finding) -> StoredFinding {
        let participant = |participant: &Participant| {
            (
                participant.name.clone(),
                participant.wait.as_ref().map(|wait| self.wait(wait)),
            )
        };
        let participants = finding.participants.iter().map(participant).collect();
        let step = |step: &Step| StoredStep {
            participant: step.participant,
            action: step.action.clone(),
            addressee: step.addressee,
            is_stuck: step.is_stuck,
            place: step.location.as_ref().map(|location| self.place(location)),
        };
        StoredFinding {
            rule: number(Rule::ALL, finding.rule),
            undecided: finding.undecided.clone(),
            participants,
            schedule: finding.schedule.iter().map(step).collect(),
            assumptions: finding.assumptions.clone(),
            under_sc: finding.under_sc.map(|under_sc| number(&UNDER_SC, under_sc)),
            culprits: finding.culprits,
            test_plan: finding.test_plan.clone(),
        }
    }
}

struct Unpacker(Vec<Arc<Source>>);

impl Unpacker {
    fn location(&self, (index, bytes): StoredLocation) -> Location {
        let source = self.0[index].clone();
        Location { source, bytes }
    }

    fn wait(&self, wait: StoredWait) -> Wait {
        let frame = |(function, place)| Frame {
            function,
            location: self.location(place),
        };
        Wait {
            location: self.location(wait.place),
            awaits: wait.awaits,
            landmark: wait.landmark,
            on: wait.on,
            deadline: wait.deadline,
            chain: wait.chain.into_iter().map(frame).collect(),
        }
    }

    fn finding(&self, finding: StoredFinding) -> Finding {
        let participant = |(name, wait): (_, Option<_>)| Participant {
            name,
            wait: wait.map(|stored_wait| self.wait(stored_wait)),
        };
        let step = |step: StoredStep| Step {
            participant: step.participant,
            action: step.action,
            addressee: step.addressee,
            is_stuck: step.is_stuck,
            location: step.place.map(|pair| self.location(pair)),
        };
        Finding {
            rule: Rule::ALL[finding.rule],
            undecided: finding.undecided,
            participants: finding.participants.into_iter().map(participant).collect(),
            schedule: finding.schedule.into_iter().map(step).collect(),
            assumptions: finding.assumptions,
            under_sc: finding.under_sc.map(|index| UNDER_SC[index]),
            culprits: finding.culprits,
            test_plan: finding.test_plan,
        }
    }
}

impl Cache {
    pub fn put_examination(&self, key: Key, examination: &Examination) {
        let (mut packer, totals) = (Packer::default(), examination.totals);
        let findings = examination.findings.iter();
        let findings = findings.map(|finding| packer.finding(finding)).collect();
        let dismissed = |dismissed: &Dismissed| {
            let is_refuted = dismissed.dismissal == Dismissal::Refuted;
            (
                packer.place(&dismissed.location),
                is_refuted,
                dismissed.reason.clone(),
            )
        };
        let dismissed = examination.dismissed.iter().map(dismissed).collect();
        let gap = |gap: &Gap| {
            let kind = number(GapKind::ALL, gap.kind);
            (packer.place(&gap.location), kind, gap.detail.clone())
        };
        let entry = Entry {
            gaps: examination.gaps.iter().map(gap).collect(),
            findings,
            dismissed,
            totals: [
                totals.processes,
                totals.request_sites,
                totals.resolved_request_sites,
                totals.widenings,
                totals.states,
            ],
            standings: examination.standings.clone(),
            files: packer.files,
        };
        self.put(key, &entry);
    }

    /// `files` are all that it can have places in.
    pub fn examination<'f>(
        &self,
        key: Key,
        files: impl Iterator<Item = &'f SourceFile>,
    ) -> Option<Examination> {
        let entry: Entry = self.get(key)?;
        let files: BTreeMap<_, _> = files
            .map(|file| ((file.path.as_os_str(), file.text.as_ptr()), file))
            .collect();
        let mut texts: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for file in files.values() {
            let versions = texts.entry(discovery::shown(&file.path)).or_default();
            versions.push(&file.text);
        }
        let source = |(path, key): (PathBuf, Key)| {
            let text = texts.get(&path)?.iter().find(|text| Key::of(text) == key)?;
            let text = text.to_string();
            Some(Arc::new(Source { path, text }))
        };
        let unpacker = Unpacker(entry.files.into_iter().map(source).collect::<Option<_>>()?);
        let dismissed = |(place, is_refuted, reason)| Dismissed {
            location: unpacker.location(place),
            dismissal: match is_refuted {
                true => Dismissal::Refuted,
                false => Dismissal::NotFoundWithinBounds,
            },
            reason,
        };
        let gap = |(place, kind, detail): (_, usize, _)| Gap {
            location: unpacker.location(place),
            kind: GapKind::ALL[kind],
            detail,
        };
        let [
            processes,
            request_sites,
            resolved_request_sites,
            widenings,
            states,
        ] = entry.totals;
        Some(Examination {
            findings: entry
                .findings
                .into_iter()
                .map(|stored_finding| unpacker.finding(stored_finding))
                .collect(),
            dismissed: entry.dismissed.into_iter().map(dismissed).collect(),
            gaps: entry.gaps.into_iter().map(gap).collect(),
            totals: Totals {
                files: 0,
                processes,
                request_sites,
                resolved_request_sites,
                widenings,
                states,
            },
            standings: entry.standings,
        })
    }
}
