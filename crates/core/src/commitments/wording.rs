//! The patterns by which one language's sentences are judged. Each runs on a text in plain form.

use regex::Regex;

pub(super) struct Wording {
    /// The speaker says that they will do something. The match ends where the action is named.
    pub promise: Regex,
    /// The same, in words that often state a mere plan or ability. They need a time, or a sign of [`Self::task`].
    pub plan: Regex,
    /// Names a task in words that make a promise only together with a day to come: "I need to post it".
    pub dated_task: Regex,
    /// The speaker asks to be reminded of a task, or reminds themselves of an earlier promise.
    pub reminder: Regex,
    /// The task is the speaker's own concern.
    pub to_oneself: Regex,
    /// Something is done for someone.
    pub task: Regex,
    /// Matches from the start of a promise that is only a figure of speech, a forecast, or done on the spot.
    pub figure_of_speech: Regex,
    /// The sentence depends on something, or the speaker is not sure.
    pub doubt: Regex,
    /// Looks like a doubt, but leaves the promise standing: "if you like".
    pub politeness: Regex,
    /// What follows this is someone's earlier words, or a thought.
    pub report: Regex,
    /// Matches a clause that asks something.
    pub question: Regex,
    /// The speaker asks the listener to do something.
    pub request: Regex,
    /// Matches a request that asks only for words, or for something that is done on the spot.
    pub request_for_now: Regex,
    /// Matches the start of a reply that agrees.
    pub acceptance: Regex,
    /// Agrees to something, even where the request for it was not recognised: "leave it with me".
    pub undertaking: Regex,
    pub refusal: Regex,
    /// Matches the start of a sentence that takes back what was just said.
    pub withdrawal: Regex,
}

impl Wording {
    pub fn has_doubt(&self, sentence: &str) -> bool {
        self.doubt.is_match(&self.politeness.replace_all(sentence, ""))
    }
}
