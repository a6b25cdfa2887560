//! Turns paths into the URIs that code hosts expect.

use std::io;
use std::path::{Component, Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// The folder that URIs are relative to: the root of the repository that holds the working
/// directory, or the working directory itself where there is none.
#[derive(Clone, Debug)]
pub struct UriBase {
    working_directory: PathBuf,
    root: PathBuf,
}

impl UriBase {
    pub fn new(working_directory: &Path) -> io::Result<Self> {
        let working_directory = working_directory.canonicalize()?;
        let root = working_directory
            .ancestors()
            .find(|folder| folder.join(".git").exists())
            .unwrap_or(&working_directory)
            .to_owned();
        Ok(Self {
            working_directory,
            root,
        })
    }

    /// A file outside the root gets an absolute URI.
    pub(crate) fn uri(&self, path: &Path) -> String {
        let path = self.resolved(path);
        match path.strip_prefix(&self.root) {
            Ok(relative) => encoded(relative),
            Err(_) => format!("file:///{}", encoded(&path)),
        }
    }

    /// The same place without encoding.
    pub(crate) fn path(&self, path: &Path) -> String {
        let path = self.resolved(path);
        let path = path.strip_prefix(&self.root).unwrap_or(&path);
        (path.to_string_lossy()).replace(std::path::MAIN_SEPARATOR, "/")
    }

    fn resolved(&self, path: &Path) -> PathBuf {
        let path = self.working_directory.join(path);
        path.canonicalize().unwrap_or(path)
    }
}

fn encoded(path: &Path) -> String {
    let segments: Vec<_> = path
        .components()
        .filter(|component| *component != Component::RootDir)
        .map(|component| component.as_os_str().as_encoded_bytes())
        .map(|bytes| percent_encode(bytes, RESERVED).to_string())
        .collect();
    segments.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_relative_to_the_root_where_it_can_be() {
        let base = UriBase {
            working_directory: "/project/apps".into(),
            root: "/project".into(),
        };
        assert_eq!(base.uri("a b/é#.erl".as_ref()), "apps/a%20b/%C3%A9%23.erl");
        assert_eq!(base.uri("/other/a.erl".as_ref()), "file:///other/a.erl");
    }
}
