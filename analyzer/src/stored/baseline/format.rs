//! The file of a baseline: JSON, with one key on a line.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a baseline")]
struct File {
    version: Version,
    findings: Vec<Entry>,
}

/// What every version has.
#[derive(Deserialize)]
#[serde(expecting = "a baseline")]
struct Head {
    #[serde(rename = "version")]
    _version: Version,
}

#[derive(Serialize, Deserialize)]
#[serde(try_from = "u64")]
struct Version(u64);

impl TryFrom<u64> for Version {
    type Error = String;

    fn try_from(number: u64) -> Result<Self, String> {
        match number {
            VERSION => Ok(Self(number)),
            0 => Err("there is no version 0".into()),
            _ => Err(format!(
                "its version {number} needs a newer deadlock-scan; this one reads version {VERSION}"
            )),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a finding")]
pub(super) struct Entry {
    pub rule: String,
    /// A suspicion that is later confirmed is news.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub undecided: bool,
    pub waits: Vec<AcceptedWait>,
}

impl Entry {
    pub fn touches(&self, files: &BTreeSet<String>) -> bool {
        self.waits.iter().any(|wait| files.contains(&wait.file))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a wait")]
pub(super) struct AcceptedWait {
    /// Without its folder, which differs with the checkout and the working directory.
    pub file: String,
    pub function: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub clause: String,
    pub operation: String,
}

pub(super) fn encode(findings: Vec<Entry>) -> String {
    let version = Version(VERSION);
    serde_json::to_string_pretty(&File { version, findings }).expect("its keys are strings") + "\n"
}

/// An error has a line and a message.
pub(super) fn decode(bytes: &[u8]) -> Result<Vec<Entry>, (usize, String)> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    // The version goes first, since a newer file may have keys that this one would stumble over.
    let head = serde_json::from_slice::<Head>(bytes);
    let file = head.and_then(|_| serde_json::from_slice::<File>(bytes));
    file.map(|file| file.findings).map_err(|error| {
        let text = error.to_string();
        let message = text.rsplit_once(" at line ").map_or(&*text, |pair| pair.0);
        (error.line().max(1), message.to_owned())
    })
}
