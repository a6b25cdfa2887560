//! Reads a repository through the `git` program. It changes nothing there, and runs no hook or filter.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, anyhow, bail};

const NO_GIT: &str = "--since needs the program git";

pub struct Repository {
    pub top: PathBuf,
}

pub struct Entry {
    pub kind: Kind,
    pub object: String,
    pub size: u64,
    /// From the top.
    pub path: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Link,
    Submodule,
}

fn git(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).args(arguments);
    command
}

/// The inner error is what git has said.
fn output(mut command: Command) -> anyhow::Result<Result<Vec<u8>, String>> {
    let output = command.output().context(NO_GIT)?;
    Ok(match output.status.success() {
        true => Ok(output.stdout),
        false => Err(line(&output.stderr)),
    })
}

fn line(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim().into()
}

pub fn path_of(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

fn records(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes
        .split(|byte| *byte == 0)
        .filter(|items| !items.is_empty())
}

impl Repository {
    pub fn around(folder: &Path) -> anyhow::Result<Self> {
        let top = output(git(folder, &["rev-parse", "--show-toplevel"]))?.map_err(|said| {
            anyhow!(
                "--since needs a Git repository at {}: {said}",
                folder.display()
            )
        })?;
        let top = path_of(top.strip_suffix(b"\n").unwrap_or(&top));
        Ok(Self {
            top: top.canonicalize()?,
        })
    }

    fn ask(&self, arguments: &[&str]) -> anyhow::Result<Result<Vec<u8>, String>> {
        output(git(&self.top, arguments))
    }

    pub fn merge_base(&self, revision: &str) -> anyhow::Result<String> {
        let is_shallow = self.ask(&["rev-parse", "--is-shallow-repository"])?;
        let advice = match is_shallow.is_ok_and(|list| line(&list) == "true") {
            true => "; this clone is shallow, so fetch its history first (git fetch --unshallow)",
            false => "",
        };
        let name = format!("{revision}^{{commit}}");
        let Ok(commit) = self.ask(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &name,
        ])?
        else {
            bail!("--since {revision}: the repository has no such commit{advice}");
        };
        let Ok(base) = self.ask(&["merge-base", &line(&commit), "HEAD"])? else {
            bail!("--since {revision}: it has no commit in common with HEAD{advice}");
        };
        Ok(line(&base))
    }

    pub fn entries(&self, commit: &str) -> anyhow::Result<Vec<Entry>> {
        let listing = self.ask(&["ls-tree", "-r", "-l", "-z", commit])?;
        let entry = |record: &[u8]| {
            let tab = record.iter().position(|byte| *byte == b'\t')?;
            let head = line(&record[..tab]);
            let [mode, _, object, size] = Vec::from_iter(head.split_whitespace())[..] else {
                return None;
            };
            Some(Entry {
                kind: match mode {
                    "120000" => Kind::Link,
                    "160000" => Kind::Submodule,
                    _ => Kind::File,
                },
                object: object.into(),
                size: size.parse().unwrap_or(0),
                path: path_of(&record[tab + 1..]),
            })
        };
        let listing = listing.map_err(anyhow::Error::msg)?;
        let entries: Option<_> = records(&listing).map(entry).collect();
        entries.context("git ls-tree has an unknown format")
    }

    /// The files and folders of the working tree that Git ignores.
    pub fn ignored(&self) -> anyhow::Result<Vec<PathBuf>> {
        let options = [
            "ls-files",
            "-z",
            "--others",
            "--ignored",
            "--exclude-standard",
            "--directory",
        ];
        let listing = self.ask(&options)?.map_err(anyhow::Error::msg)?;
        let path = |items: &[u8]| path_of(items.strip_suffix(b"/").unwrap_or(items));
        Ok(records(&listing).map(path).collect())
    }

    pub fn read<'e>(
        &self,
        entries: impl Iterator<Item = &'e Entry>,
        mut take: impl FnMut(&'e Entry, &[u8]) -> std::io::Result<()>,
    ) -> anyhow::Result<()> {
        let mut command = git(&self.top, &["cat-file", "--batch"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().context(NO_GIT)?;
        let mut questions = child.stdin.take().expect("it is piped");
        let mut answers = BufReader::new(child.stdout.take().expect("it is piped"));
        for entry in entries {
            writeln!(questions, "{}", entry.object)?;
            let mut head = String::new();
            answers.read_line(&mut head)?;
            let size = head.split_whitespace().nth(2);
            let size: usize = size.and_then(|text| text.parse().ok()).with_context(|| {
                format!(
                    "the repository lacks the contents of {}",
                    entry.path.display()
                )
            })?;
            // A newline follows the contents.
            let mut contents = vec![0; size + 1];
            answers.read_exact(&mut contents)?;
            take(entry, &contents[..size])?;
        }
        drop(questions);
        child.wait()?;
        Ok(())
    }
}
