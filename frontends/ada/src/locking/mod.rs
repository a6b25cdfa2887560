//! Lowers every subprogram of a scan to the lock skeleton, whether or not a program reaches it.

mod calls;
mod monitors;
mod objects;
mod statements;
mod terms;
mod units;

use deadlock_model::locking::{
    Action, Callee, Dispatch, Locking, MonitorId, Path, Routine, RoutineId, RoutineKind, Step,
    Term, Variable, VariableId, VariableKind,
};
use deadlock_model::{Interner, Label, Name, Span};
use rustc_hash::FxHashMap;

use crate::semantics::{Names, ObjectId, Placed, Region, ScopeId, Shape, SubId, SubKind, TypeId};
use crate::syntax::{Kind, Node};
use statements::{Enclosure, Exit};

/// What a routine is made from. Its position among the jobs is its id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Job {
    Sub(SubId),
    /// The call of a protected operation through an interface.
    Forward(SubId, TypeId),
    Task(TypeId),
    Package(ScopeId),
}

/// The routine that is being written.
#[derive(Default)]
struct Body<'a> {
    id: Option<RoutineId>,
    node: Option<&'a Node>,
    routine: Routine,
    span: Span,
    /// Where each label is. Until the routine is finished, a label is an index into this.
    positions: Vec<Label>,
    enclosures: Vec<Enclosure>,
    returns: Option<Exit>,
    loops: Vec<(Name, Exit)>,
    labels: Vec<(Name, Exit)>,
    /// By the text of a call.
    results: FxHashMap<Vec<u8>, VariableId>,
    /// The call that is a statement by itself.
    statement: Option<Span>,
    result_type: Option<TypeId>,
    is_debug: bool,
    /// The lines read since the last test for the end of a file, and the labels made before the latest.
    lines_since_test: Option<u32>,
    labels_at_line: usize,
}

struct Builder<'n, 'a> {
    names: &'n mut Names<'a>,
    locking: Locking,
    jobs: Interner<Job>,
    body: Body<'a>,
    variables: FxHashMap<ObjectId, VariableId>,
    /// What renamings and access constants stand for.
    aliases: FxHashMap<ObjectId, Term>,
    /// The routine whose frame each scope is.
    frames: FxHashMap<ScopeId, RoutineId>,
    /// The object of a task or protected type, as its own code sees it.
    selves: FxHashMap<TypeId, VariableId>,
    /// For each formal subprogram without an actual, a variable that clients fill.
    formals: FxHashMap<SubId, VariableId>,
    monitors: FxHashMap<(TypeId, Vec<(VariableId, i64)>), MonitorId>,
    dispatches: Interner<(SubId, TypeId)>,
    /// The types that the packages declare.
    types: Vec<TypeId>,
    visible: Vec<RoutineId>,
    mains: Vec<RoutineId>,
}

pub(crate) fn lower(names: &mut Names) -> Locking {
    let mut builder = Builder {
        names,
        locking: Locking::default(),
        jobs: Interner::default(),
        body: Body::default(),
        variables: FxHashMap::default(),
        aliases: FxHashMap::default(),
        frames: FxHashMap::default(),
        selves: FxHashMap::default(),
        formals: FxHashMap::default(),
        monitors: FxHashMap::default(),
        dispatches: Interner::default(),
        types: Vec::new(),
        visible: Vec::new(),
        mains: Vec::new(),
    };
    builder.add_variable(Variable::default());
    builder.request_units();
    builder.drain();
    builder.resolve_dispatches();
    builder.add_record_monitors();
    for id in builder.visible {
        builder.locking.routines[id.0 as usize].is_visible = true;
    }
    builder.locking
}

