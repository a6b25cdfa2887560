//! Spawning, sending, links, monitors, timers and exits.

use deadlock_model::{Op, Origin, Site, Value};

use super::{Birth, Step, StepLabel, World};
use crate::Bound;
use crate::semantics::local::{Action, Frame};
use crate::semantics::mailbox::Timer;
use crate::semantics::state::{Monitor, State, insert_sorted};

impl World<'_> {
    pub(super) fn act_on_process(
        &mut self,
        mut state: State,
        slot: u32,
        op: Op,
        operands: &[Value],
    ) -> Vec<Step> {
        let peer = operands
            .first()
            .and_then(|value| self.machine.heap.as_process(*value));
        let is_alive = peer.is_some_and(|peer| state.process(peer).is_some());
        if let (Op::Link | Op::Monitor | Op::IsAlive, Some(peer)) = (op, peer) {
            self.hazards.observed.insert(peer);
        }
        let mut label = StepLabel::Silent;
        let result = match (op, peer) {
            (Op::Spawn, _) => return self.spawn(state, slot, operands),
            (Op::SpawnRemote, _) => return self.spawn_remote(state, slot, operands[0]),
            (Op::CancelTimer, _) => return self.cancel_timer(state, slot, operands),
            (Op::Exit, _) => {
                let (reason, abnormal) = (operands[0], operands[1] == Value::TRUE);
                self.end(&mut state, slot, reason, abnormal);
                label = StepLabel::Ended { reason, abnormal };
                Value::OK
            }
            (Op::Halt, _) => {
                // Clients that come afterwards would find a world that no run has.
                (state.core.processes, state.core.shared) = Default::default();
                state.core.degraded = true;
                Value::OK
            }
            (Op::DropStack, _) => {
                self.drop_stack(&mut state, slot);
                Value::OK
            }
            (Op::Send, Some(to)) => {
                if operands.len() > 2 && is_alive {
                    state.mailbox_mut(to).post_urgently(to, operands[1]);
                } else if !self.send(&mut state, slot, to, operands[1]) {
                    return Vec::new();
                }
                // Putting a message back into its own mailbox is no send that the schedule should show.
                if to != slot || operands.len() == 2 {
                    let message = operands[1];
                    label = StepLabel::Sent { to, message };
                }
                Value::OK
            }
            (Op::SendLater, Some(_)) | (Op::SendWhenNamed, None) if is_alive == peer.is_some() => {
                if !self.set_timer(&mut state, peer, operands) {
                    return Vec::new();
                }
                Value::OK
            }
            (Op::Signal, Some(to)) if is_alive => {
                self.signal(&mut state, slot, to, operands[1], operands[2]);
                label = StepLabel::Signalled {
                    to,
                    reason: operands[1],
                };
                Value::OK
            }
            (Op::Trap, _) => {
                let earlier = state.core.shared.trap(slot).unwrap_or(Value::FALSE);
                let traps = &mut state.shared_mut().traps;
                traps.retain(|trap| trap.0 != slot);
                if operands[0] != Value::FALSE {
                    insert_sorted(traps, (slot, operands[0]));
                }
                earlier
            }
            (Op::Link, Some(peer)) => {
                if is_alive && peer != slot {
                    state.shared_mut().link(slot, peer);
                }
                is_alive.into()
            }
            (Op::Link, None) => {
                self.link_outside(&mut state, slot, operands[0]);
                Value::TRUE
            }
            (Op::Unlink, Some(peer)) => {
                state
                    .shared_mut()
                    .links
                    .retain(|link| *link != (slot, peer) && *link != (peer, slot));
                if !is_alive {
                    state.mailbox_mut(slot).deliver_from(peer);
                }
                Value::OK
            }
            (Op::Monitor, _) => self
                .monitor(&mut state, slot, operands[0], operands[1], operands[2])
                .into(),
            (Op::Demonitor, _) if operands.len() > 1 => {
                let monitors = &mut state.shared_mut().monitors;
                let stopped =
                    Vec::from_iter(monitors.extract_if(.., |monitor| monitor.key == operands[0]));
                (self.hazards.observed).extend(stopped.iter().map(|monitor| monitor.target));
                (!stopped.is_empty()).into()
            }
            (Op::Demonitor, _) => self.demonitor(&mut state, slot, operands[0]).into(),
            (Op::IsAlive, _) => is_alive.into(),
            (Op::NameOf, _) => {
                let heap = &mut self.machine.heap;
                let mut names = state.core.shared.names.iter();
                let entry = names
                    .find(|(name, owner)| Some(*owner) == peer && heap.as_atom(*name).is_some());
                entry.map_or_else(|| heap.atom("undefined"), |entry| entry.0)
            }
            _ => Value::OK,
        };
        self.give(state, slot, result, label)
    }

    /// Whether there was room for the message.
    pub(super) fn send(&mut self, state: &mut State, from: u32, to: u32, message: Value) -> bool {
        self.speak(state, from);
        if state
            .process(to)
            .is_some_and(|p| p.mailbox.len() >= self.scenario.limits.mailbox)
        {
            self.machine.hit(Bound::Mailbox);
            return self.action(state, to) == Action::Idle;
        }
        state.post(from, to, message);
        true
    }

    fn spawn(&mut self, mut state: State, slot: u32, operands: &[Value]) -> Vec<Step> {
        let blame = self.traits(&state, slot).blame;
        let own = self.machine.local(state.living(slot).local).frames[0].site;
        let site = blame.or(self.origin(slot)).unwrap_or(own);
        let is_library = self.machine.program.function(site.function).traits.library;
        let is_inside = is_library
            || self
                .scenario
                .slice
                .as_ref()
                .is_none_or(|slice| slice.spawns.contains(&site));
        self.speak(&mut state, slot);
        let (pid, label) = if is_inside {
            let Some(child) = self.free_slot(&state, slot, site) else {
                self.machine.hit(Bound::Processes);
                return Vec::new();
            };
            let local = self.starting(operands[0], &[], None);
            state.add(child, local);
            if self.scenario.finds_races() {
                state.tasks_mut().has_spawned = true;
            }
            if operands[1] == Value::TRUE {
                state.shared_mut().link(slot, child);
            }
            (self.machine.pid(child), StepLabel::Spawned(child))
        } else {
            state.facts.escape(&mut self.machine.heap, operands[0]);
            let pid = self
                .input_supply(&state, slot)
                .unknown(&mut self.machine.heap, Origin::Stranger);
            state
                .facts
                .limit_kinds(&mut self.machine.heap, pid, deadlock_model::Kinds::PROCESS);
            if operands[1] == Value::TRUE {
                self.link_outside(&mut state, slot, pid);
            }
            (pid, StepLabel::Silent)
        };
        if let [_, _, key, prefix] = *operands {
            let prefix = self.appended(prefix, pid);
            self.monitor(&mut state, slot, pid, key, prefix);
        }
        self.give(state, slot, pid, label)
    }

    fn spawn_remote(&mut self, mut state: State, slot: u32, closure: Value) -> Vec<Step> {
        let site = self.traits(&state, slot).blame.or(self.origin(slot));
        let is_away = !self.is_away(slot);
        let Some(child) = site.and_then(|site| self.free_slot_on(&state, slot, site, is_away))
        else {
            self.machine.hit(Bound::Processes);
            return Vec::new();
        };
        let local = self.starting(closure, &[], None);
        state.add(child, local);
        let pid = self.machine.pid(child);
        self.give(state, slot, pid, StepLabel::Spawned(child))
    }

    pub fn spawn_replica_set(&mut self, mut state: State, slot: u32, closure: Value) -> Vec<Step> {
        let site = self.machine.local(state.living(slot).local).frames[0].site;
        let Some(replica_set) = self.free_slot(&state, slot, site) else {
            self.machine.hit(Bound::Processes);
            return Vec::new();
        };
        let dictionary = self.machine.empty_dictionary();
        let local = (self.machine).outside_code(Action::ReplicaSet, &[closure], dictionary);
        state.add(replica_set, local);
        let pid = self.machine.pid(replica_set);
        self.give(state, slot, pid, StepLabel::Spawned(replica_set))
    }

    /// Whether the slot stands for a replica set.
    pub fn is_replica_set(&self, state: &State, slot: u32) -> bool {
        self.scenario.has_replica_set()
            && state.process(slot).is_some()
            && self.action(state, slot) == Action::ReplicaSet
    }

    pub fn free_slot(&mut self, state: &State, parent: u32, site: Site) -> Option<u32> {
        self.free_slot_on(state, parent, site, self.is_away(parent))
    }

    fn free_slot_on(
        &mut self,
        state: &State,
        parent: u32,
        site: Site,
        is_away: bool,
    ) -> Option<u32> {
        let limits = self.scenario.limits;
        let siblings = state
            .slots()
            .filter(|slot| self.origin(*slot) == Some(site))
            .count() as u32;
        let most = match self.birth(parent) {
            Birth::Client(_) => limits.instances,
            _ => limits.children,
        };
        let ordinals = if siblings < most { 0..2 * most } else { 0..0 };
        ordinals.into_iter().find_map(|ordinal| {
            let slot = self.slot(Birth::Spawned {
                parent,
                site,
                ordinal,
                is_away,
            });
            let is_used = state.process(slot).is_some()
                || state.holds(self.machine.pid(slot))
                || state.tasks().is_holder(slot)
                || state.core.shared.published.contains(&slot);
            (!is_used).then_some(slot)
        })
    }

    fn appended(&mut self, tuple: Value, last: Value) -> Value {
        let mut parts = self.machine.heap.term(tuple).children();
        parts.push(last);
        self.machine.heap.tuple(&parts)
    }

    /// A process outside the search may end at any time, so watching it sets a timer.
    fn expect_end(&mut self, state: &mut State, slot: u32, key: Value, prefix: Value) {
        let name = self.machine.heap.atom("reason");
        let reason = self
            .machine
            .heap
            .applied(deadlock_model::Prim::Opaque, &[name, key]);
        let message = self.appended(prefix, reason);
        let mailbox = state.mailbox_mut(slot);
        mailbox.timers.retain(|timer| timer.key != key);
        mailbox.set_timer(Timer {
            key,
            message,
            delay: None,
            repeats: false,
            name: None,
        });
    }

    fn link_outside(&mut self, state: &mut State, slot: u32, peer: Value) {
        if let Some(tag) = state.core.shared.trap(slot) {
            let prefix = self.machine.heap.tuple(&[tag, peer]);
            self.expect_end(state, slot, peer, prefix);
        }
    }

    fn monitor(
        &mut self,
        state: &mut State,
        watcher: u32,
        target: Value,
        key: Value,
        prefix: Value,
    ) -> bool {
        match self.machine.heap.as_process(target) {
            Some(target) if state.process(target).is_none() => return false,
            Some(target) => insert_sorted(
                &mut state.shared_mut().monitors,
                Monitor {
                    watcher,
                    target,
                    key,
                    prefix,
                },
            ),
            None => self.expect_end(state, watcher, key, prefix),
        }
        true
    }

    fn demonitor(&mut self, state: &mut State, slot: u32, key: Value) -> bool {
        let is_it = |monitor: &Monitor| monitor.watcher == slot && monitor.key == key;
        if let Some(position) = state.core.shared.monitors.iter().position(is_it) {
            let monitor = state.shared_mut().monitors.remove(position);
            self.hazards.observed.insert(monitor.target);
            return true;
        }
        let mailbox = state.mailbox_mut(slot);
        let timers = mailbox.timers.len();
        mailbox.timers.retain(|timer| timer.key != key);
        // A monitor that has fired has delivered its message.
        let fired = mailbox
            .envelopes()
            .find(|(_, message)| self.machine.heap.holds(*message, key));
        if let Some((address, _)) = fired {
            mailbox.deliver_from(address.sender);
        }
        mailbox.timers.len() < timers
    }

    /// The library code at the root stays, since it turns the end of a process into its exit.
    fn drop_stack(&mut self, state: &mut State, slot: u32) {
        let mut local = self.machine.local(state.living(slot).local).clone();
        let frames = &local.frames[1..];
        let is_library = |frame: &Frame| {
            self.machine
                .program
                .function(frame.site.function)
                .traits
                .library
        };
        let root = frames.iter().rposition(|frame| frame.saved.is_some());
        let root = root.filter(|index| self.origin(slot).is_some() && is_library(&frames[*index]));
        local.frames.drain(1..=root.unwrap_or(frames.len()));
        state.living_mut(slot).local = self.machine.intern(local);
    }

    fn signal(&mut self, state: &mut State, from: u32, to: u32, reason: Value, force: Value) {
        let force = self
            .machine
            .heap
            .as_atom(force)
            .map_or("abnormal", |name| name.as_str());
        match state.core.shared.trap(to) {
            Some(tag) if force != "kill" => {
                let sender = self.machine.pid(from);
                state.post(from, to, self.machine.heap.tuple(&[tag, sender, reason]));
            }
            _ if force == "normal" || self.action(state, to) == Action::Idle => {}
            _ => {
                self.hazards.killed.insert(to);
                state.core.degraded |= state.effort.calls > 0 && state.living(to).predates_clients;
                self.end(state, to, reason, true);
            }
        }
    }

    /// Ends a process, and those that its links take with it.
    pub fn end(&mut self, state: &mut State, first: u32, reason: Value, abnormal: bool) {
        let is_open = !self.scenario.operations.is_empty() || self.scenario.boot.len() > 1;
        let was_stopped = !abnormal
            && state.effort.calls > 0
            && state.living(first).predates_clients
            && self.is_service(state, first);
        // A helper may well hand over its result as the reason of its exit.
        let is_watched = state
            .core
            .shared
            .monitors
            .iter()
            .any(|monitor| monitor.target == first);
        let failed_to_start = abnormal
            && is_open
            && (!is_watched || self.is_service(state, first))
            && self.is_booting(state);
        state.core.degraded |= was_stopped || failed_to_start;
        let mut dying = vec![first];
        while let Some(slot) = dying.pop() {
            let Some(process) = state.remove(slot) else {
                continue;
            };
            let timers = process.mailbox.timers.iter();
            for named in timers.filter_map(|timer| Some((timer.name?, *timer))) {
                insert_sorted(&mut state.shared_mut().unaddressed, named);
            }
            let shared = state.core.shared.clone();
            let names = shared.names.iter().filter(|name| name.1 == slot);
            self.hazards.released_names.extend(names.map(|name| name.0));
            for &(_, peer) in shared.links.iter().filter(|link| link.0 == slot) {
                if let Some(tag) = shared.trap(peer) {
                    let pid = self.machine.pid(slot);
                    state.post(slot, peer, self.machine.heap.tuple(&[tag, pid, reason]));
                } else if abnormal
                    && state.process(peer).is_some()
                    && self.action(state, peer) != Action::Idle
                {
                    self.hazards.killed.insert(peer);
                    dying.push(peer);
                }
            }
            for monitor in shared
                .monitors
                .iter()
                .filter(|monitor| monitor.target == slot)
            {
                state.post(slot, monitor.watcher, self.appended(monitor.prefix, reason));
            }
            let reason = match shared.tasks.detached.contains(&slot) {
                true => self.machine.heap.atom(deadlock_model::JOINED),
                false => reason,
            };
            let shared = state.shared_mut();
            shared.forget(slot);
            insert_sorted(&mut shared.fates, (slot, reason));
        }
    }

    /// Whether clients can reach the process by a name or a handle.
    fn is_service(&self, state: &State, slot: u32) -> bool {
        let shared = &state.core.shared;
        shared.published.contains(&slot) || shared.names.iter().any(|name| name.1 == slot)
    }
}
