//! Messages over standard input and output. That of `lsp_server` ends at the first bad message.

use std::io::{self, BufRead, Read, Write};
use std::thread::{self, JoinHandle};

use crossbeam_channel::{Sender, bounded};
use lsp_server::{Connection, ErrorCode, Message};
use serde_json::{Value, json};

pub struct Threads([JoinHandle<io::Result<()>>; 2]);

impl Threads {
    pub fn join(self) -> io::Result<()> {
        let join = |join_handle: JoinHandle<_>| {
            join_handle
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        self.0.into_iter().try_for_each(join)
    }
}

pub fn stdio() -> (Connection, Threads) {
    let ((sender, outgoing), (incoming, receiver)) = (bounded::<Message>(0), bounded(0));
    let write = |message: Message| message.write(&mut io::stdout().lock());
    let threads = [
        thread::spawn(move || read_all(&mut io::stdin().lock(), &incoming)),
        thread::spawn(move || outgoing.into_iter().try_for_each(write)),
    ];
    (Connection { sender, receiver }, Threads(threads))
}

fn read_all(input: &mut impl BufRead, incoming: &Sender<Message>) -> io::Result<()> {
    while let Some(body) = read_body(input)? {
        let text = without_lone_surrogates(&String::from_utf8_lossy(&body));
        match serde_json::from_str(&text) {
            Ok(message) => {
                let is_last =
                    matches!(&message, Message::Notification(own) if own.method == "exit");
                if incoming.send(message).is_err() || is_last {
                    break;
                }
            }
            Err(error) => refuse(&text, &error)?,
        }
    }
    Ok(())
}

/// `None` at the end of the input. Without a length there is no way to find the next message.
fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length: Option<u64> = None;
    loop {
        let mut line = String::new();
        if input.read_line(&mut line)? == 0 {
            return Ok(None);
        }
        match line.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse().ok()
            }
            Some(_) => {}
            None => {
                let length = length.filter(|_| line.trim().is_empty());
                let length =
                    length.ok_or_else(|| io::Error::other("a message has a malformed header"))?;
                let mut body = Vec::new();
                input.take(length).read_to_end(&mut body)?;
                return Ok(Some(body));
            }
        }
    }
}

fn refuse(text: &str, error: &serde_json::Error) -> io::Result<()> {
    let (code, id) = match serde_json::from_str::<Value>(text) {
        Ok(value) => (ErrorCode::InvalidRequest, value["id"].clone()),
        Err(_) => (ErrorCode::ParseError, Value::Null),
    };
    let error = json!({"code": code as i32, "message": error.to_string()});
    let answer = json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string();
    let mut output = io::stdout().lock();
    write!(output, "Content-Length: {}\r\n\r\n{answer}", answer.len())?;
    output.flush()
}

/// An editor's buffer can hold half a pair. Its replacement is one unit too, so positions stay right.
fn without_lone_surrogates(mut text: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut repaired = String::with_capacity(text.len());
    while let Some(start) = text.find('\\') {
        repaired += &text[..start];
        text = &text[start..];
        let (length, is_lone) = match (unit(text), text.get(6..).and_then(unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (12, false),
            (Some(0xd800..=0xdfff), _) => (6, true),
            _ => (1 + usize::from(text.starts_with("\\\\")), false),
        };
        repaired += if is_lone { "\\ufffd" } else { &text[..length] };
        text = &text[length..];
    }
    repaired + text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_half_a_pair_is_replaced() {
        let repaired = without_lone_surrogates(r"\ud83d\ude00 \ud83d \\ud83d \ude00\n \");
        assert_eq!(repaired, r"\ud83d\ude00 \ufffd \\ud83d \ufffd\n \");
    }
}
