//! Finds the words that could name a topic: mostly nouns, by whatever sign of one a language gives.

mod chinese;
mod english;
mod other;

use unicode_normalization::char::is_combining_mark;

use crate::text::Script;

/// One mention of a word.
#[derive(Debug)]
pub(super) struct Word {
    /// The same for all of its forms.
    pub key: String,
    pub text: String,
    /// How much this mention says for the word as a topic. A plain noun weighs 1.
    pub weight: f32,
}

impl Word {
    pub fn is_surely_nominal(&self) -> bool {
        self.weight >= 1.0
    }
}

/// How a language joins words and lists phrases.
pub(super) struct Style {
    pub space: &'static str,
    pub comma: &'static str,
    pub and: &'static str,
}

/// The runs of such words that stand side by side.
pub(super) fn find(sentences: &[&str], script: Script) -> (Vec<Vec<Word>>, Style) {
    let style = |space, comma, and| Style { space, comma, and };
    let runs = |words_of: &dyn Fn(&str) -> Vec<Option<Word>>| {
        let mut runs: Vec<Vec<Word>> = Vec::new();
        let mut run = Vec::new();
        for word in sentences.iter().flat_map(|sentence| words_of(sentence).into_iter().chain([None])) {
            match word {
                Some(word) => run.push(word),
                None if run.is_empty() => {}
                None => runs.push(std::mem::take(&mut run)),
            }
        }
        runs
    };
    match script {
        Script::Chinese => (runs(&chinese::words), style("", "、", "与")),
        Script::Japanese => (runs(&other::japanese_words), style("", "、", "と")),
        Script::Korean => (runs(&other::korean_words), style(" ", ", ", ", ")),
        Script::Spaced => match other::foreign_stopwords(sentences) {
            None => (runs(&english::words), style(" ", ", ", " and ")),
            Some(stopwords) => {
                (runs(&|sentence| other::spaced_words(sentence, &stopwords)), style(" ", ", ", ", "))
            }
        },
    }
}

/// The words of a spaced sentence. An empty one stands for punctuation.
fn tokens(sentence: &str) -> impl Iterator<Item = &str> {
    sentence.split_whitespace().flat_map(|token| {
        let word = token.trim_matches(|c: char| !c.is_alphanumeric() && !is_combining_mark(c));
        // Transcribers put their remarks, such as {pause}, in brackets.
        let word = if token.starts_with(['{', '[', '<']) { "" } else { word };
        let [before, after] =
            [!token.starts_with(word), !token.ends_with(word)].map(|marked| marked.then_some(""));
        before.into_iter().chain([word]).chain(after)
    })
}
