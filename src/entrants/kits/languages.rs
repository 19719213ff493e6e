//! The languages that have starter bots.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Python,
    Java,
    Cpp,
    Javascript,
    Rust,
}

/// What a user is told about one language's starter bots.
pub struct Kit {
    pub title: &'static str,
    pub needs: &'static str,
    /// The programs that `bot.toml` runs.
    pub tools: &'static [&'static str],
    /// The function to change, which is in `bot_file`.
    pub function: &'static str,
    pub bot_file: &'static str,
    pub rules_file: &'static str,
}

impl Language {
    /// The name of its folder among the kits, and among a game's own starters.
    pub fn folder(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn kit(self) -> Kit {
        match self {
            Self::Python => Kit {
                title: "Python",
                needs: "Python 3.9 or later",
                tools: &["python3"],
                function: "choose_move",
                bot_file: "bot.py",
                rules_file: "rules.py",
            },
            Self::Java => Kit {
                title: "Java",
                needs: "JDK 8 or later",
                tools: &["javac", "java"],
                function: "chooseMove",
                bot_file: "Bot.java",
                rules_file: "State.java",
            },
            Self::Cpp => Kit {
                title: "C++",
                needs: "a C++17 compiler",
                tools: &["c++"],
                function: "choose_move",
                bot_file: "bot.cpp",
                rules_file: "rules.hpp",
            },
            Self::Javascript => Kit {
                title: "JavaScript",
                needs: "Node.js 16 or later",
                tools: &["node"],
                function: "chooseMove",
                bot_file: "bot.js",
                rules_file: "rules.js",
            },
            Self::Rust => Kit {
                title: "Rust",
                needs: "Rust 1.74 or later",
                tools: &["cargo"],
                function: "choose_move",
                bot_file: "src/main.rs",
                rules_file: "src/rules.rs",
            },
        }
    }
}
