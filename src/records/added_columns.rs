//! Columns that people add to a run's tables, such as a grader's comments. They outlive a rewrite.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;

use super::table::Table;
use crate::text;

/// The added columns of a table whose rows are told apart by a `Key`.
#[derive(Default)]
pub struct AddedColumns<Key> {
    pub names: Vec<String>,
    /// A row may have fewer cells than there are columns.
    rows: HashMap<Key, Vec<String>>,
}

impl<Key: Eq + std::hash::Hash> AddedColumns<Key> {
    /// Adds every column of `table` that tilejudge did not write. `is_ours` gets names in lower case.
    pub fn read(
        &mut self,
        mut table: Table,
        is_ours: impl Fn(&str) -> bool,
        key: impl Fn(&Table) -> Option<Key>,
    ) -> Result<()> {
        let (typed, header) = (table.row().clone(), table.header().to_vec());
        let is_added = |index: usize| header.get(index).is_none_or(|name| !is_ours(name));
        let mut place_of = |index: usize| {
            let name = match header.get(index) {
                Some(name) if !name.is_empty() && !header[..index].contains(name) => {
                    typed[index].trim().to_owned()
                }
                _ => format!("column {}", index + 1),
            };
            if !self.names.contains(&name) {
                self.names.push(name.clone());
            }
            self.names
                .iter()
                .take_while(|known| **known != name)
                .count()
        };
        // A column with a name is kept even while it is empty.
        for index in (0..header.len()).filter(|&index| is_added(index) && !header[index].is_empty())
        {
            place_of(index);
        }
        while table.advance()? {
            let cells = table.row().iter().enumerate();
            for (index, cell) in cells.filter(|&(index, cell)| !cell.is_empty() && is_added(index))
            {
                let Some(key) = key(&table) else { break };
                let (row, place) = (self.rows.entry(key).or_default(), place_of(index));
                row.resize(row.len().max(place + 1), String::new());
                row[place] = cell.into();
            }
        }
        Ok(())
    }

    /// A row's cell in each added column.
    pub fn cells(&self, key: &Key) -> Vec<&str> {
        let row = self.rows.get(key).map_or(&[][..], Vec::as_slice);
        (0..self.names.len())
            .map(|place| row.get(place).map_or("", String::as_str))
            .collect()
    }
}

impl AddedColumns<String> {
    /// Reads the added columns of a table with a row for each bot, if `path` holds one.
    pub fn by_bot(path: &Path, is_ours: impl Fn(&str) -> bool) -> Result<Self> {
        let mut added = Self::default();
        if path.exists()
            && let text = text::read(path, text::MAX_INPUT_BYTES)?
            && let Ok(table) = Table::new(path, text, &["bot"], "a table of bots")
        {
            let bot = table.column("bot")?;
            added.read(table, is_ours, |row| Some(row.text(bot).into_owned()))?;
        }
        Ok(added)
    }
}
