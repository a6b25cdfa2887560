//! Calls: local, remote, dynamic, and those that are really primitives or operations.

use deadlock_model::{Callee, Expr, FunctionId, Instr, Literal, Name, Op, Prim};

use super::build::{NIL, atom, by_name, opaque, prim, tuple};
use super::{Goal, Lowerer, builtins};
use crate::tree::{Kind, Node, Signature};

/// Library models reach the model's primitives and operations through this module.
const PRIMITIVES: &str = "$prim";

/// What a name without a module means.
pub(super) enum Home {
    Local(FunctionId),
    Module(Name),
    Nowhere,
}

/// The grammar reads `m:f(X)` as `m:(f(X))`, but a macro can also give `(m:f)(X)`.
fn call_parts(node: &Node) -> Option<(Option<&Node>, &Node, &[Node])> {
    match (&node.kind, &node.children[..]) {
        (Kind::Call, [function, arguments]) => match (&function.kind, &function.children[..]) {
            (Kind::Remote, [module, name]) if name.kind != Kind::Call || name.parenthesized => {
                Some((Some(module), name, &arguments.children))
            }
            _ => Some((None, function, &arguments.children)),
        },
        (Kind::Remote, [module, call]) => match (&call.kind, &call.children[..]) {
            (Kind::Call, [name, arguments]) => Some((Some(module), name, &arguments.children)),
            _ => None,
        },
        _ => None,
    }
}

/// Turns `m:(f(X)(Y))` into `(m:f(X))(Y)`.
fn reassociate(module: &Node, inner_call: &Node, arguments: &[Node], node: &Node) -> Node {
    let remote = Node::new(
        Kind::Remote,
        node.extent,
        vec![module.clone(), inner_call.clone()],
    );
    let arguments = Node::new(Kind::Arguments, node.extent, arguments.to_vec());
    Node::new(Kind::Call, node.extent, vec![remote, arguments])
}

/// Whether it is one of the functions of `erlang` that become instructions of their own.
pub(super) fn is_control(name: &str, arity: usize) -> bool {
    matches!(
        (name, arity),
        ("throw" | "exit", 1) | ("error", 1..=3) | ("apply", 2 | 3)
    )
}

/// The name of the function that a call names, whatever its module.
pub(super) fn called_name(node: &Node) -> Option<Name> {
    call_parts(node)?.1.atom()
}

