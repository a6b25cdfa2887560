//! Funs, and the variables that they capture.

use deadlock_model::{Expr, FunctionId, Instr, Name, Prim, Traits, Var};

use super::build::{atom, int, prim};
use super::calls::{Home, is_control};
use super::{Goal, Lowerer, builtins};
use crate::tree::{Kind, Node};

/// Adds the names that `node` uses and does not shadow, in the order of their first use.
fn collect_names(node: &Node, shadowed: &mut Vec<Name>, names: &mut Vec<Name>) {
    let outer = shadowed.len();
    match (&node.kind, &node.children[..]) {
        (Kind::Var(name), _) if !shadowed.contains(name) && !names.contains(name) => {
            names.push(*name)
        }
        (Kind::FunClause, [name, ..]) => {
            shadowed.extend(name.name());
            node.parameters()
                .iter()
                .for_each(|parameter| collect_bound(parameter, shadowed));
        }
        _ => {}
    }
    node.children
        .iter()
        .for_each(|child| collect_names(child, shadowed, names));
    shadowed.truncate(outer);
}

/// Adds the names that a pattern binds. Sizes and keys only use theirs.
fn collect_bound(pattern: &Node, names: &mut Vec<Name>) {
    match pattern.kind {
        Kind::Var(name) => names.push(name),
        Kind::Size | Kind::Pin => {}
        Kind::Remote => pattern
            .children
            .iter()
            .take(1)
            .for_each(|value| collect_bound(value, names)),
        Kind::Association(_) => pattern
            .children
            .iter()
            .skip(1)
            .for_each(|value| collect_bound(value, names)),
        _ => pattern
            .children
            .iter()
            .for_each(|part| collect_bound(part, names)),
    }
}

impl Lowerer<'_> {
    /// The variables in scope that the nodes use.
    pub(super) fn free_variables<'n>(
        &mut self,
        nodes: impl IntoIterator<Item = &'n Node>,
    ) -> Vec<(Name, Var)> {
        let mut names = Vec::new();
        nodes
            .into_iter()
            .for_each(|node| collect_names(node, &mut Vec::new(), &mut names));
        names
            .into_iter()
            .filter_map(|name| Some((name, self.frame.lookup(name, 0)?)))
            .collect()
    }

    /// Makes a function whose first `leading` variables are followed by the `free` ones. `body` gets
    /// its id and the values of those. Variables from `arity` on are captured.
    pub(super) fn inner_function(
        &mut self,
        leading: u32,
        free: &[(Name, Var)],
        arity: u32,
        body: impl FnOnce(&mut Self, FunctionId, Vec<Expr>),
    ) -> FunctionId {
        let id = FunctionId(self.functions.len() as u32);
        self.functions.push(None);
        let outer = (std::mem::take(&mut self.frame), self.own_closure.take());
        self.frame.vars = leading;
        let inherited = free
            .iter()
            .map(|(name, _)| Expr::Var(self.frame.bind(*name)))
            .collect();
        let captures = self.frame.vars - arity;
        body(self, id, inherited);
        self.finish(
            id,
            arity,
            captures,
            Traits {
                closure: true,
                ..Traits::default()
            },
        );
        (self.frame, self.own_closure) = outer;
        id
    }

    pub(super) fn fun(&mut self, node: &Node) -> Expr {
        let first = &node.children[0];
        let arity = first.parameters().len() as u32;
        let free = self.free_variables([node]);
        let id = self.inner_function(arity, &free, arity, |this, id, captures| {
            if let Some(name) = first.children.first().and_then(Node::name) {
                let (var, closure) = (this.frame.bind(name), Expr::Closure(id, captures.into()));
                this.emit(Instr::Assign(var, closure.clone()), node);
                this.own_closure = Some((var, closure));
            }
            this.function_clauses(&node.children, arity, false, first);
        });
        Expr::Closure(id, free.iter().map(|(_, var)| Expr::Var(*var)).collect())
    }

    pub(super) fn local_fun(&mut self, name: &Node, arity: &Node, node: &Node) -> Expr {
        let Some(signature @ (name, arity)) = name.atom().zip(arity.count()) else {
            return self.unsupported(node);
        };
        match self.home(signature) {
            Home::Local(function) => Expr::Closure(function, Box::default()),
            Home::Module(module) => self.exported_fun(module, name, arity, node),
            Home::Nowhere => self.undefined(node, format_args!("function {name}/{arity}")),
        }
    }

    pub(super) fn remote_fun(&mut self, node: &Node) -> Expr {
        let parts = &node.children;
        match (parts[0].atom(), parts[1].atom(), parts[2].count()) {
            (Some(module), Some(name), Some(arity)) => self.exported_fun(module, name, arity, node),
            _ => Expr::Prim(Prim::FunctionNamed, self.values(&parts[..2]).into()),
        }
    }

    fn exported_fun(&mut self, module: Name, name: Name, arity: u32, node: &Node) -> Expr {
        let has_no_code =
            builtins::is_inline(&name, arity as usize) || is_control(&name, arity as usize);
        if module != "erlang" || !has_no_code {
            return prim(
                Prim::FunctionNamed,
                [atom(module), atom(name), int(arity.into())],
            );
        }
        let id = self.inner_function(arity, &[], arity, |this, _, _| {
            let args = (0..arity).map(|index| Expr::Var(Var(index))).collect();
            if let Some(value) = this.call_named(module, name, args, node, Some(Goal::Return)) {
                this.deliver(value, Goal::Return, node);
            }
        });
        Expr::Closure(id, Box::default())
    }
}
