//! Elixir as its macros see it: data and calls. No tree-sitter node leaves this module.

mod convert;
mod draft;
mod layout;
mod literals;
mod parse;

use std::sync::Arc;

use deadlock_beam::tree::Extent;
use deadlock_model::{GapKind, Name};

pub(crate) use parse::{Parsed, parse, parse_and_drop};

/// A name, and the expansion of a macro that it belongs to. Written code has 0.
pub(crate) type Variable = (Name, u32);

/// Code, or a value at compile time. Copies share their children.
#[derive(Clone, Debug)]
pub(crate) struct Ast {
    pub form: Form,
    pub extent: Extent,
    children: Option<Arc<[Ast]>>,
    /// The number of nodes, with a shared one counted each time.
    pub size: u32,
    pub depth: u32,
}

/// Each comment lists the children. `?` marks an optional one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    Atom(Name),
    Int(i64),
    Float(f64),
    Text(Arc<str>),
    Charlist(Arc<str>),
    /// call?: a value that is not computed, and the call that gives it at run time too.
    Unknown,
    /// Code that could not be read, and why.
    Unreadable(GapKind, Name),
    Var(Variable),
    /// base?: segments such as `A.B`, which may follow `__MODULE__`.
    Alias(Name),
    /// base, `Alias`...
    Aliases,
    /// Keywords are pairs, and a last `|` holds the tail.
    List,
    Tuple,
    /// pairs...
    Map,
    /// map, pairs...
    MapUpdate,
    /// name, `Map` or `MapUpdate`
    Struct,
    Bits,
    /// The parts of a string.
    Interpolation,
    Block,
    /// arguments...: a local function, an operator or a special form. A `do` is a last keyword list.
    Call(Name),
    /// arguments...: the definition of this name in the same module, whatever is imported.
    Forward(Name),
    /// module, arguments...
    Remote(Name),
    /// subject: without parentheses, so a key or a call.
    Field(Name),
    /// subject, key
    Index,
    /// fun, arguments...
    Apply,
    /// call, arguments...: as in `unquote(name)(a)`.
    Invoke,
    /// `Clause`...
    Fn,
    /// `Clause`...
    Clauses,
    /// `List` of patterns, body, guard?
    Clause,
}

impl Ast {
    pub fn new(form: Form, extent: Extent, children: impl IntoIterator<Item = Ast>) -> Self {
        let children = Vec::from_iter(children);
        Self {
            form,
            extent,
            size: (children.iter()).fold(1, |all, node| node.size.saturating_add(all)),
            depth: 1 + children.iter().map(|child| child.depth).max().unwrap_or(0),
            children: (!children.is_empty()).then(|| children.into()),
        }
    }

    pub fn leaf(form: Form, extent: Extent) -> Self {
        Self {
            form,
            extent,
            children: None,
            size: 1,
            depth: 1,
        }
    }

    pub fn children(&self) -> &[Ast] {
        self.children.as_deref().unwrap_or_default()
    }

    /// A new node in the same place.
    pub fn with(&self, form: Form, children: impl IntoIterator<Item = Ast>) -> Self {
        Self::new(form, self.extent, children)
    }

    pub fn atom_here(&self, name: impl Into<Name>) -> Self {
        self.with(Form::Atom(name.into()), [])
    }

    pub fn call_here(&self, name: &str, arguments: impl IntoIterator<Item = Ast>) -> Self {
        self.with(Form::Call(name.into()), arguments)
    }

    pub fn remote_here(
        &self,
        module: &str,
        name: &str,
        arguments: impl IntoIterator<Item = Ast>,
    ) -> Self {
        let parts = std::iter::once(self.atom_here(module)).chain(arguments);
        self.with(Form::Remote(name.into()), parts)
    }

    pub fn gap_here(&self, cause: &str) -> Self {
        self.with(Form::Unreadable(GapKind::Construct, cause.into()), [])
    }

    pub fn map(&self, change: impl FnMut(&Ast) -> Ast) -> Self {
        self.with(self.form.clone(), self.children().iter().map(change))
    }

    /// A copy that lies wholly at `extent`.
    pub fn moved_to(&self, extent: Extent) -> Self {
        let children = self.children().iter().map(|child| child.moved_to(extent));
        Self::new(self.form.clone(), extent, children)
    }

