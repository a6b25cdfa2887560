//! Values as text for people.

use crate::{Facts, Heap, Notation, Term, Value, is_elixir_module, plain_name};

/// How much of a value to show, and what to call its processes.
pub struct Printer<'a> {
    pub heap: &'a mut Heap,
    pub facts: &'a Facts,
    pub process_name: &'a dyn Fn(u32) -> String,
    /// The most elements shown of one list, tuple or map.
    pub width: usize,
    pub notation: Notation,
}

fn is_word(name: &str) -> bool {
    name.starts_with(char::is_lowercase)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "_@".contains(c))
}

/// Whether Elixir writes the atom without quotes.
fn is_identifier(name: &str) -> bool {
    is_word(
        name.strip_suffix(['?', '!'])
            .unwrap_or(name)
            .trim_start_matches('_'),
    )
}

impl Notation {
    pub fn atom(self, name: &str) -> String {
        match self {
            Self::Erlang if is_word(name) => name.into(),
            Self::Erlang => format!("'{}'", name.escape_debug()),
            _ if is_elixir_module(name) || matches!(name, "nil" | "true" | "false") => {
                plain_name(name).into()
            }
            _ if is_identifier(&name.to_lowercase()) => format!(":{name}"),
            _ => format!(":{name:?}"),
        }
    }
}

impl Printer<'_> {
    fn is_elixir(&self) -> bool {
        self.notation == Notation::Elixir
    }

    pub fn print(&mut self, value: Value, depth: u32) -> String {
        let value = self.facts.resolve(self.heap, value);
        match self.heap.term(value).clone() {
            Term::Atom(name) => self.notation.atom(&name),
            Term::Int(number) => number.to_string(),
            Term::Float(bits) => format!("{:?}", f64::from_bits(bits)),
            Term::Nil => "[]".into(),
            Term::Process(slot) => format!("<{}>", (self.process_name)(slot)),
            Term::Reference { .. } | Term::Address(..) => "<reference>".into(),
            Term::Closure(..) | Term::Named(..) => "<fun>".into(),
            Term::Unknown(_) => "_".into(),
            _ if depth == 0 => "...".into(),
            Term::Bytes(bytes) if bytes.len() > 8 * self.width => "<<...>>".into(),
            Term::Bytes(bytes) => match str::from_utf8(&bytes) {
                Ok(text) if self.is_elixir() => format!("{text:?}"),
                _ => format!("<<\"{}\">>", bytes.escape_ascii()),
            },
            Term::Tuple(parts) => format!("{{{}}}", self.print_all(&parts, depth)),
            Term::Map(entries, rest) => self.print_map(&entries, rest.is_some(), depth),
            Term::Cons(..) => self.print_list(value, depth),
        }
    }

    fn print_map(&mut self, entries: &[Value], is_open: bool, depth: u32) -> String {
        let mut pairs = Vec::from_iter(entries.chunks(2).map(|items| (items[0], items[1])));
        let mut opening = String::from(if self.is_elixir() { "%" } else { "#" });
        let is_tag = |pair: &(Value, Value)| {
            self.heap
                .as_atom(pair.0)
                .is_some_and(|name| name == "__struct__")
        };
        if let Some(position) = pairs.iter().position(is_tag).filter(|_| self.is_elixir()) {
            opening += &self.print(pairs.remove(position).1, 0);
        }
        let width = self.width;
        let mut shown = self.keywords(&pairs, depth).unwrap_or_else(|| {
            let pair = |(key, value): &(Value, Value)| {
                format!(
                    "{} => {}",
                    self.print(*key, depth - 1),
                    self.print(*value, depth - 1)
                )
            };
            pairs.iter().take(width).map(pair).collect()
        });
        if is_open || pairs.len() > width {
            shown.push("...".into());
        }
        format!("{opening}{{{}}}", shown.join(", "))
    }

    /// The first pairs in Elixir's short form, if all keys allow it.
    fn keywords(&mut self, pairs: &[(Value, Value)], depth: u32) -> Option<Vec<String>> {
        let key = |pair: &(Value, Value)| {
            self.heap
                .as_atom(pair.0)
                .filter(|name| self.is_elixir() && is_identifier(name))
        };
        let keys: Vec<_> = pairs.iter().map(key).collect::<Option<_>>()?;
        let shown = keys.iter().zip(pairs).take(self.width);
        Some(Vec::from_iter(shown.map(|(key, pair)| {
            format!("{key}: {}", self.print(pair.1, depth - 1))
        })))
    }

    fn print_list(&mut self, mut list: Value, depth: u32) -> String {
        let mut items = Vec::new();
        while let Term::Cons(head, tail) = *self.heap.term(list) {
            items.push(head);
            list = self.facts.resolve(self.heap, tail);
        }
        let printable = |item: &Value| {
            u8::try_from(self.heap.as_int(*item)?)
                .ok()
                .filter(|code| (32..127).contains(code))
        };
        let text: Option<Vec<u8>> = items.iter().map(printable).collect();
        let pair = |item: &Value| {
            self.heap
                .as_tuple(*item)
                .filter(|items| items.len() == 2)
                .map(|items| (items[0], items[1]))
        };
        let pairs: Option<Vec<_>> = items.iter().map(pair).collect();
        match text {
            Some(text) if list == Value::NIL && text.len() <= 8 * self.width => {
                let sigil = if self.is_elixir() { "~c" } else { "" };
                format!("{sigil}\"{}\"", text.escape_ascii())
            }
            _ if list == Value::NIL
                && let Some(mut shown) = pairs.and_then(|pair| self.keywords(&pair, depth)) =>
            {
                shown.extend((items.len() > self.width).then(|| "...".into()));
                format!("[{}]", shown.join(", "))
            }
            _ if list == Value::NIL => format!("[{}]", self.print_all(&items, depth)),
            _ => format!(
                "[{} | {}]",
                self.print_all(&items, depth),
                self.print(list, depth - 1)
            ),
        }
    }

    fn print_all(&mut self, items: &[Value], depth: u32) -> String {
        let mut shown: Vec<_> = items
            .iter()
            .take(self.width)
            .map(|item| self.print(*item, depth - 1))
            .collect();
        if items.len() > self.width {
            shown.push("...".into());
        }
        shown.join(", ")
    }
}
