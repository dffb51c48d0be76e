//! The tools that the server offers, and what the model is told about them.

mod agents;
mod definition;
mod owed;
mod recordings;

pub(crate) use definition::{Method, Parameter, Tool, Type};

/// Which tools to offer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Toolset {
    /// The four tools that read recordings.
    Default,
    /// Those four, the three agent tools, and those for reading, for commitments and for people.
    All,
}

impl Toolset {
    pub(crate) fn tools(self) -> Vec<&'static Tool> {
        match self {
            Self::Default => recordings::TOOLS.iter().collect(),
            Self::All => recordings::TOOLS.iter().chain(agents::TOOLS).chain(owed::TOOLS).collect(),
        }
    }
}
