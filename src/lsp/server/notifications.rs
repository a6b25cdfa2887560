//! Follows what changes in the editor and on disk.

use std::path::PathBuf;

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams,
};
use lsp_server::{ErrorCode, Notification, RequestId};
use serde_json::{Value, from_value};

use super::Server;
use crate::console::tell;
use crate::lsp::paths;
use crate::lsp::watch::Change;

impl Server {
    pub(super) fn on_notification(&mut self, Notification { method, params }: Notification) {
        if let Err(error) = self.dispatch(&method, params) {
            // A notification has no answer that could carry the error.
            tell(&format!("ignoring a malformed {method}: {error}\n"));
        }
    }

    fn dispatch(&mut self, method: &str, mut parameters: Value) -> serde_json::Result<()> {
        match method {
            _ if self.is_shut_down => {}
            "textDocument/didOpen" => self.open(from_value(parameters)?),
            "textDocument/didChange" => self.change(from_value(parameters)?),
            "textDocument/didClose" => self.close(from_value(parameters)?),
            "workspace/didChangeWorkspaceFolders" => self.change_folders(from_value(parameters)?),
            "textDocument/didSave" if self.watch.is_complete => {}
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.start_over(),
            "$/cancelRequest" => {
                let id = parameters.get_mut("id").map(Value::take);
                if self.hover == Some(from_value::<RequestId>(id.unwrap_or_default())?) {
                    self.drop_hover(ErrorCode::RequestCanceled);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, parameters: DidOpenTextDocumentParams) {
        self.client.doubt(&parameters.text_document.uri);
        let Some(path) = self.documents.add(parameters.text_document) else {
            return;
        };
        match self.documents.open[&path].is_saved(&path) && !self.folders.is_empty() {
            true => self.publish(),
            false => self.on_edit(),
        }
    }

    fn change(&mut self, parameters: DidChangeTextDocumentParams) {
        let (document, changes) = (parameters.text_document, parameters.content_changes);
        let uri = &document.text_document_identifier.uri;
        if let Some(path) = self.documents.change(uri, document.version, changes) {
            self.on_edit();
            self.preview(path);
        }
    }

    fn close(&mut self, parameters: DidCloseTextDocumentParams) {
        let uri = &parameters.text_document.uri;
        let path = self.documents.path(uri);
        let Some((path, document)) = path.and_then(|path| self.documents.open.remove_entry(&path))
        else {
            return;
        };
        self.client.doubt(uri);
        let is_same = document.is_saved(&path) && !self.findings.is_half_typed(&path);
        match is_same && !self.folders.is_empty() {
            true => self.publish(),
            false => self.on_edit(),
        }
    }

    fn on_edit(&mut self) {
        self.drop_hover(ErrorCode::ContentModified);
        self.start_over();
    }

    fn change_folders(&mut self, parameters: DidChangeWorkspaceFoldersParams) {
        let (added, removed) = (parameters.event.added, parameters.event.removed);
        let removed: Vec<_> = removed
            .iter()
            .map(|workspace_folder| paths::of_uri(&workspace_folder.uri))
            .collect();
        (self.folders).retain(|url| !removed.contains(&paths::of_uri(url)));
        self.folders.extend(
            added
                .into_iter()
                .map(|workspace_folder| workspace_folder.uri),
        );
        // The paths in findings and in running work are relative to the old root.
        let old_root = std::env::current_dir().ok();
        self.enter_root();
        if std::env::current_dir().ok() != old_root {
            self.findings = Default::default();
        }
        self.scan();
    }

    pub(super) fn on_disk_change(&mut self, change: Change) {
        // A save changes nothing, since the editor's text counts. Only the configuration is always
        // read from disk.
        let is_hidden_by_buffer = |path: &PathBuf| {
            self.documents.open.contains_key(path) && !self.project.configurations().contains(path)
        };
        let is_news = match &change {
            Change::Written(path) => !is_hidden_by_buffer(path),
            // Compilers rename every file that they write, which is no reason to scan.
            Change::MovedAway(path) => self.findings.has_file_in(path),
            Change::Other => true,
        };
        if is_news && !self.is_shut_down {
            self.start_over();
        }
    }
}
