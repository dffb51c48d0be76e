//! What a language model is asked about a memory, and how much of its reply is believed.
//!
//! The reader is the user's endpoint, or their assistant. Both get the same `task`, and their replies go through the
//! same `checks`. `merging` and `revising` keep what was inferred right when a memory is read again or changes.

pub mod answer;
mod captions;
mod checks;
mod evidence;
mod merging;
mod model;
pub mod nearest;
mod reply;
pub mod revising;
mod task;

pub use checks::{Reading, check};
pub use evidence::takes_a_number_from;
pub use model::{LanguageModel, NoAnswer, Prompt};
pub use reply::Reply;
pub use task::{KnownStatement, Sizes, Task};
