//! What one file becomes, whatever else is scanned.

use std::sync::Arc;

use deadlock_model::{SourceFile, Span};
use serde::{Deserialize, Serialize};

use crate::lower::Unit;

/// In its places, file 0 is its own and the headers follow. Summaries store it, so its fields and
/// those of the code inside keep their names.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lowered {
    pub(crate) unit: Option<Unit>,
    /// Why the file gave no unit, if that is a fault.
    pub(crate) failure: Option<String>,
    /// The text of a file that describes an application.
    pub(crate) resource: Option<Arc<str>>,
}

/// One look for a header. The code of a file depends on what each of them finds.
#[derive(Clone, Serialize, Deserialize)]
pub struct Include {
    pub(crate) name: String,
    pub(crate) includer: u32,
}

impl Lowered {
    pub fn failed(detail: String) -> Self {
        Self {
            failure: Some(detail),
            ..Self::default()
        }
    }

    /// Says what is wrong with code that comes from a file.
    pub fn check(&self, files: &[SourceFile]) -> Result<(), &'static str> {
        let Some(unit) = &self.unit else {
            return Ok(());
        };
        let is_in_text = |span: Span| {
            let file = files.get(span.file.0 as usize);
            file.is_some_and(|own| {
                own.text
                    .get(span.start as usize..span.end as usize)
                    .is_some()
            })
        };
        let fits =
            |((_, arity), id): &((deadlock_model::Name, u32), deadlock_model::FunctionId)| {
                let function = unit.functions.get(id.0 as usize);
                function.is_some_and(|own| own.arity == *arity && own.captures == 0)
            };
        if !unit.gaps.iter().all(|gap| is_in_text(gap.span)) || !unit.exports.iter().all(fits) {
            return Err("it refers to something that it does not have");
        }
        (unit.functions.iter()).try_for_each(|own| own.check(files, &unit.functions))
    }
}
