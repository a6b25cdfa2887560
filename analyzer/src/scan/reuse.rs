//! Keeps the verdict on a declared system that has no defect, for as long as its code is the same.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Debug, Write};
use std::sync::{Mutex, OnceLock};

use deadlock_checker::{Outcome, Scenario};
use deadlock_model::{
    Callee, Expr, FileId, FunctionId, Imprecision, Instr, Interner, Literal, Name, Program, Site,
    System,
};

use super::verdicts::{Ending, Searched};
use crate::Dismissal;
use crate::results::examination::SystemVerdict;
use crate::stored::summary::outline::digest;
use crate::stored::systems::SystemStore;

/// A verdict has each by its position here.
const IMPRECISIONS: [Imprecision; 4] = [
    Imprecision::Unchecked,
    Imprecision::Guess,
    Imprecision::Unmodelled,
    Imprecision::Unset,
];

pub(super) struct Memory<'a> {
    program: &'a Program,
    store: SystemStore<'a>,
    codes: Vec<OnceLock<Code>>,
    record: Mutex<Record>,
}

/// A function without the numbers that other code can shift.
struct Code {
    digest: String,
    callees: Vec<FunctionId>,
    /// The atoms that stand for declarations, such as `Count#12`.
    declarations: Vec<Name>,
}

#[derive(Default)]
pub(super) struct Record {
    pub verdicts: BTreeMap<String, SystemVerdict>,
    /// The files of the systems whose verdicts were reused, and of those that were searched.
    pub reused: BTreeSet<FileId>,
    pub searched: BTreeSet<FileId>,
}

/// The code of one system. Its functions are numbered by the order in which it names them.
pub(super) struct Subject<'a> {
    system: &'a System,
    functions: Interner<FunctionId>,
    digest: String,
}

impl<'a> Memory<'a> {
    pub fn new(program: &'a Program, store: SystemStore<'a>) -> Self {
        Self {
            program,
            store,
            codes: program.function_ids().map(|_| OnceLock::new()).collect(),
            record: Mutex::default(),
        }
    }

    pub fn into_record(self) -> Record {
        self.record.into_inner().expect("no holder panics")
    }

    /// The printed form has every part of an instruction, also of those that are never serialized.
    fn code(&self, id: FunctionId) -> &Code {
        self.codes[id.0 as usize].get_or_init(|| {
            let own = self.program.function(id);
            let (mut callees, mut declarations) = (Vec::new(), Vec::new());
            let mut text = format!("{:?}", (own.arity, own.captures, own.traits, &own.handlers));
            for instr in &own.code {
                let mut printed = format!("{instr:?}");
                let mut blank =
                    |part: &dyn Debug| printed = printed.replace(&format!("{part:?}"), "?");
                if let Instr::Call { callee, .. } = instr
                    && let Callee::Direct(callee) = **callee
                {
                    callees.push(callee);
                    blank(&callee);
                }
                let mut note = |expr: &Expr| match expr {
                    Expr::Closure(callee, _) => {
                        callees.push(*callee);
                        blank(callee);
                    }
                    Expr::Literal(Literal::Atom(name)) if is_numbered(name) => {
                        declarations.push(*name);
                        blank(name);
                    }
                    _ => {}
                };
                instr.walk_operands(&mut note);
                (instr.clauses().iter()).for_each(|clause| clause.walk_exprs(&mut note));
                text += &printed;
            }
            Code {
                digest: digest(&text),
                callees,
                declarations,
            }
        })
    }

