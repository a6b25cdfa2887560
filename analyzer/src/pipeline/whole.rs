//! Ada and C, which are examined without scopes.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use deadlock_ada::Purpose;

use super::{Progress, Run};
use crate::confirm::Budget;
use crate::examine::{Brief, Examination, examine};
use crate::modules::Table;
use crate::sources::Sources;
use crate::suppression::{Language, Suppressions};
use crate::{Caution, MemoryModel, programs};

/// Freeing a program takes long, and a command ends sooner than this.
const TIME_TO_REPORT: Duration = Duration::from_millis(200);

impl Run<'_> {
    fn whole(&self, model: MemoryModel) -> Brief<'_> {
        Brief {
            model: self.settings.memory_model_or(model),
            budget: Budget::Whole,
            roles: Vec::new(),
            suspects: &self.suspects,
        }
    }

    /// Ada is lowered from its main programs down, so all its files are one entry of the cache.
    pub(super) fn examine_ada(
        &self,
        files: Vec<(deadlock_ada::Input, Option<usize>)>,
        table: &mut Table,
    ) -> Option<Option<Examination>> {
        if files.is_empty() {
            return Some(None);
        }
        let (inputs, summaries): (Vec<_>, Vec<_>) = files.into_iter().unzip();
        for (input, summary) in inputs.iter().zip(&summaries) {
            table.add(&input.file.path, *summary);
        }
        // No verdict of a summary is reused: a unit can change the code of one that names it.
        let brief = self.whole(MemoryModel::SequentialConsistency);
        let facts = (inputs.iter()).map(|own| {
            (
                &own.file.path,
                &own.file.text,
                &own.failure,
                &own.membership,
            )
        });
        let key = self.key((&brief, Vec::from_iter(facts)));
        if let Some(known) = (self.cache).examination(key, inputs.iter().map(|own| &own.file)) {
            table.reuse_verdicts(inputs.iter().map(|own| &*own.file.path));
            return Some(Some(known));
        }
        let (counter, total) = (AtomicUsize::new(0), inputs.len());
        let program = deadlock_ada::load(&inputs, Purpose::Scan, &[], &|| {
            let done = counter.fetch_add(1, Ordering::Relaxed) + 1;
            (self.observer.progress)(Progress::Reading { done, total })
        });
        let examination = examine(&program, self.settings, &brief, self.observer)?;
        self.cache.put_examination(key, &examination);
        std::thread::spawn(|| {
            std::thread::sleep(TIME_TO_REPORT);
            drop(program);
        });
        Some(Some(examination))
    }

    pub(super) fn examine_c(
        &self,
        path: &Path,
        cautions: &mut Vec<Caution>,
        suppressions: &mut Suppressions,
    ) -> Option<Examination> {
        let brief = self.whole(MemoryModel::ReleaseAcquire);
        let mut options = programs::c_options(self.settings, None, None);
        options.texts = self.texts.clone();
        match programs::load_c(path, &options) {
            Ok(unit) => {
                suppressions.read(unit.program.files.iter(), Language::C);
                let sources = Sources::new(&unit.program);
                cautions.extend(programs::cautions(&unit, &sources, brief.model));
                examine(&unit.program, self.settings, &brief, self.observer)
            }
            Err(gap) => Some(Examination {
                gaps: vec![gap],
                ..Examination::default()
            }),
        }
    }
}
