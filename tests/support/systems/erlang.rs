//! Processes that know each other, and send notes and requests.

use fastrand::Rng;

use super::{Length, System, pick};

const HEAD: &str = "-module(main).
-export([main/0]).
ask(Pid) ->
    Pid ! {ask, self()},
    receive answer -> ok end.
";

const TAGS: [&str; 2] = ["a", "b"];

struct Writer<'r> {
    rng: &'r mut Rng,
    length: Length,
    workers: usize,
    own: usize,
    variables: usize,
    atoms: Vec<String>,
}

pub fn erlang(rng: &mut Rng, length: Length) -> System {
    let workers = rng.usize(2..=3);
    let mut writer = Writer {
        rng,
        length,
        workers,
        own: 0,
        variables: 0,
        atoms: Vec::new(),
    };
    let all = Vec::from_iter((0..workers).map(|own| format!("P{own}"))).join(", ");
    let mut source = String::from(HEAD);
    source += "main() ->\n    ets:new(board, [named_table, public]),\n    Main = self(),\n";
    for own in 0..workers {
        source += &format!("    P{own} = spawn(fun w{own}/0),\n");
    }
    for own in 0..workers {
        source += &format!("    P{own} ! {{go, {{Main, {all}}}}},\n");
    }
    source += "    receive {result, First} -> {First, ets:lookup(board, key)} end.\n";
    for own in 0..workers {
        writer.own = own;
        let code = writer.behaviour();
        source += &format!("w{own}() ->\n    receive {{go, All}} -> run{own}(All) end.\n");
        source += &format!("run{own}({{Main, {all}}} = All) ->\n    {code}.\n");
        writer.atoms.push(format!("done(w{own})"));
    }
    System {
        files: vec![("main.erl".into(), source)],
        atoms: writer.atoms,
    }
}

impl Writer<'_> {
    fn peer(&mut self) -> String {
        let distance = self.rng.usize(1..self.workers);
        format!("P{}", (self.own + distance) % self.workers)
    }

    fn fresh(&mut self) -> String {
        self.variables += 1;
        format!("V{}", self.variables)
    }

    fn mention(&mut self, action: &str, tag: &str) {
        self.atoms.push(format!("{action}(w{}, {tag})", self.own));
    }

    fn behaviour(&mut self) -> String {
        let again = format!("run{}(All)", self.own);
        let report = format!("Main ! {{result, {}}}", self.own);
        match self.rng.u8(..8) {
            0..3 => {
                self.mention("received", "ask");
                let (from, tag) = (self.fresh(), pick(self.rng, &TAGS));
                let poll = match self.rng.u8(..4) {
                    0 if self.length == Length::Any => {
                        format!("\n    after 10 -> {}", pick(self.rng, &[&again, &report]))
                    }
                    _ => String::new(),
                };
                let work = match self.rng.u8(..4) {
                    0 => format!("ask({}),", self.peer()),
                    _ => String::new(),
                };
                format!(
                    "receive\n        {{ask, {from}}} -> {work} {from} ! answer, {again};
        {tag} -> {report}{poll}\n    end"
                )
            }
            3 | 4 if self.length == Length::Any => format!("ask({}),\n    {again}", self.peer()),
            _ => {
                let count = self.rng.usize(1..=3);
                let code: Vec<String> = (0..count).map(|_| self.statement()).collect();
                format!("{},\n    {report}", code.join(",\n    "))
            }
        }
    }

    fn statement(&mut self) -> String {
        let (peer, tag) = (self.peer(), pick(self.rng, &TAGS));
        match self.rng.u8(..20) {
            0..5 => format!("ask({peer})"),
            5 => format!("receive {tag} -> ok end"),
            6 => format!("receive a -> {peer} ! b; b -> ok end"),
            7 => format!("receive {tag} -> {peer} ! {tag} after 0 -> ok end"),
            8 => {
                let own = self.fresh();
                format!(
                    "{own} = monitor(process, {peer}),\n    receive {{'DOWN', {own}, _, _, _}} -> ok end"
                )
            }
            9 => format!("exit({peer}, {})", pick(self.rng, &["kill", "stop"])),
            10 => format!("catch link({peer})"),
            11 => format!("catch ets:insert(board, {{key, {}}})", self.own),
            12 => format!("case catch ets:lookup(board, key) of [] -> {peer} ! {tag}; _ -> ok end"),
            13 => "catch register(name, self())".into(),
            14 => format!("catch name ! {tag}"),
            _ => {
                self.mention("sent", tag);
                format!("{peer} ! {tag}")
            }
        }
    }
}
