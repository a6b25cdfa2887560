//! A linked program.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::locking::Locking;
use crate::{Expr, Gap, Handler, Instr, Label, Name, Policies, SourceFile, Span, Symbols};

/// An index into [`Program::functions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FunctionId(pub u32);

/// An index into [`Program::modules`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ModuleId(pub u32);

/// One instruction of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Site {
    pub function: FunctionId,
    pub label: Label,
}

#[derive(Debug)]
pub struct Program {
    pub files: Vec<SourceFile>,
    pub modules: Vec<Module>,
    pub functions: Vec<Function>,
    /// The modules of each name, in the order in which a call by name tries them.
    pub modules_by_name: FxHashMap<Name, Vec<ModuleId>>,
    pub foreign: Foreign,
    /// The exception that a primitive raises on the wrong kind of value.
    pub fault: Expr,
    pub policies: Policies,
    pub gaps: Vec<Gap>,
    /// What can be run, where the language says so. Without any, value flow works that out.
    pub systems: Vec<System>,
    pub symbols: Symbols,
    /// The loops of systems that count through no range.
    pub loops: Vec<OpenLoop>,
    pub locking: Locking,
}

#[derive(Debug)]
pub struct OpenLoop {
    pub span: Span,
    /// It has an exit, and does not idle until it is asked to take it.
    pub is_meant_to_end: bool,
}

/// A main program, or a library with what its clients may call.
#[derive(Debug)]
pub struct System {
    /// It has no parameters, and neither have the operations.
    pub start: FunctionId,
    pub operations: Vec<FunctionId>,
    /// What clients may call besides, but only to end a wait.
    pub rescues: Vec<FunctionId>,
    pub extent: Extent,
    /// The bytes of its source. The fewer, the more a search can hope to come to its end.
    pub size: usize,
    /// A start without the elaboration of the units that do not synchronize, for when that takes too long.
    pub shortcut: Option<FunctionId>,
}

/// How much of the world a system has, and so which of its hangs are defects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Code that it leaves out may end a wait, so only cycles count.
    Part,
    /// An object with tasks is made, used once and finalized. A task that then waits for ever is at
    /// fault if another schedule ends them all.
    Lifetime,
}

/// Processes that start together and share only these variables, as in a litmus test.
#[derive(Debug)]
pub struct Race {
    /// Each has no parameters, makes only atomic accesses, and returns a tuple.
    pub threads: Vec<FunctionId>,
    /// The address of each variable and its first value, both constant.
    pub variables: Vec<(Expr, Expr)>,
    /// Indexes into the variables. An outcome is what the threads return, in one row, and then the
    /// last values of these.
    pub observed: Vec<usize>,
}

#[derive(Debug)]
pub struct Module {
    pub name: Name,
    /// Modules that ship together share a number, and a call by name prefers its own package.
    pub package: u32,
    /// By name and arity.
    pub exports: FxHashMap<(Name, u32), FunctionId>,
    /// The callbacks, by name and arity, that this module asks of its implementers.
    pub callbacks: Vec<(Name, u32)>,
    /// The modules whose callbacks it declares that it implements.
    pub implements: Vec<Name>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub module: ModuleId,
    /// As users write it, without the module. A closure has the name of the function around it.
    pub name: Name,
    pub arity: u32,
    pub captures: u32,
    /// The number of variables, parameters and captures included.
    pub vars: u32,
    pub code: Box<[Instr]>,
    /// One for each instruction.
    pub spans: Box<[Span]>,
    /// Inner handlers come before those around them.
    pub handlers: Box<[Handler]>,
    pub traits: Traits,
}

