//! The files of one program, and the problems that point into them.

use std::path::{Path, PathBuf};

use deadlock_model::{FileId, SourceFile, Span, Texts};

/// Why a file cannot be run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}:{line}: {message}", path.display())]
pub struct Refusal {
    pub path: PathBuf,
    pub line: usize,
    pub message: String,
}

/// A [`Refusal`] before its line has been looked up.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub span: Span,
    pub message: String,
}

pub(crate) type Outcome<T> = Result<T, Box<Problem>>;

pub(crate) fn refuse<T>(span: Span, message: impl Into<String>) -> Outcome<T> {
    let message = message.into();
    Err(Box::new(Problem { span, message }))
}

/// The file that the user named comes first.
pub(crate) struct Sources {
    pub files: Vec<SourceFile>,
    pub texts: Texts,
}

impl Sources {
    pub const MAIN: FileId = FileId(0);

    pub fn open(path: &Path, texts: &Texts) -> Result<Self, Refusal> {
        let text = texts.read(path).map_err(|error| Refusal {
            path: path.into(),
            line: 1,
            message: format!("cannot read the file: {error}"),
        })?;
        let mut sources = Self {
            files: Vec::new(),
            texts: texts.clone(),
        };
        sources.add(path, text, false);
        Ok(sources)
    }

    pub fn add(&mut self, path: &Path, text: std::sync::Arc<str>, built_in: bool) -> FileId {
        self.files.push(SourceFile {
            path: path.into(),
            text,
            built_in,
        });
        FileId(self.files.len() as u32 - 1)
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.start as usize..span.end as usize]
    }

    pub fn line(&self, span: Span) -> usize {
        let before = &self.file(span.file).text.as_bytes()[..span.start as usize];
        1 + before.iter().filter(|byte| **byte == b'\n').count()
    }

    pub fn refusal(&self, problem: &Problem) -> Refusal {
        Refusal {
            path: self.file(problem.span.file).path.clone(),
            line: self.line(problem.span),
            message: problem.message.clone(),
        }
    }
}

/// The least span that holds both, or the first if they lie in different files.
pub(crate) fn cover(a: Span, b: Span) -> Span {
    if a.file != b.file {
        return a;
    }
    Span {
        file: a.file,
        start: a.start.min(b.start),
        end: a.end.max(b.end),
    }
}
