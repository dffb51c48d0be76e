//! The scrub, which erases from the files all that is left of what was deleted.
//!
//! A request for a scrub is saved in the transaction that deletes, and is removed only when a scrub that began
//! later has ended. So neither a crash nor another deletion during a scrub can leave anything behind.

use crate::database::Sql;
use crate::error::Result;
use crate::spool::Spool;
use crate::store::Store;
use crate::transaction::{Reader, Writer};

impl Store {
    /// Scrubs the store and the spool, if that has been requested since the last complete scrub.
    ///
    /// It works in short transactions, so other writers go on meanwhile, and it works on a full disk.
    pub fn scrub_if_requested(&self, spool: &Spool) -> Result<()> {
        let _only_scrub = self.scrubbing.lock();
        let Some(last_request) = self.read(|store| store.last_scrub_request())? else { return Ok(()) };
        let _free_space = self.use_reserve();

        self.scrub()?;
        spool.scrub()?;
        self.write(|store| store.sql().run("DELETE FROM scrub_due WHERE due <= ?", [last_request]))?;
        Ok(())
    }

    /// Scrubs only the store's own file, and leaves the request for a whole scrub in place.
    pub fn scrub(&self) -> Result<()> {
        self.write(|store| store.delete_unused_people())?;
        while self.write(|store| store.unindex_slice())? {}
        while self.write(|store| store.merge_index_slice())? {}
        self.database.scrub()
    }

    /// Long work calls this between its transactions, so that a scrub need not keep up with it.
    pub fn wait_for_scrub(&self) {
        drop(self.scrubbing.lock());
    }
}

impl Reader<'_> {
    fn last_scrub_request(&self) -> Result<Option<i64>> {
        self.sql().value("SELECT max(due) FROM scrub_due", [])
    }
}

impl Writer<'_> {
    pub fn request_scrub(&self) -> Result<()> {
        // SQLite gives the row a higher number than any that is in the table.
        self.sql().run("INSERT INTO scrub_due (due) VALUES (NULL)", [])?;
        Ok(())
    }
}
