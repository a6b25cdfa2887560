//! Questions about the whole graph, for pictures, advice on timeouts and summaries.

mod blind_spots;
mod control;
mod cover;
mod doubts;
mod downstream;
mod funs;
mod hitting_set;
mod limits;
mod waits;

pub use control::Stop;
pub use cover::{Cover, Link, cover};
pub use doubts::{Doubt, Doubts};
pub use downstream::Downstream;
pub use waits::WaitEdge;
