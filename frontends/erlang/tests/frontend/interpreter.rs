//! Runs sequential code over known values, so that tests can say what lowered code means.

use deadlock_model::{
    Callee, Evaluator, Facts, FunctionId, Heap, Instr, ModuleId, Op, Printer, Program, Stop,
    Supply, Term, Value,
};

use crate::support::find;

/// A result, or an exception.
type Outcome = Result<Value, Value>;

enum Flow {
    Go(u32),
    Done(Value),
}

struct Interpreter<'a> {
    evaluator: Evaluator<'a>,
    dictionary: Vec<(Value, Value)>,
}

/// What a function without parameters gives, as Erlang.
pub fn run(program: &Program, module: &str, name: &str) -> String {
    let (mut heap, facts) = (Heap::default(), Facts::default());
    let supply = Supply { owner: 0, next: 0 };
    let evaluator = Evaluator {
        program,
        heap: &mut heap,
        facts: &facts,
        supply,
        module: ModuleId(0),
        consulted: None,
        imprecision: None,
    };
    let outcome = Interpreter {
        evaluator,
        dictionary: Vec::new(),
    }
    .call(find(program, module, name), Vec::new());
    let mut printer = Printer {
        notation: deadlock_model::Notation::Erlang,
        heap: &mut heap,
        facts: &facts,
        process_name: &|_| String::new(),
        width: 50,
    };
    match outcome {
        Ok(value) => printer.print(value, 20),
        Err(exception) => format!("raises {}", printer.print(exception, 20)),
    }
}

impl Interpreter<'_> {
    fn call(&mut self, id: FunctionId, mut vars: Vec<Value>) -> Outcome {
        let program = self.evaluator.program;
        let function = program.function(id);
        vars.resize(function.vars as usize, Value::NIL);
        let mut label = 0;
        loop {
            self.evaluator.module = function.module;
            let flow = match self.step(&function.code[label as usize], label, &mut vars) {
                Ok(flow) => flow,
                Err(Stop::Fault) => Err(self.evaluator.eval(&program.fault, &[]).unwrap()),
                Err(Stop::Ask(_)) => panic!("{} depends on an unknown", function.name),
            };
            label = match flow {
                Ok(Flow::Go(next)) => next,
                Ok(Flow::Done(value)) => return Ok(value),
                Err(exception) => {
                    let handler = function.handler_at(label).ok_or(exception)?;
                    vars[handler.exception.0 as usize] = exception;
                    handler.target
                }
            };
        }
    }

    fn step(
        &mut self,
        instr: &Instr,
        label: u32,
        vars: &mut [Value],
    ) -> Result<Result<Flow, Value>, Stop> {
        let outcome = match instr {
            Instr::Jump(target) => return Ok(Ok(Flow::Go(*target))),
            Instr::Switch(switch) => {
                let subjects = self.evaluator.eval_all(&switch.subjects, vars)?;
                let clause = self.evaluator.select(&switch.clauses, &subjects, vars)?;
                return Ok(Ok(Flow::Go(
                    clause.map_or(switch.otherwise, |clause| clause.target),
                )));
            }
            Instr::Assign(_, expr) | Instr::Return(expr) => Ok(self.evaluator.eval(expr, vars)?),
            Instr::Raise(expr) => Err(self.evaluator.eval(expr, vars)?),
            Instr::Call { callee, args, .. } => {
                let args = self.evaluator.eval_all(args, vars)?.to_vec();
                match &**callee {
                    Callee::Direct(id) => self.call(*id, args),
                    Callee::Foreign { module, name, .. } => panic!("{module}:{name} has no code"),
                    Callee::Value(function) => {
                        let function = self.evaluator.eval(function, vars)?;
                        self.apply(function, args)
                    }
                    Callee::Spread(function) => {
                        let function = self.evaluator.eval(function, vars)?;
                        let (mut list, mut items) = (args[0], Vec::new());
                        while let Term::Cons(head, tail) = *self.evaluator.heap.term(list) {
                            items.push(head);
                            list = tail;
                        }
                        self.apply(function, items)
                    }
                }
            }
            Instr::Op { op, args, .. } => {
                let args = self.evaluator.eval_all(args, vars)?;
                Ok(self.operate(*op, &args))
            }
            Instr::Receive(_) => panic!("the code is not sequential"),
        };
        Ok(outcome.map(|value| match instr.result() {
            Some(var) => {
                vars[var.0 as usize] = value;
                Flow::Go(label + 1)
            }
            None => Flow::Done(value),
        }))
    }

    fn apply(&mut self, function: Value, mut args: Vec<Value>) -> Outcome {
        let Evaluator {
            program,
            heap,
            module: caller,
            ..
        } = &self.evaluator;
        let id = match heap.term(function) {
            Term::Closure(id, captures) => {
                args.extend(captures.iter());
                *id
            }
            Term::Named(module, name) => {
                let [module, name] = [module, name].map(|atom| heap.as_atom(*atom).unwrap());
                program
                    .resolve(*caller, module, name, args.len() as u32)
                    .unwrap()
            }
            other => panic!("{other:?} is not a function"),
        };
        self.call(id, args)
    }

    fn operate(&mut self, op: Op, args: &[Value]) -> Value {
        let heap = &mut self.evaluator.heap;
        match op {
            Op::LocalPut => {
                self.dictionary.push((args[0], args[1]));
                heap.atom("ok")
            }
            Op::LocalGet => match self.dictionary.iter().rfind(|(key, _)| *key == args[0]) {
                Some((_, value)) => heap.tagged("ok", *value),
                None => heap.atom("error"),
            },
            _ => panic!("{op:?} is not sequential"),
        }
    }
}
