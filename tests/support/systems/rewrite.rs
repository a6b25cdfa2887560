//! Changes to a generated program that keep its meaning.

use regex::Regex;

use super::System;

#[derive(Clone, Copy, Debug)]
pub enum Rewriting {
    Rename,
    Reorder,
    Helper,
    /// In Ada, a renaming declaration.
    Macro,
    /// To another module, package or header.
    Move,
}

impl Rewriting {
    pub const ALL: [Self; 5] = [
        Self::Rename,
        Self::Reorder,
        Self::Helper,
        Self::Macro,
        Self::Move,
    ];
}

fn replaced(text: &str, pattern: &str, replacement: &str) -> String {
    let pattern = Regex::new(pattern).unwrap();
    pattern.replace_all(text, replacement).into_owned()
}

/// With the matches of the pattern in the opposite order.
fn reversed(text: &str, pattern: &str) -> String {
    let pattern = Regex::new(pattern).unwrap();
    let mut parts: Vec<&str> = pattern.find_iter(text).map(|own| own.as_str()).collect();
    let next = |_: &regex::Captures| parts.pop().unwrap().to_owned();
    pattern.replace_all(text, next).into_owned()
}

impl System {
    pub fn rewritten(&self, rewriting: Rewriting) -> Self {
        let (mut files, atoms) = (Vec::new(), Vec::new());
        for (name, text) in &self.files {
            let rewrite = match name.rsplit('.').next() {
                Some("erl") => erlang,
                Some("adb") => ada,
                _ => c,
            };
            files.extend(rewrite(name, text, rewriting));
        }
        Self { files, atoms }
    }
}

fn erlang(name: &str, text: &str, rewriting: Rewriting) -> Vec<(String, String)> {
    let (mut name, mut more) = (name.to_owned(), Vec::new());
    let call = r"\b(ask|gen_server:call)\(([^()]*)\)([^ ])";
    let callee = match text.contains("gen_server:call") {
        true => ("To, Request, Time", "gen_server:call(To, Request, Time)"),
        false => (
            "To",
            "begin To ! {ask, self()}, receive answer -> ok end end",
        ),
    };
    let arity = callee.0.split(',').count();
    let text = match rewriting {
        Rewriting::Rename => {
            let rename = |text: &str| {
                let text = replaced(
                    text,
                    r"\b(s\d|ping|work|poke|ask|answer|result|run\d|w\d)\b",
                    "z_${1}_q",
                );
                replaced(&text, r"\b(P\d|State|Main)\b", "Other$1")
            };
            name = rename(&name);
            rename(text)
        }
        Rewriting::Reorder => reversed(text, r"(?ms)^[a-z].*?\.\n"),
        Rewriting::Helper => {
            replaced(text, call, "relay($2)$3") + &format!("relay({}) -> {}.\n", callee.0, callee.1)
        }
        Rewriting::Macro => {
            let definition = format!("$0-define(RELAY({}), {}).\n", callee.0, callee.1);
            replaced(
                &replaced(text, call, "?RELAY($2)$3"),
                r"-module.*\n",
                &definition,
            )
        }
        Rewriting::Move => {
            let module = name.replace(".erl", "_wire");
            let head = format!("-module({module}).\n-export([relay/{arity}]).\n");
            more.push((
                format!("{module}.erl"),
                format!("{head}relay({}) -> {}.\n", callee.0, callee.1),
            ));
            replaced(text, call, &format!("{module}:relay($2)$3"))
        }
    };
    [vec![(name, text)], more].concat()
}

fn ada(name: &str, text: &str, rewriting: Rewriting) -> Vec<(String, String)> {
    let mut more = Vec::new();
    let before_tasks = |text: &str, declaration: &str| {
        text.replacen(
            "begin\ndeclare\n",
            &format!("begin\ndeclare\n{declaration}\n"),
            1,
        )
    };
    let text = match rewriting {
        Rewriting::Rename => {
            replaced(text, r"\b([SC]\d|[ABXY]|Gate|Seize|Release)\b", "${1}_too").to_uppercase()
        }
        Rewriting::Reorder => reversed(text, r"(?ms)^   task body .*?^   end \w+;\n"),
        // The call of a select must be that of an entry itself.
        Rewriting::Helper => before_tasks(
            &text
                .replace("Gate.Release;", "Leave;")
                .replace("Gate.Seize;", "Enter;")
                .replace("select\nEnter;", "select\nGate.Seize;"),
            "procedure Enter is begin Gate.Seize; end;\nprocedure Leave is begin Gate.Release; end;",
        ),
        Rewriting::Macro => before_tasks(
            &text.replace("Gate.Release;", "Leave;"),
            "procedure Leave renames Gate.Release;",
        ),
        Rewriting::Move => {
            let at = |part| text.find(part).unwrap();
            let (start, body, end) = (
                at("   X : Integer"),
                at("   protected body"),
                at("begin\ndeclare"),
            );
            more.push((
                "common.ads".into(),
                format!("package Common is\n{}end Common;\n", &text[start..body]),
            ));
            more.push((
                "common.adb".into(),
                format!("package body Common is\n{}end Common;\n", &text[body..end]),
            ));
            format!(
                "with Common; use Common;\n{}{}",
                &text[..start],
                &text[end..]
            )
        }
    };
    [vec![(name.to_owned(), text)], more].concat()
}

fn c(name: &str, text: &str, rewriting: Rewriting) -> Vec<(String, String)> {
    let (start, mut more) = (text.find("void *t0").unwrap(), Vec::new());
    let (head, code) = text.split_at(start);
    let code_with_helpers = code
        .replace("pthread_mutex_lock(", "take(")
        .replace("pthread_join(", "await(");
    let helpers = "static void take(pthread_mutex_t *own) { pthread_mutex_lock(own); }
static void await(pthread_t own, void **result) { pthread_join(own, result); }\n";
    let text = match rewriting {
        Rewriting::Rename => replaced(
            text,
            r"([ &*(!\n])(t\d|[mnxy]|ready|wake)\b",
            "${1}other_$2",
        ),
        Rewriting::Reorder => reversed(text, r"(?ms)^void \*t.*?^return 0;\n}\n"),
        Rewriting::Helper => format!("{head}{helpers}{code_with_helpers}"),
        Rewriting::Macro => format!(
            "{head}#define take(own) do {{ pthread_mutex_lock(own); }} while (0)
#define await pthread_join\n{code_with_helpers}"
        ),
        Rewriting::Move => {
            more.push(("common.h".into(), format!("{head}{helpers}")));
            format!("#include \"common.h\"\n{code_with_helpers}")
        }
    };
    [vec![(name.to_owned(), text)], more].concat()
}
