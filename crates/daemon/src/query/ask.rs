//! Answers a question in a sentence or two, through the user's endpoint.

use earmark_core::argument::given;
use earmark_core::message;
use earmark_core::ports::{Clock, Fault, LanguageModel};
use earmark_core::reading::answer::{self, Answer};
use earmark_core::render::packet::Packet;
use earmark_store::Store;

use super::agents::{RecallArguments, recall_context};
use super::retrieval::Retrieval;
use crate::runtime::error::{Error, Result};

/// Returns the answer, if there is a `model` and it knows one, and the excerpts that it was given.
pub(crate) fn ask(
    store: &Store,
    clock: &dyn Clock,
    retrieval: &Retrieval,
    model: Option<&dyn LanguageModel>,
    question: &str,
) -> Result<(Option<Answer>, Packet)> {
    let question = given(question).ok_or_else(|| Error::invalid(message!("[question] is empty")))?;
    // What others have shared is never sent to the endpoint, and a note is no evidence of speech.
    let arguments = RecallArguments {
        query: question.to_owned(),
        only_own_recordings: true,
        ..RecallArguments::default()
    };
    let packet = recall_context(store, clock, retrieval, &arguments)?;
    let Some(model) = model.filter(|_| !packet.excerpts.is_empty()) else { return Ok((None, packet)) };

    let zone = &clock.zone();
    let mut excerpts = packet.excerpts.clone();
    excerpts.sort_by_key(|excerpt| excerpt.time());
    let output = model.reply(&answer::prompt(question, &excerpts, clock.now(), zone));
    let answer = output.and_then(|output| answer::check(&output, question, &excerpts, zone));
    Ok((answer.map_err(|failure| Fault(format!("the endpoint gave no answer: {failure}")))?, packet))
}
