//! Plays an editor to `deadlock-scan lsp`.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crossbeam_channel::Receiver;
use gen_lsp_types::Uri;
use lsp_server::{Message, Notification, Request, Response, ResponseError};
use serde_json::{Value, json};

/// Only turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Editor {
    /// `None` once [`Self::exit`] has handed it over.
    server: Option<Child>,
    pub capabilities: Value,
    /// By file, relative to the root where possible.
    pub diagnostics: BTreeMap<String, Vec<Value>>,
    /// Every `publishDiagnostics` so far.
    pub history: Vec<Value>,
    pub complaints: Vec<String>,
    /// A scan has yet to answer some change.
    pub is_busy: bool,
    root: PathBuf,
    messages: Receiver<Message>,
    /// Numbers both requests and versions.
    counter: i32,
}

pub fn uri(path: &Path) -> String {
    Uri::from_file_path(path).unwrap().into()
}

impl Editor {
    /// `overrides` replace parameters of `initialize`.
    pub fn start(mut command: Command, root: &Path, overrides: Value) -> Self {
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = crossbeam_channel::unbounded();
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                _ = sender.send(message);
            }
        });
        let mut editor = Self {
            server: Some(server),
            capabilities: Value::Null,
            diagnostics: BTreeMap::new(),
            history: Vec::new(),
            complaints: Vec::new(),
            root: root.to_owned(),
            messages,
            counter: 0,
            is_busy: false,
        };
        let mut parameters = json!({"processId": null, "rootUri": uri(root), "capabilities": {}});
        for (key, value) in overrides.as_object().into_iter().flatten() {
            parameters[key] = value.clone();
        }
        parameters["capabilities"]["window"] = json!({"workDoneProgress": true});
        let mut answer = editor.request("initialize", parameters).unwrap();
        editor.capabilities = answer["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn document(&self, file: &str) -> Value {
        json!({"uri": uri(&self.root.join(file))})
    }

    fn send(&mut self, message: impl Into<Message>) {
        let input = self.server.as_mut().unwrap().stdin.as_mut().unwrap();
        message.into().write(input).unwrap();
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(Notification::new(method.into(), parameters));
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Result<Value, ResponseError> {
        let id = self.ask(method, parameters);
        self.answer(id)
    }

    /// Gives the request's id without waiting.
    pub fn ask(&mut self, method: &str, parameters: Value) -> i32 {
        self.counter += 1;
        self.send(Request::new(self.counter.into(), method.into(), parameters));
        self.counter
    }

    /// The next response, which must be to this request.
    pub fn answer(&mut self, id: i32) -> Result<Value, ResponseError> {
        loop {
            if let Some(response) = self.receive() {
                assert_eq!(response.id, id.into());
                return response.response_result;
            }
        }
    }

    fn receive(&mut self) -> Option<Response> {
        let message = self.messages.recv_timeout(PATIENCE);
        match message.unwrap_or_else(|error| panic!("{error}: {:#?}", self.diagnostics)) {
            Message::Response(response) => return Some(response),
            // The only request is for a progress indicator.
            Message::Request(request) => {
                self.is_busy = true;
                self.send(Response::new_ok(request.id, ()));
            }
            Message::Notification(Notification { method, params }) => match &*method {
                "$/progress" => self.is_busy = params["value"]["kind"] != "end",
                "window/showMessage" => self.complaints.push(params["message"].to_string()),
                "textDocument/publishDiagnostics" => {
                    let uri: Uri = params["uri"].as_str().unwrap().parse().unwrap();
                    let path = uri.to_file_path().unwrap();
                    let name = path.strip_prefix(&self.root).unwrap_or(&path).display();
                    let all = params["diagnostics"].as_array().unwrap().clone();
                    self.diagnostics.insert(name.to_string(), all);
                    self.history.push(params);
                }
                _ => {}
            },
        }
        None
    }

    pub fn open(&mut self, file: &str, text: &str) {
        let mut document = self.document(file);
        document["languageId"] = json!("plaintext");
        (document["version"], document["text"]) = (json!(0), json!(text));
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    /// Gives the new version.
    pub fn change(&mut self, file: &str, changes: Value) -> i32 {
        self.counter += 1;
        let mut document = self.document(file);
        document["version"] = json!(self.counter);
        let parameters = json!({"textDocument": document, "contentChanges": changes});
        self.notify("textDocument/didChange", parameters);
        self.counter
    }

    pub fn replace(&mut self, file: &str, text: &str) -> i32 {
        self.change(file, json!([{"text": text}]))
    }

    pub fn close(&mut self, file: &str) {
        let parameters = json!({"textDocument": self.document(file)});
        self.notify("textDocument/didClose", parameters);
    }

    /// Tells the server to end, and gives its process to wait for.
    pub fn exit(mut self) -> Child {
        self.notify("exit", Value::Null);
        self.server.take().unwrap()
    }

    pub fn wait_until(&mut self, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            self.receive();
        }
    }

    /// Takes in all that the server has said so far, by waiting for an answer to any request.
    pub fn catch_up(&mut self) {
        self.request("$/nothing", Value::Null).unwrap_err();
    }

    /// Waits for the first result on this version of a file.
    pub fn wait_for_version(&mut self, version: i32) {
        self.wait_until(|editor| {
            editor
                .history
                .last()
                .is_some_and(|own| own["version"] == version)
        });
        self.catch_up();
    }

    /// Waits until a scan has answered every edit, and gives what is [`Self::shown`].
    pub fn settle(&mut self) -> Vec<String> {
        self.catch_up();
        self.wait_until(|editor| !editor.is_busy);
        self.shown()
    }

    /// Every diagnostic as `code file:line`, with lines counted from 1.
    pub fn shown(&self) -> Vec<String> {
        let mut shown = Vec::new();
        for (file, diagnostics) in &self.diagnostics {
            for diagnostic in diagnostics {
                let code = diagnostic["code"].as_str().unwrap();
                let line = diagnostic["range"]["start"]["line"].as_u64().unwrap() + 1;
                shown.push(format!("{code} {file}:{line}"));
            }
        }
        shown.sort();
        shown
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // Waiting closes its input, which ends the server.
        _ = self.server.as_mut().map(Child::wait);
    }
}