impl Lowerer<'_> {
    pub(super) fn home(&self, signature @ (name, arity): Signature) -> Home {
        let own = self.outline.name;
        let is_inline =
            || builtins::is_inline(&name, arity as usize) || is_control(&name, arity as usize);
        match (
            self.outline.by_signature.get(&signature),
            self.outline.imports.get(&signature),
        ) {
            // The model of `erlang` defines some of these only for calls by a computed name.
            (Some(_), _) if own == "erlang" && is_inline() => Home::Module(own),
            (Some(_), _) if self.options.declares(&own, &name, arity) => Home::Module(own),
            (Some(index), _) => Home::Local(FunctionId(*index)),
            (None, Some(module)) => Home::Module(*module),
            _ if is_inline() || builtins::is_auto_imported(&name) => Home::Module("erlang".into()),
            _ if name == "module_info" => Home::Module("erlang".into()),
            _ => Home::Nowhere,
        }
    }

    /// The name and arguments of a call of a function of `erlang`.
    pub(super) fn builtin_call<'n>(&self, node: &'n Node) -> Option<(Name, &'n [Node])> {
        let (module, name, arguments) = call_parts(node)?;
        let name = name.atom()?;
        let is_builtin = match module {
            Some(module) => module.is_atom("erlang"),
            None => {
                matches!(self.home((name, arguments.len() as u32)), Home::Module(home) if home == "erlang")
            }
        };
        is_builtin.then_some((name, arguments))
    }

    pub(super) fn call(&mut self, node: &Node, goal: Option<Goal>) -> Option<Expr> {
        let Some((module, function, arguments)) = call_parts(node) else {
            return Some(self.unsupported(node));
        };
        match (module, function.atom(), arguments) {
            (Some(module), ..) if function.kind == Kind::Call && !function.parenthesized => {
                self.call(&reassociate(module, function, arguments, node), goal)
            }
            (Some(module), ..) => {
                let (module, function) = (self.value(module), self.value(function));
                let args = self.values(arguments);
                self.call_remote(module, function, args, node, goal)
            }
            (None, Some(name), [item, record]) if name == "record_info" => {
                Some(self.record_info(item, record))
            }
            (None, Some(name), _) => {
                let args = self.values(arguments);
                self.call_local(name, args, node, goal)
            }
            (None, None, _) => {
                let function = self.function_value(function);
                let args = self.values(arguments);
                self.emit_call(Callee::Value(function), args, node, goal)
            }
        }
    }

    /// A named fun calls itself by its closure, which shows the loop without any value flow.
    fn function_value(&mut self, node: &Node) -> Expr {
        match (self.value(node), &self.own_closure) {
            (Expr::Var(var), Some((other, closure))) if var == *other => closure.clone(),
            (function, _) => function,
        }
    }

    fn call_local(
        &mut self,
        name: Name,
        args: Vec<Expr>,
        node: &Node,
        goal: Option<Goal>,
    ) -> Option<Expr> {
        let arity = args.len();
        match self.home((name, arity as u32)) {
            Home::Local(_) if self.in_guard => {
                self.call_named("erlang".into(), name, args, node, goal)
            }
            Home::Local(function) => self.emit_call(Callee::Direct(function), args, node, goal),
            Home::Module(module) => self.call_named(module, name, args, node, goal),
            Home::Nowhere if self.in_guard => Some(opaque(&name, args)),
            Home::Nowhere => {
                self.undefined(node, format_args!("function {name}/{arity}"));
                self.call_named(self.outline.name, name, args, node, goal)
            }
        }
    }

    fn call_remote(
        &mut self,
        module: Expr,
        name: Expr,
        args: Vec<Expr>,
        node: &Node,
        goal: Option<Goal>,
    ) -> Option<Expr> {
        match (&module, &name) {
            (Expr::Literal(Literal::Atom(module)), Expr::Literal(Literal::Atom(name))) => {
                self.call_named(*module, *name, args, node, goal)
            }
            _ => self.emit_call(
                Callee::Value(prim(Prim::FunctionNamed, [module, name])),
                args,
                node,
                goal,
            ),
        }
    }

    pub(super) fn call_named(
        &mut self,
        module: Name,
        name: Name,
        args: Vec<Expr>,
        node: &Node,
        goal: Option<Goal>,
    ) -> Option<Expr> {
        match module.as_str() {
            "erlang" => self.call_builtin(name, args, node, goal),
            PRIMITIVES if self.outline.is_library => self.call_primitive(name, args, node, goal),
            _ => self.emit_call(by_name(module, name), args, node, goal),
        }
    }

    fn call_builtin(
        &mut self,
        name: Name,
        mut args: Vec<Expr>,
        node: &Node,
        goal: Option<Goal>,
    ) -> Option<Expr> {
        if let ("is_record", [_, Expr::Literal(Literal::Atom(tag))]) = (name.as_str(), &args[..]) {
            args.extend(self.record_size(*tag));
        }
        let mut args = match builtins::inline(&name, args) {
            Ok(value) => return Some(value),
            Err(args) if self.in_guard => return Some(opaque(&name, args)),
            Err(args) => args,
        };
        let callee = match (name.as_str(), args.len()) {
            ("apply", 2 | 3) => return self.apply(args, node, goal),
            (class, arity) if is_control(class, arity) => {
                self.emit(Instr::Raise(tuple([atom(name), args.swap_remove(0)])), node);
                return Some(Expr::Unknown);
            }
            ("!", 2) => by_name("erlang".into(), "send".into()),
            ("--", 2) => by_name("lists".into(), "subtract".into()),
            _ => by_name("erlang".into(), name),
        };
        self.emit_call(callee, args, node, goal)
    }

    fn apply(&mut self, mut operands: Vec<Expr>, node: &Node, goal: Option<Goal>) -> Option<Expr> {
        let (list, function) = operands
            .pop()
            .zip(operands.pop())
            .expect("apply has two operands or three");
        let args = match list {
            Expr::Literal(Literal::Nil) => Vec::new(),
            Expr::List(parts) if parts.last() == Some(&NIL) => {
                let mut args = parts.into_vec();
                args.pop();
                args
            }
            _ => {
                let function = match operands.pop() {
                    Some(module) => prim(Prim::FunctionNamed, [module, function]),
                    None => function,
                };
                return self.emit_call(Callee::Spread(function), vec![list], node, goal);
            }
        };
        match operands.pop() {
            Some(module) => self.call_remote(module, function, args, node, goal),
            None => self.emit_call(Callee::Value(function), args, node, goal),
        }
    }

    fn call_primitive(
        &mut self,
        name: Name,
        args: Vec<Expr>,
        node: &Node,
        goal: Option<Goal>,
    ) -> Option<Expr> {
        if let Ok(prim) = name.parse() {
            return Some(Expr::Prim(prim, args.into()));
        }
        let Some(op) = name.parse::<Op>().ok().filter(|_| !self.in_guard) else {
            return Some(self.unsupported(node));
        };
        let result = self.frame.fresh();
        self.emit(
            Instr::Op {
                result,
                op,
                args: args.into(),
            },
            node,
        );
        (goal != Some(Goal::Discard)).then_some(Expr::Var(result))
    }

    pub(super) fn emit_call(
        &mut self,
        callee: Callee,
        args: Vec<Expr>,
        node: &Node,
        goal: Option<Goal>,
    ) -> Option<Expr> {
        self.toward(goal, node, |this, goal| {
            let result = match goal {
                Goal::Return => None,
                Goal::Store(var) => Some(var),
                Goal::Discard => Some(this.frame.scratch()),
            };
            this.emit(
                Instr::Call {
                    result,
                    callee: Box::new(callee),
                    args: args.into(),
                },
                node,
            );
        })
    }
}
