//! The files that are open in the editor.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use deadlock_analyzer::{Buffers, read_text};
use gen_lsp_types::TextDocumentContentChangeEvent as Change;
use gen_lsp_types::{TextDocumentItem, Uri};

use super::paths;
use super::positions::{Encoding, Lines};

pub const BYTE_ORDER_MARK: char = '\u{feff}';

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    text: Arc<str>,
}

impl Document {
    /// As the analyzer would read it from disk.
    fn source(&self) -> Arc<str> {
        let without_mark = self.text.strip_prefix(BYTE_ORDER_MARK);
        without_mark.map_or_else(|| self.text.clone(), Arc::from)
    }

    pub fn is_saved(&self, path: &Path) -> bool {
        read_text(path).is_ok_and(|text| text == *self.source())
    }
}

pub struct Documents {
    pub open: BTreeMap<PathBuf, Document>,
    encoding: Encoding,
}

impl Documents {
    pub fn new(encoding: Encoding) -> Self {
        let open = BTreeMap::new();
        Self { open, encoding }
    }

    pub fn add(&mut self, item: TextDocumentItem) -> Option<PathBuf> {
        let path = paths::of_uri(&item.uri)?;
        let document = Document {
            uri: item.uri,
            version: item.version,
            text: item.text.into(),
        };
        self.open.insert(path.clone(), document);
        Some(path)
    }

    /// The path of an open document, as it was when it was opened.
    pub fn path(&self, uri: &Uri) -> Option<PathBuf> {
        let (path, _) = self
            .open
            .iter()
            .find(|(_, document)| document.uri == *uri)?;
        Some(path.clone())
    }

    pub fn change(&mut self, uri: &Uri, version: i32, changes: Vec<Change>) -> Option<PathBuf> {
        let path = self.path(uri)?;
        let document = self.open.get_mut(&path)?;
        document.version = version;
        for change in changes {
            document.text = match change {
                Change::TextDocumentContentChangeWholeDocument(change) => change.text.into(),
                Change::TextDocumentContentChangePartial(change) => {
                    let lines = Lines::new(document.text.clone(), self.encoding);
                    let start = lines.offset(change.range.start);
                    let end = lines.offset(change.range.end).max(start);
                    let parts = [&lines.text[..start], &change.text, &lines.text[end..]];
                    parts.concat().into()
                }
            };
        }
        Some(path)
    }

    pub fn buffers(&self) -> Buffers {
        let buffer = |(path, document): (&PathBuf, &Document)| (path.clone(), document.source());
        self.open.iter().map(buffer).collect()
    }

    /// The text that the user sees, or would see on opening the file.
    pub fn text(&self, path: &Path) -> Option<Arc<str>> {
        match self.open.get(path) {
            Some(document) => Some(document.text.clone()),
            None => read_text(path).ok().map(Arc::from),
        }
    }

    pub fn lines(&self, path: &Path) -> Option<Lines> {
        Some(Lines::new(self.text(path)?, self.encoding))
    }
}
