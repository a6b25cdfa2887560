//! A callee's paths, holds and facts in the names of its caller.

use deadlock_model::locking::{Locking, Path, RoutineId, Selector, Term, VariableId};

use super::bounds::MAX_SELECTORS;
use super::facts::Facts;
use super::holds::{Hold, Mode};
use super::trail::{Frame, Trail};

/// A callee with its arguments.
pub(super) struct Binding<'b> {
    pub locking: &'b Locking,
    pub callee: RoutineId,
    pub arguments: &'b [Term],
    pub aliases: &'b [(Path, Term)],
    pub frame: Frame,
    /// A lock inside this parameter goes by the name of the parameter, as in every implementation.
    pub interface: Option<Path>,
}

impl Binding<'_> {
    pub fn argument(&self, variable: VariableId) -> Option<&Term> {
        let parameters = &self.locking.routine(self.callee).parameters;
        let position = parameters
            .iter()
            .position(|parameter| *parameter == variable)?;
        Some(self.arguments.get(position).unwrap_or(&Term::Unknown))
    }

    fn is_private(&self, variable: VariableId) -> bool {
        self.locking.variable(variable).owner == Some(self.callee)
    }

    pub fn term(&self, path: &Path) -> Term {
        let base = match self.argument(path.root) {
            Some(term) if path.selectors.is_empty() => return term.clone(),
            Some(Term::Read(path)) if path.selectors.len() < MAX_SELECTORS => path.clone(),
            None if !self.is_private(path.root) => Path::of(path.root),
            _ => Path::of(VariableId::UNKNOWN),
        };
        let whole = base.with(path.selectors.iter().map(|selector| match *selector {
            Selector::By(index) => match self.argument(index) {
                Some(Term::Int(at)) => (*at).try_into().map_or(Selector::AnyElement, Selector::At),
                Some(Term::Read(path)) if path.selectors.is_empty() => Selector::By(path.root),
                None if !self.is_private(index) => *selector,
                _ => Selector::AnyElement,
            },
            _ => *selector,
        }));
        match self
            .aliases
            .iter()
            .find(|alias| whole.starts_with(&alias.0))
        {
            Some((name, Term::Read(meant))) => {
                let rest = whole.selectors[name.selectors.len()..].iter().copied();
                Term::Read(meant.clone().with(rest))
            }
            Some((_, meant)) => meant.clone(),
            None => Term::Read(whole),
        }
    }

    pub fn path(&self, path: &Path) -> Path {
        let bare = self.interface.as_ref().filter(|file| *file == path);
        match self.term(&bare.map_or_else(|| path.clone(), |path| Path::of(path.root))) {
            Term::Read(path) => path,
            _ => Path::of(VariableId::UNKNOWN),
        }
    }

    pub fn hold(&self, hold: &Hold) -> Hold {
        let family = hold.mode.family.filter(|_| self.interface.is_none());
        Hold {
            lock: self.path(&hold.lock),
            mode: Mode {
                family,
                ..hold.mode
            },
            trail: Trail::through(self.frame, &hold.trail),
            ..*hold
        }
    }

    /// The caller's facts with the callee's, unless they exclude each other.
    pub fn facts(&self, own: &Facts, callee: &Facts) -> Option<Facts> {
        let mut all = own.clone();
        for fact in callee.iter() {
            let term = fact.term.map_paths(&|path| self.term(path));
            match term.path() {
                Some(path) if fact.is_assigned => all.assign(path, Some(fact.value)),
                _ if fact.is_assigned => {}
                _ if own.contradicts(&term, fact.value) => return None,
                _ => all.add(term, fact.value, false),
            }
        }
        Some(all)
    }
}
