//! Says what a lowered `keep_audio_days` or `retention_days` deletes, before it is deleted.
//!
//! A command may see other settings than the daemon does, so it only warns. The daemon warns as it starts.

use earmark_core::text::counted;
use earmark_core::time::{DAY, Millis, SECOND};
use earmark_store::{ExpirySettings, Reader};

use crate::library::retention::Retention;
use crate::runtime::error::Result;

/// One sentence for each of `settings` that is lower than when a daemon last ran, and that will delete something.
pub(crate) fn expiry_warnings(
    store: &Reader,
    settings: ExpirySettings,
    retention: &Retention,
) -> Result<Vec<String>> {
    let last =
        store.expiry_settings()?.unwrap_or(ExpirySettings { keep_audio: Millis::MAX, retention: None });
    let mut warnings = Vec::new();
    if settings.keep_audio < last.keep_audio {
        let length = store.audio_totals_before(retention.oldest_audio_kept(settings.keep_audio))?.duration;
        if length > 0 {
            warnings.push(format!(
                "keep_audio_days is now {}, so a daemon that starts with this setting deletes {} s of kept audio",
                settings.keep_audio / DAY,
                (length + SECOND - 1) / SECOND
            ));
        }
    }
    if let (Some(age), Some(oldest_kept)) = (settings.retention, retention.oldest_kept())
        && last.retention.is_none_or(|last_age| age < last_age)
    {
        let count = store.ended_before(oldest_kept)?.len();
        if count > 0 {
            warnings.push(format!(
                "retention_days is now {}, so a daemon that starts with this setting deletes {}",
                age / DAY,
                counted(count, "older memory or note", "older memories and notes")
            ));
        }
    }
    Ok(warnings)
}
