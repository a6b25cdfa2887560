//! Answers the editor's requests.

use deadlock_analyzer::Activity;
use gen_lsp_types::{CodeAction, CodeActionParams, HoverParams};
use lsp_server::{ErrorCode, Request, RequestId};
use serde_json::{Value, from_value, json};

use super::Server;
use crate::lsp::{hover, paths, quick_fix};

impl Server {
    pub(super) fn on_request(&mut self, Request { id, method, params }: Request) {
        if let Err(error) = self.serve(id.clone(), &method, params) {
            self.client.refuse(id, ErrorCode::InvalidParams, error);
        }
    }

    fn serve(&mut self, id: RequestId, method: &str, parameters: Value) -> serde_json::Result<()> {
        match method {
            _ if self.is_shut_down => {
                (self.client).refuse(id, ErrorCode::InvalidRequest, "the server has shut down");
            }
            "textDocument/hover" => self.start_hover(id, from_value(parameters)?),
            "textDocument/codeAction" => {
                let actions = self.code_actions(&from_value(parameters)?);
                self.client.answer(id, json!(actions.unwrap_or_default()));
            }
            "shutdown" => {
                self.is_shut_down = true;
                self.next_scan = None;
                self.scanner.stop();
                self.previewer.stop();
                self.drop_hover(ErrorCode::RequestCanceled);
                self.client.answer(id, Value::Null);
            }
            _ => {
                let message = format!("{method} is not supported");
                self.client.refuse(id, ErrorCode::MethodNotFound, message);
            }
        }
        Ok(())
    }

    fn code_actions(&self, request: &CodeActionParams) -> Option<Vec<CodeAction>> {
        let uri = &request.text_document.uri;
        let path = paths::of_uri(uri)?;
        let set = self.diagnostics().by_file.remove(uri)?;
        let lines = self.documents.lines(&path)?;
        Some(quick_fix::offers(request, &path, &lines, &set.diagnostics))
    }

    fn start_hover(&mut self, id: RequestId, request: HoverParams) {
        let place = request.text_document_position_params;
        let path = paths::of_uri(&place.text_document.uri);
        let lines = path.as_ref().and_then(|path| self.documents.lines(path));
        let (Some(path), Some(lines)) = (path, lines) else {
            return self.client.answer(id, Value::Null);
        };
        // The analyzer ends lines at LF alone.
        let before = &lines.text[..lines.offset(place.position)];
        let line = before.matches('\n').count() + 1;
        self.drop_hover(ErrorCode::RequestCanceled);
        self.hover = Some(id);
        let (workspace, buffers) = (self.project.workspace.clone(), self.documents.buffers());
        (self.hoverer).start(move |_| match workspace.activities(&path, line, &buffers) {
            Err(deadlock_analyzer::Error::NoSource(_)) => Ok(Vec::new()),
            activities => Ok(activities?),
        });
    }

    pub(super) fn on_activities(&mut self, outcome: anyhow::Result<Vec<Activity>>) {
        let Some(id) = self.hover.take() else {
            return;
        };
        match outcome {
            Ok(activities) => self.client.answer(id, json!(hover::describe(&activities))),
            Err(error) => (self.client).refuse(id, ErrorCode::RequestFailed, format!("{error:#}")),
        }
    }

    pub(super) fn drop_hover(&mut self, code: ErrorCode) {
        if let Some(id) = self.hover.take() {
            self.hoverer.stop();
            self.client.refuse(id, code, "the answer would be stale");
        }
    }
}
