//! The synch graph of the latest hover. Hovers come in runs with no edit between them, and value flow
//! on a large program takes seconds.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use deadlock_model::Program;
use deadlock_synch_graph::SynchGraph;

use crate::stored::cache::Key;

self_cell::self_cell!(
    pub(super) struct OwnedGraph {
        owner: Program,
        #[covariant]
        dependent: SynchGraph,
    }
);

impl OwnedGraph {
    pub fn of(program: Program) -> Arc<Self> {
        Arc::new(Self::new(program, |program| SynchGraph::new(program)))
    }
}

#[derive(Default)]
pub(super) struct KeptGraph {
    latest: Mutex<Option<(Key, Arc<OwnedGraph>)>>,
    /// Part of each key, so that a graph which was begun before a clearing is not used after it.
    clearings: AtomicU64,
}

impl KeptGraph {
    /// `key` stands for all that `link` reads.
    pub fn get(&self, key: Key, link: impl FnOnce() -> Option<Program>) -> Option<Arc<OwnedGraph>> {
        let key = Key::of((key, self.clearings.load(Ordering::Relaxed)));
        // Another is dropped before the new one is built, so that only one takes memory.
        let kept = self.replace(None).filter(|kept| kept.0 == key);
        let graph = kept
            .map(|kept| kept.1)
            .or_else(|| link().map(OwnedGraph::of))?;
        self.replace(Some((key, graph.clone())));
        Some(graph)
    }

    pub fn clear(&self) {
        self.clearings.fetch_add(1, Ordering::Relaxed);
        self.replace(None);
    }

    fn replace(&self, new: Option<(Key, Arc<OwnedGraph>)>) -> Option<(Key, Arc<OwnedGraph>)> {
        let mut kept = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut kept, new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;
    use crate::queries::workspace::{Buffers, Workspace};

    #[test]
    fn hovers_share_a_graph_until_the_text_changes() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("m.erl");
        let text = "-module(m).\n-export([f/0]).\nf() -> receive go -> ok end.\n";
        std::fs::write(&file, text).unwrap();
        let workspace = Workspace::new(vec![file.clone()], Settings::default());
        let graph_after_hover = |text: &str| {
            let buffers = Buffers::from([(file.clone(), text.into())]);
            workspace.activities(&file, 3, &buffers).unwrap();
            workspace.kept.latest.lock().unwrap().clone().unwrap().1
        };
        let first = graph_after_hover(text);
        assert!(Arc::ptr_eq(&first, &graph_after_hover(text)));
        assert!(!Arc::ptr_eq(
            &first,
            &graph_after_hover(&format!("\n{text}"))
        ));
    }
}
