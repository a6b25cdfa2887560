//! Libraries. Clients call what their packages show.

use deadlock_model::{Expr, Extent, Function, FunctionId, Op, Prim, System, Traits};
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::Supplied;
use super::code::{NIL, atom, int, prim};
use super::places::Lvalue;
use super::systems::Plan;
use super::{Header, Job, Lowerer};
use crate::bounds::MAX_JOINT_OPERATIONS;
use crate::semantics::{Entity, Mode, ObjectId, Role, ScopeId, Shape, SubId, TypeId};
use crate::syntax::Kind;
use crate::units::{Part, UnitId, parent_name};

/// A library unit, and what clients can call in it.
pub(super) struct Library {
    pub unit: UnitId,
    /// A main program needs it.
    is_used: bool,
    /// The elaboration of the instance that stands for a generic unit.
    pub instance: Vec<Job>,
    pub operations: Vec<FunctionId>,
    /// The units that it needs and that declare tasks or protected objects.
    resources: FxHashSet<UnitId>,
}

/// The groups of libraries that need the same tasks or protected objects.
fn related(libraries: Vec<Library>) -> Vec<Vec<Library>> {
    let (mut sets, mut users) = (UnionFind::new(libraries.len()), FxHashMap::default());
    for (index, library) in libraries.iter().enumerate() {
        for resource in &library.resources {
            sets.union(index, *users.entry(*resource).or_insert(index));
        }
    }
    let (mut groups, mut numbers) = (Vec::<Vec<Library>>::new(), FxHashMap::default());
    for (index, library) in libraries.into_iter().enumerate() {
        let number = *numbers.entry(sets.find_mut(index)).or_insert(groups.len());
        groups.resize_with(groups.len().max(number + 1), Vec::new);
        groups[number].push(library);
    }
    groups
}

impl<'a> Lowerer<'a> {
    pub(super) fn libraries(
        &mut self,
        plan: &mut Plan<'a>,
        used: &FxHashSet<UnitId>,
    ) -> Vec<System> {
        let units = self.names.units;
        let mut libraries = Vec::new();
        for (unit, other) in units.all.iter().enumerate() {
            let is_package = matches!(other.node.kind, Kind::PackageDeclaration | Kind::Generic);
            let is_open = !other.is_private()
                && !units.is_built_in(unit)
                && (is_package || !used.contains(&unit));
            // A unit that only uses the tasks and protected objects of others is run by its own users.
            let is_run = used.contains(&unit) || self.components.is_large(unit);
            if is_open
                && (plan.synchronizes[unit] || !is_run)
                && units.declaration(other.name, other.node) == Some(unit)
            {
                libraries.extend(self.library(plan, unit, used.contains(&unit)));
            }
        }
        self.finish_jobs();
        let waits = self.functions_that_synchronize();
        libraries.iter_mut().for_each(|library| {
            library
                .operations
                .retain(|operation| waits[operation.0 as usize])
        });
        libraries
            .retain(|library| !library.operations.is_empty() || plan.synchronizes[library.unit]);
        let mut systems = Vec::new();
        for library in &libraries {
            systems.extend(self.lifetimes(plan, library));
        }
        let stands_alone =
            |library: &Library| library.is_used || self.components.is_large(library.unit);
        let (alone, others): (Vec<_>, Vec<_>) = libraries.into_iter().partition(stands_alone);
        let groups = alone
            .into_iter()
            .map(|library| vec![library])
            .chain(related(others));
        for group in groups {
            let count: usize = group.iter().map(|library| library.operations.len()).sum();
            let size = if count <= MAX_JOINT_OPERATIONS {
                group.len()
            } else {
                1
            };
            systems.extend(
                group
                    .chunks(size)
                    .map(|members| self.library_system(plan, members)),
            );
        }
        systems
    }

    fn library(&mut self, plan: &mut Plan<'a>, unit: UnitId, is_used: bool) -> Option<Library> {
        let order = plan.order(&[unit], &self.components);
        let mut resources: FxHashSet<UnitId> = order.iter().map(|step| step.0).collect();
        resources.retain(|resource| plan.synchronizes[*resource]);
        if resources.is_empty() {
            return None;
        }
        self.elaboration(plan, &order);
        let (mut instance, mut operations) = (Vec::new(), Vec::new());
        let entity = self.instance_of(unit, &mut instance)?;
        self.add_operations(entity, &mut operations);
        Some(Library {
            unit,
            is_used,
            instance,
            operations,
            resources,
        })
    }

