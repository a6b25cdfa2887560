//! The function under construction: its code, and the variables that its names stand for.

use deadlock_model::{Expr, Instr, Label, Name, Span, Var};

use super::assembler::Assembler;

#[derive(Clone, Copy)]
pub(super) enum Binding {
    Var(Var),
    /// Bound in every branch of a construct. An index into [`Frame::merges`].
    Merged(usize),
}

pub(super) type Bindings = Vec<(Name, Binding)>;

/// Branches often reuse a name by chance, so they share a variable only once it is used.
enum Merge {
    /// The end of each branch, and what the name stands for there.
    Unused(Vec<(usize, Binding)>),
    Used(Var),
}

#[derive(Default)]
pub(super) struct Frame {
    pub code: Assembler,
    /// Later entries shadow earlier ones.
    pub scope: Bindings,
    pub vars: u32,
    merges: Vec<Merge>,
    scratch: Option<Var>,
}

/// Where the branches of a construct meet.
pub(super) struct Join {
    label: Label,
    outer_scope: usize,
    exits: Vec<(usize, Bindings)>,
}

impl Frame {
    pub fn fresh(&mut self) -> Var {
        self.vars += 1;
        Var(self.vars - 1)
    }

    /// Takes the results that nothing reads.
    pub fn scratch(&mut self) -> Var {
        let var = self.scratch.unwrap_or_else(|| self.fresh());
        *self.scratch.insert(var)
    }

    pub fn alias(&mut self, name: Name, var: Var) {
        self.scope.push((name, Binding::Var(var)));
    }

    pub fn bind(&mut self, name: Name) -> Var {
        let var = self.fresh();
        self.alias(name, var);
        var
    }

    /// Ignores the first `hidden` entries of the scope.
    pub fn lookup(&mut self, name: Name, hidden: usize) -> Option<Var> {
        let binding = find(&self.scope[hidden..], name)?;
        Some(self.var_of(binding))
    }

    fn var_of(&mut self, binding: Binding) -> Var {
        let index = match binding {
            Binding::Var(var) => return var,
            Binding::Merged(index) => index,
        };
        let sources = match &mut self.merges[index] {
            Merge::Used(var) => return *var,
            Merge::Unused(sources) => std::mem::take(sources),
        };
        let merged = self.fresh();
        self.merges[index] = Merge::Used(merged);
        for (position, source) in sources {
            let source = self.var_of(source);
            self.code.copy_before(position, merged, Expr::Var(source));
        }
        merged
    }

    pub fn fork(&mut self) -> Join {
        Join {
            label: self.code.label(),
            outer_scope: self.scope.len(),
            exits: Vec::new(),
        }
    }

    /// Ends one branch.
    pub fn leave(&mut self, join: &mut Join, span: Span) {
        join.exits
            .push((self.code.position(), self.scope.split_off(join.outer_scope)));
        self.code.emit(Instr::Jump(join.label), span);
    }

    pub fn meet(&mut self, join: Join) {
        self.code.place(join.label);
        for (name, _) in join
            .exits
            .first()
            .into_iter()
            .flat_map(|(_, bindings)| bindings)
        {
            let sources = join
                .exits
                .iter()
                .map(|(position, bindings)| Some((*position, find(bindings, *name)?)));
            if let Some(sources) = sources.collect() {
                self.scope.push((*name, Binding::Merged(self.merges.len())));
                self.merges.push(Merge::Unused(sources));
            }
        }
    }
}

fn find(bindings: &[(Name, Binding)], name: Name) -> Option<Binding> {
    bindings
        .iter()
        .rev()
        .find(|(bound, _)| *bound == name)
        .map(|(_, binding)| *binding)
}