    /// `circumstances` is all else that the search depends on, and `waits` what it is asked about.
    pub fn subject(
        &self,
        system: &'a System,
        circumstances: String,
        waits: &[Vec<Option<Site>>],
    ) -> Subject<'a> {
        let roots = ([system.start].into_iter().chain(system.shortcut))
            .chain(system.operations.iter().chain(&system.rescues).copied());
        let (mut functions, mut text) = (Interner::default(), circumstances);
        let counts = (system.operations.len(), system.rescues.len());
        _ = write!(text, "{:?}", (system.extent, system.size, counts));
        let mut declarations = Interner::default();
        roots.for_each(|function| _ = write!(text, " {}", functions.insert_full(function).0));
        let mut next = 0;
        while let Some(&id) = functions.get_index(next) {
            let code = self.code(id);
            let callees = Vec::from_iter(
                code.callees
                    .iter()
                    .map(|function| functions.insert_full(*function).0),
            );
            let declared = Vec::from_iter(
                code.declarations
                    .iter()
                    .map(|declaration| declarations.insert_full(*declaration).0),
            );
            _ = write!(text, "{}{callees:?}{declared:?}", code.digest);
            next += 1;
        }
        for sites in waits {
            let place = |site: &Site| (functions.get_index_of(&site.function), site.label);
            _ = write!(
                text,
                "{:?}",
                Vec::from_iter(sites.iter().flatten().map(place))
            );
        }
        Subject {
            system,
            functions,
            digest: digest(&text),
        }
    }

    /// What a search would give. The scenario becomes the one that it would end with.
    pub fn recall(
        &self,
        subject: &Subject,
        candidates: &[usize],
        scenario: &mut Scenario,
    ) -> Option<Searched> {
        let verdict = self.store.get(&subject.digest)?;
        let site = |&(number, label): &(u32, u32)| {
            let function = *subject.functions.get_index(number as usize)?;
            let is_there = (label as usize) < self.program.function(function).code.len();
            is_there.then_some(Site { function, label })
        };
        let imprecisions = verdict.imprecisions.iter();
        let imprecisions = imprecisions
            .map(|imprecision| Some((site(&imprecision.0)?, *IMPRECISIONS.get(imprecision.1)?)));
        let endless = verdict.endless.iter();
        let mut outcome = Outcome {
            states: verdict.states,
            spent: verdict.is_spent,
            has_lost_process: verdict.has_lost_process,
            imprecisions: imprecisions.collect::<Option<_>>()?,
            endless: endless
                .map(|list| list.iter().map(site).collect())
                .collect::<Option<_>>()?,
            ..Outcome::default()
        };
        outcome.imprecisions.sort_unstable();
        let ending = |pair: &Option<(bool, String)>| match pair.clone() {
            None => Ending::Undecided,
            Some((true, reason)) => Ending::Dismissed(Dismissal::Refuted, reason),
            Some((false, reason)) => Ending::not_found(reason),
        };
        let endings = candidates
            .iter()
            .copied()
            .zip(verdict.endings.iter().map(ending))
            .collect();
        if let Some(shortcut) = subject.system.shortcut.filter(|_| verdict.takes_shortcut) {
            scenario.boot[0].function = shortcut;
        }
        self.note(subject, Some(verdict), true);
        Some(Searched {
            endings,
            outcomes: vec![outcome],
            ..Searched::default()
        })
    }

    pub fn keep(&self, subject: &Subject, searched: &Searched, scenario: &Scenario) {
        let verdict = verdict(subject, searched, scenario);
        (verdict.iter()).for_each(|system_verdict| self.store.put(&subject.digest, system_verdict));
        self.note(subject, verdict, false);
    }

    fn note(&self, subject: &Subject, verdict: Option<SystemVerdict>, is_reused: bool) {
        let spans = subject
            .functions
            .iter()
            .flat_map(|function| self.program.function(*function).spans.first());
        let files = BTreeSet::from_iter(spans.map(|span| span.file));
        let mut record = self.record.lock().expect("no holder panics");
        (record.verdicts)
            .extend(verdict.map(|system_verdict| (subject.digest.clone(), system_verdict)));
        match is_reused {
            true => record.reused.extend(files),
            false => record.searched.extend(files),
        }
    }
}

fn is_numbered(atom: &str) -> bool {
    (atom.split_once('#')).is_some_and(|pair| {
        pair.1
            .starts_with(|character: char| character.is_ascii_digit())
    })
}

/// `None` if there is a defect, whose schedule only a search can tell.
fn verdict(subject: &Subject, searched: &Searched, scenario: &Scenario) -> Option<SystemVerdict> {
    let outcome = searched
        .outcomes
        .first()
        .filter(|outcome| outcome.defects.is_empty())?;
    let place = |site: &Site| {
        Some((
            subject.functions.get_index_of(&site.function)? as u32,
            site.label,
        ))
    };
    let imprecisions = outcome.imprecisions.iter();
    let imprecisions = imprecisions.map(|(site, imprecision)| {
        Some((
            place(site)?,
            IMPRECISIONS.iter().position(|other| other == imprecision)?,
        ))
    });
    let endless = outcome
        .endless
        .iter()
        .map(|list| list.iter().map(place).collect());
    let ending = |pair: &(usize, Ending)| match &pair.1 {
        Ending::Undecided | Ending::Unstarted => None,
        Ending::Dismissed(how, reason) => Some((*how == Dismissal::Refuted, reason.clone())),
    };
    Some(SystemVerdict {
        endings: searched.endings.iter().map(ending).collect(),
        states: outcome.states,
        is_spent: outcome.spent,
        has_lost_process: outcome.has_lost_process,
        takes_shortcut: scenario.boot[0].function != subject.system.start,
        imprecisions: imprecisions.collect::<Option<_>>()?,
        endless: endless.collect::<Option<_>>()?,
    })
}
