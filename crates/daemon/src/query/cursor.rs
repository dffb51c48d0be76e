//! The one format of all opaque cursors: a letter for the kind, the fields in base64, a dot and a checksum.
//!
//! Callers save the cursors of sweeps, so this format must never change. A new layout of fields takes a new letter.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use prost::Message;

/// The fields of one kind of cursor.
pub(super) trait Cursor: Message + Default {
    /// Tells this kind from the others. `l`, `p` and `s` are in use, and the first release also gave out `c`.
    const LETTER: char;
}

/// The owner of a cursor that anyone may use.
pub(super) const ANYONE: &str = "";

/// Writes a cursor that [`decode`] accepts only for the same `owner`.
pub(super) fn encode<T: Cursor>(cursor: &T, owner: &str) -> String {
    let body = format!("{}{}", T::LETTER, BASE64_URL_SAFE_NO_PAD.encode(cursor.encode_to_vec()));
    format!("{body}.{}", checksum(format!("{body}{owner}").as_bytes()))
}

/// Returns `None` if `text` is of another kind, is another owner's, or was not copied exactly.
pub(super) fn decode<T: Cursor>(text: &str, owner: &str) -> Option<T> {
    let (body, given_checksum) = text.split_once('.')?;
    if given_checksum != checksum(format!("{body}{owner}").as_bytes()) {
        return None;
    }
    let fields = BASE64_URL_SAFE_NO_PAD.decode(body.strip_prefix(T::LETTER)?).ok()?;
    T::decode(&fields[..]).ok()
}

/// The 32-bit FNV-1a hash. A cursor that a language model copied wrongly must fail, and not open another page.
pub(super) fn checksum(bytes: &[u8]) -> String {
    const OFFSET_BASIS: u32 = 0x811c_9dc5;
    const PRIME: u32 = 0x0100_0193;
    format!(
        "{:x}",
        bytes.iter().fold(OFFSET_BASIS, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(PRIME))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Cursor for String {
        const LETTER: char = 'x';
    }

    impl Cursor for Vec<u8> {
        const LETTER: char = 'y';
    }

    #[test]
    fn only_an_exact_copy_is_read_and_only_as_its_kind_for_its_owner() {
        let text = encode(&"fields".to_owned(), "kim");
        assert_eq!(decode::<String>(&text, "kim").as_deref(), Some("fields"));
        assert_eq!(decode::<String>(&text, ANYONE), None);
        assert_eq!(decode::<Vec<u8>>(&text, "kim"), None);
        for index in 0..text.len() {
            let mut miscopied = text.clone();
            miscopied.remove(index);
            assert_eq!(decode::<String>(&miscopied, "kim"), None, "{miscopied}");
        }
    }
}
