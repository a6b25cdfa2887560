//! The parts of a program that can be searched apart.

use ena::unify::{InPlaceUnificationTable, UnifyKey};
use rustc_hash::FxHashMap;

use super::{ClassId, SynchGraph};

impl UnifyKey for ClassId {
    type Value = ();

    fn index(&self) -> u32 {
        self.0
    }

    fn from_index(index: u32) -> Self {
        Self(index)
    }

    fn tag() -> &'static str {
        "class"
    }
}

impl SynchGraph<'_> {
    /// The groups of classes that have nothing to do with each other. The library's own processes,
    /// which every group may use, are in none.
    pub fn groups(&self) -> Vec<Vec<ClassId>> {
        let mut table: InPlaceUnificationTable<ClassId> = InPlaceUnificationTable::new();
        for _ in &self.classes {
            table.new_key(());
        }
        for (_, point) in self
            .points()
            .filter(|(_, point)| !self.is_shared(point.class))
        {
            for target in point
                .targets
                .iter()
                .filter(|target| !self.is_shared(**target))
            {
                table.union(point.class, *target);
            }
        }
        let mut groups: Vec<Vec<ClassId>> = Vec::new();
        let mut numbers = FxHashMap::default();
        for class in self.class_ids().filter(|class| !self.is_shared(*class)) {
            let number = *numbers.entry(table.find(class)).or_insert(groups.len());
            groups.resize(groups.len().max(number + 1), Vec::new());
            groups[number].push(class);
        }
        groups
    }

    /// Whether the class is the clients, or a service of the library.
    pub fn is_shared(&self, class: ClassId) -> bool {
        class == ClassId::CLIENT
            || self
                .class(class)
                .site()
                .is_some_and(|site| self.program.function(site.function).traits.library)
    }
}
