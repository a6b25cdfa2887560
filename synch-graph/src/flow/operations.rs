//! What operations do to abstract processes, mailboxes and stores.

use deadlock_model::{Clause, Expr, Instr, Op, Receive, TimeoutKind, Var};

use super::shape::{Alt, Alts, ClosureId, Shape};
use super::{Effect, Flow, Place, Scope, Section, Setting};
use crate::{Class, ClassId, PointKind, Role};

/// How deep in a stored value a name may lie, as in a list of rows.
const NAME_DEPTH: u8 = 2;

impl Scope {
    fn note(&mut self, kind: PointKind, target: Shape, message: Shape) {
        self.trace.effects.push(Effect {
            label: self.label,
            kind,
            target,
            message,
        });
    }
}

impl Flow<'_> {
    pub(super) fn receive(&mut self, receive: &Receive, scope: &mut Scope) {
        let mut timeout = None;
        if let Some(own) = &receive.timeout {
            let after = self.eval(&own.after, scope);
            if self.may_be_finite(after) {
                scope.reached.insert(own.target);
            }
            timeout = self
                .shapes
                .atoms(after)
                .next()
                .is_none()
                .then_some(own.kind);
        }
        let Some(class) = scope.class.filter(|_| !receive.clauses.is_empty()) else {
            return;
        };
        let mail = self.read(Place::Mailbox(class), scope);
        let outside = self.shapes.single(Alt::MAIL);
        let mail = self.shapes.join(mail, outside);
        self.select(&receive.clauses, smallvec::smallvec![mail], scope);
        if self.swallows_request(receive, mail, scope) {
            scope.trace.swallows.push(scope.label);
        }
        let kind = match timeout {
            _ if self.program.function(scope.function).traits.server_loop => PointKind::Serve,
            Some(TimeoutKind::Poll) => PointKind::Poll,
            _ if receive.repeats => PointKind::Idle,
            _ => PointKind::Receive,
        };
        scope.note(kind, Shape::NONE, self.limit_of(timeout.is_some()));
    }

    /// Whether a clause in user code can take a request, and uses nothing that holds its handle.
    fn swallows_request(&self, receive: &Receive, mail: Shape, scope: &Scope) -> bool {
        let function = self.program.function(scope.function);
        let holds_request = |shape: &Shape| self.shapes.summary(*shape).has_request;
        let is_request = |alt: &&Alt| alt.parts().iter().take(2).any(holds_request);
        let is_read = |var: Var| {
            let mut is_read = false;
            let mut note = |expr: &Expr| is_read |= *expr == Expr::Var(var);
            function
                .code
                .iter()
                .for_each(|instr| instr.walk_operands(&mut note));
            is_read
        };
        let swallows = |clause: &Clause| {
            let (pattern, mut is_kept, mut is_selective) =
                (&clause.patterns[0], false, !clause.guards.is_empty());
            pattern.walk_exprs(&mut |expr| is_selective |= !matches!(expr, Expr::Literal(_)));
            let mut requests = self.shapes.alts(mail).iter().filter(is_request);
            !is_selective && requests.any(|alt| self.may_fit(pattern, alt)) && {
                pattern.for_each_binding(&mut |var| {
                    is_kept |= holds_request(&scope.vars[var.0 as usize]) && is_read(var)
                });
                !is_kept
            }
        };
        !function.traits.library && holds_request(&mail) && receive.clauses.iter().any(swallows)
    }

    fn may_be_finite(&self, timeout: Shape) -> bool {
        self.shapes
            .alts(timeout)
            .iter()
            .any(|alt| !matches!(alt, Alt::Atom(_)))
    }

    fn limit_of(&self, is_timed: bool) -> Shape {
        if is_timed { Shape::DATA } else { Shape::NONE }
    }

    pub(super) fn operate(&mut self, op: Op, operands: &[Shape], scope: &mut Scope) -> Shape {
        match op {
            Op::Impossible | Op::Exit => return Shape::NONE,
            Op::Unknown | Op::UnknownOwner | Op::UnknownProcess | Op::Unmodelled | Op::NameOf => {
                return Shape::ANY;
            }
            Op::Assume => return Shape::ANY,
            Op::Configured if self.shapes.as_atom(operands[1]).is_some() => {
                return self.shapes.join(operands[1], Shape::ANY);
            }
            Op::Configured => return operands[1],
            // The same call on this node has the same targets.
            Op::LocateRemote | Op::SpawnRemote => {
                let is_meant = op == Op::SpawnRemote || self.is_remote_name(operands[0], scope);
                scope.trace.remote.extend(scope.blame.filter(|_| is_meant));
                return Shape::ANY;
            }
            Op::NewReference => return self.new_reference(scope),
            Op::NewHandle => return self.shapes.single(Alt::Handle(None)),
            Op::StoreGet | Op::StorePut | Op::StoreAll => {
                let spaces = self.shapes.surfaced(operands[0]);
                let named = self.shapes.alts(spaces);
                let named = named
                    .iter()
                    .filter(|alt| matches!(alt, Alt::Atom(_) | Alt::Table(_)));
                let spaces: Vec<Shape> = named.map(|alt| self.shapes.single(*alt)).collect();
                return self.use_store(op, &spaces, &operands[1..], scope);
            }
            _ if op.uses_store() => return Shape::BOOLEAN,
            _ => {}
        }
        let Some(class) = scope.class else {
            return Shape::ANY;
        };
        let myself = self.myself(scope);
        match op {
            Op::Spawn => return self.spawn(operands, class, scope),
            Op::Locate => {
                let (found, is_lost) = self.locate(operands[0], operands[1], scope);
                scope.note(PointKind::Locate, found, operands[0]);
                // A later request may say more about the process than this look-up does.
                let outside = if is_lost
                    && found == Shape::NONE
                    && self
                        .shapes
                        .as_atom(operands[1])
                        .is_some_and(|atom| self.shapes.name(atom) == "undefined")
                {
                    Shape::ANY
                } else {
                    self.shapes.single(Alt::Outside { is_mail: false })
                };
                let missing = self.shapes.atom("undefined".into());
                return self.shapes.join_all([found, outside, missing]);
            }
            Op::Request | Op::Await | Op::Join => return self.wait(op, operands, scope),
            Op::Send | Op::SendLater => self.send(operands[0], operands[1], class, scope),
            Op::Register => {
                self.register(operands[0], operands[1]);
                scope.note(PointKind::Register, operands[1], Shape::NONE);
            }
            Op::Monitor => self.monitor(operands[0], operands[2], class, scope),
            Op::Link => self.link(operands[0], class, scope),
            Op::Signal => {
                for other in self.classes_in(operands[0]) {
                    self.write(Place::Links(other), myself);
                }
                scope.note(PointKind::Signal, operands[0], Shape::NONE);
            }
            Op::Trap => self.trap(operands[0], class, scope),
            Op::LocalGet | Op::LocalPut | Op::LocalAll if class == ClassId::CLIENT => {
                return Shape::ANY;
            }
            Op::LocalGet | Op::LocalPut | Op::LocalAll => {
                return self.use_store(op, &[myself], operands, scope);
            }
            _ => scope.note(PointKind::Other, myself, Shape::NONE),
        }
        match op {
            Op::Trap => Shape::ANY,
            _ => Shape::BOOLEAN,
        }
    }

    /// A reference is data, unless its function goes on to make it a store or an alias.
    fn new_reference(&mut self, scope: &Scope) -> Shape {
        let code = &self.program.function(scope.function).code;
        let has = |wanted: Op| {
            code.iter()
                .any(|instr| matches!(instr, Instr::Op { op, .. } if *op == wanted))
        };
        if has(Op::StoreCreate) {
            let place = self.tables.insert_full(scope.blame).0 as u32;
            self.shapes.single(Alt::Table(place))
        } else if has(Op::Register) {
            self.myself(scope)
        } else {
            Shape::DATA
        }
    }

    fn sections(&self, key: Shape) -> Vec<Section> {
        let alts = self.shapes.alts(key).iter();
        let section = |alt: &Alt| match alt {
            Alt::Process(class) => Section::Owner(*class),
            _ => Section::Key(alt.tag()),
        };
        alts.map(section).collect()
    }

    fn use_store(
        &mut self,
        op: Op,
        spaces: &[Shape],
        operands: &[Shape],
        scope: &mut Scope,
    ) -> Shape {
        let is_shared = op.uses_store();
        let mut sections = operands
            .first()
            .map_or(Vec::new(), |key| self.sections(*key));
        if let [key, value] = *operands {
            let summary = self.shapes.summary(value);
            let may_be_name = summary.has_atom && summary.depth <= NAME_DEPTH * u8::from(is_shared);
            let value = if summary.has_resource() || may_be_name {
                value
            } else {
                Shape::ANY
            };
            let key = self.shapes.limit(key, 1);
            let pair = self.shapes.tuple(&[key, value]);
            let entry = self.shapes.tuple(&[Shape::ANY, value]);
            for space in spaces {
                sections
                    .iter()
                    .for_each(|section| self.write(Place::Store(*space, *section), entry));
                let listed = if summary.has_resource() || self.shapes.summary(key).has_resource() {
                    pair
                } else {
                    Shape::ANY
                };
                self.write(Place::Store(*space, Section::All), listed);
            }
            return Shape::BOOLEAN;
        }
        // All clients share one class, so what one has stored about itself says nothing about another.
        sections.retain(|section| {
            *section != Section::Owner(ClassId::CLIENT) || scope.class != Some(ClassId::CLIENT)
        });
        match operands.first() {
            Some(key) if matches!(self.shapes.alts(*key), [Alt::Process(_)]) => {}
            Some(key) if !self.shapes.has_blob(*key) => sections.push(Section::Key(None)),
            Some(_) if !is_shared => {}
            _ => sections.push(Section::All),
        }
        let mut pairs = Shape::NONE;
        for (space, section) in spaces
            .iter()
            .flat_map(|space| sections.iter().map(move |section| (*space, *section)))
        {
            let own = self.read(Place::Store(space, section), scope);
            pairs = self.shapes.join(pairs, own);
        }
        let Some(&key) = operands.first() else {
            let list = self.shapes.list_of(pairs);
            return if is_shared {
                self.shapes.join(list, Shape::ANY)
            } else {
                list
            };
        };
        let value = self.shapes.look_up(pairs, key);
        let found = self.shapes.tagged("ok", value);
        let missing = self.shapes.atom("error".into());
        let unknown = if is_shared {
            self.shapes.atom("unknown".into())
        } else {
            Shape::NONE
        };
        self.shapes.join_all([found, missing, unknown])
    }

    fn spawn(&mut self, operands: &[Shape], parent: ClassId, scope: &mut Scope) -> Shape {
        let site = scope
            .blame
            .or(self.classes[parent.0 as usize].site())
            .unwrap_or(scope.site());
        let mut children = Shape::NONE;
        for alt in self.shapes.alts(operands[0]) {
            if let Alt::Closure(closure) = alt
                && let Some((function, args)) = self.open_closure(*closure, &[], scope)
            {
                let class = self.class_of(site, *closure);
                let entry = self.enter(
                    Setting {
                        function,
                        class: Some(class),
                        blame: None,
                        trigger: None,
                    },
                    &args,
                    0,
                    None,
                );
                self.classes[class.0 as usize].entries = vec![entry];
                let child = self.shapes.single(Alt::Process(class));
                children = self.shapes.join(children, child);
            }
        }
        scope.note(PointKind::Spawn, children, Shape::NONE);
        if self.shapes.may_equal(operands[1], Shape::TRUE) {
            self.link(children, parent, scope);
        }
        if let Some(&prefix) = operands.get(3) {
            let prefix = self.appended(prefix, children);
            self.monitor(children, prefix, parent, scope);
        }
        children
    }

    fn class_of(&mut self, site: deadlock_model::Site, closure: ClosureId) -> ClassId {
        if let Some(class) = self.class_ids.get(&(site, closure.index)) {
            return *class;
        }
        let class = ClassId(self.classes.len() as u32);
        self.classes.push(Class::new(Role::Spawned(site)));
        self.class_ids.insert((site, closure.index), class);
        let named = self.closures[closure.index as usize].modules.iter();
        let mut homes: Vec<_> = named
            .filter_map(|name| self.program.modules_by_name.get(name))
            .flatten()
            .copied()
            .collect();
        homes.push(self.program.function(site.function).module);
        let own = self.shapes.single(Alt::Process(class));
        homes
            .iter()
            .for_each(|home| self.write(Place::Home(*home), own));
        self.classes[class.0 as usize].homes = homes;
        class
    }

    fn appended(&mut self, tuple: Shape, last: Shape) -> Shape {
        self.shapes.project(tuple, |shapes, alt| {
            shapes.tuple(&[alt.parts(), &[last]].concat())
        })
    }

    fn monitor(&mut self, target: Shape, prefix: Shape, watcher: ClassId, scope: &mut Scope) {
        let message = self.appended(prefix, Shape::ANY);
        self.post(watcher, message);
        scope.note(PointKind::Watch, target, message);
    }

    fn link(&mut self, peer: Shape, class: ClassId, scope: &mut Scope) {
        let myself = self.myself(scope);
        for other in self
            .classes_in(peer)
            .into_iter()
            .filter(|other| *other != ClassId::CLIENT)
        {
            let pid = self.shapes.single(Alt::Process(other));
            self.write(Place::Links(other), myself);
            self.write(Place::Links(class), pid);
        }
        scope.note(PointKind::Other, peer, Shape::NONE);
    }

    fn trap(&mut self, tag: Shape, class: ClassId, scope: &mut Scope) {
        if tag != Shape::FALSE && class != ClassId::CLIENT {
            self.classes[class.0 as usize].traps = true;
            let peers = self.read(Place::Links(class), scope);
            let outside = self.shapes.single(Alt::Outside { is_mail: false });
            let senders = self.shapes.join(peers, outside);
            let message = self.shapes.tuple(&[tag, senders, Shape::ANY]);
            self.post(class, message);
            scope.note(PointKind::Watch, peers, message);
        }
    }

    /// All clients share one class, so what is sent to one says nothing about another.
    fn post(&mut self, class: ClassId, message: Shape) {
        if class != ClassId::CLIENT {
            let outside = self.shapes.single(Alt::MAIL);
            let message = self.shapes.join(message, outside);
            self.write(Place::Mailbox(class), message);
        }
    }

    fn send(&mut self, target: Shape, message: Shape, sender: ClassId, scope: &mut Scope) {
        let mut letters = Alts::new();
        for alt in self.shapes.alts(message) {
            let (handles, value) = match *alt.parts() {
                [handles, value] if matches!(alt, Alt::Tuple(None, _)) => {
                    (self.shapes.surfaced(handles), value)
                }
                _ => (Shape::NONE, Shape::NONE),
            };
            let handles = self.shapes.alts(handles);
            let mut is_reply = false;
            for handle in handles.iter() {
                if let Alt::Handle(asked) = handle {
                    self.write(
                        asked.map_or(Place::Greetings(sender), Place::Replies),
                        value,
                    );
                    let asked = asked.unwrap_or(sender);
                    scope.note(
                        PointKind::Reply,
                        self.shapes.single(Alt::Process(asked)),
                        Shape::NONE,
                    );
                    is_reply = true;
                }
            }
            if !is_reply {
                letters.push(*alt);
            }
        }
        if !letters.is_empty() {
            let message = self.shapes.intern(&letters);
            self.classes_in(target)
                .into_iter()
                .for_each(|class| self.post(class, message));
            scope.note(PointKind::Send, target, message);
        }
    }

    fn wait(&mut self, op: Op, operands: &[Shape], scope: &mut Scope) -> Shape {
        let (target, timeout) = (operands[0], operands[operands.len() - 1]);
        let is_timed = timeout == Shape::DATA;
        let mut replies = Shape::NONE;
        let classes = self.classes_in(target);
        for &class in &classes {
            if op == Op::Request {
                let message = self.addressed(operands[2], class);
                self.post(class, message);
            }
            if op != Op::Join {
                let place = if op == Op::Request {
                    Place::Replies(class)
                } else {
                    Place::Greetings(class)
                };
                let own = self.read(place, scope);
                replies = self.shapes.join(replies, own);
            }
        }
        // Only a process that this code has just started is sure to be one of the scanned.
        if op == Op::Request || classes.is_empty() || self.shapes.alts(target).len() > classes.len()
        {
            replies = self.shapes.join(replies, Shape::ANY);
        }
        let code = &self.program.function(scope.function).code;
        let kind = match op {
            Op::Request => PointKind::Request { is_timed },
            Op::Join => PointKind::Join,
            _ if code
                .iter()
                .any(|instr| matches!(instr, Instr::Op { op: Op::Spawn, .. })) =>
            {
                PointKind::Start
            }
            _ => PointKind::Request { is_timed },
        };
        scope.note(
            kind,
            target,
            if op == Op::Request {
                operands[2]
            } else {
                self.limit_of(is_timed)
            },
        );
        let reply = if op == Op::Join {
            Shape::NONE
        } else {
            self.shapes.tagged("reply", replies)
        };
        let down = self.shapes.tagged("down", Shape::ANY);
        let timeout = if self.may_be_finite(timeout) {
            self.shapes.atom("timeout".into())
        } else {
            Shape::NONE
        };
        self.shapes.join_all([reply, down, timeout])
    }

    /// The request with its new handle marked as sent to this class.
    fn addressed(&mut self, message: Shape, class: ClassId) -> Shape {
        let [fresh, marked] =
            [None, Some(class)].map(|class| self.shapes.single(Alt::Handle(class)));
        let mark = |shapes: &mut super::shape::Shapes, alt: &Alt| {
            let parts: Vec<Shape> = alt
                .parts()
                .iter()
                .map(|part| if *part == fresh { marked } else { *part })
                .collect();
            shapes.tuple(&parts)
        };
        self.shapes.project(message, |shapes, alt| {
            let part = |part: &Shape| match shapes.alts(*part)[..] {
                [ref inner @ Alt::Tuple(..)] if inner.parts().contains(&fresh) => {
                    mark(shapes, inner)
                }
                _ => *part,
            };
            let parts: Vec<Shape> = alt.parts().iter().map(part).collect();
            shapes.tuple(&parts)
        })
    }
}
