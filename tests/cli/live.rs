//! The server of `play --watch` and `play --human`, without a browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use crate::support::{Workdir, eventually};

/// A running `play`, which is killed if a test fails.
struct Live {
    child: Child,
    host: String,
    token: String,
}

impl Live {
    fn start(dir: &Workdir, args: &str) -> Self {
        let mut command = dir.command(&format!("play {args} --seed 1 --out run"));
        let mut child = command
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(child.stderr.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        let address = line.trim().split_once("http://").expect(&line).1;
        let (host, token) = address.split_once("/?token=").unwrap();
        let (host, token) = (host.to_owned(), token.to_owned());
        Self { child, host, token }
    }

    /// The status and the body.
    fn request(&self, host: &str, request: &str, body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let length = body.len();
        let text = format!(
            "{request} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        stream.write_all(text.as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        let body = response.split_once("\r\n\r\n").unwrap().1;
        (response[9..12].parse().unwrap(), body.to_owned())
    }

    fn ask(&self, request: &str, body: &str) -> (u16, String) {
        self.request(&self.host, &format!("{request}&token={}", self.token), body)
    }

    fn exit_code(&mut self) -> Option<i32> {
        eventually("play exits", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().code()
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn the_server_wants_its_token_and_its_own_host() {
    let dir = Workdir::new();
    let live = Live::start(&dir, "pipedream --human");
    assert!(live.host.starts_with("127.0.0.1:") && live.token.len() >= 32);
    let (own, token) = (&live.host, &live.token);
    let other_name = own.replace("127.0.0.1", "example.test");
    for route in ["GET /?", "GET /events?from=0&", "POST /move?turn=1&"] {
        let status = |host, query: &str| live.request(host, &format!("{route}{query}"), "").0;
        assert_eq!(status(own, ""), 403);
        assert_eq!(status(own, &format!("token={}", &token[1..])), 403);
        assert_eq!(status(&other_name, &format!("token={token}")), 403);
    }
    let localhost = own.replace("127.0.0.1", "localhost");
    assert_eq!(
        live.request(&localhost, &format!("GET /?token={token}"), "")
            .0,
        200
    );
    assert_ne!(
        &Live::start(&Workdir::new(), "pipedream --human").token,
        token
    );
}

#[test]
fn a_person_may_try_again_and_is_logged_like_a_bot() {
    let dir = Workdir::new();
    dir.write("deal.txt", "1x1\n1x1\n1x1\n1x1\n");
    let mut live = Live::start(&dir, "pentocity --human --generator deal.txt");
    let answer = |turn: u32, body| live.ask(&format!("POST /move?turn={turn}"), body);

    let (status, refusal) = answer(1, r#"{"action":"place","cells":[[9,9]]}"#);
    assert!(status == 200 && refusal.contains("no_road"), "{refusal}");
    assert_eq!(answer(1, "[").0, 400);
    assert_eq!(
        answer(1, r#"{"action":"place","cells":[[0,9]]}"#),
        (200, "null".into())
    );
    assert_eq!(answer(1, r#"{"action":"reject"}"#).0, 409);
    assert_eq!(live.ask("GET /events?from=999999", "").0, 400);
    for turn in 2..=4 {
        assert_eq!(answer(turn, r#"{"action":"reject"}"#).0, 200);
    }
    assert_eq!(live.exit_code(), Some(0));

    let result = &dir.rows("run/results.csv")[0];
    let shown = ["bot", "score", "status", "turns"].map(|column| &*result[column]);
    assert_eq!(shown, ["human", "1", "ok", "4"]);
    dir.run("replay run").exits(0);
}

#[test]
fn a_watched_game_waits_for_its_page_and_then_stops_the_server() {
    let dir = Workdir::new();
    let mut live = Live::start(&dir, "pipedream --bot greedy --watch");
    assert_eq!(live.ask("POST /move?turn=1", r#"{"action":"wait"}"#).0, 409);
    assert!(dir.rows("run/results.csv").is_empty());
    let mut events = String::new();
    eventually("the game ends", || {
        events = live.ask("GET /events?from=0", "").1;
        events.contains(r#""status":"ok""#)
    });
    assert_eq!(live.exit_code(), Some(0));
    let turns: usize = dir.rows("run/results.csv")[0]["turns"].parse().unwrap();
    assert_eq!(events.matches(r#""verb""#).count(), turns + 1);
}

#[cfg(unix)]
fn interrupt(live: &mut Live) {
    let id = live.child.id().to_string();
    let sent = std::process::Command::new("sh")
        .args(["-c", "kill -INT $0", &id])
        .status();
    assert!(sent.unwrap().success());
    assert_eq!(live.exit_code(), Some(130));
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_a_persons_moves_or_else_frees_the_folder() {
    let dir = Workdir::new();
    dir.write("deal.txt", "2x2\n");
    interrupt(&mut Live::start(&dir, "pentocity --bot greedy --watch"));
    interrupt(&mut Live::start(&dir, "pentocity --human"));
    let mut live = Live::start(&dir, "pentocity --human --generator deal.txt");
    let place = r#"{"action":"place","cells":[[0,0],[0,1],[1,0],[1,1]]}"#;
    assert!(
        live.ask("POST /check?turn=1", place)
            .1
            .contains(r#""points":4"#)
    );
    live.ask("POST /move?turn=1", place);
    interrupt(&mut live);

    let result = &dir.rows("run/results.csv")[0];
    let shown = ["score", "status", "reason", "turns"].map(|column| &*result[column]);
    assert_eq!(shown, ["4", "ok", "gave_up", "1"]);
    dir.run("replay run").exits(0);
}

#[test]
fn only_a_person_may_give_up() {
    let dir = Workdir::new();
    let mut live = Live::start(&dir, "pipedream --human");
    assert_eq!(live.ask("POST /give-up?turn=1", "").0, 200);
    assert_eq!(live.exit_code(), Some(0));
    let log = dir.read("run/games/human/uniform-1.csv");
    dir.write("bot.csv", log.replace(",human,", ",greedy,"));
    dir.run("replay run").exits(0);
    dir.run("view bot.csv")
        .exits(2)
        .says("the game is not over");
}

#[test]
fn play_wants_a_bot_or_a_person() {
    let dir = Workdir::new();
    dir.run("play pipedream").exits(2).says("--bot");
    dir.run("play pipedream --human --bot greedy")
        .exits(2)
        .says("--human");
}
