//! What the three searching tools say about a search itself, beside what it has found.

use crate::text::{counted, quoted};

/// A long question in other words has many, and the first few make the point.
const MAX_UNSAID_WORDS: usize = 6;

/// A name or a rare word of a query that is in no memory.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnsaidWord {
    pub text: String,
    pub is_name: bool,
    /// A name that was said, and that was searched for in its place.
    pub sounds_like: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Caveats {
    /// How the query's words of time were read.
    pub on_time: Option<String>,
    /// Whether nothing that was recorded lies in that time.
    pub is_time_empty: bool,
    /// Whether there are weak matches, and no sure one.
    pub has_only_weak: bool,
    pub unsaid: Vec<UnsaidWord>,
    /// How many memories of the time that was asked about are hidden, because they were saved later.
    pub saved_too_late: usize,
    /// How many unread memories may have changed what a statement says.
    pub unread: usize,
    /// Whether the text model was not ready.
    pub is_by_words_only: bool,
}

impl Caveats {
    /// Names come first.
    pub fn unsaid_words(&self) -> Vec<String> {
        let mut words: Vec<&UnsaidWord> = self.unsaid.iter().collect();
        words.sort_by_key(|word| !word.is_name);
        let mut texts = Vec::new();
        for word in words {
            if texts.len() < MAX_UNSAID_WORDS && !texts.contains(&word.text) {
                texts.push(word.text.clone());
            }
        }
        texts
    }

    /// Each caveat as plain sentences.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(on_time) = &self.on_time {
            let outcome = if self.is_time_empty { " Nothing was found in that time." } else { "" };
            notes.push(format!("{on_time}{outcome}"));
        }
        if self.saved_too_late > 0 {
            let memories = counted(self.saved_too_late, "memory", "memories");
            notes.push(format!(
                "knowledge_cutoff hides {memories} from then that came in later; set it to now to see all."
            ));
        }
        if self.has_only_weak {
            notes.push(
                "No match is sure. The weak ones are only the closest, and may not answer at all.".to_owned(),
            );
        }
        let unsaid = self.unsaid_words();
        if !unsaid.is_empty() {
            let list: Vec<String> = unsaid.iter().map(|word| quoted(word)).collect();
            let mut note = format!("Nobody said {}.", list.join(" or "));
            for word in &unsaid {
                let own = self.unsaid.iter().find(|each| each.text == *word);
                if let Some(other) = own.and_then(|each| each.sounds_like.as_ref()) {
                    note += &format!(" {} sounds like {}.", quoted(other), quoted(word));
                }
            }
            notes.push(note);
        }
        if self.unread > 0 {
            let memories = counted(self.unread, "memory is", "memories are");
            notes.push(format!("{memories} unread, so an inferred statement may be outdated."));
        }
        if self.is_by_words_only {
            notes.push(
                "Only the words were compared, and not the meaning, because the text model is still loading or is missing."
                    .to_owned(),
            );
        }
        notes
    }
}
