//! The translation of a C program under Release-Acquire into one for sequential consistency.

use std::path::Path;

use crate::scan::{on_threads, programs};
use crate::{Error, Settings};

/// A C program that, under sequential consistency, fails the assertions which the one in `path` can
/// fail under Release-Acquire with at most `view_bound` view switches.
pub fn translate(path: &Path, view_bound: u16, settings: &Settings) -> Result<String, Error> {
    on_threads(settings, || {
        path.metadata().map_err(Error::reading(path))?;
        let options = programs::c_options(settings, None, None);
        deadlock_c::translate(path, &options, view_bound.into())
            .map_err(|refusal| Error::Refused(refusal.to_string()))
    })
}
