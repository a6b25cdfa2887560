//! What GitHub and editors demand of the output.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::programs::{cache, self_calling_cache};
use crate::support::editor::uri;
use crate::support::project::{Project, assert_contains};

const LONG_EXCHANGE: &str = "-module(pp).
-export([main/0]).
main() ->
    Me = self(),
    P = spawn(fun() -> echo(Me) end),
    go(P, lists:duplicate(60, x), lists:duplicate(50, x)),
    receive last -> P ! ping end.
go(_, [], _) -> ok;
go(P, [_ | T], L) -> [begin P ! ping, receive pong -> ok end end || _ <- L], go(P, T, L).
echo(Me) -> receive ping -> Me ! pong, echo(Me) end.
";

#[test]
fn a_long_schedule_is_cut_to_what_github_takes() {
    let project = Project::new(&[("pp.erl", LONG_EXCHANGE)]);
    let log = project.run_sarif(&["check", "."]).json();
    let result = &log["runs"][0]["results"][0];
    let threads = result["codeFlows"][0]["threadFlows"].as_array().unwrap();
    let steps = Vec::from_iter(
        threads
            .iter()
            .map(|thread| thread["locations"].as_array().unwrap()),
    );
    assert_eq!(steps.iter().map(|list| list.len()).sum::<usize>(), 10_000);
    let wait = &steps[0].last().unwrap()["location"]["physicalLocation"];
    assert_eq!(wait["region"]["startLine"], 7);
    assert_contains(
        result["message"]["text"].as_str().unwrap(),
        "is shortened by",
    );
}

/// A language server that is sent text as it is, and gets no answer by itself.
struct Server(Child, BufReader<ChildStdout>);

impl Server {
    fn start(project: &Project) -> Self {
        let mut command = project.command(&["lsp"]);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut server = Self(child, output);
        let capabilities = json!({"window": {"workDoneProgress": true}});
        let parameters = json!({"rootUri": uri(project.path()), "capabilities": capabilities});
        server.send(json!({"id": "start", "method": "initialize", "params": parameters}));
        server.send(json!({"method": "initialized", "params": {}}));
        server
    }

    fn send(&mut self, text: impl ToString) {
        let (text, input) = (text.to_string(), self.0.stdin.as_mut().unwrap());
        write!(input, "Content-Length: {}\r\n\r\n{text}", text.len()).unwrap();
    }

    /// All messages up to the first that has this value under this key.
    fn until(&mut self, key: &str, value: Value) -> Vec<Value> {
        let mut messages: Vec<Value> = Vec::new();
        while messages
            .last()
            .is_none_or(|message| message.get(key) != Some(&value))
        {
            let mut header = String::new();
            (0..2).for_each(|_| assert!(self.1.read_line(&mut header).unwrap() > 0));
            let length = header.trim().strip_prefix("Content-Length: ").unwrap();
            let body = self.1.by_ref().take(length.parse().unwrap());
            messages.push(serde_json::from_reader(body).unwrap());
        }
        messages
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        _ = self.0.wait();
    }
}

#[test]
fn the_language_server_outlives_bad_json_and_a_lone_surrogate() {
    let project = Project::new(&[("src/cache.erl", &cache("", "ok"))]);
    let mut server = Server::start(&project);
    for (text, code) in [("{\"id\": ", -32700), ("[1]", -32600)] {
        server.send(text);
        let answer = server.until("id", Value::Null).pop().unwrap();
        assert_eq!(answer["error"]["code"], code);
    }
    let (file, text) = (
        project.path().join("src/cache.erl"),
        cache("% HALF", "count()"),
    );
    let document = json!({"uri": uri(&file), "languageId": "erlang", "version": 1, "text": text});
    let open = json!({"method": "textDocument/didOpen", "params": {"textDocument": document}});
    server.send(open.to_string().replace("HALF", r"\ud83d"));
    let published = json!("textDocument/publishDiagnostics");
    while !json!(server.until("method", published.clone()))
        .to_string()
        .contains("self-call")
    {}
}

#[test]
fn a_progress_token_is_used_only_once_the_editor_has_accepted_it() {
    let project = self_calling_cache();
    let mut server = Server::start(&project);
    let before = server.until("method", json!("textDocument/publishDiagnostics"));
    assert!(before.iter().all(|value| value["method"] != "$/progress"));
    let is_request = |value: &&Value| value["method"] == "window/workDoneProgress/create";
    let request = before.iter().find(is_request).unwrap();
    server.send(json!({"id": request["id"], "result": null}));
    for kind in ["begin", "end"] {
        let progress = server.until("method", json!("$/progress")).pop().unwrap();
        assert_eq!(progress["params"]["token"], request["params"]["token"]);
        assert_eq!(progress["params"]["value"]["kind"], kind);
    }
}