impl<'a> Builder<'_, 'a> {
    fn request(&mut self, job: Job) -> RoutineId {
        RoutineId(self.jobs.insert_full(job).0 as u32)
    }

    fn drain(&mut self) {
        while let Some(&job) = self.jobs.get_index(self.locking.routines.len()) {
            self.body = Body {
                id: Some(RoutineId(self.locking.routines.len() as u32)),
                ..Body::default()
            };
            match job {
                Job::Sub(sub) => self.subprogram(sub),
                Job::Forward(sub, ty) => self.forward(sub, ty),
                Job::Task(ty) => self.task(ty),
                Job::Package(package) => self.elaboration(package),
            }
            self.emit(Action::Return);
            let routine = self.finish();
            self.locking.routines.push(routine);
        }
    }

    fn finish(&mut self) -> Routine {
        let Body {
            mut routine,
            positions,
            ..
        } = std::mem::take(&mut self.body);
        for step in &mut routine.steps {
            step.handler = step.handler.map(|label| positions[label as usize]);
            if let Action::Unless(_, label)
            | Action::Jump(label)
            | Action::Loop(label)
            | Action::Catch(_, label) = &mut step.action
            {
                *label = positions[*label as usize];
            }
        }
        routine
    }

    /// Each dispatching call may run the operation of any type that descends from its operand's.
    fn resolve_dispatches(&mut self) {
        let mut descendants: FxHashMap<TypeId, Vec<TypeId>> = FxHashMap::default();
        for ty in self.types.clone() {
            if self.names.base(ty) == ty
                && (self.names.is_tagged(ty) || matches!(self.names.shape(ty), Shape::Protected))
            {
                for ancestor in self.names.ancestors(ty).iter() {
                    descendants.entry(*ancestor).or_default().push(ty);
                }
            }
        }
        while let Some(&(root, ty)) = self.dispatches.get_index(self.locking.dispatches.len()) {
            let mut targets = Vec::new();
            for ty in descendants.get(&ty).into_iter().flatten() {
                let sub = self.names.overriding(root, *ty);
                targets.extend(sub.and_then(|sub| self.overrider(sub, *ty)));
            }
            targets.sort_unstable();
            targets.dedup();
            self.locking.dispatches.push(Dispatch {
                targets,
                controlling: self.names.controlling(root).map_or(0, |pair| pair.0),
            });
            self.drain();
        }
    }

    fn overrider(&mut self, sub: SubId, ty: TypeId) -> Option<RoutineId> {
        let SubKind::Body(_) = self.names.implementation(sub) else {
            return None;
        };
        Some(self.request(match self.names.owner(sub) {
            Some(_) => Job::Forward(sub, ty),
            None => Job::Sub(sub),
        }))
    }

    fn forward(&mut self, sub: SubId, ty: TypeId) {
        let object = self.current(ty);
        self.body.span = self.names[sub].name.span;
        self.body.routine.span = self.body.span;
        self.body.routine.name = self.names.title(sub);
        self.body.routine.parameters.push(object);
        let callee = Callee::Protected(self.monitor(ty), self.request(Job::Sub(sub)));
        self.invoke(callee, vec![Term::Read(Path::of(object))]);
    }

    fn begin(&mut self, name: Name, body: Placed<'a>, frame: ScopeId) {
        let id = self.body.id.expect("a routine is being written");
        let outer = (self.names.hosts(frame)).find_map(|host| self.frames.get(&host));
        let outer = outer.and_then(|routine| self.locking.routines.get(routine.0 as usize));
        self.body.routine.is_in_main =
            self.mains.contains(&id) || outer.is_some_and(|routine| routine.is_in_main);
        self.frames.insert(frame, id);
        self.body.node = Some(body.node);
        self.body.routine.name = name;
        self.body.routine.span = body.node.declared().span;
        self.body.span = self.body.routine.span;
    }

    fn subprogram(&mut self, sub: SubId) {
        let SubKind::Body(body) = self.names.implementation(sub) else {
            return;
        };
        let node = body.node;
        let scope = (self.names).add_scope(Region::Frame, Some(body.env), Some(node.declared()));
        self.begin(self.names.title(sub), body, scope);
        if self.body.id.is_some_and(|id| self.mains.contains(&id)) {
            self.body.routine.kind = RoutineKind::Start;
        }
        if let Some((ty, _)) = self.names.owner(sub) {
            let object = self.current(ty);
            self.body.routine.parameters.push(object);
        }
        let specification = node.child(Kind::Specification).unwrap_or(node);
        for object in self.names.declare_parameters(scope, specification) {
            let parameter = self.variable(object);
            self.body.routine.parameters.push(parameter);
        }
        let inside = Placed {
            node,
            env: scope.env(),
        };
        if let Some(ty) = self.names.profile(sub).result {
            self.body.result_type = Some(ty);
            let result = Variable {
                owner: self.body.id,
                is_code: self.is_code(ty),
                ..Variable::default()
            };
            self.body.routine.result = Some(self.add_variable(result));
        }
        if node.kind == Kind::EntryBody {
            self.body.routine.kind = RoutineKind::Entry;
            if let Some(index) = node.child(Kind::EntryIndexSpecification) {
                self.declare_implicit(scope, index.part(0), TypeId::UNKNOWN);
            }
            let barrier = inside.after("when").map(|placed| self.term(placed));
            self.emit(Action::Await(barrier.unwrap_or(Term::Unknown)));
        }
        match (node.child(Kind::Handled), inside.after("is")) {
            (Some(_), _) => self.region(scope, node),
            (None, Some(value)) => self.set_result(value),
            _ => {}
        }
        // To get to the end of a function is an error.
        if node.child(Kind::Handled).is_some() && self.body.routine.result.is_some() {
            self.exits();
        }
    }

    fn task(&mut self, ty: TypeId) {
        let own = self.names.components(ty);
        let Some((declaration, body)) = own.zip(self.names.concurrent_body(ty)) else {
            return;
        };
        let scope = (self.names).add_completion(Region::Frame, declaration, body.env);
        self.begin(self.names[declaration].title, body, scope);
        let is_single =
            (self.names.declaration_of(ty)).is_some_and(|placed| !placed.node.has("type"));
        self.body.routine.kind = RoutineKind::Task { is_single };
        self.region(scope, body.node);
    }

    fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.locking.variables.push(variable);
        VariableId(self.locking.variables.len() as u32 - 1)
    }

    fn current(&mut self, ty: TypeId) -> VariableId {
        let root = self.names.root(ty);
        if let Some(known) = self.selves.get(&root) {
            return *known;
        }
        let name = self
            .names
            .declaration_of(root)
            .map(|placed| placed.node.part(0));
        let id = self.add_variable(Variable {
            name: name.map_or("", |node| self.names.text(node)).into(),
            kind: VariableKind::Parameter { is_written: false },
            ..Variable::default()
        });
        *self.selves.entry(root).or_insert(id)
    }

    fn emit(&mut self, action: Action) {
        self.body.routine.steps.push(Step {
            action,
            span: self.body.span,
            handler: self
                .body
                .enclosures
                .last()
                .map(|enclosure| enclosure.handler),
        });
    }

    fn assign(&mut self, target: VariableId, value: Term) {
        self.emit(Action::Assign(Path::of(target), value));
    }

    fn label(&mut self) -> Label {
        self.body.positions.push(0);
        self.body.positions.len() as Label - 1
    }

    fn place(&mut self, label: Label) {
        self.body.positions[label as usize] = self.body.routine.steps.len() as Label;
    }

    fn here(&mut self) -> Label {
        let label = self.label();
        self.place(label);
        label
    }
}
