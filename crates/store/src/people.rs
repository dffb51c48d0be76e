//! The names of speakers: on lines, and among the participants of memories.

use std::collections::HashSet;

use earmark_core::model::ids::MemoryKey;
use earmark_core::model::memory::people_in;
use earmark_core::text::{add_name, fold_name, remove_name};
use earmark_core::time::Millis;
use serde::{Deserialize, Serialize};

use crate::database::Sql;
use crate::error::Result;
use crate::lines::{SELECT_LINES, line_from};
use crate::tags::Relation;
use crate::transaction::{Reader, Writer};

/// The relations that can hold the name of a person.
const PERSON_RELATIONS: [Relation; 6] = [
    Relation::With,
    Relation::Present,
    Relation::Absent,
    Relation::InMedia,
    Relation::Actor,
    Relation::About,
];

/// All the names of people that a memory is tied to, apart from those on its lines.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PeopleTags(Vec<Vec<String>>);

impl PeopleTags {
    /// Gives a person the name `new`. With `None`, the name is taken out.
    #[must_use]
    pub fn renamed(&self, old: &str, new: Option<&str>) -> Self {
        let rename = |names: &Vec<String>| {
            let mut renamed = Vec::new();
            for name in names {
                if let Some(name) = if fold_name(name) == fold_name(old) { new } else { Some(name.as_str()) }
                {
                    add_name(&mut renamed, name.to_owned());
                }
            }
            renamed
        };
        Self(self.0.iter().map(rename).collect())
    }
}

/// One person in one recording.
#[derive(Debug, Clone)]
pub struct PersonInMemory {
    pub name: String,
    pub memory: MemoryKey,
    pub started: Millis,
    /// It is 0 where the person is only a participant.
    pub lines: u32,
}

impl Reader<'_> {
    /// Returns the named people who said something of substance in a memory, in the order that they first did.
    pub fn people_heard(&self, memory: MemoryKey) -> Result<Vec<String>> {
        let query = format!("{SELECT_LINES} AND +person IS NOT NULL ORDER BY n");
        Ok(people_in(&self.sql().all(&query, [memory.0], line_from)?))
    }

    /// Returns the folded names that are on a memory's lines.
    fn names_on_lines(&self, memory: MemoryKey) -> Result<HashSet<String>> {
        let query = "SELECT DISTINCT person FROM lines WHERE memory = ? AND +person IS NOT NULL";
        let names: Vec<String> = self.sql().all(query, [memory.0], |row| row.get(0))?;
        Ok(names.iter().map(|name| fold_name(name)).collect())
    }

    /// Returns the ways in which lines spell `name`. Imported files may differ in its case.
    pub fn spellings_on_lines(&self, name: &str) -> Result<Vec<String>> {
        // The query skips along the index from one name to the next, however many lines each has.
        let query = "WITH RECURSIVE names (name) AS (
                         SELECT min(person) FROM lines WHERE person IS NOT NULL
                         UNION ALL SELECT (SELECT min(person) FROM lines WHERE person > name)
                         FROM names WHERE name IS NOT NULL)
                     SELECT name FROM names WHERE name IS NOT NULL";
        let mut spellings: Vec<String> = self.sql().all(query, [], |row| row.get(0))?;
        spellings.retain(|spelling| fold_name(spelling) == fold_name(name));
        Ok(spellings)
    }

    /// Returns the people who took part in a memory.
    pub fn participants(&self, memory: MemoryKey) -> Result<Vec<String>> {
        self.names(memory, Relation::With)
    }

    /// Returns how a profile, or else a line, spells `name`.
    pub fn known_person(&self, name: &str) -> Result<Option<String>> {
        let known = [self.enrolled_names()?, self.spellings_on_lines(name)?];
        Ok(known.concat().into_iter().find(|known| fold_name(known) == fold_name(name)))
    }

    /// Returns each person in each of the user's own conversations, once for their lines and once as a participant.
    pub fn people_in_memories(&self) -> Result<Vec<PersonInMemory>> {
        let query = "SELECT name, key, started, line_total FROM (
                         SELECT person AS name, memory, count(*) AS line_total FROM lines
                         WHERE person IS NOT NULL GROUP BY person, memory
                         UNION ALL SELECT name, memory, 0 FROM tags WHERE relation = 'with' AND memory > 0)
                     CROSS JOIN memories ON key = memory WHERE shared_by IS NULL AND NOT is_media";
        self.sql().all(query, [], |row| {
            let (name, key, started, lines) = row.try_into()?;
            Ok(PersonInMemory { name, memory: MemoryKey(key), started, lines })
        })
    }

    /// Returns the user's own recordings and notes that have `name` on a line or among their people.
    pub fn memories_that_name(&self, name: &str) -> Result<Vec<MemoryKey>> {
        const IS_OWN: &str = "(SELECT shared_by IS NULL FROM memories WHERE key = memory)";
        let mut keys: Vec<i64> = Vec::new();
        for spelling in self.spellings_on_lines(name)? {
            let query = format!(
                "SELECT memory FROM (SELECT DISTINCT memory FROM lines WHERE person = ?) WHERE {IS_OWN}"
            );
            keys.extend(self.sql().all(&query, [spelling], |row| row.get::<_, i64>(0))?);
        }
        for relation in PERSON_RELATIONS {
            let query = format!("SELECT memory FROM tags WHERE relation = ? AND folded = ? AND {IS_OWN}");
            keys.extend(
                self.sql().all(&query, [relation.name(), &fold_name(name)], |row| row.get::<_, i64>(0))?,
            );
        }
        keys.sort_unstable();
        keys.dedup();
        Ok(keys.into_iter().map(MemoryKey).collect())
    }

    /// Returns the lines that got a name from their voice, where nobody of that name has a profile any more.
    pub fn lines_named_without_profile(&self) -> Result<Vec<(MemoryKey, u32)>> {
        let query = "SELECT memory, n FROM lines INDEXED BY lines_by_person
                     WHERE person IS NOT NULL AND person NOT IN (SELECT person FROM enrolments WHERE person IS NOT NULL)
                     AND mark_origin = 'voice' AND EXISTS (SELECT 1 FROM voices WHERE memory = lines.memory AND n = lines.n)
                     ORDER BY memory, n";
        self.sql().all(query, [], |row| Ok((MemoryKey(row.get(0)?), row.get(1)?)))
    }

    pub fn people_tags(&self, memory: MemoryKey) -> Result<PeopleTags> {
        let names = PERSON_RELATIONS.iter().map(|&relation| self.names(memory, relation));
        Ok(PeopleTags(names.collect::<Result<_>>()?))
    }
}

