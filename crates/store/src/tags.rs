//! The people, places and things that memories are tied to.

use earmark_core::argument::name_of;
use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::{Memory, owner_label};
use earmark_core::model::record::Record;
use earmark_core::model::tags::{Tags, add_name, folded, remove_name};
use rusqlite::params;

use crate::database::Sql;
use crate::error::Result;
use crate::transaction::{Reader, Writer};

/// How a name is tied to a memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// A participant.
    With,
    /// The user says that this person took part, whatever the voices suggest.
    Present,
    /// The user says that this person did not take part, whatever the voices suggest.
    Absent,
    /// Someone who would be a participant if the memory were not media.
    InMedia,
    Sharer,
    Actor,
    About,
    Thing,
    Place,
    Invited,
}

impl Relation {
    const NAMES: [(&str, Self); 10] = [
        ("with", Self::With),
        ("present", Self::Present),
        ("absent", Self::Absent),
        ("in_media", Self::InMedia),
        ("sharer", Self::Sharer),
        ("actor", Self::Actor),
        ("about", Self::About),
        ("thing", Self::Thing),
        ("place", Self::Place),
        ("invited", Self::Invited),
    ];

    pub(crate) fn name(self) -> &'static str {
        name_of(self, &Self::NAMES)
    }
}

impl Reader<'_> {
    /// Fills in a memory's people, things and place, and a note's actor and subjects.
    pub(crate) fn read_tags(&self, memory: &mut Memory) -> Result<()> {
        let statement = "SELECT relation, name FROM tags WHERE memory = ? ORDER BY relation, position";
        for (relation, name) in
            self.sql().all(statement, [memory.key.0], |row| <(String, String)>::try_from(row))?
        {
            match (relation.as_str(), &mut memory.note) {
                ("with" | "in_media", _) => memory.people.push(name),
                ("thing", _) => memory.tags.things.push(name),
                ("invited", _) => memory.tags.invited.push(name),
                ("place", _) => memory.tags.place = Some(name),
                ("actor", Some(note)) => note.actor = Some(name),
                ("about", Some(note)) => note.about.push(name),
                _ => {}
            }
        }
        Ok(())
    }

    pub(crate) fn names(&self, memory: MemoryKey, relation: Relation) -> Result<Vec<String>> {
        let statement = "SELECT name FROM tags WHERE memory = ? AND relation = ? ORDER BY position";
        self.sql().all(statement, params![memory.0, relation.name()], |row| row.get(0))
    }

    /// Returns every name that has this relation to any memory, each in one of its spellings.
    pub fn known_names(&self, relation: Relation) -> Result<Vec<String>> {
        // The query skips along the index from one name to the next, however many memories each has.
        let statement = "WITH RECURSIVE names (folded) AS (
                       SELECT min(folded) FROM tags WHERE relation = ?1
                       UNION ALL SELECT (SELECT min(folded) FROM tags WHERE relation = ?1 AND folded > names.folded)
                       FROM names WHERE folded IS NOT NULL)
                   SELECT (SELECT name FROM tags WHERE relation = ?1 AND folded = names.folded)
                   FROM names WHERE folded IS NOT NULL";
        self.sql().all(statement, [relation.name()], |row| row.get(0))
    }

    pub fn is_known(&self, relation: Relation, name: &str) -> Result<bool> {
        let statement = "SELECT EXISTS (SELECT 1 FROM tags WHERE relation = ? AND folded = ?)";
        self.sql().value(statement, [relation.name(), &folded(name)])
    }
}

impl Writer<'_> {
    pub(crate) fn set_names(&self, memory: MemoryKey, relation: Relation, names: &[String]) -> Result<()> {
        self.sql()
            .run("DELETE FROM tags WHERE memory = ? AND relation = ?", params![memory.0, relation.name()])?;
        for (name, position) in names.iter().zip(0..) {
            let values = params![memory.0, relation.name(), position, name, folded(name)];
            self.sql().run(
                "INSERT INTO tags (memory, relation, position, name, folded) VALUES (?, ?, ?, ?, ?)",
                values,
            )?;
        }
        Ok(())
    }

    pub(crate) fn set_tags(&self, key: MemoryKey, tags: &Tags) -> Result<()> {
        self.sql()
            .run("UPDATE memories SET importance = ? WHERE key = ?", params![tags.importance, key.0])?;
        self.set_names(key, Relation::Place, tags.place.as_slice())?;
        self.set_invited(key, &tags.invited)?;
        self.set_names(key, Relation::Thing, &tags.things)
    }

    pub fn set_invited(&self, key: MemoryKey, names: &[String]) -> Result<()> {
        self.set_names(key, Relation::Invited, names)
    }

    /// Gives a new memory the tags and people of `record`. Its card must be indexed afterwards.
    pub(crate) fn tag_as_in(&self, key: MemoryKey, record: &Record) -> Result<()> {
        let sharer = record.shared_by.as_deref().map(|name| owner_label(Some(name)));
        self.set_names(key, Relation::Sharer, sharer.as_slice())?;
        self.set_people_of(key, record.is_media, &record.people)?;
        self.set_tags(key, &record.tags)
    }

    /// Replaces a memory's named participants, except where the user has said who did or did not take part.
    pub fn set_people(&self, key: MemoryKey, people: &[String]) -> Result<()> {
        let mut people = people.to_vec();
        update_names(&mut people, &self.names(key, Relation::Present)?, &self.names(key, Relation::Absent)?);
        let is_media = self.sql().value("SELECT is_media FROM memories WHERE key = ?", [key.0])?;
        self.change_card(key, || self.set_people_of(key, is_media, &people))
    }

    /// The people in a podcast are stored apart, so that no filter or count takes them for participants.
    fn set_people_of(&self, key: MemoryKey, is_media: bool, people: &[String]) -> Result<()> {
        let (participants, in_media) = if is_media { (&[][..], people) } else { (people, &[][..]) };
        self.set_names(key, Relation::With, participants)?;
        self.set_names(key, Relation::InMedia, in_media)
    }

    /// Stores whether a recording is a podcast or television. Its people must be set afterwards, as `edit` does.
    pub fn set_media(&self, key: MemoryKey, is_media: bool) -> Result<()> {
        self.sql().run("UPDATE memories SET is_media = ? WHERE key = ?", params![is_media, key.0])?;
        Ok(())
    }

    /// Stores the user's own choice of a memory's tags, and of who did and did not take part.
    pub fn edit(&self, memory: &Memory, tags: &Tags, present: &[String], absent: &[String]) -> Result<()> {
        let mut all_present = self.names(memory.key, Relation::Present)?;
        update_names(&mut all_present, present, absent);
        self.set_names(memory.key, Relation::Present, &all_present)?;

        let mut all_absent = self.names(memory.key, Relation::Absent)?;
        update_names(&mut all_absent, absent, present);
        self.set_names(memory.key, Relation::Absent, &all_absent)?;

        self.set_tags(memory.key, tags)?;
        self.sql().run("UPDATE memories SET edited = TRUE WHERE key = ?", [memory.key.0])?;
        self.set_people(memory.key, &memory.people)
    }
}

fn update_names(names: &mut Vec<String>, added: &[String], removed: &[String]) {
    for name in removed {
        remove_name(names, name);
    }
    for name in added {
        add_name(names, name.clone());
    }
}
