//! The `bot.toml` of a student's folder.

use toml::{Table, Value, toml};

use super::files::{Files, depth, extension, file_name, folder_of, folders_above, is_code, stem};
use super::source::Source;
use crate::entrants::files::is_entry_point;

/// The manifest in the folder `base`, rewritten to lie at the top.
pub fn lift(manifest: &str, base: &str) -> Result<Table, toml::de::Error> {
    let mut manifest: Table = manifest.parse()?;
    manifest.entry("directory").or_insert("".into());
    for key in ["directory", "main"] {
        if let Some(Value::String(path)) = manifest.get_mut(key) {
            path.insert_str(0, base);
        }
    }
    Ok(manifest)
}

/// Says how to run the entry point, unless that is plain without a manifest.
pub fn for_entry_point<'a>(
    entry: &'a Source,
    mut directory: &'a str,
    tree: &Files,
) -> Option<Table> {
    let main = entry.path.as_str();
    let project = |language: &str, file: &str| {
        let mut roots = folders_above(main).filter(|_| extension(main) == language);
        roots.find(|root| tree.contains_key(&format!("{root}{file}")))
    };
    let mut manifest = if let Some(root) = project("rs", "Cargo.toml") {
        directory = root;
        cargo(main, &tree[&format!("{root}Cargo.toml")].text())
    } else if let Some(root) = project("go", "go.mod") {
        directory = root;
        let package = format!("./{}", &folder_of(main)[root.len()..]);
        toml! {
            build = ["go", "build", "-buildvcs=false", "-o", "bot.exe", package]
            run = "./bot.exe"
        }
    } else if let Some((root, script)) = npm_start(main, tree) {
        directory = root;
        toml! { run = script }
    } else if extension(main) == "py" && main.contains('/') {
        python(entry, directory, tree)
    } else if plays_by_default(main, tree) {
        return None;
    } else {
        toml! { main = main }
    };
    if !directory.is_empty() {
        manifest.insert("directory".into(), directory.into());
    }
    Some(manifest)
}

/// The folder of a `package.json` whose `start` script runs this file with `node`, and that script.
pub fn npm_start<'a>(path: &'a str, tree: &Files) -> Option<(&'a str, String)> {
    folders_above(path).find_map(|folder| {
        let package = tree.get(&format!("{folder}package.json"))?;
        let package: serde_json::Value = serde_json::from_str(&package.text()).ok()?;
        let script = package["scripts"]["start"].as_str()?;
        let mut words = script.strip_prefix("node ")?.split(' ');
        let runs_it = words.any(|word| word.trim_start_matches("./") == &path[folder.len()..]);
        runs_it.then(|| (folder, script.into()))
    })
}

fn cargo(main: &str, cargo_toml: &str) -> Table {
    let cargo = Value::Table(cargo_toml.parse().unwrap_or_default());
    let first_binary = cargo.get("bin").and_then(|all| all.get(0));
    let target = first_binary.or(cargo.get("package"));
    let name = match target.and_then(|target| target.get("name")?.as_str()) {
        Some(name) if !main.contains("src/bin/") => name,
        _ => stem(main),
    };
    let program = format!("./target/release/{name}");
    toml! {
        build = "cargo build --release --quiet --target-dir target"
        run = [program]
    }
}

/// An editor puts the project's folder on the path, and runs a file with relative imports as a module.
fn python(entry: &Source, directory: &str, tree: &Files) -> Table {
    let main = entry.path.as_str();
    let is_package = |folder: &&str| tree.contains_key(&format!("{folder}__init__.py"));
    let roots = Vec::from_iter(folders_above(main).skip(1).skip_while(is_package));
    let is_module =
        file_name(main) == "__main__.py" || entry.needs().iter().any(|it| it.starts_with('.'));
    let mut manifest = if is_module {
        let inside = &main[roots.first().map_or(0, |root| root.len())..];
        let module = inside.trim_end_matches(".py").replace('/', ".");
        toml! { run = ["python3", "-m", module] }
    } else {
        toml! { main = main }
    };
    let top = format!("./{}", "../".repeat(depth(directory)));
    let folders = roots.iter().chain([&""]).map(|root| format!("{top}{root}"));
    let path = std::env::join_paths(folders).unwrap_or_default();
    let path = path.to_string_lossy().into_owned();
    manifest.extend(toml! { env = { PYTHONPATH = path } });
    manifest
}

/// Whether this is the file that plays in a folder with no manifest.
fn plays_by_default(main: &str, tree: &Files) -> bool {
    let code = || tree.keys().filter(|path| is_code(path));
    let named = code().filter(|path| is_entry_point(path.as_ref()));
    !main.contains('/') && (code().eq([main]) || named.eq([main]))
}
