//! The other names of people: those that the user has added, and those that a reader has found.

use earmark_core::text::{NameGroups, fold_name};
use rusqlite::params;

use crate::database::Sql;
use crate::error::Result;
use crate::transaction::{Reader, Writer};

impl Reader<'_> {
    pub fn name_groups(&self) -> Result<NameGroups> {
        // The user's word comes first, and then what readers have found most often.
        let query = "SELECT person, name FROM other_names GROUP BY person, name
                     ORDER BY min(memory IS NOT NULL), count(*) DESC, min(rowid)";
        Ok(NameGroups::new(self.sql().all(query, [], |row| row.try_into())?))
    }
}

impl Writer<'_> {
    pub fn add_other_name(&self, person: &str, name: &str) -> Result<()> {
        self.sql().run("INSERT INTO other_names (person, name) VALUES (?, ?)", [person, name])?;
        Ok(())
    }

    /// Deletes each pair that has `name` on either side. Returns whether there was one.
    pub fn remove_other_name(&self, name: &str) -> Result<bool> {
        let mut pairs = self.name_pairs()?;
        pairs.retain(|(_, person, other)| {
            [person, other].iter().any(|each| fold_name(each) == fold_name(name))
        });
        for (rowid, ..) in &pairs {
            self.sql().run("DELETE FROM other_names WHERE rowid = ?", [rowid])?;
        }
        Ok(!pairs.is_empty())
    }

    /// Gives the other names that the user has added for the person `old` to `new`. Returns their rows.
    pub fn move_other_names(&self, old: &str, new: &str) -> Result<Vec<i64>> {
        let pairs =
            self.name_pairs()?.into_iter().filter(|(_, person, _)| fold_name(person) == fold_name(old));
        let rows: Vec<i64> = pairs.map(|(rowid, ..)| rowid).collect();
        self.set_person_of_names(&rows, new)?;
        Ok(rows)
    }

    pub fn set_person_of_names(&self, rows: &[i64], person: &str) -> Result<()> {
        for rowid in rows {
            self.sql().run(
                "UPDATE other_names SET person = ? WHERE rowid = ? AND memory IS NULL",
                params![person, rowid],
            )?;
        }
        Ok(())
    }

    fn name_pairs(&self) -> Result<Vec<(i64, String, String)>> {
        self.sql().all("SELECT rowid, person, name FROM other_names", [], |row| row.try_into())
    }
}
