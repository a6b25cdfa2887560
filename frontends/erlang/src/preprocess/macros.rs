//! Macro definitions and their expansion, tree to tree.

use std::sync::Arc;

use deadlock_model::{GapKind, Name};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Form;
use crate::syntax::{Extent, Kind, MAX_DEPTH, Node, Signature};

/// The most nodes that the macros of one file may produce.
const MAX_EXPANSION: usize = 3_000_000;

/// What the macros of a file may still produce, and why they cannot be expanded at all.
pub(super) struct Allowance {
    nodes: usize,
    /// For the macros that are expanded token by token. Past it, their forms stay syntax errors.
    pub fragments: usize,
    pub refusal: Option<String>,
}

impl Default for Allowance {
    fn default() -> Self {
        Self {
            nodes: MAX_EXPANSION,
            fragments: MAX_EXPANSION,
            refusal: None,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Macro {
    pub name: Name,
    pub parameters: Option<Vec<Name>>,
    pub body: Option<Node>,
    /// Its whole `-define`, if it has one.
    pub text: Option<Box<str>>,
}

impl Macro {
    pub fn constant(name: Name, body: Node) -> Arc<Self> {
        Arc::new(Self {
            name,
            parameters: None,
            body: Some(body),
            text: None,
        })
    }

    /// A macro that is defined outside the source, with a value in Erlang.
    pub fn parse(name: &str, value: &str) -> Arc<Self> {
        let body = match &Form::parse(&format!("-define(VALUE, {value}\n).\n"))[..] {
            [Form::Define(parsed)] => parsed.body.clone(),
            _ => None,
        };
        let body = body
            .filter(|body| !matches!(body.kind, Kind::Unreadable(..)))
            .unwrap_or_else(|| {
                let cause = format!("The value given for the macro {name} is not Erlang.");
                Node::unreadable(GapKind::Syntax, &cause, Extent::default())
            });
        Self::constant(name.into(), body)
    }

    /// From the operands of `-define`.
    pub(super) fn define(operands: Vec<Node>, text: Option<&str>) -> Option<Self> {
        let mut operands = operands.into_iter();
        let head = operands.next()?;
        let parameters = head.child(&Kind::Arguments);
        Some(Self {
            name: head.children.first()?.name()?,
            parameters: parameters
                .map(|list| list.children.iter().filter_map(Node::name).collect()),
            body: operands.next(),
            text: text.map(Box::from),
        })
    }

    /// Its parameters are known only from its text.
    fn is_fragment(&self) -> bool {
        self.text.is_some()
            && matches!(
                self.body,
                Some(Node {
                    kind: Kind::Unreadable(..),
                    ..
                })
            )
    }

    fn arity(&self) -> Option<usize> {
        self.parameters.as_ref().map(Vec::len)
    }
}

#[derive(Default)]
pub(super) struct Macros(FxHashMap<Name, SmallVec<[Arc<Macro>; 2]>>);

impl Macros {
    /// The first definition stays, so that the user's own macros win over those of the source.
    pub fn define(&mut self, definition: Arc<Macro>) {
        let overloads = self.0.entry(definition.name).or_default();
        if overloads
            .iter()
            .all(|other| other.arity() != definition.arity() || other.is_fragment())
        {
            overloads.push(definition);
        }
    }

    pub fn undefine(&mut self, name: Name) {
        self.0.remove(&name);
    }

    pub fn is_defined(&self, name: Name) -> bool {
        self.0.contains_key(&name)
    }

    /// The definitions of this name as they are written.
    pub fn texts(&self, name: Name) -> impl Iterator<Item = &str> {
        let overloads = self.0.get(&name).into_iter().flatten();
        overloads.filter_map(|overload| overload.text.as_deref())
    }

    fn find(&self, name: Name, arity: Option<usize>) -> Option<&Macro> {
        let overloads = self.0.get(&name)?;
        let with_arity = |arity| overloads.iter().find(|overload| overload.arity() == arity);
        with_arity(arity)
            .or_else(|| with_arity(None))
            .map(Arc::as_ref)
    }
}

/// Expands the macros of one form.
pub(super) struct Expander<'a> {
    macros: &'a Macros,
    /// The text of the form's file.
    text: &'a str,
    function: Option<Signature>,
    active: Vec<(Name, Option<usize>)>,
    allowance: &'a mut Allowance,
    /// The form or one of its macros has a syntax error.
    pub is_damaged: bool,
}

impl<'a> Expander<'a> {
    pub fn new(macros: &'a Macros, text: &'a str, allowance: &'a mut Allowance) -> Self {
        Self {
            macros,
            text,
            function: None,
            active: Vec::new(),
            allowance,
            is_damaged: false,
        }
    }

    pub fn expand(&mut self, node: &mut Node, depth: u32) {
        self.is_damaged |= matches!(node.kind, Kind::Unreadable(GapKind::Syntax, _));
        if node.children.is_empty() {
            return;
        }
        if depth > MAX_DEPTH {
            *node = Node::too_deep(node.extent);
            return;
        }
        if node.kind == Kind::Macro {
            let parenthesized = node.parenthesized;
            *node = self.expand_use(std::mem::take(&mut node.children), node.extent, depth);
            node.parenthesized |= parenthesized;
            return;
        }
        let mut has_sequence = false;
        for index in 0..node.children.len() {
            let child = &mut node.children[index];
            let was_macro = matches!(child.kind, Kind::Macro | Kind::Segment);
            self.expand(child, depth + 1);
            has_sequence |= was_macro && is_sequence(child);
            if index == 1 && node.kind == Kind::FunctionClause {
                let arity = node.children[1].children.len() as u32;
                self.function = node.children[0].atom().zip(Some(arity));
            }
        }
        if has_sequence && node.kind != Kind::Segment {
            splice(node);
        }
    }

    fn expand_use(&mut self, parts: Vec<Node>, extent: Extent, depth: u32) -> Node {
        let failure = |cause: String| Node::unreadable(GapKind::Construct, &cause, extent);
        let mut parts = parts.into_iter();
        let Some(name) = parts.next().and_then(|name| name.name()) else {
            return failure("The name of the macro cannot be read.".into());
        };
        let mut arguments = parts.next();
        if let Some(arguments) = &mut arguments {
            self.expand(arguments, depth);
        }
        let arity = arguments.as_ref().map(|list| list.children.len());
        let Some(definition) = self.macros.find(name, arity) else {
            return match self.predefined(name, extent) {
                Some(kind) => applied(Node::leaf(kind, extent), arguments),
                None if self.macros.is_defined(name) => failure(format!(
                    "The macro {name} is not defined for {} arguments.",
                    arity.unwrap_or(0)
                )),
                None => failure(format!("The macro {name} is not defined.")),
            };
        };
        let key = (name, definition.arity());
        if self.active.contains(&key) {
            return self.refuse(
                format!("Its macro {name} is defined in terms of itself."),
                extent,
            );
        }
        let Some(body) = &definition.body else {
            return Node::leaf(Kind::Clauses, extent);
        };
        let taken = definition
            .parameters
            .as_ref()
            .and_then(|_| arguments.take());
        let names = definition.parameters.iter().flatten().copied();
        let bindings: Vec<_> = names
            .zip(taken.iter().flat_map(|list| &list.children))
            .collect();
        let mut result = self.substitute(body, &bindings, extent);
        if self.allowance.nodes == 0 {
            let cause =
                format!("Its macros expand to more than the limit of {MAX_EXPANSION} terms.");
            return self.refuse(cause, extent);
        }
        if result.kind == Kind::Macro && result.children.len() == 1 {
            result.children.extend(arguments.take());
        }
        self.active.push(key);
        self.expand(&mut result, depth + 1);
        self.active.pop();
        applied(result, arguments)
    }

    fn refuse(&mut self, cause: String, extent: Extent) -> Node {
        self.allowance.nodes = 0;
        self.allowance.refusal.get_or_insert(cause);
        Node::leaf(Kind::Unknown, extent)
    }

    /// Arguments keep their own place, and the rest of the body takes that of the macro's use.
    fn substitute(&mut self, body: &Node, bindings: &[(Name, &Node)], extent: Extent) -> Node {
        let argument = |node: &Node| {
            bindings
                .iter()
                .find(|(name, _)| node.kind == Kind::Var(*name))
                .map(|(_, argument)| *argument)
        };
        if self.allowance.nodes == 0 {
            return Node::leaf(Kind::Unknown, extent);
        }
        self.allowance.nodes -= 1;
        if let Some(argument) = argument(body) {
            argument.walk(&mut |_| self.allowance.nodes = self.allowance.nodes.saturating_sub(1));
            return Node {
                parenthesized: argument.parenthesized || body.parenthesized,
                ..argument.clone()
            };
        }
        if body.kind == Kind::Stringify
            && let Some(argument) = body.children.first().and_then(argument)
        {
            let source = self
                .text
                .get(argument.extent.start as usize..argument.extent.end as usize);
            let words: Vec<_> = source.unwrap_or_default().split_whitespace().collect();
            return Node::leaf(Kind::Text(words.join(" ").into()), extent);
        }
        let children = body
            .children
            .iter()
            .map(|child| self.substitute(child, bindings, extent));
        Node {
            kind: body.kind.clone(),
            extent,
            parenthesized: body.parenthesized,
            children: children.collect(),
        }
    }

    /// The macros whose value depends on where they stand.
    fn predefined(&self, name: Name, extent: Extent) -> Option<Kind> {
        Some(match name.as_str() {
            "FUNCTION_NAME" => Kind::Atom(self.function?.0),
            "FUNCTION_ARITY" => Kind::Int(self.function?.1.into()),
            "LINE" => {
                let before = self.text.as_bytes().get(..extent.start as usize)?;
                Kind::Int(memchr::memchr_iter(b'\n', before).count() as i64 + 1)
            }
            _ => return None,
        })
    }
}

/// Arguments that a macro does not take are those of a call of its value.
fn applied(function: Node, arguments: Option<Node>) -> Node {
    match arguments {
        Some(arguments) if !matches!(function.kind, Kind::Unreadable(..)) => {
            Node::new(Kind::Call, function.extent, vec![function, arguments])
        }
        _ => function,
    }
}

/// Whether a macro gave several things, such as `a, b`, where one stood.
fn is_sequence(node: &Node) -> bool {
    match (&node.kind, &node.children[..]) {
        (Kind::Clauses | Kind::Conjunction, _) | (Kind::Guard, [_]) => true,
        (Kind::Segment, parts) => parts.first().is_some_and(is_sequence),
        _ => false,
    }
}

/// The things that an expanded node stands for.
pub(super) fn items(mut node: Node) -> Vec<Node> {
    if !is_sequence(&node) {
        return vec![node];
    }
    if node.kind != Kind::Segment {
        return node.children.into_iter().flat_map(items).collect();
    }
    let segment = |value| Node::new(Kind::Segment, node.extent, vec![value]);
    let mut segments: Vec<_> = items(node.children.remove(0))
        .into_iter()
        .map(segment)
        .collect();
    if let Some(last) = segments.last_mut() {
        last.children.append(&mut node.children);
    }
    segments
}

fn splice(node: &mut Node) {
    let children = std::mem::take(&mut node.children).into_iter();
    node.children = match node.kind {
        Kind::Guard => children.collect(),
        Kind::Operator(_)
        | Kind::Match
        | Kind::MaybeMatch
        | Kind::Catch
        | Kind::Association(_)
        | Kind::Field => {
            let block = |child: Node| match is_sequence(&child) {
                true => Node::new(Kind::Body, child.extent, items(child)),
                false => child,
            };
            children.map(block).collect()
        }
        _ => children.flat_map(items).collect(),
    };
}
