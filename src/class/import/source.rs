//! What `import` reads from the text of one source file.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::files::{File, extension, file_name, folder_of, stem};
use super::pattern;
use crate::entrants::recipes::default_manifest::{has_main, interpreter, needs_compiler};

// A line that imports modules. The names are in one of the groups.
static PYTHON: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:from +([\w.]+) +import|import +([\w.]+(?:, *[\w.]+)*)(?: as .*| *[;#].*)?$)")
});
static JAVASCRIPT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^[^/*]*?(?:from|import|require)[ (]*["'](.+?)["']"#));
static COMPILED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^(?:# *include *"(.+?)"|# *include *<([Ww]indows\.h)>|(?:import +(?:static +)?|(?:pub )?mod +)([\w.]+)\*?;)"#,
    )
});

#[derive(Clone, Default)]
pub struct Source {
    pub path: String,
    pub text: String,
    /// The words in the names of the modules that it imports, and `PACKAGE/NAME` for `from PACKAGE import NAME`.
    pub imported: HashSet<String>,
    /// Whether it speaks the protocol itself: every bot's first message is `ready`.
    pub speaks: bool,
    pub is_script: bool,
    pub can_run: bool,
}

impl Source {
    pub fn new(path: &str, file: &File) -> Self {
        let text = file.text().into_owned();
        let imports = imports(path, text.lines().map(str::trim_start));
        let words = imports.iter().flat_map(|name| name.split(['.', '/']));
        let says_ready = ["\"ready\"", "'ready'", "\\\"ready\\\""]
            .iter()
            .any(|it| text.contains(it));
        let is_script = interpreter(path.as_ref()).is_some();
        Self {
            path: path.into(),
            imported: words.map(String::from).chain(submodules(&text)).collect(),
            speaks: says_ready && text.contains("action") || text.contains("tilejudge.serve("),
            is_script,
            can_run: is_script || needs_compiler(path.as_ref()) && has_main(&text),
            text,
        }
    }

    pub fn imports(&self, path: &str) -> bool {
        is_among(path, &self.imported)
    }

    /// The modules that it imports whatever happens: those lines are not indented, or under an `#if`.
    pub fn needs(&self) -> Vec<&str> {
        match &*extension(&self.path) {
            "c" | "cpp" | "h" | "hpp" => {
                imports(&self.path, lines_always_compiled(&self.text).into_iter())
            }
            _ => imports(&self.path, self.text.lines()),
        }
    }

    /// Whether this C or C++ has a `main` that is not in a comment, or under a line such as `#ifdef TEST`.
    pub fn always_has_main(&self) -> bool {
        has_main(&lines_always_compiled(&self.text).join("\n"))
    }

    /// What lies between quotes, outside comments, and could be a path.
    pub fn quoted_paths(&self) -> impl Iterator<Item = &str> {
        let comment = if extension(&self.path) == "py" {
            "#"
        } else {
            "//"
        };
        let code = self
            .text
            .lines()
            .filter_map(move |line| line.split(comment).next());
        let pieces = code.flat_map(|line| line.split(['"', '\'', '`', '{']).skip(1));
        pieces.filter(|it| it.contains(char::is_alphanumeric))
    }
}

/// Whether a file is one of the modules in a [`Source::imported`].
pub fn is_among(path: &str, imported: &HashSet<String>) -> bool {
    let (name, package) = (stem(path), file_name(folder_of(path).trim_end_matches('/')));
    imported.contains(name)
        || imported.contains(&format!("{package}/{name}"))
        || ["__init__", "index"].contains(&name)
            && !package.is_empty()
            && imported.contains(package)
}

fn submodules(python: &str) -> Vec<String> {
    let lines = python
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix("from "));
    let mut found = Vec::new();
    for (package, names) in lines.filter_map(|line| line.split_once(" import ")) {
        let package = package.rsplit('.').next().unwrap_or_default();
        found.extend(
            names
                .split([',', ' ', '(', ')'])
                .map(|name| format!("{package}/{name}")),
        );
    }
    found
}

/// The lines of C or C++, less comments and what needs a macro to be defined.
fn lines_always_compiled(text: &str) -> Vec<&str> {
    // For each `#if` that is open, whether its lines count.
    let (mut lines, mut conditions, mut is_comment) = (Vec::new(), Vec::new(), false);
    for mut line in text.lines() {
        is_comment |= line.trim_start().starts_with("/*");
        if is_comment {
            let Some((_, rest)) = line.split_once("*/") else {
                continue;
            };
            (line, is_comment) = (rest, false);
        }
        let directive = line
            .trim_start()
            .strip_prefix('#')
            .unwrap_or("")
            .trim_start();
        if directive.starts_with("endif") || directive.starts_with("el") {
            conditions.pop();
        }
        if directive.starts_with("if") || directive.starts_with("el") {
            conditions.push(directive.starts_with("ifndef"));
        } else if !conditions.contains(&false) {
            lines.extend(line.split("//").next());
        }
    }
    lines
}

fn imports<'a>(path: &str, lines: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let import = match &*extension(path) {
        "py" => &PYTHON,
        "js" | "mjs" | "cjs" => &JAVASCRIPT,
        "c" | "cpp" | "h" | "hpp" | "java" | "rs" => &COMPILED,
        _ => return Vec::new(),
    };
    // A regular expression is too slow for every line of a class.
    let words = ["import", "include", "require", "mod ", "from"];
    let lines = lines.filter(|line| words.iter().any(|word| line.contains(word)));
    let found = lines.filter_map(|line| import.captures(line.trim_end()));
    let lists = found.filter_map(|found| found.iter().skip(1).flatten().next());
    let names = lists.flat_map(|list| list.as_str().split(','));
    names.map(str::trim).collect()
}
