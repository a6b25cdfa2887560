//! How far a scan has got, and whether anybody still wants it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Reading { done: usize, total: usize },
    Analyzing,
    Confirming { done: usize, total: usize },
}

/// Whoever has asked for a run.
#[derive(Clone, Copy)]
pub(crate) struct Observer<'a> {
    pub progress: &'a (dyn Fn(Progress) + Sync),
    pub stop: &'a AtomicBool,
}

impl Observer<'_> {
    pub fn has_left(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

/// Tells an observer of each search that is done.
pub(super) struct Counter<'a> {
    observer: Observer<'a>,
    done: AtomicUsize,
    total: AtomicUsize,
}

impl<'a> Counter<'a> {
    pub fn new(observer: Observer<'a>) -> Self {
        let [done, total] = Default::default();
        Self {
            observer,
            done,
            total,
        }
    }

    pub fn expect(&self, more: usize) {
        self.total.fetch_add(more, Ordering::Relaxed);
    }

    pub fn tick(&self) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        let total = self.total.load(Ordering::Relaxed);
        (self.observer.progress)(Progress::Confirming { done, total });
    }

    pub fn is_stopped(&self) -> bool {
        self.observer.has_left()
    }
}
