//! The lock skeleton of a program: every subprogram as a graph of tests, assignments and calls on
//! access paths. It has no memory and no start, so a subprogram can be judged without a caller.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::{Label, Name, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RoutineId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MonitorId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DispatchId(pub u32);

impl VariableId {
    /// The root of a path to an object that has no name where the path is used.
    pub const UNKNOWN: Self = Self(0);
}

#[derive(Debug, Default)]
pub struct Locking {
    pub routines: Vec<Routine>,
    pub variables: Vec<Variable>,
    pub monitors: Vec<Monitor>,
    pub dispatches: Vec<Dispatch>,
}

#[derive(Debug, Default)]
pub struct Routine {
    pub name: Name,
    pub span: Span,
    pub kind: RoutineKind,
    /// Code outside the scan may call it.
    pub is_visible: bool,
    /// It is a main subprogram, or is declared inside one.
    pub is_in_main: bool,
    /// An operation of a protected type has its object first.
    pub parameters: Vec<VariableId>,
    pub result: Option<VariableId>,
    /// What the discriminants of its objects stand for.
    pub aliases: Vec<(Path, Term)>,
    /// The exceptions of the predefined library that it tests for beforehand.
    pub rules_out: Vec<Name>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RoutineKind {
    #[default]
    Subprogram,
    Entry,
    Task {
        is_single: bool,
    },
    /// The elaboration of a package, or a main subprogram.
    Start,
}

#[derive(Debug, Default)]
pub struct Variable {
    pub name: Name,
    pub kind: VariableKind,
    /// `None` for a component, and for what lives as long as the program.
    pub owner: Option<RoutineId>,
    /// Its first value, or that of each of its elements.
    pub initial: Option<i64>,
    /// It holds subprograms.
    pub is_code: bool,
    /// Code outside the scan may use it.
    pub is_visible: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum VariableKind {
    #[default]
    Object,
    Parameter {
        is_written: bool,
    },
    Component,
    Discriminant,
    /// The result of all calls with one text in one routine.
    Call,
}

/// The operations of a type that can make a caller wait. Each has the object as its first parameter.
#[derive(Debug)]
pub struct Monitor {
    pub operations: Vec<RoutineId>,
    /// The components whose first values are known.
    pub initial: Vec<(VariableId, i64)>,
    /// Its entries have barriers. The operations of any other wait in a loop.
    pub is_protected: bool,
}

/// What a dispatching call may run.
#[derive(Debug, Default)]
pub struct Dispatch {
    pub targets: Vec<RoutineId>,
    /// The position of the argument that it dispatches on.
    pub controlling: usize,
}

/// An access path. An access value stands for what it designates.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path {
    pub root: VariableId,
    pub selectors: SmallVec<[Selector; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Selector {
    Field(VariableId),
    At(i32),
    /// The element at the value of a variable.
    By(VariableId),
    AnyElement,
    /// One of several locks that a monitor is.
    Part(u32),
}

/// A truth is 0 or 1, a null access value 0, and an enumeration literal its position.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Unknown,
    Int(i64),
    Read(Path),
    Routine(RoutineId),
    /// The task that runs the routine, or whose entry call it serves.
    Caller,
    Not(Arc<Term>),
    Binary(Operator, Arc<[Term; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Equal,
    Less,
    And,
    Or,
    Add,
    Subtract,
}

#[derive(Debug)]
pub struct Step {
    pub action: Action,
    pub span: Span,
    /// Where an exception goes. `None` leaves the routine.
    pub handler: Option<Label>,
}

#[derive(Debug)]
pub enum Action {
    Assign(Path, Term),
    /// Jumps if the term is false.
    Unless(Term, Label),
    Jump(Label),
    /// The head of a loop that counts through no range. Its last step is before the label.
    Loop(Label),
    Call(Box<Call>),
    /// The barrier of an entry.
    Await(Term),
    /// The end of a rendezvous at the entry of this name.
    Accepted(Name),
    /// `None` raises again the exception that is on its way or being handled.
    Raise(Option<Name>),
    /// Jumps unless the exception is one of these. An empty list takes all.
    Catch(Vec<Exception>, Label),
    /// The end of a handler.
    Handled,
    Return,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exception {
    pub name: Name,
    /// Code without source, or a check, may raise it.
    pub is_predefined: bool,
}

#[derive(Debug)]
pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<Term>,
    pub result: Option<VariableId>,
    /// The call gives up unless it succeeds in time, and this is the way on which it has.
    pub is_timed: bool,
    /// It is part of an assertion or a debug statement, which a build may leave out.
    pub is_debug: bool,
}

#[derive(Debug)]
pub enum Callee {
    Direct(RoutineId),
    /// An external call on the protected object that is its first argument.
    Protected(MonitorId, RoutineId),
    /// An entry of the task that has this body.
    Rendezvous(RoutineId, Name),
    Dispatch(DispatchId),
    /// The subprogram that is stored there.
    Stored(Path),
    /// A lock of the operating system, which is its first argument.
    Lock,
    Unlock,
    /// Code without source. It may call the subprograms among its arguments.
    Foreign(Failure),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Never,
    /// It is taken to raise only where a handler expects that.
    Possible,
    /// The same, and it depends on files, the network or code that was not scanned.
    External,
    /// Ordinary input makes it raise this.
    OnInput(Name),
    /// It ends the program.
    Exits,
}

impl Locking {
    pub fn routine(&self, id: RoutineId) -> &Routine {
        &self.routines[id.0 as usize]
    }

    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.0 as usize]
    }

    pub fn routine_ids(&self) -> impl Iterator<Item = RoutineId> + use<> {
        (0..self.routines.len() as u32).map(RoutineId)
    }

    /// As the source would write it, without a root that has no name.
    pub fn describe(&self, path: &Path) -> String {
        let mut text = self.variable(path.root).name.to_string();
        for selector in &path.selectors {
            match *selector {
                Selector::Field(field) => text += &format!(".{}", self.variable(field).name),
                Selector::At(index) => text += &format!(" ({index})"),
                Selector::By(index) => text += &format!(" ({})", self.variable(index).name),
                Selector::AnyElement => text += " (...)",
                Selector::Part(_) => {}
            }
        }
        text.trim_start_matches('.').into()
    }
}

impl Routine {
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.steps.iter().filter_map(|step| match &step.action {
            Action::Call(call) => Some(&**call),
            _ => None,
        })
    }
}

impl Path {
    pub fn of(root: VariableId) -> Self {
        Self {
            root,
            selectors: SmallVec::new(),
        }
    }

