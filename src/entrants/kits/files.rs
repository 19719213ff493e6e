//! The files under bots/, embedded so that the binary needs nothing beside it.

/// A path in the folder that is written, and the text there.
type Embedded = (&'static str, &'static str);

macro_rules! kit_file {
    ($($part:literal),+) => { include_str!(concat!("../../../bots/kits", $("/", $part),+)) };
}

macro_rules! java_file {
    ($path:literal) => {
        ($path, include_str!(concat!("../../../bots/java/", $path)))
    };
}

/// One game's part of a kit, whose files are written under `$folder`.
macro_rules! game {
    ($language:literal, $game:literal, $folder:literal, [$($file:literal),+]) => {
        GameFiles {
            game: $game,
            files: &[$((concat!($folder, $file), kit_file!($language, $game, $file))),+],
            ideas: include_str!(concat!("../../../bots/kits/", $game, "-ideas.md")),
        }
    };
}

/// The part of a kit for a game that is a program.
macro_rules! generic {
    ($language:literal, $folder:literal, [$($file:literal),+]) => {
        GameFiles {
            game: "",
            files: &[$((concat!($folder, $file), kit_file!($language, "generic", $file))),+],
            ideas: kit_file!($language, "generic/example.md"),
        }
    };
}

/// The same files for each game, and one more for Pentocity's land.
macro_rules! games {
    ($language:literal, $folder:literal, [$($file:literal),+], $land:literal) => {
        &[
            game!($language, "pentocity", $folder, [$($file),+, $land]),
            game!($language, "pipedream", $folder, [$($file),+]),
        ]
    };
}

pub const README: &str = kit_file!("README.template.md");
pub const GENERIC_README: &str = kit_file!("README.generic.md");

const JAVA_JSON: Embedded = java_file!("tilejudge/Json.java");
const JAVA_PROTOCOL: Embedded = java_file!("tilejudge/Protocol.java");

/// The two courses' interfaces, on top of the protocol.
pub const COURSE_KIT: &[Embedded] = &[
    JAVA_JSON,
    JAVA_PROTOCOL,
    java_file!("pentos/sim/Building.java"),
    java_file!("pentos/sim/Cell.java"),
    java_file!("pentos/sim/Land.java"),
    java_file!("pentos/sim/Move.java"),
    java_file!("pentos/sim/Player.java"),
    java_file!("pentos/sim/PlayerHost.java"),
    java_file!("pentos/sim/Sequencer.java"),
    java_file!("pentos/sim/SequencerHost.java"),
    java_file!("pipedream/Action.java"),
    java_file!("pipedream/Driver.java"),
    java_file!("pipedream/Player.java"),
    java_file!("pipedream/PlayerHost.java"),
];

/// A language that has starter bots.
#[derive(Clone, Copy, Debug)]
pub enum Language {
    Python,
    Java,
    Cpp,
    Javascript,
    Rust,
}

/// One language's starter bots.
pub struct Kit {
    pub title: &'static str,
    pub needs: &'static str,
    /// The programs that `bot.toml` runs.
    pub tools: &'static [&'static str],
    /// The function to change, which is in `bot_file`.
    pub function: &'static str,
    pub bot_file: &'static str,
    pub rules_file: &'static str,
    pub(super) settings: &'static str,
    pub(super) games: &'static [GameFiles],
    pub(super) generic: GameFiles,
    /// A game's file of the same name replaces one of these.
    pub(super) shared: &'static [Embedded],
}

/// The part of a kit that depends on the game.
pub struct GameFiles {
    pub game: &'static str,
    pub files: &'static [Embedded],
    pub ideas: &'static str,
}

impl Language {
    pub fn kit(self) -> &'static Kit {
        match self {
            Self::Python => &PYTHON,
            Self::Java => &JAVA,
            Self::Cpp => &CPP,
            Self::Javascript => &JAVASCRIPT,
            Self::Rust => &RUST,
        }
    }
}

