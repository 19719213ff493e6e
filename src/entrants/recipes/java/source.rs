//! As much reading of Java source as staging needs.

use std::ops::Range;
use std::path::Path;

pub fn is_java(name: &Path) -> bool {
    name.extension().is_some_and(|end| end == "java")
}

/// The parts of the declared package's name; none for the default package.
pub fn package(source: &str) -> Vec<String> {
    let name = package_span(source).map_or("", |span| &source[span]);
    let words = name.split(is_outside_name).filter(|word| !word.is_empty());
    words.map(str::to_owned).collect()
}

/// The source with these classes imported, and every line still at its number.
pub fn with_imports(source: &str, classes: &[&str]) -> String {
    let (head, tail) = source.split_at(package_span(source).map_or(0, |span| span.end + 1));
    let imports = classes.iter().map(|class| format!("import {class};"));
    format!("{head}{}{tail}", imports.collect::<String>())
}

/// Every name such as `a.b.C`. Each package that the source uses starts one of them.
pub fn dotted_names(source: &str) -> impl Iterator<Item = &str> {
    let words = source.split(|letter| is_outside_name(letter) && letter != '.');
    words.filter(|word| word.contains('.'))
}

/// The public class, or else the last class that starts above `main`. Neither is indented.
pub fn main_class(source: &str) -> Option<&str> {
    let (mut last, mut is_past_main) = (None, false);
    for line in source.lines() {
        if line.starts_with(char::is_alphabetic)
            && let Some((before, after)) = line.split_once("class ")
        {
            let name = after.trim_start().split(is_outside_name).next();
            if before.contains("public") {
                return name;
            } else if !is_past_main {
                last = name;
            }
        }
        is_past_main |= line.contains("void main");
    }
    last
}

fn is_outside_name(letter: char) -> bool {
    !letter.is_alphanumeric() && !matches!(letter, '_' | '$')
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
