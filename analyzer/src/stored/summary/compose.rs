//! The summaries of a scan, joined with each other and with its sources.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use deadlock_ada::Input;
use deadlock_beam::Profile;
use deadlock_model::{SourceFile, Texts};
use rayon::prelude::*;

use super::Suspects;
use super::format::{Content, Entry, Summary};
use super::{made_with, outline};
use crate::discovery::Inputs;
use crate::results::examination::SystemVerdict;
use crate::results::modules::Standing;
use crate::stored::cache::Key;
use crate::stored::erlang_files::{Description, File};
use crate::{Error, Settings};

struct Opened {
    path: PathBuf,
    /// Of its bytes.
    key: Key,
    summary: Summary,
    has_same_settings: bool,
    /// A source takes the place of one of its modules. Even the same text may be other code by now,
    /// through a header or a macro.
    is_overridden: bool,
}

#[derive(Default)]
pub(crate) struct Summaries {
    opened: Vec<Opened>,
    /// For each file that is no source, the largest summary that has it.
    homes: BTreeMap<PathBuf, usize>,
    /// Their findings are looked for again.
    pub are_reexamined: bool,
}

fn open(path: &PathBuf, settings: &Settings) -> Result<Opened, Error> {
    let bytes = std::fs::read(path).map_err(Error::reading(path))?;
    let summary = Summary::decode(&bytes).and_then(|summary| match check(&summary) {
        Ok(()) => Ok(summary),
        Err(fault) => Err(format!("this summary is damaged: {fault}")),
    });
    let summary = summary.map_err(|message| Error::Summary {
        path: path.clone(),
        message,
    })?;
    Ok(Opened {
        path: path.clone(),
        key: Key::of(&bytes),
        has_same_settings: summary.made_with == made_with(settings),
        is_overridden: false,
        summary,
    })
}

fn check(summary: &Summary) -> Result<(), &'static str> {
    summary.files.par_iter().try_for_each(|(path, entry)| {
        let Content::Erlang { headers, code, .. } = &entry.content else {
            return Ok(());
        };
        let file = |text: &Arc<str>| SourceFile {
            path: path.clone(),
            text: text.clone(),
            built_in: false,
        };
        let mut files = vec![file(&entry.outline)];
        for key in headers {
            files.push(file(
                &summary
                    .headers
                    .get(key)
                    .ok_or("a header is missing")?
                    .outline,
            ));
        }
        code.check(&files)
    })
}

/// With the source if that is at hand and unchanged, so that reports can quote it.
fn file(
    path: &Path,
    digest: &str,
    stored: &Arc<str>,
    outline: impl Fn(&str) -> Arc<str>,
) -> SourceFile {
    let source = Texts::default().read(path).ok();
    let source = source.filter(|text| outline::digest(text) == digest && outline(text) == *stored);
    SourceFile {
        path: path.to_owned(),
        text: source.unwrap_or_else(|| stored.clone()),
        built_in: false,
    }
}