const PYTHON: Kit = Kit {
    title: "Python",
    needs: "Python 3.9 or later",
    tools: &["python3"],
    function: "choose_move",
    bot_file: "bot.py",
    rules_file: "rules.py",
    settings: kit_file!("python/bot.template.toml"),
    games: games!("python", "", ["bot.py", "game.py", "rules.py"], "land.py"),
    generic: generic!("python", "", ["bot.py", "game.py"]),
    shared: &[
        ("launch.py", kit_file!("python/launch.py")),
        ("protocol.py", kit_file!("python/protocol.py")),
        (".gitignore", "__pycache__/\n/results/\n"),
    ],
};

#[rustfmt::skip]
const JAVA: Kit = Kit {
    title: "Java",
    needs: "JDK 8 or later",
    tools: &["javac", "java"],
    function: "chooseMove",
    bot_file: "Bot.java",
    rules_file: "State.java",
    settings: kit_file!("java/bot.template.toml"),
    games: &[
        game!("java", "pentocity", "", [
            "Bot.java", "Cell.java", "Game.java", "Move.java", "Request.java", "Rules.java", "State.java",
            "CellBits.java", "RoadSearch.java"
        ]),
        game!("java", "pipedream", "", [
            "Bot.java", "Game.java", "Move.java", "Rules.java", "Spot.java", "State.java"
        ]),
    ],
    generic: generic!("java", "", ["Bot.java", "Game.java", "Turn.java"]),
    shared: &[
        ("Main.java", kit_file!("java/Main.java")),
        ("Status.java", kit_file!("java/Status.java")),
        ("Turn.java", kit_file!("java/Turn.java")),
        ("tilejudge/Thoughts.java", kit_file!("java/Thoughts.java")),
        JAVA_JSON,
        JAVA_PROTOCOL,
        // The javac of JDK 8 does not make its output folder.
        ("classes/.gitignore", "*\n!.gitignore\n"),
        (".gitignore", "/results/\n"),
    ],
};

const CPP: Kit = Kit {
    title: "C++",
    needs: "a C++17 compiler",
    tools: &["c++"],
    function: "choose_move",
    bot_file: "bot.cpp",
    rules_file: "rules.hpp",
    settings: kit_file!("cpp/bot.template.toml"),
    games: games!("cpp", "", ["bot.cpp", "game.hpp", "rules.hpp"], "land.hpp"),
    generic: generic!("cpp", "", ["bot.cpp", "game.hpp"]),
    shared: &[
        ("protocol.hpp", kit_file!("cpp/protocol.hpp")),
        ("json.hpp", kit_file!("cpp/json.hpp")),
        (".gitignore", "/bot\n/bot.exe\n/results/\n"),
    ],
};

const JAVASCRIPT: Kit = Kit {
    title: "JavaScript",
    needs: "Node.js 16 or later",
    tools: &["node"],
    function: "chooseMove",
    bot_file: "bot.js",
    rules_file: "rules.js",
    settings: kit_file!("javascript/bot.template.toml"),
    games: games!(
        "javascript",
        "",
        ["bot.js", "game.js", "rules.js"],
        "land.js"
    ),
    generic: generic!("javascript", "", ["bot.js", "game.js"]),
    shared: &[
        ("launch.js", kit_file!("javascript/launch.js")),
        ("protocol.js", kit_file!("javascript/protocol.js")),
        ("package.json", kit_file!("javascript/package.json")),
        (".gitignore", "/node_modules/\n/results/\n"),
    ],
};

const RUST: Kit = Kit {
    title: "Rust",
    needs: "Rust 1.74 or later",
    tools: &["cargo"],
    function: "choose_move",
    bot_file: "src/main.rs",
    rules_file: "src/rules.rs",
    settings: kit_file!("rust/bot.template.toml"),
    games: games!(
        "rust",
        "src/",
        ["main.rs", "game.rs", "rules.rs"],
        "rules/land.rs"
    ),
    generic: generic!("rust", "src/", ["main.rs", "game.rs"]),
    shared: &[
        // `cargo package` would leave out a folder that holds a file named Cargo.toml.
        ("Cargo.toml", kit_file!("rust/manifest.toml")),
        ("src/protocol.rs", kit_file!("rust/protocol.rs")),
        ("src/json.rs", kit_file!("rust/json.rs")),
        (".gitignore", "/target/\n/results/\n"),
    ],
};
