//! Where a wait is in its process's own code. One API wrapper may be called from many such places.

use std::collections::BTreeMap;

use deadlock_model::Site;

use crate::graph::breadth_first;
use crate::{PointId, Step, SynchGraph};

/// The waits of one class at one site.
#[derive(Clone, Debug)]
pub struct Suspect {
    pub points: Vec<PointId>,
    /// The call of the API wrapper that the wait is in, or else the nearest place in user code.
    /// `None` where only library code leads to the wait.
    pub site: Option<Site>,
    /// The same, in each context that gets there.
    pub steps: Vec<Step>,
}

impl SynchGraph<'_> {
    /// Sorted by site. The graph of declared systems has no calls, so its waits stay together.
    pub(super) fn suspects(&self, points: &[PointId]) -> Vec<Suspect> {
        if self.skeleton.is_none() {
            return vec![self.suspect(points)];
        }
        let mut by_site: BTreeMap<Option<Site>, Suspect> = BTreeMap::new();
        for &id in points {
            for step in self.own_steps(id) {
                let site = (!self.is_in_library(step.0)).then(|| self.site_of(step));
                let suspect = by_site.entry(site).or_insert_with(|| Suspect {
                    points: Vec::new(),
                    site,
                    steps: Vec::new(),
                });
                if suspect.points.last() != Some(&id) {
                    suspect.points.push(id);
                }
                suspect.steps.push(step);
            }
        }
        by_site.into_values().collect()
    }

    /// Points at one place in user code, however they get there.
    pub(super) fn suspect(&self, points: &[PointId]) -> Suspect {
        let step = |id: &PointId| (self.point(*id).context, self.point(*id).label);
        Suspect {
            points: points.to_vec(),
            site: self.point(points[0]).blame,
            steps: points.iter().map(step).collect(),
        }
    }

    /// Goes up through the module that holds the wait, to the outermost call of one of its API functions.
    fn own_steps(&self, id: PointId) -> Vec<Step> {
        let point = self.point(id);
        let start = (point.context, point.label);
        let function = |step: Step| self.program.function(self.context(step.0).function);
        let Some(module) = point
            .blame
            .map(|site| self.program.function(site.function).module)
        else {
            return vec![start];
        };
        let is_inside =
            |step: Step| function(step).traits.library || function(step).module == module;
        // With each step, the best one so far, and whether the function just left is an API function.
        let up = |(step, best, is_api): (Step, Option<Step>, bool)| {
            let is_own = !function(step).traits.library;
            let best = if is_own && (is_api || best.is_none()) {
                Some(step)
            } else {
                best
            };
            let is_api = if is_own {
                function(step).traits.api
            } else {
                is_api
            };
            let goes_on = is_inside(step) && !function(step).traits.server_loop;
            let callers = self.context(step.0).callers.iter().filter(move |_| goes_on);
            (best, callers.map(move |caller| (*caller, best, is_api)))
        };
        let is_end = |(step, ..): &(Step, _, _)| {
            !is_inside(*step) || function(*step).traits.server_loop || self.context(step.0).is_entry
        };
        let ends = breadth_first([(start, None, false)], |way| up(way).1).filter(is_end);
        let mut steps = Vec::from_iter(ends.map(|way| up(way).0.unwrap_or(start)));
        steps.sort_unstable();
        steps.dedup();
        steps
    }
}
