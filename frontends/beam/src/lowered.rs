//! What one file becomes, whatever else is scanned.

use std::sync::Arc;

use deadlock_model::{SourceFile, Span};
use serde::{Deserialize, Serialize};

use crate::lower::{Unit, lower};
use crate::{Options, Outline};

/// In its places, file 0 is its own and the headers follow. Summaries store it, so its fields and
/// those of the code inside keep their names.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lowered {
    unit: Option<Unit>,
    /// The modules after the first.
    #[serde(default)]
    further_units: Vec<Unit>,
    /// Why the file gave no unit, if that is a fault.
    pub(crate) failure: Option<String>,
    /// The text of a file that describes an application.
    pub(crate) resource: Option<Arc<str>>,
}

impl Lowered {
    /// The modules of one file, which share their headers.
    pub fn of(outlines: impl IntoIterator<Item = Outline>, options: &Options) -> Self {
        let mut units = outlines.into_iter().map(|outline| lower(outline, options));
        Self {
            unit: units.next(),
            further_units: units.collect(),
            ..Self::default()
        }
    }

    pub fn with_resource(self, resource: Option<Arc<str>>) -> Self {
        Self { resource, ..self }
    }

    pub fn first_module(&self) -> Option<deadlock_model::Name> {
        self.unit.as_ref().map(|unit| unit.name)
    }

    pub(crate) fn units(&self) -> impl Iterator<Item = &Unit> {
        self.unit.iter().chain(&self.further_units)
    }

    pub(crate) fn units_mut(&mut self) -> impl Iterator<Item = &mut Unit> {
        self.unit.iter_mut().chain(&mut self.further_units)
    }

    pub(crate) fn into_units(self) -> impl Iterator<Item = Unit> {
        self.unit.into_iter().chain(self.further_units)
    }

    pub fn failed(detail: String) -> Self {
        Self {
            failure: Some(detail),
            ..Self::default()
        }
    }

    /// Says what is wrong with code that comes from a file.
    pub fn check(&self, files: &[SourceFile]) -> Result<(), &'static str> {
        self.units()
            .try_for_each(|unit| Self::check_unit(unit, files))
    }

    fn check_unit(unit: &Unit, files: &[SourceFile]) -> Result<(), &'static str> {
        let is_in_text = |span: Span| {
            let file = files.get(span.file.0 as usize);
            file.is_some_and(|file| {
                file.text
                    .get(span.start as usize..span.end as usize)
                    .is_some()
            })
        };
        let fits =
            |((_, arity), id): &((deadlock_model::Name, u32), deadlock_model::FunctionId)| {
                let function = unit.functions.get(id.0 as usize);
                function.is_some_and(|function| function.arity == *arity && function.captures == 0)
            };
        if !unit.gaps.iter().all(|gap| is_in_text(gap.span)) || !unit.exports.iter().all(fits) {
            return Err("it refers to something that it does not have");
        }
        (unit.functions.iter()).try_for_each(|function| function.check(files, &unit.functions))
    }
}