impl Writer<'_> {
    /// Runs a `change` of a memory's lines. Whoever is heard only afterwards becomes a participant, and whoever
    /// was heard only before is one no longer. Nor is anyone who has lost their last line, however short it was.
    /// Other participants, such as those of an imported file, stay.
    pub fn updating_people(&self, key: MemoryKey, change: impl FnOnce() -> Result<()>) -> Result<()> {
        let (heard_before, named_before) = (self.people_heard(key)?, self.names_on_lines(key)?);
        change()?;
        let (heard_after, named_after) = (self.people_heard(key)?, self.names_on_lines(key)?);
        let mut gone = Vec::from_iter(heard_before.iter().filter(|name| !heard_after.contains(name)));
        gone.extend(named_before.difference(&named_after));
        if heard_before == heard_after && gone.is_empty() {
            return Ok(());
        }
        let mut people = self.memory(key)?.map(|memory| memory.people).unwrap_or_default();
        for name in gone {
            remove_name(&mut people, name);
        }
        for name in heard_after {
            add_name(&mut people, name);
        }
        self.set_people(key, &people)
    }

    pub fn set_people_tags(&self, memory: MemoryKey, PeopleTags(names): &PeopleTags) -> Result<()> {
        self.change_card(memory, || {
            let mut relations = PERSON_RELATIONS.iter().zip(names);
            relations.try_for_each(|(&relation, names)| self.set_names(memory, relation, names))
        })
    }

    /// Deletes the names that were kept only for the sake of lines which no longer have them.
    pub(crate) fn delete_unused_people(&self) -> Result<()> {
        let unused = "DELETE FROM enrolments WHERE forgotten IS NOT NULL AND person IS NOT NULL
                      AND NOT EXISTS (SELECT 1 FROM lines WHERE lines.person = enrolments.person)";
        self.sql().run(unused, [])?;
        // That someone was absent matters only while a line or a voice could make them a participant.
        for name in self.known_names(Relation::Absent)? {
            if self.known_person(&name)?.is_none() {
                let delete = "DELETE FROM tags WHERE relation = ? AND folded = ?";
                self.sql().run(delete, [Relation::Absent.name(), &fold_name(&name)])?;
            }
        }
        Ok(())
    }
}
