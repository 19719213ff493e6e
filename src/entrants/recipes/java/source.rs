//! As much reading of Java source as staging needs.

use std::ops::Range;
use std::path::Path;

use crate::text;

/// A byte that is not UTF-8 becomes U+FFFD, so that an old comment does not stop a build.
pub fn read(file: &Path) -> anyhow::Result<String> {
    let bytes = text::read_bytes(file, text::MAX_INPUT_BYTES)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The parts of the declared package's name; none for the default package.
pub fn package(source: &str) -> Vec<String> {
    let name = package_span(source).map_or("", |span| &source[span]);
    let words = name.split(|letter| !is_name_letter(letter));
    let words = words.filter(|word| !word.is_empty());
    words.map(str::to_owned).collect()
}

/// The source with these classes imported, and every line still at its number.
pub fn with_imports(source: &str, classes: &[&str]) -> String {
    let (head, tail) = source.split_at(package_span(source).map_or(0, |span| span.end + 1));
    let imports = classes.iter().map(|class| format!("import {class};"));
    format!("{head}{}{tail}", imports.collect::<String>())
}

/// Every name such as `a.b.C`, in parts. Each package that the source uses starts one of them.
pub fn dotted_names(source: &str) -> impl Iterator<Item = impl Iterator<Item = &str>> {
    source
        .split(|letter| !is_name_letter(letter) && letter != '.')
        .filter(|name| name.contains('.'))
        .map(|name| name.split('.').take_while(|part| !part.is_empty()))
}

/// The public class, or else the last class that starts above `main`. Neither is indented.
/// Failing both, the name of the file.
pub fn main_class(source: &str, file: &Path) -> String {
    let classes = |text| {
        let lines = str::lines(text).filter(|line| line.starts_with(char::is_alphabetic));
        lines.filter_map(|line| {
            let (before, after) = line.split_once("class ")?;
            let name = after
                .trim_start()
                .split(|letter| !is_name_letter(letter))
                .next()?;
            Some((before.contains("public"), name))
        })
    };
    let public = classes(source).find(|&(is_public, _)| is_public);
    let above_main = || classes(source.split("void main").next()?).next_back();
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    public
        .or_else(above_main)
        .map_or(&*stem, |class| class.1)
        .into()
}

fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

/// Where the name is, between `package` and `;`.
fn package_span(source: &str) -> Option<Range<usize>> {
    let mut rest = source.trim_start();
    loop {
        let end = match rest.get(..2)? {
            "//" => "\n",
            "/*" => "*/",
            _ => break,
        };
        rest = rest[2..].split_once(end)?.1.trim_start();
    }
    let name = rest.strip_prefix("package")?;
    let start = source.len() - name.len();
    Some(start..start + name.find(';')?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_package_is_found_behind_comments() {
        let source = "// package a;\n/*/ package b; */\npackage pentos . g1 ;class P {}";
        assert_eq!(package(source), ["pentos", "g1"]);
        assert!(package("import a.B; // package c;").is_empty());
        assert!(package("/* never closed").is_empty());
    }

    #[test]
    fn imports_move_no_line() {
        assert_eq!(
            with_imports("package a;\nX", &["b.C"]),
            "package a;import b.C;\nX"
        );
        assert_eq!(with_imports("// é\nX", &["b.C"]), "import b.C;// é\nX");
    }
}
