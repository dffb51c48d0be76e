//! Finds the lists of timed words or turns in a file.

use super::keys;
use super::tree::Node;

/// One list of words or turns.
pub(super) struct List<'a> {
    /// The object that has the list, and perhaps a title and a date.
    pub owner: &'a Node,
    /// It is empty if the list is the whole file.
    pub key: &'static str,
    pub entries: &'a [Node],
}

/// The lists of one recording. It has several if each channel was transcribed alone.
pub(super) type Recording<'a> = Vec<List<'a>>;

pub(super) fn recordings(node: &Node) -> Vec<Recording<'_>> {
    if let Some(entries) = node.as_list() {
        if is_timed(entries) {
            return vec![vec![List { owner: node, key: "", entries }]];
        }
        return entries.iter().flat_map(recordings).collect();
    }
    if let Some(list) = list_in(node, is_timed) {
        return vec![vec![list]];
    }
    let channels = node.get(keys::CHANNELS).and_then(Node::as_list).unwrap_or_default();
    let lists: Recording = channels.iter().filter_map(list_of_channel).collect();
    if !lists.is_empty() {
        return vec![lists];
    }
    for wrapper in keys::WRAPPERS.iter().filter_map(|key| node.get(key)) {
        let found = recordings(wrapper);
        if !found.is_empty() {
            return found;
        }
    }
    // A recording of silence has an empty list. One whose words have no times cannot be read.
    let has_words = node.words().is_some_and(|words| !words.trim().is_empty());
    list_in(node, |entries| entries.is_empty() && !has_words).map(|list| vec![list]).into_iter().collect()
}

fn list_of_channel(channel: &Node) -> Option<List<'_>> {
    let reading = channel.get(keys::ALTERNATIVES).and_then(|list| list.as_list()?.first()).unwrap_or(channel);
    list_in(reading, |entries| entries.is_empty() || is_timed(entries))
}

fn list_in(owner: &Node, is_wanted: impl Fn(&[Node]) -> bool) -> Option<List<'_>> {
    keys::LISTS.into_iter().find_map(|key| {
        let entries = owner.get(key)?.as_list().filter(|entries| is_wanted(entries))?;
        Some(List { owner, key, entries })
    })
}

fn is_timed(entries: &[Node]) -> bool {
    entries.iter().any(|entry| {
        entry.words().is_some() && entry.first_of(&keys::START).or(entry.get(keys::OFFSETS[0])).is_some()
    })
}