impl Summaries {
    pub fn read(settings: &Settings, inputs: &Inputs) -> Result<Self, Error> {
        let opened = settings
            .summaries
            .par_iter()
            .map(|path| open(path, settings));
        let mut opened = opened
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Result<Vec<_>, _>>()?;
        opened.sort_by_key(|opened| {
            (
                std::cmp::Reverse(opened.summary.files.len()),
                opened.path.clone(),
            )
        });
        let (mut homes, mut overridden) = (BTreeMap::new(), Vec::new());
        for (index, own) in opened.iter().enumerate() {
            for (path, entry) in &own.summary.files {
                let is_module = inputs.erlang.binary_search(path).is_ok();
                overridden.extend(is_module.then_some(index));
                if is_module || inputs.ada.binary_search(path).is_ok() {
                    continue;
                }
                let home: &Opened = &opened[*homes.entry(path.clone()).or_insert(index)];
                if home.summary.files[path].digest != entry.digest {
                    return Err(Error::Summary {
                        path: own.path.clone(),
                        message: format!(
                            "it has another {} than {} has; make both again, from one folder",
                            path.display(),
                            home.path.display()
                        ),
                    });
                }
            }
        }
        (overridden.into_iter()).for_each(|index| opened[index].is_overridden = true);
        Ok(Self {
            opened,
            homes,
            are_reexamined: false,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.opened.is_empty()
    }

    pub fn path(&self, index: usize) -> &Path {
        &self.opened[index].path
    }

    /// The summary of a file, if its verdicts still hold.
    pub fn vouching(&self, index: Option<usize>) -> Option<usize> {
        index.filter(|index| {
            self.opened[*index].has_same_settings && !self.opened[*index].is_overridden
        })
    }

    pub fn standing(&self, index: usize, path: &Path) -> Standing {
        let opened = &self.opened[index];
        let entry = opened.summary.files.get(path);
        let stored = entry.map(|entry| entry.standing).unwrap_or_default();
        match opened.has_same_settings {
            true => stored,
            false => stored.unexamined(),
        }
    }

    pub fn system(&self, digest: &str) -> Option<&SystemVerdict> {
        let mut alike = self.opened.iter().filter(|opened| opened.has_same_settings);
        alike.find_map(|opened| opened.summary.systems.get(digest))
    }

    pub fn suspects(&self) -> Suspects {
        let all = self
            .opened
            .iter()
            .flat_map(|opened| &opened.summary.suspects);
        all.cloned().collect()
    }

    fn entries(&self) -> impl Iterator<Item = (&PathBuf, &Entry, usize)> {
        let homes = self.homes.iter();
        homes.map(|(path, index)| (path, &self.opened[*index].summary.files[path], *index))
    }

    pub fn erlang(&self) -> Vec<File> {
        let mut known = BTreeMap::new();
        let described = self.entries().filter_map(|(path, entry, index)| {
            let Content::Erlang {
                root,
                headers,
                code,
            } = &entry.content
            else {
                return None;
            };
            let header = |key: &(PathBuf, String)| {
                let stored = &self.opened[index].summary.headers[key];
                let read = || SourceFile {
                    built_in: stored.built_in,
                    ..file(&key.0, &key.1, &stored.outline, |text| {
                        outline::of_beam(&key.0, text)
                    })
                };
                known
                    .entry((index, key.clone()))
                    .or_insert_with(read)
                    .clone()
            };
            let description = Description {
                source: file(path, &entry.digest, &entry.outline, |text| {
                    outline::of_beam(path, text)
                }),
                headers: headers.iter().map(header).collect(),
                root: root.clone(),
                profile: Profile::of(code),
                key: Key::of((self.opened[index].key, path)),
                summary: Some(index),
                is_cached: false,
                lacks_options: false,
            };
            Some(File {
                description: Arc::new(description),
                code: Some(code.clone()),
            })
        });
        described.collect()
    }

    pub fn ada(&self) -> impl Iterator<Item = (Input, Option<usize>)> {
        self.entries().filter_map(|(path, entry, index)| {
            let Content::Ada {
                failure,
                membership,
            } = entry.content.clone()
            else {
                return None;
            };
            let file = file(path, &entry.digest, &entry.outline, outline::of_ada);
            Some((
                Input {
                    file,
                    failure,
                    membership,
                },
                Some(index),
            ))
        })
    }

    /// All their files, without verdicts.
    pub(crate) fn united(&self) -> Summary {
        let mut united = Summary::default();
        for (path, entry, index) in self.entries() {
            united.files.insert(path.clone(), entry.clone());
            if let Content::Erlang { headers, .. } = &entry.content {
                let stored = &self.opened[index].summary.headers;
                (united.headers)
                    .extend(headers.iter().map(|key| (key.clone(), stored[key].clone())));
            }
        }
        united
    }
}
