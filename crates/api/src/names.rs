//! Where the message of a status names an argument, a tool or a field, so that a client can use its own words.

use std::ops::Range;

use tonic::Status;

/// The trailer lists each name with its offset in the message's bytes, as in `time_from@0,time_to@31`.
const TRAILER: &str = "earmark-names";

/// Records that these bytes of the status's message are names.
pub fn mark_names(status: &mut Status, names: &[Range<usize>]) {
    let entries: Vec<String> =
        names.iter().map(|name| format!("{}@{}", &status.message()[name.clone()], name.start)).collect();
    if !entries.is_empty()
        && let Ok(value) = entries.join(",").parse()
    {
        status.metadata_mut().insert(TRAILER, value);
    }
}

/// The status's message, with each marked name replaced by what `spell` makes of it.
pub(crate) fn message_with_names(status: &Status, spell: impl Fn(&str) -> String) -> String {
    let trailer = status.metadata().get(TRAILER).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let mut message = status.message().to_owned();
    // The last name is replaced first, so that the offsets of the others still hold.
    for entry in trailer.rsplit(',') {
        if let Some((name, offset)) = entry.split_once('@')
            && let Ok(start) = offset.parse::<usize>()
            && message.get(start..).is_some_and(|rest| rest.starts_with(name))
        {
            message.replace_range(start..start + name.len(), &spell(name));
        }
    }
    message
}
