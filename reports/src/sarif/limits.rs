//! GitHub refuses a whole file that passes one of its limits, so the log is cut to fit, and says so.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_sarif::sarif::{self, Notification, ResultLevel, Run};

use super::message;

#[derive(Clone, Copy)]
struct Limits {
    compressed_bytes: usize,
    results: usize,
    /// Of one result.
    flow_locations: usize,
    related_locations: usize,
}

const GITHUB: Limits = Limits {
    compressed_bytes: 10_000_000,
    results: 25_000,
    flow_locations: 10_000,
    related_locations: 999,
};
/// Schedules are cut to this length before any result is left out.
const SHORTEST_FLOW: usize = 16;

pub(super) fn write_within(run: &Run, write: impl Fn(&Run) -> String) -> String {
    write_cut(run, GITHUB, write)
}

fn write_cut(whole: &Run, mut limits: Limits, write: impl Fn(&Run) -> String) -> String {
    loop {
        let text = write(&cut(whole.clone(), limits));
        if limits.results == 0 || fits(&text, limits.compressed_bytes) {
            return text;
        }
        match limits.flow_locations > SHORTEST_FLOW {
            true => limits.flow_locations = SHORTEST_FLOW.max(limits.flow_locations / 4),
            false => limits.results /= 2,
        }
    }
}

fn fits(text: &str, bytes: usize) -> bool {
    text.len() <= bytes || {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        let compressed = encoder
            .write_all(text.as_bytes())
            .and_then(|()| encoder.finish());
        compressed.is_ok_and(|list| list.len() <= bytes)
    }
}

fn cut(mut run: Run, limits: Limits) -> Run {
    let results = run.results.get_or_insert_default();
    let surplus = results.len().saturating_sub(limits.results);
    if surplus > 0 {
        results.sort_by_key(|result| match result.level {
            Some(ResultLevel::Error) => 0,
            Some(ResultLevel::Warning) => 1,
            _ => 2,
        });
        results.truncate(limits.results);
    }
    results
        .iter_mut()
        .for_each(|result| shorten(result, limits));
    for invocation in run.invocations.iter_mut().flatten() {
        let notifications = invocation
            .tool_execution_notifications
            .get_or_insert_default();
        let others = notifications.len().saturating_sub(limits.results);
        notifications.truncate(limits.results);
        if surplus + others > 0 {
            let text = format!(
                "To stay within GitHub's limits, {surplus} results and {others} notifications are left out. --format json has all."
            );
            notifications.push(
                Notification::builder()
                    .level("warning")
                    .message(message(&text))
                    .build(),
            );
        }
    }
    run
}

/// Each process keeps its last steps, which lead to its wait.
fn shorten(result: &mut sarif::Result, limits: Limits) {
    let mut left_out = 0;
    for flow in result.code_flows.iter_mut().flatten() {
        let threads = &mut flow.thread_flows;
        let length = |thread_flow: &sarif::ThreadFlow| thread_flow.locations.len();
        let before: usize = threads.iter().map(length).sum();
        threads.truncate(limits.flow_locations);
        let mut shortest_first = Vec::from_iter(threads.iter_mut());
        shortest_first.sort_by_key(|thread_flow| length(thread_flow));
        let (count, mut room) = (shortest_first.len(), limits.flow_locations);
        for (index, thread) in shortest_first.into_iter().enumerate() {
            let kept = length(thread).min(room / (count - index));
            thread.locations.drain(..length(thread) - kept);
            room -= kept;
        }
        left_out += before - (limits.flow_locations - room);
    }
    let text = result.message.text.get_or_insert_default();
    if let Some(waits) = &mut result.related_locations
        && waits.len() > limits.related_locations
    {
        // After the headline, the message has a line with a link for each wait.
        let mut lines = Vec::from_iter(text.lines());
        lines.drain(1 + limits.related_locations..=waits.len());
        let surplus = waits.drain(limits.related_locations..).count();
        *text = format!("{}\n{surplus} more waits are left out.", lines.join("\n"));
    }
    if left_out > 0 {
        *text += &format!(
            "\nThe schedule is shortened by {left_out} early steps. --format json has all."
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_that_is_too_large_loses_its_mildest_results_and_says_so() {
        let result = |number: u64| {
            let level = [ResultLevel::Note, ResultLevel::Error][number as usize % 2];
            let text = crate::fingerprint::digest(&number.to_string());
            sarif::Result::builder()
                .level(level)
                .message(message(&text))
                .build()
        };
        let run = Run::builder()
            .tool(sarif::ToolComponent::builder().name("tool").build())
            .invocations([sarif::Invocation::builder()
                .execution_successful(true)
                .build()])
            .results(Vec::from_iter((0..1000).map(result)))
            .build();
        let limits = Limits {
            compressed_bytes: 3000,
            ..GITHUB
        };
        let text = write_cut(&run, limits, |run| serde_json::to_string(run).unwrap());
        assert!(fits(&text, 3000) && text.contains("results and 0 notifications are left out"));
        assert!(text.contains("\"error\"") && !text.contains("\"note\""));
    }
}
