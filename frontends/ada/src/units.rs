//! The compilation units of a scan, found by their declared names.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::PathBuf;

use deadlock_model::{Name, SourceFile};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Input;
use crate::policies::Policy;
use crate::syntax::{Kind, Node};

pub(crate) type UnitId = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Declaration,
    Body,
    Subunit,
}

pub(crate) struct Unit<'a> {
    pub name: Name,
    pub part: Part,
    pub node: &'a Node,
    /// What stands between the unit before it and this one.
    pub context: &'a [Node],
}

pub(crate) struct Units<'a> {
    pub all: Vec<Unit<'a>>,
    by_name: FxHashMap<(Name, Part), Vec<UnitId>>,
    /// What stands in files without a unit, such as `gnat.adc`, and chooses a policy.
    policies: Vec<&'a Node>,
    /// The canonical path of each file.
    paths: Vec<OnceCell<PathBuf>>,
    /// Those that had as good a claim to a name as the unit that was taken.
    passed_over: RefCell<BTreeSet<UnitId>>,
    inputs: &'a [Input],
    files: &'a [SourceFile],
    trees: &'a [Vec<Node>],
}

impl Unit<'_> {
    pub fn is_private(&self) -> bool {
        (self.context.last()).is_some_and(|word| word.is_word("private"))
    }

    /// The names in its with clauses. A limited one does not make it depend on the unit.
    pub fn withs(&self, with_limited: bool) -> impl Iterator<Item = &Node> {
        let clauses = self
            .context
            .iter()
            .filter(|item| item.kind == Kind::WithClause);
        clauses
            .filter(move |clause| with_limited || !clause.has("limited"))
            .flat_map(Node::parts)
    }
}

pub(crate) fn parent_name(name: Name) -> Option<Name> {
    name.rsplit_once('.').map(|(parent, _)| parent.into())
}

impl<'a> Units<'a> {
    pub fn new(files: &'a [SourceFile], trees: &'a [Vec<Node>], inputs: &'a [Input]) -> Self {
        let mut units = Self {
            all: Vec::new(),
            by_name: FxHashMap::default(),
            policies: Vec::new(),
            paths: vec![OnceCell::new(); files.len()],
            passed_over: RefCell::default(),
            inputs,
            files,
            trees,
        };
        for items in trees {
            let mut start = 0;
            for (index, node) in items.iter().enumerate() {
                let name = node.declared().dotted();
                let (name, part) = match node.kind {
                    Kind::Subunit => (
                        format!("{}.{name}", node.part(0).dotted()).into(),
                        Part::Subunit,
                    ),
                    Kind::PackageBody | Kind::SubprogramBody => (name, Part::Body),
                    Kind::PackageDeclaration
                    | Kind::SubprogramDeclaration
                    | Kind::Generic
                    | Kind::GenericInstantiation
                    | Kind::UnitRenaming
                    | Kind::SubprogramRenamingDeclaration => (name, Part::Declaration),
                    _ => continue,
                };
                units
                    .by_name
                    .entry((name, part))
                    .or_default()
                    .push(units.all.len());
                let context = &items[std::mem::replace(&mut start, index + 1)..index];
                units.all.push(Unit {
                    name,
                    part,
                    node,
                    context,
                });
            }
            let is_policy = |item: &&Node| start == 0 && Policy::of(item).is_some();
            units.policies.extend(items.iter().filter(is_policy));
        }
        units
    }

    fn file(&self, id: UnitId) -> usize {
        self.all[id].node.span.file.0 as usize
    }

    fn path(&self, file: usize) -> &PathBuf {
        let path = &self.files[file].path;
        self.paths[file].get_or_init(|| {
            let full = path.canonicalize().or_else(|_| std::path::absolute(path));
            full.unwrap_or_else(|_| path.clone())
        })
    }

    pub fn is_built_in(&self, id: UnitId) -> bool {
        self.files[self.file(id)].built_in
    }

    /// Of several units with the name: a model, the one in the user's file, the one that its
    /// project prefers, or else the nearest.
    pub fn find(&self, name: Name, part: Part, user: &Node) -> Option<UnitId> {
        let candidates = self.by_name.get(&(name, part))?;
        if let [only] = candidates[..] {
            return Some(only);
        }
        let home = user.span.file.0 as usize;
        let from = self.path(home);
        let projects = |file: usize| {
            (self.inputs.get(file).into_iter()).flat_map(|input| &input.membership.projects)
        };
        let preference = |id: &UnitId| {
            let path = self.path(self.file(*id));
            let is_shared =
                |owner: &&(PathBuf, usize)| projects(home).any(|project| project.0 == owner.0);
            let owners = projects(self.file(*id)).filter(is_shared);
            let rank = owners.map(|owner| owner.1).min();
            let shared = path
                .components()
                .zip(from.components())
                .take_while(|(a, b)| a == b);
            (
                !self.is_built_in(*id),
                self.file(*id) != home,
                rank.unwrap_or(usize::MAX),
                std::cmp::Reverse(shared.count()),
            )
        };
        let ranks: Vec<_> = candidates.iter().map(preference).collect();
        let best = ranks.iter().min()?;
        let mut equals = (candidates.iter().zip(&ranks)).filter(|pair| pair.1 == best);
        let chosen = *equals.next()?.0;
        (self.passed_over.borrow_mut()).extend(equals.map(|equal| *equal.0));
        Some(chosen)
    }

