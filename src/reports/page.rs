//! What every HTML page embeds, so that it needs nothing beside it.

use std::borrow::Cow;

use askama::Template;

use crate::referee::Art;

/// The files of `web/`, joined at compile time.
macro_rules! web {
    ($($file:literal),+) => {
        concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/web/", $file))),+)
    };
}
pub(crate) use web;

/// Every page and picture has this near its start, so that `view` knows what it may replace.
pub const MADE_BY_VIEW: &str = "<!-- tilejudge view -->";

/// A page's style sheets and scripts, and the drawings of its game.
pub struct Assets {
    pub styles: Vec<&'static str>,
    pub scripts: Vec<&'static str>,
    /// JSON.
    pub art: String,
}

impl Assets {
    /// The viewer for a game's art, followed by the page's own styles and scripts.
    pub fn new(art: &Art, styles: &[&'static str], scripts: &[&'static str]) -> Self {
        let viewer_styles = [web!("page.css", "viewer.css"), art.look.style];
        let viewer = web!(
            "dom.js",
            "recording.js",
            "board.js",
            "program.js",
            "seat.js",
            "timeline.js",
            "viewer.js"
        );
        Self {
            styles: [&viewer_styles, styles].concat(),
            scripts: [&[viewer], scripts].concat(),
            art: inert(&serde_json::to_string(art).expect("the art is plain data")).into(),
        }
    }
}

/// A page that is all viewer: a replay, or a live game.
#[derive(Template)]
#[template(path = "viewer.html")]
pub struct ViewerPage<'a> {
    pub title: &'a str,
    pub assets: &'a Assets,
    /// The id by which the page's script finds `data`.
    pub data_id: &'a str,
    /// JSON that has been through [`inert`].
    pub data: &'a str,
}

/// The same JSON, with nothing in it that could end the script element that holds it.
pub fn inert(json: &str) -> Cow<'_, str> {
    match memchr::memchr(b'<', json.as_bytes()) {
        Some(_) => json.replace('<', "\\u003c").into(),
        None => json.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{games::GAME_NAMES, referee};

    #[test]
    fn no_asset_ends_its_own_element() {
        for name in GAME_NAMES {
            let art = referee::built_in(name)
                .unwrap()
                .blank("standard")
                .unwrap()
                .art();
            let assets = Assets::new(&art, &[], &[art.look.controls]);
            let text = [assets.styles.concat(), assets.scripts.concat(), assets.art].concat();
            assert!(
                ["</script", "</style", "<!--"]
                    .iter()
                    .all(|tag| !text.contains(tag))
            );
        }
    }

    #[test]
    fn inert_json_reads_the_same() {
        let note = "</script><!-- \\<b>";
        let json = serde_json::to_string(note).unwrap();
        assert!(!inert(&json).contains('<'));
        assert_eq!(serde_json::from_str::<String>(&inert(&json)).unwrap(), note);
    }
}
