//! Adds up the progress of searches that run at the same time.

use std::sync::atomic::{AtomicUsize, Ordering};

pub(super) struct Tally<'a> {
    total: AtomicUsize,
    progress: &'a (dyn Fn(usize) + Sync),
}

impl<'a> Tally<'a> {
    pub fn new(progress: &'a (dyn Fn(usize) + Sync)) -> Self {
        let total = AtomicUsize::new(0);
        Self { total, progress }
    }

    /// For the searches of one program, each of which counts from 0.
    pub fn counter(&self) -> impl Fn(usize) + Sync {
        let latest = AtomicUsize::new(0);
        move |states| {
            let earlier = latest.swap(states, Ordering::Relaxed);
            let new = states.checked_sub(earlier).unwrap_or(states);
            (self.progress)(self.total.fetch_add(new, Ordering::Relaxed) + new);
        }
    }
}
