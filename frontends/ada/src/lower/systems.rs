//! The systems of a scan: each main program, and each library.

use deadlock_model::{Expr, Extent, Function, FunctionId, Name, Prim, System, TaskOp, Traits};
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{NIL, int, prim, truth};
use super::components::Components;
use super::elaboration::Event;
use super::regions::library_master;
use super::{Header, Job, Lowerer};
use crate::Purpose;
use crate::policies::Policy;
use crate::semantics::{
    Entity, Item, Meaning, ObjectId, Region, Role, ScopeId, Shape, Target, Want,
};
use crate::syntax::{Kind, Node};
use crate::units::{Part, UnitId, Units};

/// A function that only calls others.
pub(super) struct Sequence<'a> {
    name: Name,
    at: &'a Node,
    /// A job that nothing has asked for is left out.
    steps: Vec<Job>,
    /// Each of these runs after the steps, whatever has raised before it. A finalization is
    /// left out if the step that elaborates its object did not end.
    last: Vec<Job>,
}

/// What is known about the units while the systems are planned.
pub(super) struct Plan<'a> {
    needs: Vec<[Vec<UnitId>; 2]>,
    /// Whether the unit or its body declares a task or a protected object.
    pub synchronizes: Vec<bool>,
    /// The elaboration of each declaration, and of each body.
    elaborations: FxHashMap<(UnitId, Part), Job>,
    sequences: Vec<Sequence<'a>>,
}

fn synchronizes(node: &Node) -> bool {
    let mut is_found = false;
    node.walk(&mut |node| {
        is_found |= matches!(node.kind, Kind::Task | Kind::Protected);
        !is_found
            && !matches!(
                node.kind,
                Kind::Object
                    | Kind::AssignmentStatement
                    | Kind::ProcedureCallStatement
                    | Kind::Specification
                    | Kind::Operator
            )
    });
    is_found
}

impl<'a> Plan<'a> {
    fn new(units: &Units<'a>) -> Self {
        let parts = |id| {
            [id].into_iter()
                .chain(units.bodies(id))
                .map(|part| units.all[part].node)
        };
        let is_declaration = |id: UnitId| {
            units.all[id].node.kind != Kind::PackageBody && units.all[id].part != Part::Subunit
        };
        let ids = 0..units.all.len();
        Self {
            needs: ids
                .clone()
                .map(|id| {
                    if is_declaration(id) {
                        units.needs(id)
                    } else {
                        Default::default()
                    }
                })
                .collect(),
            synchronizes: ids
                .map(|id| is_declaration(id) && parts(id).any(synchronizes))
                .collect(),
            elaborations: FxHashMap::default(),
            sequences: Vec::new(),
        }
    }

    pub fn needs_of(&self, unit: UnitId) -> impl Iterator<Item = UnitId> {
        self.needs[unit].iter().flatten().copied()
    }

    /// These units and all that they need but for large ones, in an order in which they can be elaborated.
    pub fn order(&self, roots: &[UnitId], components: &Components) -> Vec<(UnitId, Part)> {
        enum Task {
            Whole(UnitId),
            Declaration(UnitId),
            Emit(UnitId, Part),
        }
        let mut open: Vec<Task> = roots.iter().rev().map(|root| Task::Whole(*root)).collect();
        let (mut begun, mut declared, mut order) =
            (FxHashSet::default(), FxHashSet::default(), Vec::new());
        while let Some(task) = open.pop() {
            let needs = |unit: UnitId, part: usize| {
                let all = self.needs[unit][part].iter().rev().copied();
                all.filter(|number| !components.is_large(*number))
            };
            match task {
                Task::Whole(unit) if begun.insert(unit) => {
                    open.push(Task::Emit(unit, Part::Body));
                    open.extend(needs(unit, 1).map(Task::Whole));
                    open.push(Task::Declaration(unit));
                    open.extend(needs(unit, 0).map(Task::Whole));
                }
                // On a cycle, the declaration at least comes first.
                Task::Whole(unit) | Task::Declaration(unit) if declared.insert(unit) => {
                    open.push(Task::Emit(unit, Part::Declaration));
                    open.extend(needs(unit, 0).map(Task::Declaration));
                }
                Task::Emit(unit, part) => order.push((unit, part)),
                _ => {}
            }
        }
        order
    }

