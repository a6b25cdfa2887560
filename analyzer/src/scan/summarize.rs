//! Scans some code, and writes its model and the verdicts down as a summary.

use std::path::PathBuf;
use std::sync::Arc;

use deadlock_model::SourceFile;

use super::{Material, Run, Scanned, on_threads};
use crate::stored::summary::format::{Content, Entry, Header, Summary};
use crate::stored::summary::{made_with, outline};
use crate::{Error, Progress, ScanReport, Settings, discovery};

/// Scans as [`crate::scan`] does, and gives the bytes of a summary of the code and of the summaries
/// in the settings. The same input gives the same bytes.
pub fn summarize(
    paths: &[PathBuf],
    settings: &Settings,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<(ScanReport, Vec<u8>), Error> {
    on_threads(settings, || {
        let mut run = Run::unstoppable(paths, settings, progress)?;
        if let Some(path) = run.inputs.c.first() {
            return Err(Error::Summary {
                path: path.clone(),
                message: "a C file is a whole program, and has no summary; scan it".into(),
            });
        }
        run.want_all();
        let loader = run.loader();
        let mut material = run.read(&loader);
        let mut summary = run.summaries.united();
        for file in &mut material.erlang {
            let (code, _) = loader.code(&file.description, file.code.take());
            file.code = Some(Arc::new(code));
        }
        add_sources(&mut summary, &material);
        let sources = (!paths.is_empty()).then(|| material.sources());
        let Scanned {
            mut report,
            table,
            systems,
        } = run.examine(material, &loader)?.expect("nothing stops it");

        (summary.made_with, summary.systems) = (made_with(settings), systems);
        for (path, entry) in &mut summary.files {
            entry.standing = table.standing(path);
        }
        let suppressed = report
            .suppressed
            .iter()
            .map(|suppressed| &suppressed.finding);
        for (_, wait) in report
            .findings
            .iter()
            .chain(suppressed)
            .flat_map(|finding| finding.waits())
        {
            let places = wait
                .chain
                .iter()
                .map(|frame| &frame.location)
                .chain([&wait.location]);
            (summary.suspects).extend(
                places.map(|location| (location.source.path.clone(), location.bytes.start)),
            );
        }
        if let Some(sources) = sources {
            report.keep_touching(&sources);
        }
        let bytes = summary.encode();
        let bytes =
            bytes.map_err(|error| Error::Options(format!("cannot make a summary: {error}")))?;
        Ok((report, bytes))
    })
}

fn add_sources(summary: &mut Summary, material: &Material) {
    let mut add = |file: &SourceFile, outline, content| {
        let entry = Entry {
            digest: outline::digest(&file.text),
            outline,
            content,
            standing: Default::default(),
        };
        summary.files.insert(discovery::shown(&file.path), entry);
    };
    for file in &material.erlang {
        let (described, Some(code), None) =
            (&file.description, &file.code, file.description.summary)
        else {
            continue;
        };
        let header = |header: &SourceFile| {
            let key = (
                discovery::shown(&header.path),
                outline::digest(&header.text),
            );
            summary
                .headers
                .entry(key.clone())
                .or_insert_with(|| Header {
                    outline: outline::of_beam(&header.path, &header.text),
                    built_in: header.built_in,
                });
            key
        };
        let content = Content::Erlang {
            root: described.root.clone(),
            headers: described.headers.iter().map(header).collect(),
            code: code.clone(),
        };
        add(
            &described.source,
            outline::of_beam(&described.source.path, &described.source.text),
            content,
        );
    }
    for (input, _) in material.ada.iter().filter(|pair| pair.1.is_none()) {
        let (failure, membership) = (input.failure.clone(), input.membership.clone());
        add(
            &input.file,
            outline::of_ada(&input.file.text),
            Content::Ada {
                failure,
                membership,
            },
        );
    }
}
