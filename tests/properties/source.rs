//! Writes a program as a litmus test, or as C.

use std::collections::BTreeSet;

use crate::program::{
    Access, Operand, Order, Outcome, Program, Read, Statement, Test, Thread, VALUES,
};

/// What `main` asserts of the outcome, once it has joined the threads.
#[derive(Clone, Copy)]
pub enum Claim<'a> {
    Nothing,
    Among(&'a BTreeSet<Outcome>),
    Not(&'a Outcome),
}

struct Writer<'a> {
    program: &'a Program,
    /// What makes a pointer of a variable's name. In a litmus test it is one already.
    address_of: &'static str,
}

impl Writer<'_> {
    fn load(&self, variable: usize, order: Order) -> String {
        let address = format!("{}v{variable}", self.address_of);
        if self.program.variables[variable].is_plain {
            return format!("*{address}");
        }
        match order {
            Order::Plain => format!("*(int *){address}"),
            _ => format!("atomic_load_explicit({address}, {})", spelled(order)),
        }
    }

    fn store(&self, variable: usize, operand: Operand, order: Order) -> String {
        let address = format!("{}v{variable}", self.address_of);
        let value = match operand {
            Operand::Constant(value) => value.to_string(),
            Operand::Successor(register) => format!("(r{register} + 1) % {VALUES}"),
        };
        if self.program.variables[variable].is_plain {
            return format!("*{address} = {value};");
        }
        match order {
            Order::Plain => format!("*(int *){address} = {value};"),
            _ => format!(
                "atomic_store_explicit({address}, {value}, {});",
                spelled(order)
            ),
        }
    }

    fn read(&self, read: Read) -> String {
        let register = format!("r{}", read.register);
        let address = format!("{}v{}", self.address_of, read.variable);
        let update = |name, value| {
            format!(
                "{register} = atomic_{name}_explicit({address}, {value}, {});",
                spelled(read.order)
            )
        };
        match read.access {
            Access::Load => format!("{register} = {};", self.load(read.variable, read.order)),
            Access::Exchange(new) => update("exchange", new),
            Access::Xor(mask) => update("fetch_xor", mask),
            Access::CompareExchange { expected, new } => format!(
                "{register} = {expected}; atomic_compare_exchange_strong_explicit({address}, \
                 &{register}, {new}, {}, {});",
                spelled(read.order),
                spelled(read.failure)
            ),
        }
    }

    fn statement(&self, statement: &Statement) -> String {
        match statement {
            Statement::Read(read) => self.read(*read),
            Statement::Await(read, until) => {
                format!("do {{ {} }} while (!({}));", self.read(*read), test(until))
            }
            Statement::Store(variable, operand, order) => self.store(*variable, *operand, *order),
            Statement::Fence(order) => format!("atomic_thread_fence({});", spelled(*order)),
            Statement::If(condition, then, otherwise) => format!(
                "if ({}) {{\n{}}} else {{\n{}}}",
                test(condition),
                self.block(then),
                self.block(otherwise)
            ),
            Statement::Locked(code) => format!(
                "pthread_mutex_lock(&mutex);\n{}pthread_mutex_unlock(&mutex);",
                self.block(code)
            ),
            Statement::Forbid(tests) => {
                format!("assert(!({}));", joined(tests.iter().map(test), " && "))
            }
        }
    }

    fn block(&self, code: &[Statement]) -> String {
        let text = joined(code.iter().map(|statement| self.statement(statement)), "\n");
        joined(text.lines().map(|line| format!("  {line}\n")), "")
    }

    fn body(&self, thread: &Thread) -> String {
        let registers = (0..thread.registers).map(|index| format!("  int r{index} = 0;\n"));
        joined(registers, "") + &self.block(&thread.code)
    }
}

fn spelled(order: Order) -> &'static str {
    match order {
        Order::Plain => unreachable!("only loads and stores are plain"),
        Order::Relaxed => "memory_order_relaxed",
        Order::Acquire => "memory_order_acquire",
        Order::Release => "memory_order_release",
        Order::AcquireRelease => "memory_order_acq_rel",
        Order::SeqCst => "memory_order_seq_cst",
    }
}

fn test(test: &Test) -> String {
    let sign = if test.is_equal { "==" } else { "!=" };
    format!("r{} {sign} {}", test.register, test.value)
}

