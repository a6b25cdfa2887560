//! The locks that a path has taken or released, counted from the start of its routine.

use std::rc::Rc;

use deadlock_model::locking::{Locking, Path, RoutineId, Selector, VariableId, VariableKind};

use super::Acquisition;
use super::bounds::MAX_COUNT;
use super::trail::Trail;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Mode {
    /// What the locks of one type have in common. `None` if the type is not known.
    pub family: Option<RoutineId>,
    pub is_shared: bool,
    /// The operation can wait for the lock.
    pub waits: bool,
    pub is_reentrant: bool,
    /// It takes as many releases as acquisitions.
    pub nests: bool,
    pub is_action: bool,
}

impl Mode {
    pub const MUTEX: Self = Self {
        family: None,
        is_shared: false,
        waits: true,
        is_reentrant: false,
        nests: true,
        is_action: false,
    };
    pub const ACTION: Self = Self {
        is_action: true,
        ..Self::MUTEX
    };

    /// Whether another task's hold makes it wait.
    pub fn waits_for(self, held: Self) -> bool {
        self.waits && self.is_action == held.is_action && !(self.is_shared && held.is_shared)
    }

    pub fn waits_for_own(self, held: Self) -> bool {
        self.waits_for(held) && !self.is_reentrant
    }

    pub fn may_be_kin(self, other: Self) -> bool {
        self.is_action == other.is_action
            && self.family.zip(other.family).is_none_or(|(a, b)| a == b)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Hold {
    pub lock: Path,
    pub mode: Mode,
    /// It is negative for a lock that the caller must have taken.
    pub count: i8,
    pub trail: Rc<Trail>,
    /// The path may no longer lead to the lock.
    pub is_stale: bool,
}

impl Hold {
    pub fn acquisition(&self, locking: &Locking) -> Acquisition {
        Acquisition {
            lock: locking.describe(&self.lock),
            chain: self.trail.chain(),
            is_action: self.mode.is_action,
        }
    }

    pub fn is_exact(&self) -> bool {
        !self.is_stale && self.lock.is_exact()
    }
}

/// What a release has done.
pub(super) enum Release {
    Of(Hold),
    /// Of a lock that may be the same under another name.
    Guessed(Hold),
    Unmatched,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Holds(pub Vec<Hold>);

impl Holds {
    pub fn is_like(&self, other: &Self) -> bool {
        let has = |hold: &Hold| {
            (other.0.iter()).any(|other| (&other.lock, other.count) == (&hold.lock, hold.count))
        };
        self.0.len() == other.0.len() && self.0.iter().all(has)
    }

    pub fn held(&self) -> impl Iterator<Item = &Hold> {
        self.0.iter().filter(|hold| hold.count > 0)
    }

    pub fn count(&self, lock: &Path) -> i8 {
        let own = self.0.iter().find(|hold| hold.lock == *lock);
        own.map_or(0, |hold| hold.count)
    }

    /// Adds what a call has taken or released.
    pub fn change(&mut self, locking: &Locking, change: Hold) -> Release {
        let is_opposite = |hold: &Hold| (hold.count > 0) != (change.count > 0);
        let same = self.0.iter().position(|hold| hold.lock == change.lock);
        let alias = || {
            (self.0.iter())
                .rposition(|hold| is_opposite(hold) && may_be_same(locking, hold, &change))
        };
        let Some(index) = same.or_else(alias) else {
            self.0.push(change);
            return Release::Unmatched;
        };
        let own = &mut self.0[index];
        let most = if own.mode.nests { MAX_COUNT } else { 1 };
        let was_held = (own.count > 0 && change.count < 0).then(|| own.clone());
        own.count = (own.count + change.count).clamp(-1, most);
        if own.count == 0 {
            self.0.remove(index);
        }
        match was_held {
            Some(hold) if same.is_some() => Release::Of(hold),
            Some(hold) => Release::Guessed(hold),
            None => Release::Unmatched,
        }
    }
}

fn may_be_same(locking: &Locking, a: &Hold, b: &Hold) -> bool {
    let is_pointer = |hold: &Hold| {
        let root = locking.variable(hold.lock.root);
        let is_local = root.owner.is_some() && !matches!(root.kind, VariableKind::Parameter { .. });
        hold.lock.root == VariableId::UNKNOWN || (is_local && a.lock.root != b.lock.root)
    };
    let keys = Key::of(locking, &a.lock).zip(Key::of(locking, &b.lock));
    let is_field = keys.is_some_and(|(a, b)| a.overlaps(&b));
    a.mode.may_be_kin(b.mode)
        && (is_field
            || a.lock.starts_with(&b.lock)
            || b.lock.starts_with(&a.lock)
            || (b.count < 0 && (is_pointer(a) || is_pointer(b))))
}

/// What names a lock in every routine: its variable, or else its components in any object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key(Path);

impl Key {
    /// `None` for a lock that is a parameter itself.
    pub fn of(locking: &Locking, path: &Path) -> Option<Self> {
        let (root, has_field) = (locking.variable(path.root), path.variable() != path.root);
        let is_named = path.root != VariableId::UNKNOWN
            && root.kind == VariableKind::Object
            && (root.owner.is_none() || !has_field);
        let blur = |selector: &Selector| match selector {
            Selector::By(_) => Selector::AnyElement,
            _ => *selector,
        };
        let root = if is_named {
            path.root
        } else {
            VariableId::UNKNOWN
        };
        (is_named || has_field).then(|| Self(Path::of(root).with(path.selectors.iter().map(blur))))
    }

    /// Whether every lock that the other names may have this name too.
    pub fn covers(&self, other: &Self) -> bool {
        self == other
            || (self.0.root == VariableId::UNKNOWN
                && other.0.selectors.ends_with(&self.0.selectors))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.covers(other) || other.covers(self)
    }

    /// It is the same for keys that overlap.
    pub fn variable(&self) -> VariableId {
        self.0.variable()
    }
}
