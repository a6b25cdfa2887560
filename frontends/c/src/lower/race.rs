//! The threads of a litmus test, and the program that runs them.

use deadlock_model::{Access, Expr, FunctionId, Instr, MemoryOp, Name, Op, Prim, Race, Span};
use indexmap::IndexMap;

use super::code::{Code, int, prim, truth};
use super::functions::{Body, parameters_of, traits};
use super::objects::global_address;
use super::threads::join;
use super::{Binding, Draft, Lowered, Lowerer, Value};
use crate::Options;
use crate::preprocess::Preprocessed;
use crate::preprocess::lexer::TokenKind;
use crate::sources::{Outcome, Sources, refuse};
use crate::syntax::{Declaration, Item, Statement, StatementKind};
use crate::types::Integer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Datum {
    Integer(i64),
    AddressOf(Name),
}

/// What a litmus test says outside its threads. A register is a thread's number and a name.
#[derive(Default)]
pub(crate) struct Setting {
    pub variables: IndexMap<Name, Datum>,
    pub registers: Vec<((usize, Name), Datum)>,
    /// The registers that the threads return, in order.
    pub returned: Vec<(usize, Name)>,
    /// What follows them in an outcome: variables, and registers with their threads.
    pub observed: Vec<(Option<usize>, Name)>,
}

fn variable(name: Name) -> Expr {
    global_address(name, name)
}

fn constant(datum: Datum) -> Expr {
    match datum {
        Datum::Integer(value) => int(value),
        Datum::AddressOf(name) => variable(name),
    }
}

/// A register that must come after the variables in an outcome is copied to a variable of its own.
fn observed_name((thread, name): (Option<usize>, Name)) -> Name {
    thread.map_or(name, |thread| format!("{thread}:{name}").into())
}

/// The names that a statement declares at any depth.
fn declared(statement: &Statement, names: &mut Vec<Name>) {
    let mut visit = |inner: &Statement| declared(inner, names);
    match &statement.kind {
        StatementKind::Declaration(declaration) => names.extend(
            declaration
                .declarators
                .iter()
                .filter_map(|declarator| declarator.name),
        ),
        StatementKind::Block(inner) | StatementKind::Case(_, inner) => inner.iter().for_each(visit),
        StatementKind::If(branches, last) => branches
            .iter()
            .map(|branch| &branch.1)
            .chain(last.as_deref())
            .for_each(visit),
        StatementKind::Loop(own) => own.start.iter().chain([&own.body]).for_each(visit),
        StatementKind::Switch(_, inner) | StatementKind::Labeled(_, inner) => visit(inner),
        _ => {}
    }
}

pub(crate) fn lower_race(
    sources: &Sources,
    input: &Preprocessed,
    items: &[Item],
    mut setting: Setting,
) -> Outcome<(Lowered, Race)> {
    let options = Options::default();
    let mut lowerer = Lowerer::new(sources, input, &options);
    lowerer.is_litmus = true;
    let mut threads = Vec::new();
    for (number, item) in items.iter().enumerate() {
        let Item::Function(declaration, block) = item else {
            return refuse(
                Span::default(),
                "a litmus test has only threads after its initial state",
            );
        };
        threads.push(
            lowerer.scoped(|this| this.racing_thread(number, declaration, block, &mut setting))?,
        );
    }
    if let Some(&index) = lowerer.needed_globals.first() {
        return refuse(
            lowerer.globals[index].span,
            "a litmus test cannot have static variables or strings",
        );
    }
    let first_values: Vec<Datum> = setting
        .variables
        .values()
        .chain(setting.registers.iter().map(|register| &register.1))
        .copied()
        .collect();
    let mut index_of = |name| {
        let entry = setting.variables.entry(name);
        let index = entry.index();
        entry.or_insert(Datum::Integer(0));
        index
    };
    for datum in first_values {
        if let Datum::AddressOf(name) = datum {
            index_of(name);
        }
    }
    let observed = setting
        .observed
        .iter()
        .map(|pair| index_of(observed_name(*pair)))
        .collect();
    let variables = setting
        .variables
        .iter()
        .map(|(name, datum)| (variable(*name), constant(*datum)))
        .collect();
    let race = Race {
        threads,
        variables,
        observed,
    };
    let start = lowerer.race_start(&race, &setting);
    Ok((lowerer.link(start), race))
}

