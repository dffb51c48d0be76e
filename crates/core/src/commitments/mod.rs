//! Finds spoken promises and accepted requests by rules, in English and Chinese, and works out what is still owed.
//!
//! `wording` says what the rules of a language must tell, and `finding` applies them to a conversation. The rules are
//! only a floor: a reader finds more, and only a reader sees that a commitment has been settled.

mod chinese;
mod english;
mod finding;
mod promise;
mod tracked;
mod wording;

pub use finding::find;
pub use promise::{Promise, with_promises};
pub use tracked::{Citation, ListPosition, Side, Tracked};
