//! What a state holds of time.

use deadlock_model::Value;

use crate::bounds::MAX_LATE_STEPS;
use crate::semantics::state::insert_sorted;

/// What has set an alarm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Source {
    /// The operation that a process is at.
    Wait(u32),
    Trigger(u32, Value),
    Timer(Value),
}

/// A point in time that the program has computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct TimePoint {
    name: Value,
    owner: Option<u32>,
    ahead: i64,
    late_steps: u8,
}

/// Each list is sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Clock {
    /// For each alarm that was set before the last time step, the time since, up to its length.
    elapsed: Vec<(Source, i64)>,
    time_points: Vec<TimePoint>,
    /// The tasks that have waited at a select since before the last time step.
    pub(super) ready: Vec<u32>,
    /// Since the start, and no further than a claim can tell.
    pub now: i64,
}

impl Clock {
    pub(super) fn is_idle(&self) -> bool {
        self.elapsed.is_empty() && self.time_points.is_empty() && self.ready.is_empty()
    }

    pub(super) fn elapsed(&self, source: Source) -> i64 {
        let own = self.elapsed.iter().find(|pair| pair.0 == source);
        own.map_or(0, |pair| pair.1)
    }

    pub(super) fn reset(&mut self, source: Source) {
        self.elapsed.retain(|pair| pair.0 != source);
    }

    pub(super) fn retain(&mut self, sources: &[Source], living: &[u32]) {
        self.elapsed.retain(|pair| sources.contains(&pair.0));
        (self.time_points).retain(|time_point| {
            time_point
                .owner
                .is_none_or(|number| living.contains(&number))
        });
    }

    /// Each alarm comes with the time that it has left.
    pub(super) fn advance(
        &mut self,
        span: i64,
        alarms: impl Iterator<Item = (Source, i64)>,
        horizon: Option<i64>,
    ) {
        let elapsed = alarms.map(|(source, left)| (source, self.elapsed(source) + span.min(left)));
        self.elapsed = elapsed.filter(|pair| pair.1 > 0).collect();
        self.elapsed.sort_unstable();
        for time_point in &mut self.time_points {
            time_point.ahead = time_point.ahead.saturating_sub(span);
            time_point.late_steps += u8::from(time_point.ahead < 0);
        }
        self.time_points
            .retain(|time_point| time_point.late_steps <= MAX_LATE_STEPS);
        self.now = horizon.map_or(0, |number| {
            self.now.saturating_add(span).min(number.saturating_add(1))
        });
    }

    pub(super) fn ahead(&self, name: Value) -> Option<i64> {
        Some(
            self.time_points
                .iter()
                .find(|time_point| time_point.name == name)?
                .ahead,
        )
    }

    pub(super) fn set_time_point(&mut self, name: Value, owner: Option<u32>, ahead: Option<i64>) {
        self.time_points
            .retain(|time_point| time_point.name != name);
        if let Some(ahead) = ahead {
            let late_steps = 0;
            insert_sorted(
                &mut self.time_points,
                TimePoint {
                    name,
                    owner,
                    ahead,
                    late_steps,
                },
            );
        }
    }
}