impl<'a> Lowerer<'a> {
    fn racing_thread(
        &mut self,
        number: usize,
        declaration: &'a Declaration,
        block: &'a Statement,
        setting: &mut Setting,
    ) -> Outcome<FunctionId> {
        self.code = Code::default();
        let ty = self.type_of(declaration)?;
        let name = declaration
            .declarators
            .first()
            .and_then(|declarator| declarator.name)
            .unwrap_or_default();
        let crate::types::Kind::Function(signature) = &ty.kind else {
            return self.refuse("a thread needs a list of parameters");
        };
        let end = self.code.label();
        self.body = Body {
            traits: traits(false),
            result: Some(signature.result.clone()),
            end: Some(end),
            ..Body::default()
        };
        for (parameter, ty) in parameters_of(declaration).zip(&signature.parameters) {
            let (Some(name), Some(true)) = (parameter.name, ty.pointee().map(|ty| ty.is_scalar()))
            else {
                return self.refuse(
                    "each parameter of a thread must point to a shared integer or pointer",
                );
            };
            setting.variables.entry(name).or_insert(Datum::Integer(0));
            self.bind(
                name,
                Binding::Constant(Value::new(variable(name), ty.unqualified())),
            );
        }
        let returned = setting
            .returned
            .iter()
            .filter(|pair| pair.0 == number)
            .map(|pair| pair.1);
        let copied = setting
            .observed
            .iter()
            .filter(|pair| pair.0 == Some(number));
        let given = setting
            .registers
            .iter()
            .filter(|register| register.0.0 == number);
        let mut names: Vec<Name> = returned
            .clone()
            .chain(copied.clone().map(|pair| pair.1))
            .chain(given.clone().map(|pair| pair.0.1))
            .collect();
        declared(block, &mut names);
        // As in herd, a register may be assigned without a declaration.
        let assignments = self.input.tokens[block.at.first..=block.at.last].windows(2);
        names.extend(
            assignments
                .filter(|pair| pair[0].kind == TokenKind::Word && pair[1].is("="))
                .map(|pair| pair[0].text),
        );
        for name in names {
            if self.lookup(name).is_none() {
                let local = self.new_local(name, 0, Integer::INT.into());
                let first = given
                    .clone()
                    .find(|pair| pair.0.1 == name)
                    .map_or(int(0), |pair| constant(pair.1));
                self.code.assign(local.var, first);
                self.body.registers.insert(name, local.var);
                self.bind(name, Binding::Local(local));
            }
        }
        self.lower_block(block)?;
        self.code.place(end);
        let value = |name| {
            self.body
                .registers
                .get(&name)
                .map_or_else(|| variable(name), |var| Expr::Var(*var))
        };
        for pair in copied {
            self.code.memory(
                MemoryOp::Store(Access::Volatile),
                [variable(observed_name(*pair)), value(pair.1)],
            );
        }
        self.code
            .emit(Instr::Return(Expr::Tuple(returned.map(value).collect())));
        let (id, code) = (self.reserve_function(), std::mem::take(&mut self.code));
        self.drafts[id.0 as usize] = Draft {
            name,
            traits: traits(false),
            code,
            ..Draft::default()
        };
        Ok(id)
    }

    fn race_start(&mut self, race: &Race, setting: &Setting) -> FunctionId {
        let mut code = Code::default();
        for (address, value) in &race.variables {
            code.memory(
                MemoryOp::Store(Access::Exclusive),
                [address.clone(), value.clone()],
            );
            code.release_vars(0);
        }
        let spawn = |id: &FunctionId| {
            code.op(
                Op::Spawn,
                [Expr::Closure(*id, Box::default()), truth(false)],
            )
        };
        let threads: Vec<Expr> = race.threads.iter().map(spawn).collect();
        let mut outcome = Vec::new();
        for (number, thread) in threads.into_iter().enumerate() {
            let registers = join(&mut code, thread);
            let count = setting
                .returned
                .iter()
                .filter(|pair| pair.0 == number)
                .count() as i64;
            outcome.extend(
                (1..=count).map(|position| prim(Prim::Element, [int(position), registers.clone()])),
            );
        }
        for index in &race.observed {
            outcome.push(code.memory(
                MemoryOp::Load(Access::Volatile),
                [race.variables[*index].0.clone()],
            ));
        }
        code.emit(Instr::Return(Expr::Tuple(outcome.into())));
        let id = self.reserve_function();
        self.drafts[id.0 as usize] = Draft {
            name: "main".into(),
            traits: traits(true),
            code,
            ..Draft::default()
        };
        id
    }
}
