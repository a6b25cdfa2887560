//! The bytes of a summary: a line with the version, and then CBOR under gzip.
//!
//! Fields and variants are stored by name. So a later release can add some, and renames none.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;

use deadlock_ada::Membership;
use deadlock_beam::Lowered;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use crate::results::examination::SystemVerdict;
use crate::results::modules::Standing;

const TITLE: &str = "deadlock-scan summary, version ";
const VERSION: u32 = 1;
/// All of OTP takes a fifth of this.
const MAX_BYTES: u64 = 1 << 30;
const MAX_DEPTH: usize = 4000;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// The release and the settings that the verdicts hold for.
    pub made_with: String,
    pub files: BTreeMap<PathBuf, Entry>,
    /// By path and digest.
    pub headers: BTreeMap<(PathBuf, String), Header>,
    /// The waits of its findings and the calls that lead there, each a file and an offset.
    pub suspects: BTreeSet<(PathBuf, usize)>,
    /// The verdicts on Ada programs and libraries, by the digest of their code.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub systems: BTreeMap<String, SystemVerdict>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// Of the source.
    pub digest: String,
    /// As much of the source as its language needs, at the same offsets.
    pub outline: Arc<str>,
    pub content: Content,
    pub standing: Standing,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Content {
    Erlang {
        root: PathBuf,
        headers: Vec<(PathBuf, String)>,
        code: Arc<Lowered>,
    },
    Ada {
        failure: Option<String>,
        membership: Membership,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Header {
    pub outline: Arc<str>,
    pub built_in: bool,
}

impl Summary {
    pub fn encode(&self) -> io::Result<Vec<u8>> {
        let mut body = Vec::new();
        ciborium::into_writer(self, &mut body).map_err(io::Error::other)?;
        let title = format!("{TITLE}{VERSION}\n").into_bytes();
        let mut encoder = GzEncoder::new(title, Compression::default());
        encoder.write_all(&body)?;
        encoder.finish()
    }

    /// The error is a whole message.
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        const DAMAGED: &str = "this summary is damaged; make it again with deadlock-scan summarize";
        let rest = bytes.strip_prefix(TITLE.as_bytes());
        let rest = rest.ok_or("this file is not a summary; deadlock-scan summarize makes one")?;
        let end = rest.iter().position(|byte| *byte == b'\n').ok_or(DAMAGED)?;
        let version = String::from_utf8_lossy(&rest[..end]).parse::<u32>();
        match version.map_err(|_| DAMAGED)? {
            VERSION => {}
            0 => return Err(DAMAGED.into()),
            newer => {
                return Err(format!(
                    "this summary has version {newer}, but this release of deadlock-scan reads only \
                     version {VERSION}; a newer summary needs a newer release"
                ));
            }
        }
        let mut body = Vec::new();
        let read = GzDecoder::new(&rest[end + 1..])
            .take(MAX_BYTES)
            .read_to_end(&mut body);
        read.map_err(|_| DAMAGED)?;
        ciborium::de::from_reader_with_recursion_limit(&body[..], MAX_DEPTH)
            .map_err(|_| format!("{DAMAGED}, or read it with the release that made it"))
    }
}