    pub fn any(&self, test: &impl Fn(&Ast) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.any(test))
    }

    pub fn atom(&self) -> Option<Name> {
        match self.form {
            Form::Atom(name) => Some(name),
            _ => None,
        }
    }

    pub fn is_atom(&self, text: &str) -> bool {
        self.atom().is_some_and(|name| name == text)
    }

    pub fn int(&self) -> Option<i64> {
        match self.form {
            Form::Int(number) => Some(number),
            _ => None,
        }
    }

    /// The arguments, if it is a local call of this name.
    pub fn call_of(&self, name: &str) -> Option<&[Ast]> {
        matches!(self.form, Form::Call(own) if own == name).then(|| self.children())
    }

    pub fn operands_of(&self, operator: &str) -> Option<(&Ast, &Ast)> {
        match self.call_of(operator)? {
            [left, right] => Some((left, right)),
            _ => None,
        }
    }

    pub fn pair(&self) -> Option<(&Ast, &Ast)> {
        match (&self.form, self.children()) {
            (Form::Tuple, [key, value]) => Some((key, value)),
            _ => None,
        }
    }

    /// The elements of a list that has no tail.
    pub fn items(&self) -> Option<&[Ast]> {
        let has_tail = |last: &Ast| last.call_of("|").is_some();
        (self.form == Form::List && !self.children().last().is_some_and(has_tail))
            .then(|| self.children())
    }

    pub fn is_keyword_list(&self) -> bool {
        self.form == Form::List && self.keywords().count() == self.children().len()
    }

    /// A charlist as the list of its codes. Anything else stays as it is.
    pub fn spelled_out(&self) -> Self {
        match &self.form {
            Form::Charlist(text) => {
                let codes = text
                    .chars()
                    .map(|character| self.with(Form::Int(character as i64), []));
                self.with(Form::List, codes)
            }
            _ => self.clone(),
        }
    }

    /// The pairs of a keyword list or of a map, as far as their keys are atoms.
    pub fn keywords(&self) -> impl Iterator<Item = (Name, &Ast)> {
        let has_pairs = matches!(self.form, Form::List | Form::Map);
        let pairs = self.children().iter().filter(move |_| has_pairs);
        pairs.filter_map(|pair| {
            pair.pair()
                .and_then(|entry| Some((entry.0.atom()?, entry.1)))
        })
    }

    pub fn keyword(&self, key: &str) -> Option<&Ast> {
        self.keywords()
            .find(|keyword| keyword.0 == key)
            .map(|keyword| keyword.1)
    }

    /// The name and arguments of a local call, or of a name alone.
    pub fn as_call(&self) -> Option<(Name, &[Ast])> {
        match self.form {
            Form::Call(name) | Form::Var((name, _)) => Some((name, self.children())),
            _ => None,
        }
    }

    /// What `first |> self` means.
    pub fn piped(&self, first: &Ast) -> Option<Ast> {
        let (form, before) = match self.form {
            Form::Call(name) | Form::Var((name, _)) => (Form::Call(name), 0),
            Form::Remote(name) | Form::Field(name) => (Form::Remote(name), 1),
            Form::Apply | Form::Invoke => (self.form.clone(), 1),
            _ => return None,
        };
        let (before, after) = self.children().split_at(before);
        let parts = before.iter().chain([first]).chain(after);
        Some(self.with(form, parts.cloned()))
    }

    /// The patterns, guard and body of a [`Form::Clause`].
    pub fn clause(&self) -> Option<(&[Ast], Option<&Ast>, &Ast)> {
        match (&self.form, self.children()) {
            (Form::Clause, [head, body, guard @ ..]) => {
                Some((head.children(), guard.first(), body))
            }
            _ => None,
        }
    }

    /// A head or a pattern, and its guard.
    pub fn guarded(&self) -> (&Ast, Option<&Ast>) {
        (self.operands_of("when")).map_or((self, None), |pair| (pair.0, Some(pair.1)))
    }

    /// A fun of one clause.
    pub fn fn_here(&self, parameters: impl IntoIterator<Item = Ast>, body: Ast) -> Self {
        let clause = self.with(Form::Clause, [self.with(Form::List, parameters), body]);
        self.with(Form::Fn, [clause])
    }
}

/// The arguments of a form such as `for` or `if`, and the keyword lists at their end as one.
pub(crate) fn split_options(call: &Ast) -> (&[Ast], Ast) {
    let is_options = |node: &&Ast| node.size > 1 && node.is_keyword_list();
    let all = call.children();
    // The first argument is a subject, unless the form has none.
    let has_subject = call.call_of("quote").is_none() && all.len() > 1;
    let trailing = all.iter().skip(has_subject.into()).rev();
    let (arguments, lists) = all.split_at(all.len() - trailing.take_while(is_options).count());
    let pairs = lists.iter().flat_map(Ast::children).cloned();
    (arguments, call.with(Form::List, pairs))
}
