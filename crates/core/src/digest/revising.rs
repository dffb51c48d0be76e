//! Decides whether a title or a summary can stay when its lines change.
//!
//! What Earmark made rests on all lines, and is always made again. In each function, `owner` is the label of the
//! owner's lines: `Me`, or the sharer's name.

use super::citing::phrases_found;
use crate::model::caption::{Caption, Digest, Origin};
use crate::model::memory::Line;

impl Digest {
    /// The digest for the `remaining` lines, once a title or a summary has lost a source.
    pub fn after_losing(
        self,
        [title_is_lost, summary_is_lost]: [bool; 2],
        remaining: &[Line],
        owner: &str,
    ) -> Self {
        let unless = |is_lost: bool, caption: Caption| if is_lost { None } else { Some(caption) };
        Self::completed(
            unless(title_is_lost, self.title),
            unless(summary_is_lost, self.summary),
            remaining,
            owner,
        )
    }

    /// The digest after a correction. An imported summary goes too, if it has the wrong words.
    pub fn after_correcting(self, before: &[Line], after: &[Line], owner: &str) -> Self {
        self.renewed_unless(|lost, _| lost == 0, before, after, owner)
    }

    /// The digest of the first part of a split. An imported summary goes too, if it is mostly about the second.
    pub fn after_splitting(self, before: &[Line], after: &[Line], owner: &str) -> Self {
        self.renewed_unless(|lost, all| lost == 0 || 2 * lost < all, before, after, owner)
    }

    /// `stays` is told how many of an imported summary's phrases the lines have lost, and how many they had.
    fn renewed_unless(
        self,
        stays: impl Fn(usize, usize) -> bool,
        before: &[Line],
        after: &[Line],
        owner: &str,
    ) -> Self {
        let mut summary_is_lost = self.summary.origin.is_derived();
        if self.summary.origin == Origin::Import {
            let [had, has] = [before, after].map(|lines| phrases_found(&self.summary, lines));
            let lost = had.keys().filter(|phrase| !has.contains_key(*phrase)).count();
            summary_is_lost = !stays(lost, had.len());
        }
        let title_is_lost = self.title.origin.is_derived();
        self.after_losing([title_is_lost, summary_is_lost], after, owner)
    }
}
