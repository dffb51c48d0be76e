//! The names that belong to one person.

use super::folding::{add_name, fold_name};

/// Groups of names. The first of each is the one that the person is known by.
#[derive(Debug, Clone, Default)]
pub struct NameGroups(Vec<Vec<String>>);

impl NameGroups {
    /// Each pair is a person and another name of theirs. Where a name is claimed for two people, the first pair wins.
    pub fn new(pairs: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut groups = Self::default();
        for (person, name) in pairs {
            match (groups.position(&person), groups.position(&name)) {
                (Some(index), None) => groups.0[index].push(name),
                (None, Some(index)) if fold_name(&groups.0[index][0]) == fold_name(&name) => {
                    groups.0[index].push(person)
                }
                (None, None) => {
                    let mut names = vec![person];
                    add_name(&mut names, name);
                    groups.0.push(names);
                }
                _ => {}
            }
        }
        groups
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|names| is_among(name, names))
    }

    /// All names of the person who is called `name`. There is at least one.
    pub fn names_of(&self, name: &str) -> Vec<String> {
        self.position(name).map_or_else(|| vec![name.to_owned()], |index| self.0[index].clone())
    }

    pub fn all(&self) -> &[Vec<String>] {
        &self.0
    }
}

pub fn is_among(name: &str, names: &[String]) -> bool {
    let folded = fold_name(name);
    names.iter().any(|each| fold_name(each) == folded)
}
