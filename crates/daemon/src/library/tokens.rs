//! Creates and revokes the tokens that callers over TCP need.

use earmark_core::message;
use earmark_core::model::access::TokenRole;
use earmark_core::model::device::is_plain_name;
use earmark_core::text::quoted;
use earmark_core::time::Millis;
use earmark_store::Token;

use super::handle::Library;
use crate::runtime::error::{Error, Result};

/// Checks the name of a token, a bridge or a stream. A token's name is also the default name of its bridge.
pub(crate) fn check_plain_name(argument: &str, name: &str) -> Result<()> {
    if is_plain_name(name) {
        return Ok(());
    }
    Err(Error::invalid(message!(
        "[{}] is {}; use 1 to 64 letters, digits or . _ - :",
        argument,
        quoted(name)
    )))
}

/// Creates a token, and returns its secret.
pub(crate) fn create(library: &Library, name: &str, role: &str, now: Millis) -> Result<String> {
    check_plain_name("name", name)?;
    let token = Token { name: name.to_owned(), role: TokenRole::parse(role)?, created: now };
    library.write(|store| store.add_token(&token))?.ok_or_else(|| {
        Error::Conflict(format!("a token is called {} already; revoke it, or use another name", quoted(name)))
    })
}

pub(crate) fn revoke(library: &Library, name: &str) -> Result<()> {
    if library.write(|store| store.remove_token(name))? {
        return Ok(());
    }
    Err(Error::not_found(format!("no token is called {}; `earmark tokens` lists them", quoted(name))))
}
