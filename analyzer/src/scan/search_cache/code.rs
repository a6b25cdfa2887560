//! Fingerprints of what a search reads of a program. They leave out the numbers of functions, which an
//! edit elsewhere shifts.

use std::hash::Hash;
use std::sync::OnceLock;

use deadlock_model::{
    Callee, Expr, Foreign, Function, FunctionId, Instr, Name, Program, Site, Skeleton,
};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::stored::cache::Key;

/// Names a function from one scan to the next. It covers all that a search reads of a function
/// without calling it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Identity([u8; 8]);

pub(super) struct Code<'a> {
    program: &'a Program,
    skeleton: &'a Skeleton,
    identities: Vec<Identity>,
    functions: FxHashMap<Identity, FunctionId>,
    bodies: Vec<OnceLock<Key>>,
    exports: FxHashMap<Name, Key>,
}

impl<'a> Code<'a> {
    pub fn new(program: &'a Program, skeleton: &'a Skeleton) -> Self {
        // The closures of a function have its name, so they are counted.
        let mut namesakes: FxHashMap<Key, u32> = FxHashMap::default();
        let identity = |function: &Function| {
            let module = program.module(function.module);
            let head = Key::of((
                (module.name, module.package),
                (function.name, function.arity, function.captures),
                (function.traits.library, function.traits.closure),
            ));
            let ordinal = namesakes.entry(head).or_default();
            *ordinal += 1;
            Identity(Key::of((head, *ordinal)).short())
        };
        let mut code = Self {
            program,
            skeleton,
            identities: program.functions.iter().map(identity).collect(),
            functions: FxHashMap::default(),
            bodies: program.function_ids().map(|_| OnceLock::new()).collect(),
            exports: FxHashMap::default(),
        };
        code.functions = (code.identities.iter().copied().zip(program.function_ids())).collect();
        for (name, ids) in &program.modules_by_name {
            let exports = Vec::from_iter(ids.iter().map(|id| {
                let exports = program.module(*id).exports.iter();
                Key::of_set(exports.map(|(signature, id)| (signature, code.identity(*id))))
            }));
            code.exports.insert(*name, Key::of(exports));
        }
        code
    }

    /// Of all that any search may read: which modules there are, and what is known of the others.
    pub fn outline(&self) -> Key {
        let Foreign {
            modules,
            functions,
            incomplete,
            hashes,
            is_closed,
            calls_back: _,
            // The build of the tool fixes them, and the cache tells builds apart.
            rules: _,
        } = &self.program.foreign;
        let scanned = self.program.modules.iter();
        Key::of((
            "searches",
            Vec::from_iter(scanned.map(|module| (module.name, module.package))),
            [
                Key::of_set(modules),
                Key::of_set(functions),
                Key::of_set(incomplete),
            ],
            (hashes, is_closed),
        ))
    }

    pub fn identity(&self, id: FunctionId) -> Identity {
        self.identities[id.0 as usize]
    }

    pub fn site(&self, site: Site) -> impl Hash + use<> {
        (self.identity(site.function), site.label)
    }

    pub fn function(&self, identity: Identity) -> Option<FunctionId> {
        self.functions.get(&identity).copied()
    }

    pub fn has_module(&self, name: Name) -> bool {
        self.exports.contains_key(&name)
    }

    pub fn fingerprint(&self, functions: &[FunctionId], modules: &[Name]) -> Key {
        Key::of((
            Vec::from_iter(functions.iter().map(|id| self.body(*id))),
            Vec::from_iter(modules.iter().map(|name| self.exports.get(name))),
        ))
    }

    /// The hash of an expression leaves out the functions that it names. This adds them.
    pub fn note_closure(&self, expr: &Expr, identities: &mut Vec<Identity>) {
        if let Expr::Closure(id, _) = expr {
            identities.push(self.identity(*id));
        }
    }

    fn body(&self, id: FunctionId) -> Key {
        *self.bodies[id.0 as usize].get_or_init(|| {
            let function = self.program.function(id);
            let (mut callees, mut closures, mut landings) = (Vec::new(), Vec::new(), Vec::new());
            for (label, instr) in (0..).zip(&function.code) {
                landings.push(self.skeleton.landing(Site {
                    function: id,
                    label,
                }));
                if let Instr::Call { callee, .. } = instr
                    && let Callee::Direct(callee) = **callee
                {
                    callees.push((self.identity(callee), self.skeleton.effects(callee).needs));
                }
                let mut note = |expr: &Expr| self.note_closure(expr, &mut closures);
                instr.walk_operands(&mut note);
                (instr.clauses().iter()).for_each(|clause| clause.walk_exprs(&mut note));
            }
            Key::of((
                (
                    &function.code,
                    &function.handlers,
                    function.vars,
                    function.traits,
                ),
                (self.skeleton.effects(id), landings),
                (callees, closures),
            ))
        })
    }
}
