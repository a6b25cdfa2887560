//! A thread that runs one analysis at a time, and outlives any that fails.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use anyhow::anyhow;
use crossbeam_channel::{Receiver, Sender, unbounded};

type Job<T> = Box<dyn FnOnce(&AtomicBool) -> anyhow::Result<T> + Send>;

/// Only the newest job counts: starting one stops that before it.
pub struct Worker<T> {
    pub outcomes: Receiver<Outcome<T>>,
    jobs: Sender<(Job<T>, Arc<AtomicBool>)>,
    stop: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

pub struct Outcome<T> {
    result: anyhow::Result<T>,
    stop: Arc<AtomicBool>,
}

impl<T> Outcome<T> {
    /// `None` if the job was stopped, even after it had ended.
    pub fn if_wanted(self) -> Option<anyhow::Result<T>> {
        (!self.stop.load(Ordering::Relaxed)).then_some(self.result)
    }
}

impl<T: Send + 'static> Worker<T> {
    pub fn new() -> Self {
        let (jobs, queue) = unbounded::<(Job<T>, Arc<AtomicBool>)>();
        let (sender, outcomes) = unbounded();
        let thread = thread::spawn(move || {
            for (job, stop) in queue.iter().filter(|pair| !pair.1.load(Ordering::Relaxed)) {
                let result = catch_unwind(AssertUnwindSafe(|| job(&stop))).unwrap_or_else(|_| {
                    Err(anyhow!(
                        "the analysis hit a bug; the server's log has the details"
                    ))
                });
                _ = sender.send(Outcome { result, stop });
            }
        });
        Self {
            outcomes,
            jobs,
            stop: Arc::default(),
            thread,
        }
    }

    pub fn start(&mut self, job: impl FnOnce(&AtomicBool) -> anyhow::Result<T> + Send + 'static) {
        self.stop();
        self.stop = Arc::default();
        _ = self.jobs.send((Box::new(job), self.stop.clone()));
    }

    pub fn stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }

    /// Waits for the thread, so that nothing writes to a temporary cache after its removal.
    pub fn finish(self) {
        self.stop();
        drop(self.jobs);
        _ = self.thread.join();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn survives_a_panic() {
        let mut worker = Worker::new();
        worker.start(|_| panic!("a bug"));
        let failure = worker.outcomes.recv().unwrap().if_wanted().unwrap();
        assert!(failure.unwrap_err().to_string().contains("hit a bug"));
        worker.start(|_| Ok(7));
        let next = worker.outcomes.recv().unwrap().if_wanted().unwrap();
        assert_eq!(next.unwrap(), 7);
    }

    #[test]
    fn a_newer_job_voids_a_result_that_is_on_its_way() {
        let mut worker = Worker::new();
        worker.start(|_| Ok(1));
        let older = worker.outcomes.recv().unwrap();
        worker.start(|_| Ok(2));
        assert!(older.if_wanted().is_none());
    }
}
