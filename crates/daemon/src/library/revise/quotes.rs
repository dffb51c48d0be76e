//! The promises that a language model has quoted. Each follows the words of its line, and goes with that line.

use earmark_core::commitments::{Quote, moved_quote};
use earmark_store::Reader;

use super::change::Change;
use super::plan::{Plan, Update};
use crate::runtime::error::Result;

pub(super) fn plan(store: &Reader, plan: &Plan) -> Result<Vec<Update>> {
    if !matches!(plan.change, Change::Words(_) | Change::Spelling(_) | Change::HeardAgain { .. }) {
        return Ok(Vec::new());
    }
    let key = plan.memory.key;
    let mut quotes = Vec::new();
    for quote in store.promise_quotes(key)? {
        let Ok(index) = plan.before.binary_search_by_key(&quote.line, |line| line.number) else { continue };
        let (old, new) = (&plan.before[index], &plan.after[index]);
        let respelled = match plan.change {
            Change::Spelling(spelling) => {
                spelling.apply(&quote.words).filter(|words| new.text.contains(words))
            }
            _ => None,
        };
        quotes.extend(match respelled {
            Some(words) => Some(Quote { words, ..quote }),
            None => moved_quote(&quote, &old.text, new),
        });
    }
    Ok(vec![Update::new(move |store| store.set_promise_quotes(key, &quotes))])
}
