//! The message action of a step, and its tag.

use deadlock_model::{Heap, Name, Op, Term, Value, is_library_tag};

use super::Truth;
use super::conduct::Conduct;
use crate::semantics::local::Action;
use crate::semantics::state::{State, insert_sorted};
use crate::semantics::transition::{Step, StepLabel, World};

#[derive(Clone, Copy)]
pub(super) enum Exchange {
    /// A request has a handle.
    Sends {
        message: Value,
        handle: Option<Value>,
    },
    Receives(Value),
    /// A wait for an answer has ended, with this message or without one.
    Collects {
        handle: Value,
        reply: Option<Value>,
    },
}

impl World<'_> {
    pub(super) fn exchange(&self, before: &State, step: &Step) -> Option<Exchange> {
        let process = before.process(step.slot)?;
        let local = self.machine.local(process.local);
        Some(match (local.action, step.label) {
            (_, StepLabel::Sent { message, .. }) => Exchange::Sends {
                message,
                handle: None,
            },
            (_, StepLabel::Received(message) | StepLabel::Fired(message))
            | (_, StepLabel::ReceivedFromOutside(message)) => Exchange::Receives(message),
            (Action::Op(Op::Request), label) if !process.sent => Exchange::Sends {
                message: local.operands[2],
                handle: matches!(label, StepLabel::Requested { .. }).then(|| local.operands[1]),
            },
            (Action::Op(Op::Request | Op::Await), label) => {
                let handle = local.operands[1];
                let reply = self.reply(before, step.slot, Some(handle));
                let reply = reply.filter(|_| matches!(label, StepLabel::Silent));
                Exchange::Collects {
                    handle,
                    reply: reply.map(|(_, value)| value),
                }
            }
            _ => return None,
        })
    }
}

impl Exchange {
    /// Keeps track of the requests with this tag. Gives whether the action is a send, and whether it
    /// has the tag, unless no message has gone out or come in. A reply has that of its request too.
    pub fn judge(self, heap: &Heap, tag: Name, conduct: &mut Conduct) -> Option<(bool, Truth)> {
        let requests = &mut conduct.requests;
        let answers =
            |handle: Value| identity(heap, handle).filter(|items| requests.contains(items));
        let (is_send, message, answered) = match self {
            Self::Sends { message, handle } => {
                let answered = reply_handle(heap, message).and_then(answers);
                let handle = handle.or_else(|| request_handle(heap, message));
                if let Some(request) = handle.and_then(|handle| identity(heap, handle))
                    && has_tag(heap, message, tag) == Truth::Known(true)
                {
                    insert_sorted(requests, request);
                }
                return Some(match answered {
                    Some(_) => (true, Truth::Known(true)),
                    None => (true, has_tag(heap, message, tag)),
                });
            }
            Self::Receives(message) => {
                let answered = reply_handle(heap, message).and_then(answers);
                (false, Some(message), answered)
            }
            Self::Collects { handle, reply } => (false, reply, answers(handle)),
        };
        requests.retain(|request| Some(*request) != answered);
        let truth = has_tag(heap, message?, tag);
        Some((is_send, answered.map_or(truth, |_| Truth::Known(true))))
    }
}

fn identity(heap: &Heap, handle: Value) -> Option<[u32; 2]> {
    match *heap.term(handle) {
        Term::Reference { owner, serial } => Some([owner, serial]),
        _ => None,
    }
}

fn reply_handle(heap: &Heap, message: Value) -> Option<Value> {
    let parts = heap.as_tuple(message)?;
    (parts.len() == 2).then(|| parts[0])
}

/// The parts of a message that a library has wrapped, of which the last is the user's.
fn envelope(heap: &Heap, message: Value) -> Option<std::rc::Rc<[Value]>> {
    let parts = heap.as_tuple(message)?;
    let is_wrapped = is_library_tag(&heap.as_atom(*parts.first()?)?);
    (is_wrapped && parts.len() > 1).then_some(parts)
}

/// That of a request whose answer is collected later.
fn request_handle(heap: &Heap, message: Value) -> Option<Value> {
    match envelope(heap, message)?[..] {
        [_, sender, _] => heap.as_tuple(sender)?.last().copied(),
        _ => None,
    }
}

/// The tag of a message is its first atom, from left to right through its tuples.
fn has_tag(heap: &Heap, message: Value, tag: Name) -> Truth {
    let content = envelope(heap, message).and_then(|parts| parts.last().copied());
    let mut open = vec![content.unwrap_or(message)];
    while let Some(part) = open.pop() {
        match heap.term(part) {
            Term::Atom(name) => return Truth::Known(*name == tag),
            Term::Unknown(_) => return Truth::Unknown,
            Term::Tuple(parts) => open.extend(parts.iter().rev()),
            _ => {}
        }
    }
    Truth::Known(false)
}
