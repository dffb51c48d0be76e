//! Times as they are said in a sentence, in English and Chinese: "last Tuesday", "by Friday", 昨天.
//!
//! `english` and `chinese` find the phrases, `meaning` turns one into a period, and `reading` and `due` decide
//! which phrase counts in a request and in a promise.

mod chinese;
mod due;
mod english;
mod meaning;
mod numbers;
mod phrases;
mod reading;

pub use due::due_date;
pub(crate) use due::{days_named, has_time, has_time_to_come};
pub(crate) use english::MONTHS;
pub(crate) use reading::period_called;
pub use reading::{RequestedTime, requested_time};
