//! English has no tagger here. A noun shows by the word before it, and a name by its capital.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::{Word, tokens};
use crate::text::{fold, stem, stopwords};

const DETERMINERS: &str = "the a an my your his her our their some any each every another no";
const PREPOSITIONS: &str = "about of for with on in at from without into this these those that";

/// Words that turn up whatever the topic is. Other forms of each count too.
const COMMONPLACE: &str = "\
    able above absolutely across actual actually add against ago agree ahead almost alone along already alright although \
    always amount another anybody anyone anything anyway anywhere apparently around ask aspect away awful bad basic basically \
    became become begin behind believe below best better between big bit both bought bring brought buy call came cannot care \
    case cause certain certainly chance check clear come complete completely couple course current currently deal decide \
    definitely different discuss done down during each early easy eh either else end enough entire er even ever every \
    everybody everyone everything exact exactly example fact fair far feel felt few final finally find fine finish first follow \
    forever found front full further gave general give given gone good gotta great guess guy half happen happy hard hear heard \
    help herself high himself hold hope horrible huge idea important indeed inside instead interesting issue item itself keep \
    kept kinda knew known large last late later least leave left less likely listen little long look lot love low made main \
    make many matter may meant mention middle might mind mine moment most mostly move must myself near need never new next \
    nice nobody none nope normal nothing number obviously often old once only others ought ourselves outside own part particular \
    people per perfect perhaps person place please point possible pretty probably problem put question quick quite rather ready \
    real reason remember rest same saw second seem seen send sense sent seriously several show side simple since small \
    somebody somehow someone sometimes somewhere soon sorry sound spare start stay still stop stuff suppose take taken talk \
    tell term terrible themselves though thought through till together told took top totally toward tried true try turn type \
    under understand unless until upon use usual usually various wait wanna way went whatever whenever whether while whole \
    whose wish within without won wonder work worry worse worth wow wrong yet yourself yup \
    zero two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty seventy eighty \
    ninety hundred thousand million third dollar euro pound percent \
    time minute hour day week weekend month year today tomorrow yesterday tonight morning afternoon evening night \
    monday tuesday wednesday thursday friday saturday sunday january february march april june july august september \
    october november december mr mrs ms dr sir madam hon";

const NAME_WEIGHT: f32 = 1.1;
const NOUN_WEIGHT: f32 = 1.0;
const LIKELY_NOUN_WEIGHT: f32 = 0.6;
const OTHER_WEIGHT: f32 = 0.25;

/// The sentence's words, with `None` for those that can name no topic.
pub(super) fn words(sentence: &str) -> Vec<Option<Word>> {
    static COMMON: LazyLock<HashSet<String>> = LazyLock::new(|| COMMONPLACE.split(' ').map(stem).collect());
    let is_in = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);

    let mut expected = OTHER_WEIGHT;
    let mut is_first = true;
    let judge = |token: &str| {
        let opens_sentence = !token.is_empty() && std::mem::take(&mut is_first);
        let text = token.strip_suffix("'s").or(token.strip_suffix("’s")).unwrap_or(token);
        let folded = fold(text);
        let key = stem(&folded);
        let is_word = folded.len() > 1
            && folded.starts_with(char::is_alphabetic)
            && !folded.contains(['\'', '’', '_', ':'])
            && !folded.split('-').all(stopwords::is_english);
        if !is_word {
            expected = match () {
                () if is_in(DETERMINERS, &folded) => NOUN_WEIGHT,
                () if is_in(PREPOSITIONS, &folded) => LIKELY_NOUN_WEIGHT,
                () => OTHER_WEIGHT,
            };
            return None;
        }
        // An adjective leaves the noun still to come: "the new lease".
        if COMMON.contains(&key) || stopwords::is_english(&key) {
            expected =
                if is_in(DETERMINERS, &folded) { NOUN_WEIGHT } else { expected.min(LIKELY_NOUN_WEIGHT) };
            return None;
        }
        let is_name = !opens_sentence && text.starts_with(char::is_uppercase);
        let is_verbal = !is_name && (folded.ends_with("ed") || folded.ends_with("ly"));
        let weight = match () {
            () if is_name => NAME_WEIGHT,
            () if is_verbal => OTHER_WEIGHT / 2.0,
            () => expected,
        };
        // What follows a plural, a name or a verb is seldom part of its phrase.
        if is_name || is_verbal || (folded.ends_with('s') && !folded.ends_with("ss")) {
            expected = OTHER_WEIGHT;
        }
        let is_plain = opens_sentence && !text.chars().skip(1).any(char::is_uppercase);
        Some(Word { key, text: if is_plain { text.to_lowercase() } else { text.to_owned() }, weight })
    };
    tokens(sentence).map(judge).collect()
}
