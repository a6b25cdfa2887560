//! What a finding under the weak memory model means for the strong one.

use deadlock_checker::{Checker, Defect, DefectKind, Failures, Memory, Outcome, Scenario, Tasking};
use deadlock_model::Site;

use crate::results::defects::own_waits;
use crate::results::sources::{Sources, order};
use crate::{Finding, Rule, UnderSc};

/// A note must not hold up the first finding, so its search gets only as much work as that took, or this much.
const LEAST_WORK: u64 = 30_000;

fn places(defect: &Defect) -> impl Iterator<Item = Site> {
    own_waits(defect).filter_map(|wait| wait.chain.last().copied())
}

/// Says of each finding of this search whether sequential consistency allows it too.
pub(crate) fn compare_with_sc(
    checker: &Checker,
    sources: &Sources,
    (scenario, outcome): (&Scenario, &Outcome),
    findings: &mut [Finding],
) {
    if !scenario.is_weak() {
        return;
    }
    let strong = |failures| {
        let mut scenario = scenario.clone();
        scenario.limits.view_switches = None;
        (scenario.finds_all, scenario.skips_hangs) =
            (failures == Failures::Ignored, failures != Failures::Ignored);
        if outcome.has_stopped_early {
            scenario.limits.work = LEAST_WORK.max(outcome.work);
        }
        scenario.tasking = scenario.tasking.map(|tasking| Tasking {
            memory: Memory::Sequential,
            finds_races: false,
            failures,
            ..tasking
        });
        checker.run(&scenario)
    };
    let mut hangs = None;
    let is_open =
        |finding: &&mut Finding| finding.under_sc.is_none() && finding.rule != Rule::DataRace;
    for finding in findings.iter_mut().filter(is_open) {
        let is_own = |site: Site| {
            let place = sources.site(site).map(|location| order(&location));
            let mut innermost = finding.waits().filter_map(|(_, wait)| wait.chain.last());
            innermost.any(|frame| Some(order(&frame.location)) == place)
        };
        let Some(defect) = (outcome.defects.iter()).find(|defect| places(defect).any(is_own))
        else {
            continue;
        };
        let other = match places(defect).next() {
            Some(site) if defect.kind == DefectKind::Failure => &strong(Failures::At(site)),
            _ => &*hangs.get_or_insert_with(|| strong(Failures::Ignored)),
        };
        let mut same = other
            .defects
            .iter()
            .filter(|defect| places(defect).any(is_own));
        finding.under_sc = Some(if same.clone().any(|defect| !defect.approximate) {
            UnderSc::Possible
        } else if other.bound.is_none() && same.next().is_none() {
            UnderSc::Impossible
        } else {
            UnderSc::Unknown
        });
    }
}
