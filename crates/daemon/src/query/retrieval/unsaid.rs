//! Finds the words of a question that nobody said.

use earmark_core::render::caveats::UnsaidWord;
use earmark_core::text::QueryWord;

use super::lookup::Lookup;

/// The names and rare words among `words` that none of the `lookups` has found, whole or as the start of a word.
pub(super) fn unsaid_words(words: &[QueryWord], lookups: &[&Lookup]) -> Vec<UnsaidWord> {
    let stand_ins = || lookups.iter().flat_map(|lookup| &lookup.stand_ins);
    let mut unsaid = Vec::new();
    for word in words.iter().filter(|word| word.is_rare) {
        let is_absent = |term: &&String| lookups.iter().all(|lookup| lookup.absent_terms.contains(term));
        let absent: Vec<&String> = word.terms.iter().filter(is_absent).collect();
        let own_stand_ins = || stand_ins().filter(|each| absent.contains(&&each.for_term));
        if absent.is_empty() || own_stand_ins().any(|each| !each.is_other_spelling) {
            continue;
        }
        let has_stand_ins = absent.iter().all(|&term| own_stand_ins().any(|each| each.for_term == *term));
        let sounds_like =
            if has_stand_ins { own_stand_ins().next().map(|each| each.written.clone()) } else { None };
        unsaid.push(UnsaidWord { text: word.text.clone(), is_name: word.is_name, sounds_like });
    }
    unsaid
}
