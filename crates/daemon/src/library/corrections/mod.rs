//! The user's corrections of what is stored.

pub(crate) mod details;
pub(crate) mod marks;
pub(crate) mod spellings;
pub(crate) mod splitting;
pub(crate) mod words;