    /// The unit, or if it is generic an instance that stands for any, which these steps elaborate.
    fn instance_of(&mut self, unit: UnitId, steps: &mut Vec<Job>) -> Option<Entity<'a>> {
        let (units, own) = (self.names.units, &self.names.units.all[unit]);
        let parent = parent_name(own.name).and_then(|name| units.declaration(name, own.node));
        let parent = match parent
            .filter(|parent| units.all[*parent].node.kind == Kind::Generic)
            .and_then(|parent| self.instance_of(parent, steps))
        {
            Some(Entity::Package(instance)) => Some(instance),
            _ => None,
        };
        let entity = self.names.declared_unit(unit, parent)?;
        let Entity::Generic(generic) = entity else {
            return Some(entity);
        };
        let instance = self.names.any_instance(generic);
        if let Entity::Package(package) = instance {
            self.library_steps(package, steps);
            self.library_body_steps(package, steps);
        }
        Some(instance)
    }

    fn add_operations(&mut self, entity: Entity<'a>, operations: &mut Vec<FunctionId>) {
        match entity {
            Entity::Package(package) if !self.names.is_model(package) => {
                self.names[package]
                    .exports
                    .clone()
                    .into_iter()
                    .for_each(|entity| self.add_operations(entity, operations));
            }
            Entity::Sub(sub)
                if !self.names[sub].is_abstract() && !self.names.is_controlled_operation(sub) =>
            {
                operations.push(self.request(Job::Client(sub, None)));
            }
            Entity::Object(object) => {
                let ty = self.names.object_type(object);
                for sub in self.names.visible_operations(ty) {
                    operations.push(self.request(Job::Client(sub, Some(object))));
                }
            }
            // A lone protected object can make its users wait, but only their code can be at fault.
            Entity::Type(ty) => {
                for sub in self.names.visible_operations(ty) {
                    let profile = self.names.profile(sub);
                    let mut types = profile.parameters.iter().map(|parameter| parameter.ty);
                    if self.names.contents(ty).tasks
                        || types.any(|ty| self.shared_type(ty).is_some())
                    {
                        operations.push(self.request(Job::Client(sub, None)));
                    }
                }
            }
            _ => {}
        }
    }

    fn library_system(&mut self, plan: &mut Plan<'a>, members: &[Library]) -> System {
        let units: Vec<UnitId> = members.iter().map(|library| library.unit).collect();
        let order: Vec<(UnitId, Part)> = plan.order(&units, &self.components);
        let elaboration = self.elaboration(plan, &order);
        let mut steps = Vec::from_iter(
            members
                .iter()
                .flat_map(|library| library.instance.iter().copied()),
        );
        let operations: Vec<FunctionId> = members
            .iter()
            .flat_map(|library| &library.operations)
            .copied()
            .collect();
        let mut shared: Vec<FunctionId> = operations
            .iter()
            .filter_map(|function| self.shared.get(function))
            .flatten()
            .copied()
            .collect();
        shared.sort_unstable();
        shared.dedup();
        steps.extend(shared.iter().map(|function| self.jobs[function.0 as usize]));
        let at = self.names.units.all[units[0]].node.declared();
        let shorter = self.without_sequential_units(&order, &elaboration);
        let mut start = |first: Vec<Job>| {
            let job = plan.add(
                "elaboration".into(),
                at,
                [first, steps.clone()].concat(),
                Vec::new(),
            );
            self.request(job)
        };
        let (start, shortcut) = (start(elaboration), shorter.map(start));
        let extent = match members
            .iter()
            .any(|library| self.relies_on_users(library, &order))
        {
            true => Extent::Part,
            false => self.extent_of(plan, &order),
        };
        // Its programs choose the arguments, and may know of some that they must not give.
        let is_used = members.iter().any(|library| library.is_used);
        let (operations, mut rescues): (Vec<_>, Vec<_>) = (operations.into_iter())
            .partition(|function| !is_used || !self.takes_arguments(*function));
        for object in shared {
            if let Job::Shared(ty, 1) = self.jobs[object.0 as usize]
                && self.stops_its_tasks(ty)
            {
                rescues.push(self.request(Job::Release(ty)));
            }
        }
        System {
            start,
            operations,
            rescues,
            extent,
            size: self.components.size(&order),
            shortcut,
        }
    }

    fn takes_arguments(&mut self, operation: FunctionId) -> bool {
        let Job::Client(sub, object) = self.jobs[operation.0 as usize] else {
            return false;
        };
        (object.is_none() && self.names.owner(sub).is_some())
            || (self.names.profile(sub).parameters.iter())
                .any(|parameter| parameter.mode != Mode::Out)
    }

    /// Whether the programs that use it can end its waits in ways that its clients lack: through
    /// another unit, a visible variable or an abort.
    fn relies_on_users(&mut self, library: &Library, order: &[(UnitId, Part)]) -> bool {
        let units = self.names.units;
        let shares = order
            .iter()
            .any(|pair| pair.0 != library.unit && !units.is_built_in(pair.0));
        let exports = match self.names.declared_unit(library.unit, None) {
            Some(Entity::Package(package)) => self.names[package].exports.clone(),
            _ => Vec::new(),
        };
        let is_exposed = |entity: Entity| match entity {
            Entity::Object(object) if self.names[object].role == Role::Variable => {
                let ty = self.names.object_type(object);
                !matches!(self.names.shape(ty), Shape::Protected)
            }
            Entity::Package(_) => true,
            _ => false,
        };
        library.is_used && (shares || exports.into_iter().any(is_exposed))
    }

    pub(super) fn shared_place(&self, ty: TypeId, number: Expr) -> Lvalue {
        let name = self
            .names
            .declaration_of(ty)
            .map_or("", |placed| self.names.text(placed.node.part(0)));
        Lvalue::at(NIL)
            .part(atom(format!("shared#{}", ty.0)))
            .part(atom(name))
            .part(number)
    }

    pub(super) fn shared_object(
        &mut self,
        ty: TypeId,
        number: u8,
        discriminant: Option<i64>,
    ) -> Function {
        let name = self
            .names
            .declaration_of(ty)
            .expect("only a declared type synchronizes")
            .node
            .part(0);
        let header = Header {
            traits: Traits::default(),
            name: self.names.text(name).into(),
            ..Header::hidden(name, 0, None)
        };
        self.function(header, |this, _| {
            let mut origin = this.origin(false, ScopeId::STANDARD, name);
            (origin.is_from_clients, origin.discriminant) = (true, discriminant);
            let place = this.shared_place(ty, int(number)).exclusive();
            this.initialize(&place, ty, None, &origin);
            if this.names.contents(ty).tasks {
                this.activate(origin.group);
            }
            NIL
        })
    }

    /// The type of the object that clients share for a parameter, if it synchronizes.
    fn shared_type(&mut self, ty: TypeId) -> Option<TypeId> {
        let designated = self.names.designated_or_self(ty);
        let base = self.names.base(designated);
        let is_made = self.names.declaration_of(base).is_some_and(|placed| {
            placed.node.kind != Kind::ArrayTypeDefinition && !placed.node.has("abstract")
        });
        (is_made
            && self.names.contents(base).synchronizes()
            && !self.names.is_unconstrained_array(base))
        .then_some(base)
    }

    pub(super) fn client_call(&mut self, sub: SubId, object: Option<ObjectId>) -> Function {
        let (id, call) = (
            self.request(Job::Client(sub, object)),
            self.names.open_call(sub),
        );
        let owner = self
            .names
            .owner(sub)
            .filter(|_| object.is_none())
            .map(|pair| pair.0);
        let mut header = Header {
            name: self.names.title(sub),
            ..Header::hidden(self.names[sub].name, 0, None)
        };
        // Which calls of its entries or operations make sense, only a type's users know.
        header.traits.api = self.names.owner(sub).is_none();
        header.traits.library = header.traits.api;
        self.function(header, |this, _| {
            let types: Vec<TypeId> = owner
                .into_iter()
                .chain(call.profile.parameters.iter().map(|parameter| parameter.ty))
                .collect();
            let shared: Vec<Option<TypeId>> =
                types.iter().map(|ty| this.shared_type(*ty)).collect();
            let first = this.code.op(Op::Unknown, []);
            let mut arguments = Vec::new();
            for (index, ty) in types.iter().enumerate() {
                arguments.push(match shared[index] {
                    Some(type_id) => {
                        let count = |types: &[Option<TypeId>]| {
                            types
                                .iter()
                                .filter(|other| **other == Some(type_id))
                                .count()
                        };
                        let place = this.shared_argument(
                            id,
                            type_id,
                            count(&shared),
                            count(&shared[..index]),
                            first.clone(),
                        );
                        match this.names.shape(*ty) {
                            Shape::Access(_) => Lvalue::Value(this.address_of(&place)),
                            _ => place,
                        }
                    }
                    None => this.unknown_argument(*ty),
                });
            }
            let supplied = Supplied {
                object: object
                    .map(|object| this.object_place(object))
                    .or_else(|| owner.map(|_| arguments.remove(0))),
                arguments,
                is_static: true,
            };
            let at = this.names[sub].declaration.with(this.names[sub].name);
            this.call(call, at, supplied);
            NIL
        })
    }

    /// One object serves a lone parameter. Several parameters of a type get two, in either order.
    fn shared_argument(
        &mut self,
        user: FunctionId,
        ty: TypeId,
        count: usize,
        earlier: usize,
        first: Expr,
    ) -> Lvalue {
        let objects: Vec<_> = (1..=count.min(2) as u8)
            .map(|number| self.request(Job::Shared(ty, number)))
            .collect();
        self.shared.entry(user).or_default().extend(objects);
        let first = prim(Prim::OneOf, [first, int(1), int(2)]);
        let number = match (count, earlier % 2) {
            (1, _) => int(1),
            (_, 0) => first,
            _ => prim(Prim::Subtract, [int(3), first]),
        };
        let number = self.code.fix(number);
        self.shared_place(ty, number)
    }

    fn unknown_argument(&mut self, ty: TypeId) -> Lvalue {
        let value = self.code.op(Op::Unknown, []);
        let value = self.within(value, ty);
        Lvalue::Local(self.code.new_var(value), Vec::new())
    }
}
