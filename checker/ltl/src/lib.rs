//! Linear temporal logic: formulas and their Büchi automata. Knows no program and no search.
//!
//! ```
//! use deadlock_ltl::Formula;
//!
//! let property = Formula::parse("[] (T0.N > 0 -> <> done(T0))", &["done"])?;
//! assert_eq!(property.atoms().len(), 2);
//! let violations = property.negated().automaton()?;
//! assert_eq!(violations.states().len(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atom;
mod automaton;
mod cube;
mod degeneralize;
mod formula;
mod graph;
mod hoa;
mod limits;
mod normal_form;
mod reduce;
mod simulation;
mod syntax;
mod tableau;

pub use atom::{Arithmetic, Atom, Comparison, Name, Segment, SegmentKind, Span, Term, TermKind};
pub use automaton::{Automaton, Edge, State};
pub use cube::Cube;
pub use formula::Formula;
pub use limits::TooLarge;
pub use syntax::SyntaxError;
