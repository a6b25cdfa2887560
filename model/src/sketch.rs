//! Values that are known only in outline.

use crate::{Facts, FunctionId, Heap, Kinds, Name, Origin, Supply, Term, Value, Values};

/// What value flow knows of a value, in a form that a search can start from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Sketch {
    #[default]
    Unknown,
    /// Anything but an atom.
    Data,
    Atom(Name),
    Tuple(Box<[Sketch]>),
    List(Box<[Sketch]>),
    Closure(FunctionId, Box<[Sketch]>),
    /// Any one of these.
    Union(Box<[Sketch]>),
}

impl Sketch {
    /// As [`crate::Pattern::tag`].
    pub fn tag(&self) -> Option<Name> {
        match self {
            Self::Atom(name) => Some(*name),
            Self::Tuple(parts) => parts.iter().find_map(Self::tag),
            _ => None,
        }
    }

    /// The atoms that it has for certain, outside of lists.
    pub fn atoms(&self) -> Vec<Name> {
        match self {
            Self::Tuple(parts) => parts.iter().flat_map(Self::atoms).collect(),
            _ => Vec::from_iter(self.tag()),
        }
    }

    /// Each alternative by itself, also of what a library's envelope holds, with its tag.
    pub fn variants(&self) -> Vec<(Option<Name>, Self)> {
        match self {
            Self::Union(all) => all.iter().flat_map(Self::variants).collect(),
            Self::Tuple(parts) if self.tag().is_some_and(|tag| crate::is_library_tag(&tag)) => {
                let (content, envelope) = parts.split_last().expect("it has a tag");
                let enclosed = |(tag, sketch): (_, Self)| {
                    (tag, Self::Tuple([envelope, &[sketch]].concat().into()))
                };
                content.variants().into_iter().map(enclosed).collect()
            }
            _ => vec![(self.tag(), self.clone())],
        }
    }

    /// A value of this outline. What is left open is an unknown of this origin.
    pub fn instance(
        &self,
        origin: Origin,
        supply: &mut Supply,
        heap: &mut Heap,
        facts: &mut Facts,
    ) -> Value {
        let mut all = |parts: &[Self], heap: &mut Heap| -> Values {
            let instance = |part: &Self| part.instance(origin, supply, heap, facts);
            parts.iter().map(instance).collect()
        };
        match self {
            Self::Atom(name) => heap.make(Term::Atom(*name)),
            Self::Tuple(parts) => {
                let parts = all(parts, heap);
                heap.tuple(&parts)
            }
            Self::List(items) => {
                let items = all(items, heap);
                heap.list(&items, Value::NIL)
            }
            Self::Closure(function, captures) => {
                let captures = all(captures, heap);
                heap.make(Term::Closure(*function, captures[..].into()))
            }
            Self::Union(choices)
                if choices.iter().all(|sketch| matches!(sketch, Self::Atom(_))) =>
            {
                let (choices, unknown) = (all(choices, heap), supply.unknown(heap, origin));
                facts.limit_to(heap, unknown, &choices);
                unknown
            }
            Self::Data => {
                let unknown = supply.unknown(heap, origin);
                facts.limit_kinds(heap, unknown, Kinds::ALL.without(Kinds::ATOM));
                unknown
            }
            Self::Union(_) | Self::Unknown => supply.unknown(heap, origin),
        }
    }
}
