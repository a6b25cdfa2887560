//! Clients and servers around a semaphore and two shared variables.

use fastrand::Rng;

use super::{Length, System, pick};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tasking {
    /// No task can tell who is queued, or give up a call.
    Patient,
    All,
}

struct Writer<'r> {
    rng: &'r mut Rng,
    tasking: Tasking,
    length: Length,
    servers: usize,
    clients: usize,
}

const SEMAPHORE: &str = "   protected Gate is
      entry Seize;
      procedure Release;
   private
      Free : Boolean := True;
   end Gate;
   protected body Gate is
      entry Seize when Free is
      begin
         Free := False;
      end Seize;
      procedure Release is
      begin
         Free := True;
      end Release;
   end Gate;
";

pub fn ada(rng: &mut Rng, tasking: Tasking, length: Length) -> System {
    let (servers, clients) = (rng.usize(1..=2), rng.usize(2..=3));
    let mut writer = Writer {
        rng,
        tasking,
        length,
        servers: servers.min(4 - clients),
        clients,
    };
    let mut source = String::from("with Ada.Text_IO;\nprocedure Main is\n");
    source += "   X : Integer := 0 with Atomic;\n   Y : Integer := 0 with Atomic;\n";
    source += SEMAPHORE;
    source += "begin\ndeclare\n";
    let servers: Vec<String> = (0..writer.servers).map(|own| format!("S{own}")).collect();
    let clients: Vec<String> = (0..clients).map(|own| format!("C{own}")).collect();
    for name in &servers {
        source += &format!("   task {name} is\n      entry A;\n      entry B;\n   end {name};\n");
    }
    for name in &clients {
        source += &format!("   task {name};\n");
    }
    for name in &servers {
        source += &task_body(name, &writer.server());
    }
    for name in &clients {
        source += &task_body(name, &writer.client());
    }
    source += "begin\n   null;\nend;\nAda.Text_IO.Put_Line (X'Image & Y'Image);\nend Main;\n";
    let ends = clients.iter().map(|name| format!("done({name})"));
    System {
        files: vec![("main.adb".into(), source)],
        atoms: ends
            .chain(["X == 0", "X == 1", "Y == 1"].map(Into::into))
            .collect(),
    }
}

fn task_body(name: &str, code: &str) -> String {
    format!("   task body {name} is\n   begin\n{code}\n   end {name};\n")
}

impl Writer<'_> {
    fn variable(&mut self) -> &'static str {
        pick(self.rng, &["X", "Y"])
    }

    fn assignment(&mut self) -> String {
        let target = self.variable();
        match self.rng.u8(..3) {
            0 => format!("{target} := 1 - {};", self.variable()),
            value => format!("{target} := {};", value - 1),
        }
    }

    fn test(&mut self) -> String {
        format!("{} = {}", self.variable(), self.rng.u8(..2))
    }

    fn call(&mut self) -> String {
        let entry = pick(self.rng, &["A", "A", "B"]);
        format!("S{}.{entry};", self.rng.usize(..self.servers))
    }

    fn accept(&mut self, entry: &str) -> String {
        match self.rng.u8(..10) {
            0..4 => format!("accept {entry};"),
            4 if self.servers > 1 => format!("accept {entry} do\n{}\nend {entry};", self.call()),
            5 if entry == "A" && self.tasking == Tasking::All => {
                "accept A do\nrequeue B;\nend A;".into()
            }
            _ => format!("accept {entry} do\n{}\nend {entry};", self.assignment()),
        }
    }

    fn server(&mut self) -> String {
        let (first, second) = (self.accept("A"), self.accept("B"));
        let is_free = self.tasking == Tasking::All;
        let guard = match self.rng.u8(..8) {
            0 => format!("when {} => ", self.test()),
            1 if is_free => "when A'Count = 0 => ".into(),
            _ => String::new(),
        };
        let last = match self.rng.u8(..10) {
            0..3 if self.length == Length::Finite => "or\nterminate;".into(),
            0 => return format!("loop\n{first}\n{second}\nend loop;"),
            1 if is_free => format!("or\ndelay 0.1;\n{}", self.assignment()),
            2 if is_free => format!("else\n{}", self.assignment()),
            3 if is_free => "or\ndelay 0.1;\nexit;".into(),
            _ => "or\nterminate;".into(),
        };
        format!("loop\nselect\n{first}\nor\n{guard}{second}\n{last}\nend select;\nend loop;")
    }

    fn client(&mut self) -> String {
        let count = self.rng.usize(1..=2);
        let statements: Vec<String> = (0..count).map(|_| self.statement(1)).collect();
        let code = statements.join("\n");
        match self.rng.u8(..6) {
            _ if self.length == Length::Finite => code,
            0 | 1 => format!("loop\n{code}\nend loop;"),
            2 => format!("while {} loop\n{code}\nend loop;", self.test()),
            _ => code,
        }
    }

    fn statement(&mut self, depth: u8) -> String {
        let is_free = self.tasking == Tasking::All;
        match self.rng.u8(..20) {
            0..4 => self.assignment(),
            4..7 if depth > 0 => format!("Gate.Seize;\n{}\nGate.Release;", self.statement(0)),
            7 if depth > 0 => format!("if {} then\n{}\nend if;", self.test(), self.statement(0)),
            8 => format!("while {} loop\nnull;\nend loop;", self.test()),
            9 => pick(self.rng, &["Gate.Seize;", "Gate.Release;"]).into(),
            10..13 if is_free => {
                let call = match self.rng.u8(..3) {
                    0 => "Gate.Seize;\nGate.Release;".into(),
                    _ => self.call(),
                };
                let limit = pick(self.rng, &["else", "or\ndelay 0.1;", "then abort"]);
                format!(
                    "select\n{call}\n{limit}\n{}\nend select;",
                    self.assignment()
                )
            }
            13 if is_free => format!("abort C{};", self.rng.usize(..self.clients)),
            _ => self.call(),
        }
    }
}
