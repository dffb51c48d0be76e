//! Finds spoken promises and accepted requests, in English and Chinese.
//!
//! Commitments are found anew from the lines each time, so they follow every correction. `wording` says what the
//! rules of a language must tell, and `finding` applies them to a conversation.

mod chinese;
mod commitment;
mod english;
mod finding;
mod wording;

pub use commitment::{Commitment, Quote};
pub use finding::{find, locate_quote, moved_quote};
