//! The kinds of transcript file, by the names that an import reports.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Records,
    Subtitles,
    Omi,
    Limitless,
    Bee,
    Whisper,
    Zoom,
    Meet,
    Otter,
    /// Any other text that is made of times, speakers and words.
    Text,
    /// Any other JSON that lists timed words or turns.
    Json,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Records => "records",
            Self::Subtitles => "subtitles",
            Self::Omi => "omi",
            Self::Limitless => "limitless",
            Self::Bee => "bee",
            Self::Whisper => "whisper",
            Self::Zoom => "zoom",
            Self::Meet => "meet",
            Self::Otter => "otter",
            Self::Text => "text",
            Self::Json => "json",
        }
    }
}
