//! The language-neutral program: functions, values, patterns and synchronization operations, with
//! one evaluator for expressions and patterns. Knows no grammar and no search.

pub mod assembler;
mod bounds;
mod code;
mod constant;
mod display;
mod eval;
mod facts;
mod hashed_set;
mod heap;
mod knowledge;
pub mod locking;
mod name;
mod notation;
mod operation;
mod order;
mod pauses;
mod policies;
mod primitive;
mod program;
mod skeleton;
mod sketch;
mod source;
mod spelling;
mod symbols;
mod tasking;
mod text;
mod walk;
mod well_formed;

pub use bounds::UNKNOWN_LENGTH;
pub use code::{
    Callee, Clause, Expr, Failure, Handler, Instr, Label, Literal, Pattern, Receive, Segment,
    SegmentKind, Switch, Timeout, TimeoutKind, Var,
};
pub use constant::{Computed, Constant, Rules};
pub use display::Printer;
pub use eval::{ClauseCursor, Eval, Evaluator, Imprecision, Stop};
pub use facts::{Facts, Question, Refusal};
pub use hashed_set::HashedSet;
pub use heap::{Heap, Interner, Origin, Supply, Symbol, Term, Value, Values};
pub use knowledge::Kinds;
pub use name::{LIBRARY_PREFIX, Name, is_library_tag, name};
pub use notation::{Notation, elixir_module, function_name, is_elixir_module, plain_name};
pub use operation::Op;
pub use policies::{ExceptionClasses, Exits, Policies, Timeouts};
pub use primitive::{Prim, WordOp};
pub use program::{
    Effect, Extent, Foreign, Function, FunctionId, Module, ModuleId, OpenLoop, Program, Race, Site,
    System, Traits,
};
pub use skeleton::{Effects, Influence, Parameters, Skeleton};
pub use sketch::Sketch;
pub use source::{FileId, Gap, GapKind, SourceFile, Span};
pub use symbols::{Layout, Symbols, Variable};
pub use tasking::{
    Access, CallMode, JOINED, MemoryOp, MemoryOrder, TaskOp, UNSET, Update, WaitLimit, array,
};
pub use text::{Texts, read_text};