/// What a frontend knows about the role of a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Hash)]
#[serde(default)]
pub struct Traits {
    /// Outside clients may call it: it is exported, and neither a callback nor a process's root.
    pub api: bool,
    /// Anonymous, or made by the frontend for a loop.
    pub closure: bool,
    /// Part of a library model. What it does is blamed on the nearest caller that is not.
    pub library: bool,
    /// Library code that does the same whoever calls it, such as starting a system service.
    pub detached: bool,
    /// Library code that most functions call, and that only hands data to hooks. Value flow runs it
    /// once for each class, on unknown arguments.
    pub shared: bool,
    /// A library server's main loop. Its receive is idle, and below it the server is in mid-request.
    pub server_loop: bool,
    /// Enters the main loop of its module as an idle server, from the loop's arguments in outline.
    pub resumes: bool,
    /// No other process runs between its operations, except at [`crate::Op::Yield`].
    pub atomic: bool,
    /// An interrupt waits until it has returned.
    pub defers_interrupts: bool,
    /// Its name is complete without its module and its arity.
    pub qualified: bool,
    /// A fault in it raises nothing, and is a [`crate::TaskOp::Fail`].
    pub fails_on_fault: bool,
}

/// What a function without source may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Effect {
    /// Its result depends only on its arguments.
    Pure,
    /// It may give anything, but keeps no argument and causes no message.
    Inert,
    /// It may keep its arguments, and send to them or to its caller.
    Unknown,
}

/// The effects of functions without source. What is not listed is [`Effect::Unknown`].
#[derive(Debug, Default)]
pub struct Foreign {
    pub modules: FxHashMap<Name, Effect>,
    /// By module and name. These win over `modules`.
    pub functions: FxHashMap<(Name, Name), Effect>,
    /// The scanned modules to which a macro that was not expanded may add functions.
    pub incomplete: FxHashSet<Name>,
    pub rules: Option<crate::Rules>,
    /// The names of the pure functions that map many values to few.
    pub hashes: Vec<Name>,
    /// The program is all that runs, so whatever the rules leave open is an imprecision.
    pub is_closed: bool,
    /// Harmless functions may call scanned code that synchronizes, and those calls are not followed.
    pub calls_back: bool,
}

impl Foreign {
    pub fn effect(&self, module: Name, name: Name) -> Effect {
        let listed = self
            .functions
            .get(&(module, name))
            .or_else(|| self.modules.get(&module));
        listed.copied().unwrap_or(Effect::Unknown)
    }
}

impl Program {
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }

    pub fn module(&self, id: ModuleId) -> &Module {
        &self.modules[id.0 as usize]
    }

    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    /// Such as `orders:handle_call` or `Shop.Orders.handle_call`.
    pub fn qualified_name(&self, id: FunctionId) -> String {
        let function = self.function(id);
        if function.traits.qualified {
            return function.name.to_string();
        }
        crate::function_name(&self.module(function.module).name, &function.name)
    }

    pub fn instr(&self, site: Site) -> &Instr {
        &self.function(site.function).code[site.label as usize]
    }

    pub fn span(&self, site: Site) -> Span {
        self.function(site.function).spans[site.label as usize]
    }

    /// The function that `module:name/arity` means in code of `caller`. A library model wins over
    /// scanned source of the same name, and the caller's package over another.
    pub fn resolve(
        &self,
        caller: ModuleId,
        module: Name,
        name: Name,
        arity: u32,
    ) -> Option<FunctionId> {
        let package = self.module(caller).package;
        let exported = self.modules_by_name.get(&module)?.iter().filter_map(|&id| {
            let module = self.module(id);
            Some((*module.exports.get(&(name, arity))?, module.package))
        });
        let rank = |&(function, home): &(FunctionId, u32)| {
            (!self.function(function).traits.library, home != package)
        };
        exported.min_by_key(rank).map(|(function, _)| function)
    }
}

impl Function {
    /// The handler that catches what the instruction at `label` raises.
    pub fn handler_at(&self, label: Label) -> Option<&Handler> {
        self.handlers
            .iter()
            .find(|handler| (handler.start..handler.end).contains(&label))
    }
}