    /// The names of the units that lost a look-up to another for no reason.
    pub fn passed_over(&self) -> Vec<&'a Node> {
        let name = |id: &UnitId| self.all[*id].node.declared();
        self.passed_over.borrow().iter().map(name).collect()
    }

    /// A subprogram needs no declaration apart from its body.
    pub fn declaration(&self, name: Name, user: &Node) -> Option<UnitId> {
        self.find(name, Part::Declaration, user).or_else(|| {
            let body = self.find(name, Part::Body, user)?;
            (self.all[body].node.kind == Kind::SubprogramBody).then_some(body)
        })
    }

    pub fn body(&self, id: UnitId) -> Option<UnitId> {
        let unit = &self.all[id];
        let body = self.find(unit.name, Part::Body, unit.node);
        if unit.part == Part::Body {
            Some(id)
        } else {
            body.filter(|body| self.is_built_in(*body) == self.is_built_in(id))
        }
    }

    pub fn subunit(&self, stub: &Node) -> Option<UnitId> {
        let key = |span: deadlock_model::Span| (span.file, span.start);
        let around = self
            .all
            .partition_point(|unit| key(unit.node.span) <= key(stub.span));
        let name = format!(
            "{}.{}",
            self.all[around.checked_sub(1)?].name,
            stub.declared().name
        );
        self.find(name.into(), Part::Subunit, stub)
    }

    /// The unit's body and the subunits in it, to any depth.
    pub fn bodies(&self, id: UnitId) -> Vec<UnitId> {
        let (mut bodies, mut next): (Vec<UnitId>, _) = (self.body(id).into_iter().collect(), 0);
        while let Some(&body) = bodies.get(next) {
            next += 1;
            let node = self.all[body].node;
            let node = if node.kind == Kind::Subunit {
                node.part(1)
            } else {
                node
            };
            let stubs = node
                .all(Kind::Declarations)
                .flat_map(|part| part.all(Kind::Stub));
            bodies.extend(stubs.filter_map(|stub| self.subunit(stub)));
        }
        bodies
    }

    /// Whether the file of this node is compiled with its assertions.
    pub fn has_assertions(&self, node: &Node) -> bool {
        let input = self.inputs.get(node.span.file.0 as usize);
        input.is_some_and(|input| input.membership.has_assertions)
    }

    /// Whether a policy of its file, or of the whole scan, turns this `Debug` or `Assert` off.
    pub fn ignores(&self, pragma: &Node) -> bool {
        let policy = match pragma.part(0).name.as_str() {
            "debug" => "debug_policy",
            _ => "assertion_policy",
        };
        let is_off = |node: &Node| matches!(node.name.as_str(), "off" | "ignore" | "disable");
        let own = self.trees[pragma.span.file.0 as usize].iter();
        own.chain(self.policies.iter().copied())
            .find(|item| item.kind == Kind::Pragma && item.part(0).name == policy)
            .is_some_and(|item| item.contains(is_off))
    }

    /// The items among which are the configuration pragmas of a unit and of its bodies.
    pub fn configuration(&self, id: UnitId) -> Vec<&'a Node> {
        let parts = [id].into_iter().chain(self.bodies(id));
        let own = parts.flat_map(|part| self.all[part].context);
        own.chain(self.policies.iter().copied()).collect()
    }

    /// The declarations that a unit's declaration needs first, and then those that its body needs.
    pub fn needs(&self, id: UnitId) -> [Vec<UnitId>; 2] {
        let withs = |id: &UnitId| {
            let withs = self.all[*id].withs(false);
            withs.filter_map(|name| self.declaration(name.dotted(), name))
        };
        let unit = &self.all[id];
        let parent = parent_name(unit.name).and_then(|name| self.declaration(name, unit.node));
        [
            parent.into_iter().chain(withs(&id)).collect(),
            self.bodies(id).iter().flat_map(withs).collect(),
        ]
    }

    /// The parameterless subprograms that a project names as mains, or that no unit names.
    pub fn mains(&self) -> Vec<UnitId> {
        let withs = self.all.iter().flat_map(|unit| unit.withs(true));
        let named: FxHashSet<UnitId> = withs
            .filter_map(|name| self.declaration(name.dotted(), name))
            .collect();
        let is_main = |id: &UnitId| {
            let (unit, Some(body)) = (&self.all[*id], self.body(*id)) else {
                return false;
            };
            let is_plain = matches!(
                unit.node.kind,
                Kind::SubprogramBody | Kind::SubprogramDeclaration
            ) && unit.node.part(0).child(Kind::Parameters).is_none()
                && self.declaration(unit.name, unit.node) == Some(*id);
            let listed =
                (self.inputs.get(self.file(body))).and_then(|input| input.membership.is_main);
            is_plain && listed.unwrap_or(!named.contains(id))
        };
        (0..self.all.len()).filter(is_main).collect()
    }
}
