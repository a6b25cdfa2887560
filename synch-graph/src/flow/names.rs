//! Names of processes, and guesses for targets that value flow has lost.

use deadlock_model::{
    Expr, Function, Instr, ModuleId, Name, Pattern, Program, is_elixir_module, is_library_tag,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::shape::{Alt, Atom, Shape};
use super::{Flow, Place, Scope, Section};
use crate::ClassId;

/// A tag that more callback modules of a package handle does not point at any of them.
const MAX_HANDLERS: usize = 2;

pub struct Tags {
    /// For each atom, the modules with a clause that starts with it.
    handlers: FxHashMap<Name, SmallVec<[ModuleId; 2]>>,
    /// For each library module, whether it has a server.
    libraries: FxHashMap<ModuleId, bool>,
}

impl Tags {
    pub fn new(program: &Program) -> Self {
        let mut tags: FxHashMap<Name, SmallVec<[ModuleId; 2]>> = FxHashMap::default();
        let mut libraries = FxHashMap::default();
        // The clauses of a library's own source never run, since a model does its work.
        let is_replaced = |function: &&Function| {
            function.traits.library
                && function
                    .spans
                    .first()
                    .is_some_and(|span| !program.files[span.file.0 as usize].built_in)
        };
        for function in program
            .functions
            .iter()
            .filter(|function| !is_replaced(function))
        {
            if function.traits.library {
                *libraries.entry(function.module).or_default() |= function.traits.server_loop;
            }
            let clauses = function.code.iter().flat_map(|instr| instr.clauses());
            for tag in clauses
                .flat_map(|clause| &clause.patterns)
                .filter_map(Pattern::tag)
            {
                let modules = tags.entry(tag).or_default();
                if modules.last() != Some(&function.module) {
                    modules.push(function.module);
                }
            }
        }
        Self {
            handlers: tags,
            libraries,
        }
    }

    pub fn modules(&self, tag: Name) -> &[ModuleId] {
        self.handlers.get(&tag).map_or(&[], |modules| modules)
    }
}

impl<'a> Flow<'a> {
    /// As [`Pattern::tag`] for each alternative of a message, and for what a library's envelope holds.
    pub fn tags_of(&self, message: Shape, tags: &mut Vec<Name>) {
        for alt in self.shapes.alts(message) {
            match alt {
                Alt::Atom(atom) => tags.push(self.shapes.name(*atom)),
                Alt::Tuple(tag, parts) => {
                    let before = tags.len();
                    for part in parts.iter() {
                        if tags.len() == before {
                            self.tags_of(*part, tags);
                        }
                    }
                    if tag.is_some_and(|tag| is_library_tag(&self.shapes.name(tag))) {
                        self.tags_of(parts[parts.len() - 1], tags);
                    }
                }
                _ => {}
            }
        }
    }

    /// Whether a message, or what its envelope holds, may have any tag.
    pub fn has_unknown_content(&self, message: Shape) -> bool {
        self.shapes.alts(message).iter().any(|alt| match alt {
            Alt::Atom(_) => false,
            Alt::Tuple(Some(tag), parts) => {
                is_library_tag(&self.shapes.name(*tag))
                    && self.has_unknown_content(parts[parts.len() - 1])
            }
            _ => true,
        })
    }

    fn last_atoms(&self, shape: Shape) -> Vec<Atom> {
        let of = |alt: &Alt| match alt {
            Alt::Atom(atom) => vec![*atom],
            Alt::Tuple(_, parts) => {
                let mut inner = parts.iter().rev().map(|part| self.last_atoms(*part));
                inner.find(|atoms| !atoms.is_empty()).unwrap_or_default()
            }
            _ => Vec::new(),
        };
        self.shapes.alts(shape).iter().flat_map(of).collect()
    }

    /// Whether it stands for many names.
    fn is_vague(&self, name: &Alt) -> bool {
        let mut parts = name.parts().iter().flat_map(|part| self.shapes.alts(*part));
        matches!(name, Alt::Blob(_) | Alt::Data) || parts.any(|part| self.is_vague(part))
    }

    fn is_one_value(&self, shape: Shape) -> bool {
        match self.shapes.alts(shape) {
            [Alt::Atom(_)] => true,
            [Alt::Tuple(_, parts)] => parts.iter().all(|part| self.is_one_value(*part)),
            _ => false,
        }
    }

    /// Where the processes of this name are kept. A name that is only a tag has none.
    fn name_places(&mut self, name: &Alt<'a>) -> Vec<Place> {
        let first = match name {
            Alt::Tuple(tag, _) => *tag,
            _ => None,
        };
        let shape = self.shapes.single(*name);
        let lasts = self
            .last_atoms(shape)
            .into_iter()
            .filter(|last| Some(*last) != first);
        lasts.map(|last| Place::Name(first, Some(last))).collect()
    }

    /// The first atom of a key that is certain to be there.
    fn first_atom(&self, key: &Alt) -> Option<Atom> {
        let of_part = |part: &Shape| match self.shapes.alts(*part) {
            [only] => self.first_atom(only),
            _ => None,
        };
        match key {
            Alt::Tuple(None, parts) => parts.iter().find_map(of_part),
            _ => key.tag(),
        }
    }

    /// The same for a key in one of Elixir's registries, whose last atom is often only data.
    fn entry_places(&self, name: &Alt, is_look_up: bool) -> Vec<Place> {
        let (mut places, [_, kind, entry]) = (Vec::new(), name.parts()) else {
            return Vec::new();
        };
        let is_elixir = |atom: Atom| is_elixir_module(&self.shapes.name(atom));
        let entries = self
            .shapes
            .alts(*entry)
            .iter()
            .filter(|_| self.shapes.atoms(*kind).any(is_elixir));
        for entry in entries {
            let Alt::Tuple(Some(registry), parts) = entry else {
                continue;
            };
            let keys = parts
                .get(1)
                .into_iter()
                .flat_map(|shape| self.shapes.alts(*shape));
            for key in keys {
                let is_any = !is_look_up || matches!(key, Alt::Blob(_));
                places.push(Place::Entry(*registry, Section::Key(self.first_atom(key))));
                places.extend(is_any.then_some(Place::Entry(*registry, Section::All)));
            }
        }
        places
    }

    pub(super) fn register(&mut self, name: Shape, process: Shape) {
        for class in self.classes_in(process) {
            let own = self.shapes.single(Alt::Process(class));
            // Elixir gives `nil` for a name that is missing, and registers none.
            let nil = self.shapes.atom("nil".into());
            let nil = self.shapes.alts(nil)[0];
            for alt in self
                .shapes
                .alts(name)
                .iter()
                .filter(|alt| !matches!(alt, Alt::Process(_)) && **alt != nil)
            {
                let places = self.name_places(alt);
                let is_fixed =
                    matches!(alt, Alt::Atom(_)) || (!self.is_vague(alt) && !places.is_empty());
                let whole = self.shapes.single(*alt);
                let identity = self.is_one_value(whole).then_some(whole.number());
                if !matches!(alt, Alt::Blob(_) | Alt::Data) && !self.names.contains(&(class, whole))
                {
                    self.names.push((class, whole));
                }
                let described = &mut self.classes[class.0 as usize];
                if !described.identities.contains(&identity) {
                    described.identities.push(identity);
                }
                described.has_computed_name |= !is_fixed;
                for place in &places {
                    if let Place::Name(_, Some(last)) = place
                        && !described.names.contains(&self.shapes.name(*last))
                    {
                        described.names.push(self.shapes.name(*last));
                    }
                }
                for place in [places, self.entry_places(alt, false)].concat() {
                    self.write(place, own);
                }
            }
        }
    }

    /// The scanned processes that a target may be, and whether it has a name that none of them has.
    pub(super) fn locate(&mut self, target: Shape, request: Shape, scope: &Scope) -> (Shape, bool) {
        let target = self.shapes.surfaced(target);
        let mut found = Shape::NONE;
        let mut is_lost = false;
        for alt in self.shapes.alts(target) {
            let places = [self.name_places(alt), self.entry_places(alt, true)].concat();
            is_lost |= matches!(alt, Alt::Blob(_) | Alt::Tuple(..)) && self.is_vague(alt);
            if let Alt::Process(_) = alt {
                let own = self.shapes.single(*alt);
                found = self.shapes.join(found, own);
            }
            for place in places {
                let owners = self.read(place, scope);
                found = self.shapes.join(found, owners);
            }
        }
        // A client serves nothing, and has only been kept in the same value.
        let is_served = self
            .classes_in(found)
            .iter()
            .any(|class| *class != ClassId::CLIENT);
        if is_lost && (!is_served || scope.class == Some(ClassId::CLIENT)) {
            let guessed = self.guess(request, scope);
            found = self.shapes.join(found, guessed);
        }
        (found, is_lost)
    }

    /// Whether the first of a pair is a name on another node, and the pair not just part of a widened
    /// value: a process has that name, or the call itself writes the pair.
    pub(super) fn is_remote_name(&mut self, name: Shape, scope: &Scope) -> bool {
        let is_pair = |expr: &Expr| matches!(expr, Expr::Tuple(parts) if parts.len() == 2);
        let is_written = |site| matches!(self.program.instr(site), Instr::Call { args, .. } if args.first().is_some_and(is_pair));
        scope.blame.is_some_and(is_written)
            || (Vec::from_iter(self.shapes.atoms(name)).into_iter())
                .any(|atom| self.read(Place::Name(None, Some(atom)), scope) != Shape::NONE)
    }

    /// The servers of the wrapper's own module, or else of its package, with a clause for the request.
    fn guess(&mut self, request: Shape, scope: &Scope) -> Shape {
        let Some(site) = scope.blame else {
            return Shape::NONE;
        };
        let wrapper = self.program.function(site.function).module;
        let library = self.program.function(scope.function).module;
        let mut tags = Vec::new();
        self.tags_of(request, &mut tags);
        let handles = |module: ModuleId| {
            tags.iter()
                .any(|tag| self.tags.modules(*tag).contains(&module))
        };
        // A library's own request, such as a supervisor's, has no clause in user code.
        let is_look_up = tags.iter().any(|tag| *tag == "undefined");
        let is_generic = self.shapes.has_blob(request)
            || tags.is_empty()
            || handles(library)
            || (is_look_up && scope.class == Some(ClassId::CLIENT));
        let mut found = Shape::NONE;
        let is_own = is_generic || handles(wrapper);
        // A server of the library answers its requests for the modules that implement it.
        let serves_wrapper = |id: &ModuleId| {
            let name = self.program.module(*id).name;
            match self.tags.libraries.get(id) {
                Some(true) => self.program.module(wrapper).implements.contains(&name),
                Some(false) => true,
                None => false,
            }
        };
        let is_for_library = !is_look_up
            && tags
                .iter()
                .any(|tag| self.tags.modules(*tag).iter().any(serves_wrapper));
        if is_own || is_for_library {
            found = self.read(Place::Home(wrapper), scope);
        }
        if found != Shape::NONE {
            return found;
        }
        let package = self.program.module(wrapper).package;
        for tag in tags.into_iter().filter(|_| !is_look_up) {
            let modules = self.tags.modules(tag).iter().copied().filter(|id| {
                let module = self.program.module(*id);
                module.package == package && !module.implements.is_empty()
            });
            let modules: Vec<ModuleId> = modules.collect();
            for &module in modules.iter().filter(|_| modules.len() <= MAX_HANDLERS) {
                let servers = self.read(Place::Home(module), scope);
                found = self.shapes.join(found, servers);
            }
        }
        found
    }
}
