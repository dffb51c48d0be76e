//! Forgets lines, memories or the last minutes, on request.

mod forget;
mod moment;
mod report;
mod target;

pub(crate) use forget::Forgetting;
pub(crate) use target::ForgetOptions;
