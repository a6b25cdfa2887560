//! Values as text for people.

use crate::{Facts, Heap, Term, Value};

/// How much of a value to show, and what to call its processes.
pub struct Printer<'a> {
    pub heap: &'a mut Heap,
    pub facts: &'a Facts,
    pub process_name: &'a dyn Fn(u32) -> String,
    /// The most elements shown of one list, tuple or map.
    pub width: usize,
}

impl Printer<'_> {
    pub fn print(&mut self, value: Value, depth: u32) -> String {
        let value = self.facts.resolve(self.heap, value);
        match self.heap.term(value).clone() {
            Term::Atom(name) => {
                let is_bare = name.starts_with(char::is_lowercase)
                    && name
                        .chars()
                        .all(|c| c.is_alphanumeric() || "_@".contains(c));
                if is_bare {
                    name.to_string()
                } else {
                    format!("'{}'", name.escape_debug())
                }
            }
            Term::Int(number) => number.to_string(),
            Term::Float(bits) => format!("{:?}", f64::from_bits(bits)),
            Term::Nil => "[]".into(),
            Term::Process(slot) => format!("<{}>", (self.process_name)(slot)),
            Term::Reference { .. } | Term::Address(..) => "<reference>".into(),
            Term::Closure(..) | Term::Named(..) => "<fun>".into(),
            Term::Unknown(_) => "_".into(),
            _ if depth == 0 => "...".into(),
            Term::Bytes(bytes) if bytes.len() <= 8 * self.width => {
                format!("<<\"{}\">>", bytes.escape_ascii())
            }
            Term::Bytes(_) => "<<...>>".into(),
            Term::Tuple(parts) => format!("{{{}}}", self.print_all(&parts, depth)),
            Term::Map(entries, rest) => {
                let pairs = entries.chunks(2).take(self.width);
                let mut shown: Vec<_> = pairs
                    .map(|pair| {
                        format!(
                            "{} => {}",
                            self.print(pair[0], depth - 1),
                            self.print(pair[1], depth - 1)
                        )
                    })
                    .collect();
                if rest.is_some() || entries.len() / 2 > self.width {
                    shown.push("...".into());
                }
                format!("#{{{}}}", shown.join(", "))
            }
            Term::Cons(..) => self.print_list(value, depth),
        }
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
        match text {
            Some(text) if list == Value::NIL && text.len() <= 8 * self.width => {
                format!("\"{}\"", text.escape_ascii())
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
