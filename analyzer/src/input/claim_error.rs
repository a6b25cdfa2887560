//! What is wrong with the text of a claim, and where.

use deadlock_ltl::Span;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{option}: {message}")]
pub struct ClaimError {
    /// The option that holds the text, such as `--ltl`.
    pub option: &'static str,
    pub text: String,
    /// Within the text, on character boundaries. Empty if it ends too early.
    pub bytes: Span,
    pub message: String,
    /// The names that could stand there, the most similar first.
    pub names: Vec<String>,
}

/// A [`ClaimError`] before it is known which text it is in.
#[derive(Clone)]
pub(crate) struct Mistake {
    pub span: Span,
    message: String,
    names: Vec<String>,
}

pub(crate) type Checked<T> = Result<T, Mistake>;

impl Mistake {
    pub fn new(span: &Span, message: impl Into<String>) -> Self {
        Self {
            span: span.clone(),
            message: message.into(),
            names: Vec::new(),
        }
    }

    pub fn offering(mut self, names: impl IntoIterator<Item = impl ToString>) -> Self {
        self.names
            .extend(names.into_iter().map(|name| name.to_string()));
        self
    }
}

/// One text of a claim.
#[derive(Clone)]
pub(crate) struct Text {
    pub option: &'static str,
    pub text: String,
}

impl Text {
    pub fn error(&self, mistake: Mistake) -> ClaimError {
        let Mistake {
            span,
            message,
            mut names,
        } = mistake;
        let written = self.text.get(span.clone()).unwrap_or_default();
        let distance =
            |name: &str| strsim::osa_distance(&name.to_lowercase(), &written.to_lowercase());
        names.sort_by_cached_key(|name| {
            let own = name.rsplit(['.', ':']).next().unwrap_or_default();
            (distance(name).min(distance(own)), name.clone())
        });
        names.dedup();
        ClaimError {
            option: self.option,
            text: self.text.clone(),
            bytes: span,
            message,
            names,
        }
    }
}
