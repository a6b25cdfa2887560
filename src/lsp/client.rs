//! Sends to the editor, and remembers what it shows so that nothing is said twice.

use std::collections::BTreeMap;

use crossbeam_channel::Sender;
use deadlock_reports::printable;
use gen_lsp_types::{
    MessageType, Notification, PublishDiagnosticsNotification, PublishDiagnosticsParams,
    ShowMessageNotification, ShowMessageParams, Uri,
};
use lsp_server::{ErrorCode, Message, Request, RequestId, Response};
use serde_json::{Value, json};

use super::diagnostics::SOURCE;

pub struct Client {
    sender: Sender<Message>,
    published: BTreeMap<Uri, PublishDiagnosticsParams>,
    /// Each problem that was shown, and whether it has come up since the latest scan ended.
    complaints: BTreeMap<String, bool>,
    shows_progress: bool,
    /// How many progress indicators were asked for.
    indicators: i32,
    indicator: Indicator,
    is_busy: bool,
}

/// A token may be used only once the editor has accepted it.
#[derive(Clone, Copy, PartialEq)]
enum Indicator {
    None,
    Asked,
    Running,
}

impl Client {
    pub fn new(sender: Sender<Message>, shows_progress: bool) -> Self {
        Self {
            sender,
            published: BTreeMap::new(),
            complaints: BTreeMap::new(),
            shows_progress,
            indicators: 0,
            indicator: Indicator::None,
            is_busy: false,
        }
    }

    /// If the editor has gone, its input ends too, and that ends the server.
    fn send(&self, message: impl Into<Message>) {
        _ = self.sender.send(message.into());
    }

    fn notify<N: Notification>(&self, parameters: &N::Params) {
        let method = N::METHOD.to_string();
        self.send(lsp_server::Notification::new(method, parameters));
    }

    pub fn answer(&self, id: RequestId, result: Value) {
        self.send(Response::new_ok(id, result));
    }

    pub fn refuse(&self, id: RequestId, code: ErrorCode, message: impl ToString) {
        self.send(Response::new_err(id, code as i32, message.to_string()));
    }

    pub fn complain(&mut self, problem: String) {
        if self.complaints.insert(problem.clone(), true).is_none() {
            let message = format!("{SOURCE}: {}", printable(&problem));
            let parameters = ShowMessageParams::new(MessageType::Error, message);
            self.notify::<ShowMessageNotification>(&parameters);
        }
    }

    /// A problem that went away for one scan is news if it comes back.
    pub fn forget_solved(&mut self) {
        self.complaints
            .retain(|_, is_recent| std::mem::take(is_recent));
    }

    /// Makes these all the diagnostics that the editor shows.
    pub fn publish(&mut self, all: BTreeMap<Uri, PublishDiagnosticsParams>) {
        for (uri, old) in &self.published {
            if !all.contains_key(uri) && !old.diagnostics.is_empty() {
                let none = PublishDiagnosticsParams::new(uri.clone(), None, Vec::new());
                self.notify::<PublishDiagnosticsNotification>(&none);
            }
        }
        for (uri, new) in &all {
            if self.published.get(uri) != Some(new) {
                self.notify::<PublishDiagnosticsNotification>(new);
            }
        }
        self.published = all;
    }

    /// Some editors drop the diagnostics of a file that they close, so they must be sent again.
    pub fn doubt(&mut self, uri: &Uri) {
        if let Some(set) = self.published.get_mut(uri) {
            set.version = Some(i32::MIN);
        }
    }

    /// The indicator runs from a change until a scan has answered it.
    pub fn set_busy(&mut self, is_busy: bool) {
        self.is_busy = is_busy;
        match (self.indicator, is_busy) {
            (Indicator::None, true) if self.shows_progress => {
                (self.indicators, self.indicator) = (self.indicators + 1, Indicator::Asked);
                let (id, method) = (self.indicators.into(), "window/workDoneProgress/create");
                self.send(Request::new(
                    id,
                    method.into(),
                    json!({"token": self.token()}),
                ));
            }
            (Indicator::Running, false) => {
                self.indicator = Indicator::None;
                self.report_progress(json!({"kind": "end"}));
            }
            _ => {}
        }
    }

    pub fn on_response(&mut self, response: Response) {
        if self.indicator != Indicator::Asked || response.id != self.indicators.into() {
            return;
        }
        self.indicator = Indicator::None;
        if response.response_result.is_ok() {
            self.indicator = Indicator::Running;
            self.report_progress(json!({"kind": "begin", "title": "Looking for deadlocks"}));
            self.set_busy(self.is_busy);
        }
    }

    fn token(&self) -> String {
        format!("{SOURCE}/{}", self.indicators)
    }

    fn report_progress(&self, value: Value) {
        let progress = json!({"token": self.token(), "value": value});
        self.send(lsp_server::Notification::new("$/progress".into(), progress));
    }
}
