//! The lengths of delays, for a check in which time counts.
//!
//! The value of a time stays unknown. Beside each variable of such a type a *time point* is kept, which
//! says how far it is from now for as long as it is computed from the clock and known spans.

use deadlock_model::{Expr, Literal, TaskOp, WaitLimit};

use super::Lowerer;
use super::code::{NIL, lasting, myself, numbered, tuple};
use crate::bounds::MAX_TIME_DEPTH;
use crate::semantics::{Meaning, ObjectId, Placed, Role, ScopeId, Target, TypeId, Want};
use crate::syntax::Kind;

fn seconds(length: f64) -> Expr {
    Expr::Literal(Literal::Float(length))
}

impl<'a> Lowerer<'a> {
    /// Evaluates the expression of a delay statement. Gives its microseconds, if time counts.
    pub(super) fn delay_length(&mut self, delay: Placed<'a>) -> Option<Expr> {
        let operand = delay.part(0);
        if !self.is_timed {
            self.evaluate(operand);
            return None;
        }
        let (time_point, offset) = match delay.node.has("until") {
            true => {
                self.evaluate(operand);
                self.instant(operand, 0).unwrap_or((NIL, Expr::Unknown))
            }
            false => match self.span(operand, 0) {
                Some(length) => (NIL, seconds(length)),
                None => (NIL, self.value(operand, TypeId::UNKNOWN)),
            },
        };
        Some(self.code.task(TaskOp::TimeUntil, [time_point, offset]))
    }

    /// Keeps the time point of a variable that has just got a value, which is unknown without a source.
    pub(super) fn note_time(&mut self, object: ObjectId, source: Option<Placed<'a>>) {
        if let Some(time_point) = self.time_point_of(object) {
            let instant = source.and_then(|placed| self.instant(placed, 0));
            let ahead = instant.map_or(NIL, |(base, offset)| {
                self.code.task(TaskOp::TimeUntil, [base, offset])
            });
            self.code.task(TaskOp::SetTimePoint, [time_point, ahead]);
        }
    }

    pub(super) fn note_time_assignment(&mut self, target: Placed<'a>, source: Option<Placed<'a>>) {
        if self.is_timed
            && let Meaning::Object(object) = self.names.meaning(target, Want::ANY)
        {
            self.note_time(object, source);
        }
    }

    /// A variable of a subprogram or a task body has a time point for each task, so others do not see it.
    fn time_point_of(&mut self, object: ObjectId) -> Option<Expr> {
        if !self.is_timed || !matches!(self.names[object].role, Role::Variable | Role::Constant) {
            return None;
        }
        let ty = self.names.object_type(object);
        self.names.foreign_root(ty).filter(|name| *name == "time")?;
        let frames = self.names.frames(self.names[object].env.scope);
        let owner = if frames.is_empty() || self.is_in_main(&frames) {
            NIL
        } else {
            myself()
        };
        Some(tuple([numbered("object", object.0), owner]))
    }

    /// A main subprogram runs once, so its tasks can share its time points.
    fn is_in_main(&self, frames: &[ScopeId]) -> bool {
        let units = self.names.units;
        matches!(frames, [only] if units.mains().iter().any(|index| units.all[*index].name == self.names[*only].name))
    }

    /// A time as a time point, or now, and the seconds after that.
    fn instant(&mut self, time: Placed<'a>, depth: u32) -> Option<(Expr, Expr)> {
        match self.names.meaning(time, Want::ANY) {
            Meaning::Object(object) => Some((self.time_point_of(object)?, seconds(0.0))),
            Meaning::Call(call) if matches!(call.target, Target::Foreign(name) if name.ends_with(".clock")) => {
                Some((NIL, seconds(0.0)))
            }
            _ if time.node.kind == Kind::Operator && depth < MAX_TIME_DEPTH => {
                let (left, right) = (time.part(0), time.part(1));
                let ((time_point, offset), span, sign) = match (
                    time.node.name.trim_matches('"'),
                    self.instant(left, depth + 1),
                ) {
                    ("+", Some(base)) => (base, right, 1.0),
                    ("-", Some(base)) => (base, right, -1.0),
                    ("+", None) => (self.instant(right, depth + 1)?, left, 1.0),
                    _ => return None,
                };
                let Expr::Literal(Literal::Float(earlier)) = offset else {
                    return None;
                };
                match self.span(span, 0) {
                    Some(length) => Some((time_point, seconds(earlier + sign * length))),
                    None if earlier == 0.0 && sign > 0.0 && !self.names.calls_user_code(span) => {
                        Some((time_point, self.value(span, TypeId::UNKNOWN)))
                    }
                    None => None,
                }
            }
            _ => None,
        }
    }

    /// The seconds of a `Duration` or a `Time_Span` that is the same in every run.
    pub(super) fn span(&mut self, placed: Placed<'a>, depth: u32) -> Option<f64> {
        let next = Some(depth + 1).filter(|number| *number <= MAX_TIME_DEPTH)?;
        if placed.node.kind == Kind::Operator {
            let (left, right) = (
                self.span(placed.part(0), next)?,
                self.span(placed.part(1), next)?,
            );
            let are_whole = [0, 1]
                .iter()
                .all(|number| self.names.static_integer(placed.part(*number)).is_some());
            return match placed.node.name.trim_matches('"') {
                "+" => Some(left + right),
                "-" => Some(left - right),
                "*" => Some(left * right),
                "/" if right == 0.0 => None,
                "/" if are_whole => Some((left / right).trunc()),
                "/" => Some(left / right),
                _ => None,
            };
        }
        match self.names.meaning(placed, Want::ANY) {
            Meaning::Object(object) if self.names[object].role == Role::Constant => {
                self.span(self.names[object].initial?, next)
            }
            Meaning::Conversion(ty, operand) if !self.names.is_number(ty) => {
                self.span(operand, next)
            }
            Meaning::Call(call) => {
                let Target::Foreign(name) = call.target else {
                    return None;
                };
                let unit = match name.strip_prefix("ada.real_time.")? {
                    "time_span_zero" => return Some(0.0),
                    "nanoseconds" => 1e-9,
                    "microseconds" => 1e-6,
                    "milliseconds" => 1e-3,
                    "seconds" | "to_time_span" | "to_duration" => 1.0,
                    "minutes" => 60.0,
                    _ => return None,
                };
                Some(unit * self.span(call.arguments.first()?.placed()?, next)?)
            }
            _ => match self.names.literal(placed)? {
                Literal::Float(length) => Some(length),
                Literal::Int(length) => Some(length as f64),
                _ => None,
            },
        }
    }
}

/// The operand of a wait.
pub(super) fn lasting_for(wait_limit: WaitLimit, length: Option<Expr>) -> Expr {
    match length {
        Some(length) => tuple([lasting(wait_limit), length]),
        None => lasting(wait_limit),
    }
}
