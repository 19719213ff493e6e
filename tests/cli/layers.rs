//! The order of the crate's layers, which the compiler does not check within one crate.

use std::fs;

use walkdir::WalkDir;

use crate::support::repo;

/// The core's layers, which come before the referee's.
const CORE: [&str; 5] = ["spelling", "wording", "games", "protocol", "bot"];

#[test]
fn a_layer_uses_only_those_before_it_and_only_cli_uses_clap() {
    let lib = fs::read_to_string(repo("src/lib.rs")).unwrap();
    let (_, listed) = lib.split_once("// The referee's layers").unwrap();
    let modules = listed
        .lines()
        .filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'));
    let layers: Vec<&str> = CORE.into_iter().chain(modules).collect();
    assert!(layers.contains(&"records") && layers.contains(&"cli"));
    for (index, layer) in layers.iter().enumerate() {
        let places = [format!("src/{layer}"), format!("src/{layer}.rs")];
        let files = places.iter().flat_map(|place| WalkDir::new(repo(place)));
        let files: Vec<_> = files.flatten().collect();
        assert!(!files.is_empty(), "{layer} has no file");
        for file in files {
            let code = fs::read_to_string(file.path()).unwrap_or_default();
            let place = file.path().display();
            assert!(
                *layer == "cli" || !code.contains("clap::"),
                "{place} uses clap"
            );
            for rest in code.split("crate::").skip(1) {
                let is_word = |c: char| c.is_alphanumeric() || c == '_';
                let end = if rest.starts_with('{') {
                    rest.find('}')
                } else {
                    rest.find(|c| !is_word(c))
                };
                for name in rest[..end.unwrap()].split(|c| !is_word(c)) {
                    assert!(!layers[index + 1..].contains(&name), "{place} uses {name}");
                }
            }
        }
    }
}
