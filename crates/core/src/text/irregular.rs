//! English words whose forms do not share a stem. A question says "buy" where the answer said "bought".

use super::numbers::digit_forms;
use super::terms::stem;

/// The forms of each word, with commas between the words. A form that is mostly another word, such as "left" or
/// "rose", is not listed.
const FORMS: &str = "begin began begun, break broke broken, bring brought, build built, buy bought, catch caught, \
    choose chose chosen, draw drew drawn, drink drank, drive drove driven, eat ate eaten, feed fed, feel felt, find found, \
    fly flew flown, forget forgot forgotten, give gave given, grow grew grown, hear heard, hold held, keep kept, lend lent, \
    lose lost, make made, meet met, pay paid, ride rode, run ran, sell sold, send sent, sing sang, sleep slept, \
    speak spoke spoken, spend spent, steal stole stolen, swim swam, take took taken, teach taught, throw threw thrown, \
    wear wore worn, write wrote written, child children, foot feet, tooth teeth, woman women";

/// The terms of the other forms of the word that has `term`.
pub fn other_forms(term: &str) -> Vec<String> {
    if let Some(forms) = digit_forms(term) {
        return forms.into_iter().filter(|form| form != term).collect();
    }
    // Stemming keeps a word's first letter, so most words need not be stemmed.
    let groups = FORMS.split(", ").filter(|forms| forms.split(' ').any(|form| term.starts_with(&form[..1])));
    for forms in groups {
        let mut terms: Vec<String> = forms.split(' ').map(stem).collect();
        if terms.iter().any(|each| each == term) {
            terms.retain(|each| each != term);
            return terms;
        }
    }
    Vec::new()
}
