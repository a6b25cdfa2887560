//! The variables of a Makefile, as far as they are known without running anything.

use std::path::Path;

use rustc_hash::FxHashMap;

/// In a value it stands for text that only a run of Make could tell. No readable file has it.
pub(super) const UNKNOWN: char = '\0';
/// How deep variables and includes may nest, and how many of them are looked at in all.
const MAX_DEPTH: usize = 8;
const MAX_LOOKS: usize = 10_000;
const MAX_LENGTH: usize = 1 << 16;

/// The environment is taken to be empty.
pub(super) struct Variables {
    values: FxHashMap<String, String>,
    looks: usize,
    pub includes_erlang_mk: bool,
}

/// Whether a branch of a conditional is taken, and whether an earlier one was. `None` is unknown.
#[derive(Clone, Copy)]
struct Branch {
    is_taken: Option<bool>,
    was_taken: Option<bool>,
}

fn both(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    match (a, b) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        _ => a.and(b),
    }
}

fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim();
    let end = line.find(|character: char| character.is_whitespace() || character == '(');
    let (word, rest) = line.split_at(end.unwrap_or(line.len()));
    (word, rest.trim_start())
}

impl Variables {
    pub fn of(text: &str, folder: &Path) -> Self {
        let mut variables = Self {
            values: FxHashMap::from_iter([("CURDIR".into(), ".".into())]),
            looks: 0,
            includes_erlang_mk: false,
        };
        variables.read(text, folder, Some(true), 0);
        variables
    }

    pub fn get(&mut self, name: &str) -> String {
        self.expand(&format!("$({name})"), 0).trim().to_owned()
    }

    fn read(&mut self, text: &str, folder: &Path, is_reached: Option<bool>, depth: usize) {
        let text = text.replace("\r\n", "\n").replace("\\\n", " ");
        let (mut lines, mut branches) = (text.lines(), Vec::<Branch>::new());
        while let Some(whole) = lines.next() {
            let line = whole.split('#').next().unwrap_or_default();
            let taken = branches.iter().map(|branch| branch.is_taken);
            let is_active = taken.fold(is_reached, both);
            match first_word(line) {
                (word @ ("ifdef" | "ifndef" | "ifeq" | "ifneq"), rest) => {
                    let is_taken = self.test(word, rest);
                    let was_taken = is_taken;
                    branches.push(Branch {
                        is_taken,
                        was_taken,
                    });
                }
                ("else", rest) => {
                    let (word, rest) = first_word(rest);
                    let holds = self.test(word, rest);
                    if let Some(branch) = branches.last_mut() {
                        let is_open = branch.was_taken.map(|flag| !flag);
                        branch.is_taken = both(is_open, holds);
                        branch.was_taken = both(is_open, holds.map(|flag| !flag)).map(|flag| !flag);
                    }
                }
                ("endif", _) => drop(branches.pop()),
                ("define", rest) => {
                    let body = lines.by_ref().take_while(|line| line.trim() != "endef");
                    let body = Vec::from_iter(body).join("\n");
                    self.assign(&format!("{} = {body}", first_word(rest).0), is_active);
                }
                _ if is_active == Some(false) => {}
                ("include" | "-include" | "sinclude", names) => {
                    self.includes_erlang_mk |=
                        names.contains("erlang.mk") || names.contains("ERLANG_MK");
                    for name in self.expand(names, 0).split_whitespace() {
                        if !name.ends_with("erlang.mk")
                            && self.may_look(depth)
                            && let Ok(text) = deadlock_model::read_text(&folder.join(name))
                        {
                            self.read(&text, folder, is_active, depth + 1);
                        }
                    }
                }
                _ => self.assign(line, is_active),
            }
        }
    }

    fn may_look(&mut self, depth: usize) -> bool {
        self.looks += 1;
        depth < MAX_DEPTH && self.looks < MAX_LOOKS
    }

