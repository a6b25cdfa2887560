//! Clients and servers around a semaphore and two shared variables.

use proptest::prelude::*;

use super::{Length, System, Systems};
use crate::support::random::{
    Text, framed, mix, numbered, one_of, optional, removable, sequence, text,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tasking {
    /// No task can tell who is queued, or give up a call.
    Patient,
    All,
}

struct Grammar {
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

pub fn ada(tasking: Tasking, length: Length) -> Systems {
    let of_size = |servers, clients| {
        let grammar = Grammar {
            tasking,
            length,
            servers,
            clients,
        };
        let bodies = (
            vec![grammar.server(); servers],
            vec![grammar.client(); clients],
        );
        bodies.prop_map(|(servers, clients)| system(&servers, &clients))
    };
    prop_oneof![1 => of_size(1, 2), 2 => of_size(1, 3), 1 => of_size(2, 2)].boxed()
}

fn system(servers: &[String], clients: &[String]) -> System {
    let mut source = String::from("with Ada.Text_IO;\nprocedure Main is\n");
    source += "   X : Integer := 0 with Atomic;\n   Y : Integer := 0 with Atomic;\n";
    source += SEMAPHORE;
    source += "begin\ndeclare\n";
    for own in 0..servers.len() {
        source += &format!("   task S{own} is\n      entry A;\n      entry B;\n   end S{own};\n");
    }
    for own in 0..clients.len() {
        source += &format!("   task C{own};\n");
    }
    for (kind, bodies) in [('S', servers), ('C', clients)] {
        for (own, code) in bodies.iter().enumerate() {
            source +=
                &format!("   task body {kind}{own} is\n   begin\n{code}\n   end {kind}{own};\n");
        }
    }
    source += "begin\n   null;\nend;\nAda.Text_IO.Put_Line (X'Image & Y'Image);\nend Main;\n";
    let ends = (0..clients.len()).map(|own| format!("done(C{own})"));
    System {
        files: vec![("main.adb".into(), source)],
        atoms: ends
            .chain(["X == 0", "X == 1", "Y == 1"].map(Into::into))
            .collect(),
    }
}

fn assignment() -> Text {
    let variable = &one_of(&["X", "Y"]);
    let negation = text("1 - $0", &[variable]);
    let value = mix(3, numbered("", 2), [(1, negation)]);
    removable(&text("$0 := $1;", &[variable, &value]), "null;")
}

fn test() -> Text {
    text("$0 = $1", &[&one_of(&["X", "Y"]), &numbered("", 2)])
}

impl Grammar {
    /// The chances of what a patient task does not do.
    fn impatient(&self, chances: u32) -> u32 {
        chances * u32::from(self.tasking == Tasking::All)
    }

    fn call(&self) -> Text {
        let (server, entry) = (numbered("S", self.servers), one_of(&["A", "A", "B"]));
        text("$0.$1;", &[&server, &entry])
    }

    fn accept(&self, entry: &str) -> Text {
        let requeues = self.impatient((entry == "A").into());
        let options = [
            ((self.servers > 1).into(), self.call()),
            (requeues, text("requeue B;", &[])),
        ];
        let work = mix(6, assignment(), options);
        let body = text(&format!(" do\n$0\nend {entry}"), &[&work]);
        text(&format!("accept {entry}$0;"), &[&optional(60, &body, "")])
    }

    fn server(&self) -> Text {
        let (first, second) = (&self.accept("A"), &self.accept("B"));
        let guards = [
            (1, text("when $0 => ", &[&test()])),
            (self.impatient(1), text("when A'Count = 0 => ", &[])),
        ];
        let guard = &removable(&mix(8, text("", &[]), guards), "");
        let polls = self.length.allows(self.impatient(1));
        let endings = [
            (self.impatient(1), text("or\ndelay 0.1;\nexit;", &[])),
            (polls, text("or\ndelay 0.1;\n$0", &[&assignment()])),
            (polls, text("else\n$0", &[&assignment()])),
        ];
        let in_turn = self.length.allows(1);
        let last = &mix(10 - in_turn, text("or\nterminate;", &[]), endings);
        let select = text(
            "select\n$0\nor\n$1$2\n$3\nend select;",
            &[first, guard, second, last],
        );
        let round = mix(10, select, [(in_turn, text("$0\n$1", &[first, second]))]);
        removable(&text("loop\n$0\nend loop;", &[&round]), "null;")
    }

    fn client(&self) -> Text {
        let code = sequence(&self.statement(true), 2, "\n");
        let conditional = text("while $0 loop\n$code\nend loop;", &[&test()]);
        let loops = mix(3, text("loop\n$code\nend loop;", &[]), [(1, conditional)]);
        removable(&framed(self.length.allows(50), &loops, &code), "null;")
    }

    fn statement(&self, nests: bool) -> Text {
        let gate = text("Gate.Seize;\nGate.Release;", &[]);
        let limit = one_of(&["else", "or\ndelay 0.1;", "then abort"]);
        let select = text(
            "select\n$0\n$1\n$2\nend select;",
            &[&mix(3, self.call(), [(1, gate)]), &limit, &assignment()],
        );
        let abort = text("abort $0;", &[&numbered("C", self.clients)]);
        let mut options = vec![
            (4, assignment()),
            (1, one_of(&["Gate.Seize;", "Gate.Release;"])),
            (self.impatient(1), abort),
            (1, text("while $0 loop\nnull;\nend loop;", &[&test()])),
            (self.impatient(3), select),
        ];
        if nests {
            let around = |frame| framed(100, &frame, &self.statement(false));
            options.push((1, around(text("if $0 then\n$code\nend if;", &[&test()]))));
            options.push((3, around(text("Gate.Seize;\n$code\nGate.Release;", &[]))));
        }
        removable(&mix(20, self.call(), options), "null;")
    }
}
