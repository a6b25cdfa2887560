//! Where the verdicts on single systems are kept. Each is under a digest of all code that its system
//! can run, so it holds wherever that digest turns up again.

use std::hash::{Hash, Hasher};

use crate::results::examination::SystemVerdict;
use crate::stored::cache::{Cache, Key};
use crate::stored::summary::Summaries;

#[derive(Clone, Copy)]
pub(crate) struct SystemStore<'a> {
    pub cache: &'a Cache,
    pub summaries: &'a Summaries,
}

impl SystemStore<'_> {
    /// Whether anything can come out of it, or will be written.
    pub fn is_in_use(&self) -> bool {
        self.cache.is_on() || !self.summaries.is_empty() || self.summaries.are_reexamined
    }

    pub fn get(&self, digest: &str) -> Option<SystemVerdict> {
        let summarized = self.summaries.system(digest).cloned();
        summarized.or_else(|| self.cache.get(Key::of(digest)))
    }

    pub fn put(&self, digest: &str, verdict: &SystemVerdict) {
        self.cache.put(Key::of(digest), verdict);
    }
}

/// What it holds changes no result.
impl Hash for SystemStore<'_> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