    pub fn add(&mut self, name: Name, at: &'a Node, steps: Vec<Job>, last: Vec<Job>) -> Job {
        self.sequences.push(Sequence {
            name,
            at,
            steps,
            last,
        });
        Job::Sequence(self.sequences.len() - 1)
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn systems(&mut self) -> Vec<System> {
        let (units, purpose) = (self.names.units, self.purpose);
        let (mut plan, mut systems, mut used) =
            (Plan::new(units), Vec::new(), FxHashSet::default());
        let mains = units.mains();
        if purpose == Purpose::Scan {
            self.components = Components::new(units, &plan);
        }
        // A large program is not run whole, so what it uses needs clients like any library.
        let mut open = mains.clone();
        open.retain(|number| !self.components.is_large(*number));
        used.extend(
            mains
                .iter()
                .copied()
                .filter(|main| self.components.is_large(*main)),
        );
        while let Some(unit) = open.pop() {
            if used.insert(unit) {
                open.extend(plan.needs_of(unit));
            }
        }
        for main in mains {
            let order = plan.order(&[main], &self.components);
            // The small units that a large program uses are examined by themselves.
            let is_own = |unit| unit == main || !self.components.is_large(main);
            let synchronizes = order
                .iter()
                .any(|step| plan.synchronizes[step.0] && is_own(step.0));
            if purpose == Purpose::Check || synchronizes {
                systems.extend(self.main_program(&mut plan, main, &order));
            }
        }
        self.finish_jobs();
        if purpose == Purpose::Scan {
            systems.extend(self.libraries(&mut plan, &used));
        }
        self.finish_jobs();
        for (index, sequence) in plan.sequences.into_iter().enumerate() {
            let id = self.request(Job::Sequence(index));
            self.functions.resize_with(self.jobs.len(), || None);
            self.functions[id.0 as usize] = Some(self.sequence_function(sequence));
        }
        systems
    }

    fn main_program(
        &mut self,
        plan: &mut Plan<'a>,
        main: UnitId,
        order: &[(UnitId, Part)],
    ) -> Option<System> {
        let elaboration = self.elaboration(plan, order);
        let Entity::Sub(sub) = self.names.declared_unit(main, None)? else {
            return None;
        };
        let body = self.names.units.all[self.names.units.body(main)?].node;
        let (name, at) = (self.names.title(sub), body.declared());
        let mut start = |this: &mut Self, elaboration: Vec<Job>| {
            let (mut steps, mut last) = (Vec::new(), Vec::new());
            for unit in elaboration {
                let own = match unit {
                    Job::Sequence(index) => &plan.sequences[index].steps[..],
                    _ => &[],
                };
                let finalizations = this.finalizations(own);
                match finalizations.is_empty() {
                    true => steps.push(unit),
                    false => steps.extend(own),
                }
                last.extend(finalizations);
            }
            steps.push(Job::Sub(sub));
            last.push(Job::Shutdown(main));
            last.reverse();
            let job = plan.add(name, at, steps, last);
            this.request(job)
        };
        let shorter = self.without_sequential_units(order, &elaboration);
        let (start, shortcut) = (
            start(self, elaboration),
            shorter.map(|list| start(self, list)),
        );
        for job in [Job::Sub(sub), Job::Shutdown(main)] {
            self.request(job);
        }
        Some(System {
            start,
            operations: Vec::new(),
            extent: self.extent_of(plan, order),
            rescues: Vec::new(),
            size: self.components.size(order),
            shortcut,
        })
    }

    /// `None` if that leaves out none of the user's.
    pub(super) fn without_sequential_units(
        &self,
        order: &[(UnitId, Part)],
        elaboration: &[Job],
    ) -> Option<Vec<Job>> {
        let units = self.names.units;
        let stays = |unit| self.components.is_concurrent(unit) || units.is_built_in(unit);
        let kept = order.iter().zip(elaboration).filter(|pair| stays(pair.0.0));
        let kept = Vec::from_iter(kept.map(|pair| *pair.1));
        (self.purpose == Purpose::Scan && kept.len() < elaboration.len()).then_some(kept)
    }

    pub(super) fn extent_of(&self, plan: &Plan, order: &[(UnitId, Part)]) -> Extent {
        let mut needs = order.iter().flat_map(|step| plan.needs_of(step.0));
        let is_missed = |unit| {
            self.components.is_large(unit)
                && self.components.is_concurrent(unit)
                && order.iter().all(|step| step.0 != unit)
        };
        match needs.any(is_missed) {
            true => Extent::Part,
            false => Extent::Whole,
        }
    }

    /// Of the objects that these steps elaborate.
    fn finalizations(&mut self, steps: &[Job]) -> Vec<Job> {
        let mut jobs = Vec::new();
        for step in steps {
            if let Job::Global(object) = *step
                && self.is_finalized(object)
            {
                self.request(Job::Finalization(object));
                jobs.push(Job::Finalization(object));
            }
        }
        jobs
    }

    fn is_finalized(&mut self, object: ObjectId) -> bool {
        let ty = self.names.object_type(object);
        self.names.contents(ty).controlled
            && self.names[object].role != Role::Renaming
            && !self.names.is_external(object)
    }

    pub(super) fn elaboration(
        &mut self,
        plan: &mut Plan<'a>,
        order: &[(UnitId, Part)],
    ) -> Vec<Job> {
        let job = |&(unit, part): &(UnitId, Part)| {
            if let Some(known) = plan.elaborations.get(&(unit, part)) {
                return *known;
            }
            let (mut steps, own) = (Vec::new(), &self.names.units.all[unit]);
            match (self.names.declared_unit(unit, None), part) {
                (Some(Entity::Package(package)), Part::Declaration) => {
                    self.library_steps(package, &mut steps)
                }
                (Some(Entity::Package(package)), _) => self.library_body_steps(package, &mut steps),
                _ => {}
            }
            for item in self.names.units.configuration(unit) {
                if self.names.count_policy(item) == Some(Policy::Ordering) {
                    self.request(Job::Doubt);
                    steps.insert(0, Job::Doubt);
                }
            }
            let job = plan.add(own.name, own.node.declared(), steps, Vec::new());
            self.request(job);
            *plan.elaborations.entry((unit, part)).or_insert(job)
        };
        let jobs = order.iter().map(job).collect();
        self.suspicions
            .elaborations
            .push(std::mem::take(&mut self.body.events));
        jobs
    }

    pub(super) fn library_steps(&mut self, scope: ScopeId, steps: &mut Vec<Job>) {
        for item in self.names[scope].items.clone() {
            match item {
                Item::Object(object) => {
                    self.declared.insert(object);
                    if self.has_effect(object) || self.is_watched(self.names[object].name) {
                        self.request(Job::Global(object));
                    }
                    self.step(Job::Global(object), steps);
                }
                Item::Package(package) => {
                    self.library_steps(package, steps);
                    if self.names[package].generic.is_none()
                        && self.names.package_body(package).is_none()
                        && self.names.is_finished(scope)
                    {
                        self.library_body_steps(package, steps);
                    }
                }
                Item::Body(package) => self.library_body_steps(package, steps),
                Item::Constraints(declaration) => {
                    let job = Job::Constraints(scope, declaration.node.span.start);
                    if self.purpose == Purpose::Check {
                        self.request(job);
                    }
                    self.step(job, steps);
                }
                Item::Completion(body) => self.body.events.push(Event::Completes(body)),
                Item::Unreadable(node) if !node.is_damaged => {
                    self.names.gap(node, "This declaration is not modelled.")
                }
                Item::Unreadable(_) => {}
            }
        }
    }

    fn step(&mut self, job: Job, steps: &mut Vec<Job>) {
        self.body.events.push(Event::Runs(job));
        steps.push(job);
    }

    pub(super) fn library_body_steps(&mut self, package: ScopeId, steps: &mut Vec<Job>) {
        let body = self.names.body_of(package);
        body.into_iter()
            .for_each(|body| self.library_steps(body, steps));
        let has_statements = self
            .names
            .package_body(package)
            .is_some_and(|body| body.node.child(Kind::Handled).is_some());
        if has_statements
            || body
                .into_iter()
                .chain([package])
                .any(|scope| self.declares_tasks(scope))
        {
            self.request(Job::PackageBody(package));
            self.step(Job::PackageBody(package), steps);
        }
    }

    /// Whether elaborating an object matters even if nothing names it.
    fn has_effect(&mut self, object: ObjectId) -> bool {
        let (ty, initial) = (self.names.object_type(object), self.names[object].initial);
        let (contents, shape) = (self.names.contents(ty), self.names.shape(ty));
        match initial {
            None => {
                contents.tasks
                    || contents.controlled
                    || matches!(shape, Shape::Protected)
                    || (self.purpose == Purpose::Check && self.names.has_varying_default(ty))
            }
            Some(initial) => {
                contents.tasks
                    || (self.purpose == Purpose::Check && !self.names.is_built_in(initial.node))
                    || initial.node.contains(|node| node.kind == Kind::Allocator)
                    || matches!(
                        self.names.meaning(initial, Want::Value(ty)),
                        Meaning::Call(call) if matches!(call.target, Target::Sub(_))
                    )
            }
        }
    }

    pub(super) fn visible_header(&self, name: Name, at: &'a Node) -> Header<'a> {
        Header {
            name,
            at,
            arity: 0,
            around: None,
            traits: Traits::default(),
        }
    }

    pub(super) fn global(&mut self, object: ObjectId) -> Function {
        let own = &self.names[object];
        let header = self.visible_header(self.names[own.env.scope].title, own.name);
        self.function(header, |this, _| {
            this.elaborate_object(object);
            // Its other users must find it where any object of a library package is.
            this.framed.remove(&object);
            NIL
        })
    }

    pub(super) fn finalization(&mut self, object: ObjectId) -> Function {
        let own = &self.names[object];
        let header = self.visible_header(self.names[own.env.scope].title, own.name);
        self.function(header, |this, _| {
            let (place, ty) = (this.object_place(object), this.names.object_type(object));
            this.finalize(&place, ty);
            NIL
        })
    }

    pub(super) fn library_package_body(&mut self, package: ScopeId) -> Function {
        let first = self
            .names
            .objects_of(package)
            .first()
            .map(|object| self.names[*object].name);
        let at = self
            .names
            .package_body(package)
            .map(|body| body.node.declared())
            .or(first);
        let header = self.visible_header(
            self.names[package].title,
            at.expect("it has a body or a task"),
        );
        self.function(header, |this, _| {
            this.package_statements(package, Region::Frame);
            NIL
        })
    }

    pub(super) fn doubt(&mut self) -> Function {
        let header = Header::hidden(self.names.units.all[0].node, 0, None);
        self.function(header, |this, _| this.code.task(TaskOp::Unfollowed, []))
    }

    pub(super) fn shutdown(&mut self, main: UnitId) -> Function {
        let units = self.names.units;
        let body = units.all[units.body(main).unwrap_or(main)].node;
        let header = self.visible_header(
            self.names.text(body.declared()).into(),
            body.word("end").unwrap_or(body),
        );
        self.function(header, |this, _| {
            this.code
                .task(TaskOp::AwaitDependents, [library_master(), truth(false)])
        })
    }

    fn sequence_function(&mut self, sequence: Sequence<'a>) -> Function {
        let Sequence { steps, last, .. } = sequence;
        let header = Header {
            name: sequence.name,
            ..Header::hidden(sequence.at, 0, None)
        };
        self.function(header, |this, _| {
            // How many finalizations are due, counted from the end of `last`.
            let progress = (last.len() > 1).then(|| this.code.new_var(int(0)));
            let rank = |job: Job| last.iter().rev().position(|other| *other == job);
            last.iter().for_each(|_| this.code.open_region());
            for step in steps {
                this.call_unless_empty(step);
                if let (Job::Global(object), Some(progress)) = (step, progress)
                    && let Some(earlier) = rank(Job::Finalization(object))
                {
                    this.code.assign(progress, int(earlier as i64 + 1));
                }
            }
            for (index, job) in last.iter().copied().enumerate() {
                let cleanup = this.code.begin_cleanup();
                if index == 0 {
                    this.code
                        .task(TaskOp::Complete, [cleanup.exception.clone()]);
                }
                let progress = progress.filter(|_| matches!(job, Job::Finalization(_)));
                let skipped = progress.map(|progress| {
                    let earlier = int((last.len() - 1 - index) as i64);
                    this.code
                        .only_if(prim(Prim::Less, [earlier, Expr::Var(progress)]))
                });
                this.call_unless_empty(job);
                skipped.into_iter().for_each(|end| this.code.place(end));
                this.code.end_cleanup(cleanup);
            }
            NIL
        })
    }

    fn call_unless_empty(&mut self, job: Job) {
        let Some(index) = self.jobs.get_index_of(&job) else {
            return;
        };
        if self.functions[index]
            .as_ref()
            .is_none_or(|function| function.code.len() > 2)
        {
            self.code.call(FunctionId(index as u32), Vec::new());
        }
    }
}