    fn test(&mut self, directive: &str, operands: &str) -> Option<bool> {
        let operands = self.expand(operands, 0);
        let known = |text: String| (!text.contains(UNKNOWN)).then_some(text);
        Some(match directive {
            "" => true,
            "ifdef" | "ifndef" => known(self.get(&operands))?.is_empty() == (directive == "ifndef"),
            _ => {
                let operands = known(operands)?;
                let (left, right) = operands
                    .strip_prefix('(')?
                    .strip_suffix(')')?
                    .split_once(',')?;
                (left.trim() == right.trim()) == (directive == "ifeq")
            }
        })
    }

    fn assign(&mut self, line: &str, is_active: Option<bool>) {
        let Some((head, value)) = line.split_once('=').filter(|_| is_active != Some(false)) else {
            return;
        };
        let name = head.trim_end_matches(['+', '?', ':', '!']);
        let operator = &head[name.len()..];
        let mut words = name
            .split_whitespace()
            .skip_while(|text| ["export", "override"].contains(text));
        let (Some(name), None) = (words.next(), words.next()) else {
            return;
        };
        let old = self.values.get(name).cloned();
        let mut value = match operator {
            "?" if old.is_some() => return,
            "!" => UNKNOWN.into(),
            ":" | "::" => self.expand(value, 0),
            _ => value.trim().to_owned(),
        };
        if is_active.is_none() {
            let expanded = self.expand(&value, 0);
            value = String::from_iter(
                expanded
                    .split_whitespace()
                    .map(|text| format!("{text}{UNKNOWN} ")),
            );
        }
        if operator == "+" || is_active.is_none() {
            value = format!("{} {value}", old.unwrap_or_default());
        }
        if value.len() > MAX_LENGTH {
            value = UNKNOWN.into();
        }
        self.values.insert(name.to_owned(), value.trim().to_owned());
    }

    fn expand(&mut self, mut text: &str, depth: usize) -> String {
        let mut expanded = String::new();
        while let Some((before, rest)) = text.split_once('$') {
            expanded += before;
            let mut level = 0;
            let is_last = |(_, letter): &(usize, char)| {
                level += i32::from("({".contains(*letter)) - i32::from(")}".contains(*letter));
                level <= 0
            };
            let last = rest.char_indices().find(is_last);
            let reference;
            (reference, text) =
                rest.split_at(last.map_or(rest.len(), |pair| pair.0 + pair.1.len_utf8()));
            let name = reference.trim_matches(['(', '{', ')', '}']);
            if name == "$" {
                expanded.push('$');
            } else if name.contains([' ', '\t', ':', '$'])
                || expanded.len() > MAX_LENGTH
                || !self.may_look(depth)
            {
                expanded.push(UNKNOWN);
            } else if let Some(value) = self.values.get(name).cloned() {
                expanded += &self.expand(&value, depth + 1);
            }
        }
        expanded + text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flags(text: &str) -> String {
        Variables::of(text, Path::new(""))
            .get("FLAGS")
            .replace(UNKNOWN, "?")
    }

    #[test]
    fn assignments_follow_make() {
        assert_eq!(
            flags("A = a\nFLAGS := $(A)\nexport FLAGS += ${A}\nA = b\nFLAGS ?= c"),
            "a b"
        );
        assert_eq!(flags("target: FLAGS += a\nFLAGS = $(FLAGS)"), "?");
    }

    #[test]
    fn a_condition_is_evaluated_or_taints_its_branches() {
        let branches = "FLAGS += a\nelse ifdef UNSET\nFLAGS += b\nelse\nFLAGS += c\nendif";
        assert_eq!(flags(&format!("M = x\nifeq ($(M), x)\n{branches}")), "a");
        assert_eq!(flags(&format!("ifeq ($(M),x)\n{branches}")), "c");
        assert_eq!(
            flags(&format!("ifeq ($(shell uname),x)\n{branches}")),
            "a? c?"
        );
    }
}
