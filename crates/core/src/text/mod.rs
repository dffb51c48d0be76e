//! Folding, splitting and showing text, for languages with and without spaces.

pub(crate) mod chinese_words;
mod display;
mod folding;
mod irregular;
mod length;
mod lookalikes;
mod names;
mod numbers;
mod other_names;
mod past;
mod patterns;
mod query_words;
mod script;
mod sentences;
mod small_talk;
mod sounds;
mod spelling;
pub(crate) mod stopwords;
mod terms;
mod tidy;

pub use display::{counted, hex, is_unsafe_to_show, quoted, without_controls};
pub use folding::{add_name, fold, fold_name, remove_name, skeleton};
pub use irregular::other_forms;
pub(crate) use length::{display_width, shorten, word_count};
pub(crate) use lookalikes::{Labels, is_colon, starts_like};
pub use lookalikes::{label_colons, looks_like};
pub use names::{Name, homophones, mentions, names_in, sounds_the_same};
pub use numbers::number_terms;
pub(crate) use numbers::{numbers_in, possible_values};
pub use other_names::{NameGroups, is_among};
pub use past::{names_no_subject, shows_the_past, without_time_words};
pub(crate) use patterns::{pattern, plain_form};
pub use query_words::{QueryWord, query_words, without_names, written_forms};
pub(crate) use query_words::{is_calendar_word, proper_words};
pub use script::{Script, is_cjk, is_han};
pub use sentences::{focus, sentences};
pub(crate) use small_talk::is_small_talk;
pub use spelling::{Spelling, respelled, right_spellings};
pub use terms::{
    QueryTerm, content_terms, has_substance, index_terms, places_of, query_terms, stem, subject_of,
};
pub use tidy::{ChineseScript, tidy_transcript};
