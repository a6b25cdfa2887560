//! Reads back what a SARIF log says.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;

/// A result. Its places are written `file:line`.
#[derive(Debug)]
pub struct Reported {
    pub rule: String,
    pub undecided: bool,
    pub place: String,
    pub waits: BTreeSet<String>,
    /// The waits, the calls that lead to them, and the steps of the schedule.
    pub places: BTreeSet<String>,
}

impl fmt::Display for Reported {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let doubt = if self.undecided { "undecided " } else { "" };
        write!(formatter, "{doubt}{} {}", self.rule, self.place)
    }
}

pub fn reported(log: &Value) -> Vec<Reported> {
    let read = |result: &Value| {
        let waits: BTreeSet<_> = items(&result["relatedLocations"]).map(place).collect();
        let steps = thread_flows(result).flat_map(flow_places);
        Reported {
            rule: result["ruleId"].as_str().unwrap().to_owned(),
            undecided: result["level"] == "note",
            place: place(&result["locations"][0]),
            places: steps.chain(waits.clone()).collect(),
            waits,
        }
    };
    items(&log["runs"][0]["results"]).map(read).collect()
}

pub fn thread_flows(result: &Value) -> impl Iterator<Item = &Value> {
    items(&result["codeFlows"][0]["threadFlows"])
}

pub fn flow_places(thread_flow: &Value) -> impl Iterator<Item = String> {
    items(&thread_flow["locations"]).map(|step| place(&step["location"]))
}

pub fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().expect("an array").iter()
}

pub fn place(location: &Value) -> String {
    let physical = &location["physicalLocation"];
    let uri = physical["artifactLocation"]["uri"].as_str().unwrap();
    format!("{uri}:{}", physical["region"]["startLine"])
}