    pub fn with(mut self, selectors: impl IntoIterator<Item = Selector>) -> Self {
        self.selectors.extend(selectors);
        self
    }

    pub fn starts_with(&self, prefix: &Self) -> bool {
        self.root == prefix.root && self.selectors.starts_with(&prefix.selectors)
    }

    /// Its last component, or else its root.
    pub fn variable(&self) -> VariableId {
        let field = self
            .selectors
            .iter()
            .rev()
            .find_map(|selector| match selector {
                Selector::Field(field) => Some(*field),
                _ => None,
            });
        field.unwrap_or(self.root)
    }

    /// Whether two uses of it mean one object.
    pub fn is_exact(&self) -> bool {
        self.root != VariableId::UNKNOWN && !self.selectors.contains(&Selector::AnyElement)
    }

    /// Whether an assignment to the target can change what this path means.
    pub fn depends_on(&self, target: &Self) -> bool {
        let is_element = |selector: &Selector| !matches!(selector, Selector::Field(_));
        let mut pairs = self.selectors.iter().zip(&target.selectors);
        (self.root == target.root && pairs.all(|(a, b)| a == b || (is_element(a) && is_element(b))))
            || self.selectors.contains(&Selector::By(target.root))
    }
}

impl Term {
    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Arc::new([left, right]))
    }

    pub fn negated(self) -> Self {
        Self::Not(Arc::new(self))
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Read(path) => Some(path),
            _ => None,
        }
    }

    /// Whether the test holds for one of the terms that have no operands.
    pub fn any_leaf(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        match self {
            Self::Not(operand) => operand.any_leaf(test),
            Self::Binary(_, operands) => operands.iter().any(|term| term.any_leaf(test)),
            _ => test(self),
        }
    }

    pub fn paths(&self) -> Vec<Path> {
        let mut paths = Vec::new();
        self.any_leaf(&mut |leaf| {
            paths.extend(leaf.path().cloned());
            false
        });
        paths
    }

    pub fn map_paths(&self, map: &impl Fn(&Path) -> Self) -> Self {
        match self {
            Self::Read(path) => map(path),
            Self::Not(operand) => operand.map_paths(map).negated(),
            Self::Binary(operator, operands) => Self::binary(
                *operator,
                operands[0].map_paths(map),
                operands[1].map_paths(map),
            ),
            _ => self.clone(),
        }
    }
}
