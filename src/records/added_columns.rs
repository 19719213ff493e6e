//! Columns that people add to a run's tables, such as a grader's comments. They outlive a rewrite.
//!
//! A row may be missing for a while, as during a `--redo`. Its cells then wait in a hidden file
//! beside the table, and come back with the row.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::cells::guard_value;
use super::table::Table;
use super::{check_replaceable, results, save_atomically};

/// A row's cells in the key columns, which tell rows apart. A table may lack all but the first column.
pub type Key = Vec<String>;

pub struct AddedColumns {
    key_columns: &'static [&'static str],
    pub names: Vec<String>,
    /// A row may have fewer cells than there are columns.
    rows: BTreeMap<Key, Vec<String>>,
}

fn waiting_path(table: &Path) -> PathBuf {
    let name = table.file_stem().unwrap_or_default().display();
    table.with_file_name(format!(".{name}-added.csv"))
}

impl AddedColumns {
    pub fn new(key_columns: &'static [&'static str]) -> Self {
        Self {
            key_columns,
            names: Vec::new(),
            rows: BTreeMap::new(),
        }
    }

    /// Adds every column of the table at `path`, if there is one, that tilejudge did not write.
    /// `is_ours` gets names in lower case.
    pub fn read(&mut self, path: &Path, limit: u64, is_ours: impl Fn(&str) -> bool) -> Result<()> {
        for path in [&waiting_path(path), path] {
            if path.exists() {
                match Table::new(
                    path,
                    results::read_text(path, limit)?,
                    &self.key_columns[..1],
                    "",
                ) {
                    Ok(table) => self.read_table(table, &is_ours)?,
                    Err(_) => check_replaceable(path, |_| false)?,
                }
            }
        }
        Ok(())
    }

    fn read_table(&mut self, mut table: Table, is_ours: impl Fn(&str) -> bool) -> Result<()> {
        let (typed, header) = (table.row().clone(), table.header().to_vec());
        let keys = self.key_columns.iter().map(|&name| {
            let is_there = header.iter().any(|known| known == name);
            is_there.then(|| table.column(name)).transpose()
        });
        let keys = keys.collect::<Result<Vec<_>>>()?;
        let is_added = |index: usize| header.get(index).is_none_or(|name| !is_ours(name));
        let mut place_of = |index: usize| {
            let name = match header.get(index) {
                Some(name) if !name.is_empty() && !header[..index].contains(name) => {
                    typed[index].trim().to_owned()
                }
                _ => format!("column {}", index + 1),
            };
            let place = self.names.iter().position(|known| *known == name);
            place.unwrap_or_else(|| {
                self.names.push(name);
                self.names.len() - 1
            })
        };
        // A column with a name is kept even while it is empty.
        for index in (0..header.len()).filter(|&at| is_added(at) && !header[at].is_empty()) {
            place_of(index);
        }
        while table.advance()? {
            let mut row = Vec::new();
            for (index, cell) in table.row().iter().enumerate() {
                if !cell.is_empty() && is_added(index) {
                    let place = place_of(index);
                    row.resize(row.len().max(place + 1), String::new());
                    row[place] = cell.into();
                }
            }
            let cell =
                |column: &Option<_>| column.map_or(String::new(), |it| table.text(it).into());
            let key = || Key::from_iter(keys.iter().map(cell));
            if !row.is_empty() {
                self.rows.insert(key(), row);
            } else if !self.rows.is_empty() {
                self.rows.remove(&key());
            }
        }
        Ok(())
    }

    /// Whether anything was added to this row.
    pub fn has(&self, key: &[String]) -> bool {
        self.rows.contains_key(key)
    }

    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.rows.keys()
    }

    /// A row's cell in the column of this name, in any letter case. It is empty if there is none.
    pub fn cell(&self, key: &[String], name: &str) -> &str {
        let place = self
            .names
            .iter()
            .position(|it| it.eq_ignore_ascii_case(name));
        let cell = place.and_then(|place| self.rows.get(key)?.get(place));
        cell.map_or("", |cell| cell.trim())
    }

    /// A row's cell in each added column.
    pub fn cells(&self, key: &[String]) -> Vec<&str> {
        let row = self.rows.get(key).map_or(&[][..], Vec::as_slice);
        (0..self.names.len())
            .map(|place| row.get(place).map_or("", String::as_str))
            .collect()
    }

    /// Calls `write`, which replaces the table at `path` with the rows that have these `keys`.
    /// The cells of any other row are saved first.
    pub fn replace_table<T>(
        &self,
        path: &Path,
        keys: impl Iterator<Item = Key>,
        write: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let mut missing = BTreeSet::from_iter(self.rows.keys());
        for key in keys.take_while(|_| !self.rows.is_empty()) {
            missing.remove(&key);
        }
        if missing.is_empty() {
            return write().inspect(|_| drop(fs::remove_file(waiting_path(path))));
        }
        let mut out = csv::Writer::from_writer(Vec::new());
        out.serialize((self.key_columns, &self.names))?;
        for key in self.rows.keys() {
            let guarded = Vec::from_iter(key.iter().map(|cell| guard_value(cell)));
            out.serialize((guarded, self.cells(key)))?;
        }
        save_atomically(&waiting_path(path), &String::from_utf8(out.into_inner()?)?)?;
        write()
    }
}
