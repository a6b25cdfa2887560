//! The names of processes, and the tags of their messages.

use std::collections::BTreeSet;

use deadlock_checker::{Admission, Group, Sighting};
use deadlock_ltl::{Segment, SegmentKind, Term, TermKind};
use deadlock_model::{Expr, FunctionId, Layout, Literal, Name, plain_name};

use super::resolve::{Resolver, leading_words, segments, span_of, unique};
use crate::input::claim_error::{Checked, Mistake};

/// The callback with which a server of any behaviour starts.
const FIRST_CALLBACK: &str = "init";

impl Resolver<'_> {
    /// Gives the index of its group.
    pub fn process(&mut self, term: &Term) -> Checked<usize> {
        let whole = segments(term, "the name of a process")?;
        let path = match whole {
            [name @ .., last] if matches!(last.kind, SegmentKind::Instance(_)) => name,
            _ => whole,
        };
        let admission = match self.shares_memory() {
            true => self.task(path)?,
            false => self.actor(path),
        };
        let Some(admission) = admission else {
            let message = format!("there is no process `{}`", written(path));
            return Err(Mistake::new(&span_of(path), message).offering(self.process_names()));
        };
        self.group(admission, whole)
    }

    /// The group that goes by this path, which may end in the number of an instance.
    pub fn group(&mut self, admission: Admission, path: &[Segment]) -> Checked<usize> {
        let (name, span) = (written(path), span_of(path));
        let instance = match path[path.len() - 1].kind {
            SegmentKind::Instance(0) => return Err(Mistake::new(&span, "instances count from 1")),
            SegmentKind::Instance(number) => Some(number),
            _ => None,
        };
        if let Some(known) = self
            .groups
            .iter()
            .position(|group| self.is_same(&group.1, &name))
        {
            return Ok(known);
        }
        let group = Group {
            admission,
            instance,
            has_member: Sighting::default(),
        };
        self.groups.push((group, name, span));
        Ok(self.groups.len() - 1)
    }

    pub fn root_named(&self, path: &[Segment]) -> Checked<Option<FunctionId>> {
        let words = leading_words(path);
        let roots = self.program.symbols.roots.iter();
        let roots = roots.map(|id| (self.program.function(*id).name, *id));
        let found = self.matching(roots.filter(|_| words.len() == path.len()), &words);
        unique(found, &span_of(path))
    }

    /// The main program, those that start in one function, or those that a variable holds.
    fn task(&mut self, path: &[Segment]) -> Checked<Option<Admission>> {
        let (words, main) = (
            leading_words(path),
            self.program.function(self.context.entry),
        );
        if words.len() == path.len() && self.ends_in(&main.name, &words) {
            return Ok(Some(Admission::Main));
        }
        if let Some(root) = self.root_named(path)? {
            return Ok(Some(Admission::StartsIn(vec![root])));
        }
        match self.variable(path) {
            Ok((cell, layout)) => Ok(holds_processes(layout).then_some(Admission::HeldIn(cell))),
            Err(mistake) if mistake.span.start > path[0].span.start => Err(mistake),
            Err(_) => Ok(None),
        }
    }

    /// A registered name, else a function that processes start in, else the module of a server.
    fn actor(&self, path: &[Segment]) -> Option<Admission> {
        let words = leading_words(path);
        let is_it = |name: &Name| words.len() == path.len() && plain_name(name) == words.join(".");
        if let Some(name) = self.context.registered.iter().find(|name| is_it(name)) {
            return Some(Admission::Registered(*name));
        }
        let mut roots = self.functions_named(path);
        if roots.contains(&self.context.entry) {
            return Some(Admission::Main);
        }
        if roots.is_empty() {
            let servers = self.servers().filter(|server| is_it(&server.0));
            roots.extend(servers.map(|server| server.1));
        }
        (!roots.is_empty()).then_some(Admission::StartsIn(roots))
    }

    /// Each module that implements a behaviour, with its first callback.
    fn servers(&self) -> impl Iterator<Item = (Name, FunctionId)> {
        let modules = self.program.modules.iter();
        (modules.filter(|module| !module.implements.is_empty()))
            .filter_map(|module| {
                Some((
                    module.name,
                    *module.exports.get(&(FIRST_CALLBACK.into(), 1))?,
                ))
            })
            .filter(|pair| self.is_written(pair.1))
    }

    fn process_names(&self) -> Vec<String> {
        let (program, entry) = (self.program, self.context.entry);
        let mut names = vec![program.function(entry).name.to_string()];
        if self.shares_memory() {
            let roots = program
                .symbols
                .roots
                .iter()
                .filter(|id| self.is_written(**id));
            let holders = program.symbols.variables.iter();
            let holders = holders.filter(|variable| holds_processes(&variable.layout));
            let roots = roots.map(|id| program.function(*id).name);
            let paths: Vec<Name> = roots.chain(holders.map(|variable| variable.path)).collect();
            let paths = paths.iter().filter(|path| self.is_in_sight(path));
            names.extend(paths.map(|path| self.shortened(path).to_owned()));
        } else {
            names.extend(
                self.context
                    .registered
                    .iter()
                    .map(|name| plain_name(name).to_owned()),
            );
            names.extend(
                self.servers()
                    .map(|server| plain_name(&server.0).to_owned()),
            );
            let others = self.written_functions().filter(|id| *id != entry);
            names.extend(others.map(|id| program.qualified_name(id)));
        }
        names
    }

    /// A tag that the source does not have would make the atom false for no good reason.
    pub fn tag(&self, term: &Term) -> Checked<Name> {
        let path = segments(term, "an atom")?;
        let mut atoms = BTreeSet::new();
        let mut note = |expr: &Expr| {
            if let Expr::Literal(Literal::Atom(name)) = expr {
                atoms.insert(*name);
            }
        };
        let functions = self.program.functions.iter();
        for instr in functions
            .filter(|function| !function.traits.library)
            .flat_map(|function| &function.code)
        {
            instr.walk_operands(&mut note);
            (instr.clauses().iter()).for_each(|clause| clause.walk_exprs(&mut note));
        }
        let tag = Name::from(leading_words(path)[0]);
        if path.len() == 1 && atoms.contains(&tag) {
            return Ok(tag);
        }
        let message = format!("the source has no atom `{term}`");
        Err(Mistake::new(&term.span, message).offering(atoms))
    }
}

fn holds_processes(layout: &Layout) -> bool {
    match layout {
        Layout::Array { element, .. } => holds_processes(element),
        _ => matches!(layout, Layout::Process(_)),
    }
}

fn written(path: &[Segment]) -> String {
    let (kind, span) = (TermKind::Path(path.to_vec()), span_of(path));
    Term { kind, span }.to_string()
}
