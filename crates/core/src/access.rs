//! What a caller over TCP may do.

use crate::ArgumentError;
use crate::text::quoted;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Send,
    Read,
    Full,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Send => "send",
            Self::Read => "read",
            Self::Full => "full",
        }
    }

    pub fn parse(name: &str) -> Result<Self, ArgumentError> {
        let role = [Self::Send, Self::Read, Self::Full].into_iter().find(|role| role.name() == name);
        role.ok_or_else(|| {
            ArgumentError::Invalid(format!("role is {}, but must be send, read or full", quoted(name)))
        })
    }
}