fn joined(parts: impl Iterator<Item = String>, separator: &str) -> String {
    parts.collect::<Vec<_>>().join(separator)
}

impl Program {
    fn registers(&self) -> impl Iterator<Item = (usize, usize)> {
        let threads = self.threads.iter().enumerate();
        threads.flat_map(|(number, thread)| (0..thread.registers).map(move |index| (number, index)))
    }

    fn each_variable(&self, text: impl Fn(usize, &str, u8) -> String, separator: &str) -> String {
        let variables = self.variables.iter().enumerate().map(|(number, variable)| {
            let ty = if variable.is_plain {
                "int"
            } else {
                "atomic_int"
            };
            text(number, ty, variable.initial)
        });
        joined(variables, separator)
    }

    pub fn litmus(&self) -> String {
        let writer = Writer {
            program: self,
            address_of: "",
        };
        let initial = self.each_variable(|number, _, value| format!("v{number}={value};"), " ");
        let parameters = self.each_variable(|number, ty, _| format!("{ty}* v{number}"), ", ");
        let mut text = format!("C random\n{{ {initial} }}\n");
        for (number, thread) in self.threads.iter().enumerate() {
            text += &format!("P{number} ({parameters}) {{\n{}}}\n", writer.body(thread));
        }
        let registers = (self.registers()).map(|(thread, number)| format!("{thread}:r{number}; "));
        let variables = self.each_variable(|number, _, _| format!("v{number};"), " ");
        let registers = joined(registers, "");
        text + &format!("locations [{registers}{variables}]\nexists (v0=0)\n")
    }

    pub fn c(&self, claim: Claim) -> String {
        self.c_with_copies(claim, 1)
    }

    /// Thread `n` runs the function `threadn`. So many threads run the last of them.
    pub fn c_with_copies(&self, claim: Claim, copies: usize) -> String {
        let writer = Writer {
            program: self,
            address_of: "&",
        };
        let mut text = "#include <assert.h>\n#include <pthread.h>\n#include <stdatomic.h>\n\
            pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;\n"
            .to_owned();
        text += &self.each_variable(
            |number, ty, value| format!("{ty} v{number} = {value};\n"),
            "",
        );
        // Each thread returns its registers, as the digits of a number.
        for (number, thread) in self.threads.iter().enumerate() {
            let digits = (0..thread.registers).filter(|_| !matches!(claim, Claim::Nothing));
            let result = digits.fold("0L".into(), |high, number| {
                format!("({high} * {VALUES} + r{number})")
            });
            text += &format!(
                "void *thread{number}(void *unused) {{\n{}  return (void *){result};\n}}\n",
                writer.body(thread)
            );
        }
        let last = self.threads.len() - 1;
        let created = usize::from(self.main_takes_part)..last + copies;
        text += &format!("int main(void) {{\n  pthread_t handles[{}];\n", created.end);
        text += &format!("  void *results[{}];\n", created.end);
        for number in created.clone() {
            let function = number.min(last);
            text += &format!("  pthread_create(&handles[{number}], 0, thread{function}, 0);\n");
        }
        if self.main_takes_part {
            text += "  results[0] = thread0(0);\n";
        }
        for number in created {
            text += &format!("  pthread_join(handles[{number}], &results[{number}]);\n");
        }
        text + &self.assertion(&writer, claim) + "  return 0;\n}\n"
    }

    fn assertion(&self, writer: &Writer, claim: Claim) -> String {
        let is = |outcome: &Outcome| {
            let number = (outcome.iter()).fold(0, |high, digit| {
                high * u64::from(VALUES) + u64::from(*digit)
            });
            format!("outcome == {number}")
        };
        let condition = match claim {
            Claim::Nothing => return String::new(),
            Claim::Among(all) => joined(all.iter().map(is).chain(["0".into()]), " || "),
            Claim::Not(outcome) => format!("!({})", is(outcome)),
        };
        let mut text = "  long outcome = 0;\n".to_owned();
        for (number, thread) in self.threads.iter().enumerate() {
            let scale = u64::from(VALUES).pow(thread.registers as u32);
            text += &format!("  outcome = outcome * {scale} + (long)results[{number}];\n");
        }
        for index in 0..self.variables.len() {
            text += &format!(
                "  outcome = outcome * {VALUES} + {};\n",
                writer.load(index, self.last_order)
            );
        }
        text + &format!("  assert({condition});\n")
    }
}
