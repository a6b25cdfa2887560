//! How a routine gets to an operation.

use std::rc::Rc;

use deadlock_model::Span;
use deadlock_model::locking::RoutineId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub routine: RoutineId,
    pub span: Span,
    /// The call is in an assertion or a debug statement.
    pub is_debug: bool,
    /// The call has several targets, of which the next frame is one.
    pub is_guess: bool,
}

/// Outermost call first. It is never empty.
pub type Chain = Vec<Frame>;

/// A chain that shares its inner part with others.
#[derive(Clone, Debug)]
pub(super) struct Trail {
    pub frame: Frame,
    inner: Option<Rc<Trail>>,
    pub depth: u8,
    pub guesses: u8,
    is_debug: bool,
}

impl Trail {
    pub fn at(frame: Frame) -> Rc<Self> {
        Rc::new(Self {
            frame,
            inner: None,
            depth: 1,
            guesses: frame.is_guess.into(),
            is_debug: frame.is_debug,
        })
    }

    pub fn through(frame: Frame, inner: &Rc<Self>) -> Rc<Self> {
        Rc::new(Self {
            frame,
            depth: inner.depth.saturating_add(1),
            guesses: inner.guesses.saturating_add(frame.is_guess.into()),
            is_debug: frame.is_debug || inner.is_debug,
            inner: Some(inner.clone()),
        })
    }

    /// This trail, and then the other from where it ends.
    pub fn followed_by(&self, rest: &Rc<Self>) -> Rc<Self> {
        let frames = self.chain().into_iter().rev();
        frames.fold(rest.clone(), |inner, frame| Self::through(frame, &inner))
    }

    pub fn chain(&self) -> Chain {
        let trails = std::iter::successors(Some(self), |trail| trail.inner.as_deref());
        trails.map(|trail| trail.frame).collect()
    }

    pub fn last(&self) -> Frame {
        self.inner.as_ref().map_or(self.frame, |trail| trail.last())
    }

    /// The lower, the less it takes for granted.
    pub fn rank(&self) -> (u8, bool, u8) {
        (self.guesses, self.is_debug, self.depth)
    }
}
