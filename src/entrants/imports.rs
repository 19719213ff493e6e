//! The modules beside a script that are part of its bot, so that a change to one is noticed.

use std::path::{Path, PathBuf};

use crate::text;

/// Files of the script's own kind and folder that an import in it names, and those that they name.
pub fn beside(script: &Path) -> Vec<PathBuf> {
    let mut found = vec![script.to_owned()];
    let extension = script.extension().unwrap_or_default();
    // An archive holds its own modules.
    let mut next = usize::from(extension == "jar");
    while let Some(file) = found.get(next) {
        let source = text::read(file, text::MAX_INPUT_BYTES).unwrap_or_default();
        let imports =
            (source.lines()).filter(|line| line.contains("import") || line.contains("require"));
        let names = imports
            .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)));
        for name in names.filter(|name| !name.is_empty()) {
            let module = script.with_file_name(name).with_extension(extension);
            if !found.contains(&module) && module.is_file() {
                found.push(module);
            }
        }
        next += 1;
    }
    found.split_off(1)
}
