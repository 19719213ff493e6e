//! The web server of `play`. It answers only this machine, and only whoever has the token.

use std::fmt::Display;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, Query, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use rand::TryRng;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;
use tokio::sync::{oneshot, watch};
use tokio::time::timeout;

/// A request for news is answered after this long even if there is none, so an open page keeps asking.
const LONGEST_POLL: Duration = Duration::from_secs(2);
/// A page that has been silent for this long is closed. A reload takes far less.
const LONGEST_SILENCE: Duration = Duration::from_secs(8);
/// A page that has just been sent gets longer, as a busy browser is slow to start its script.
const LONGEST_LOAD: Duration = Duration::from_secs(30);
/// How long the server stays up to tell an open page that it is stopping.
const LAST_ANSWERS: Duration = Duration::from_millis(500);
const MAX_MOVE_BYTES: usize = 1 << 20;

/// What a page can ask of the referee, as the path of a POST.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Action {
    Move,
    Check,
    Hint,
    GiveUp,
    Rival,
    SameDeal,
    NewDeal,
}

/// A request that waits for the referee's thread. Dropping it tells the page that it is not wanted.
pub(super) struct Command {
    pub action: Action,
    pub turn: u32,
    /// For `Move` and `Check`, an answer as the protocol has it.
    pub body: Bytes,
    response: oneshot::Sender<Response>,
}

// Sending fails only if the page has been closed since it asked.
impl Command {
    pub fn answer(self, text: impl Display) {
        let _ = self.response.send(json(text.to_string()));
    }

    pub fn refuse(self, problem: String) {
        let response = (StatusCode::BAD_REQUEST, problem).into_response();
        let _ = self.response.send(response);
    }
}

/// Makes the page, given its game's events so far and where in the feed they end.
pub(super) type PageMaker = Box<dyn Fn(&str, usize) -> String + Send + Sync>;

/// All that the pages are told.
#[derive(Default)]
struct Feed {
    /// JSON values, joined by commas. It only grows, so a page need only say how much it has.
    events: String,
    /// The current game's page, and where its events start.
    game: Option<(PageMaker, usize)>,
    is_closing: bool,
}

struct Shared {
    port: u16,
    token: String,
    feed: watch::Sender<Feed>,
    commands: mpsc::Sender<Command>,
    /// When the last page counts as closed, unless it asks for news before then.
    open_until: Mutex<Instant>,
}

impl Shared {
    fn stay_open(&self, time: Duration) {
        *self.open_until.lock().unwrap() = Instant::now() + time;
    }
}

/// Serves on its own thread until the program exits. Dropping it tells the pages that it is stopping.
pub struct Server {
    shared: Arc<Shared>,
    commands: mpsc::Receiver<Command>,
}

impl Server {
    pub fn start() -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .context("cannot start the server")?;
        let listener = runtime
            .block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))
            .context("cannot listen on 127.0.0.1 for the browser")?;
        let mut secret = [0; 16];
        rand::rngs::SysRng.try_fill_bytes(&mut secret)?;
        let (sender, commands) = mpsc::channel();
        let shared = Arc::new(Shared {
            port: listener.local_addr()?.port(),
            token: hex::encode(secret),
            feed: watch::Sender::default(),
            commands: sender,
            open_until: Instant::now().into(),
        });
        let routes = Router::new()
            .route("/", get(page))
            .route("/events", get(events))
            .route("/{action}", post(command))
            .layer(DefaultBodyLimit::max(MAX_MOVE_BYTES))
            .layer(middleware::from_fn_with_state(shared.clone(), guard))
            .with_state(shared.clone());
        let serving = axum::serve(listener, routes).into_future();
        thread::Builder::new().spawn(move || runtime.block_on(serving))?;
        Ok(Self { shared, commands })
    }

    pub fn address(&self) -> String {
        let Shared { port, token, .. } = &*self.shared;
        format!("http://127.0.0.1:{port}/?token={token}")
    }

    pub fn has_page_open(&self) -> bool {
        Instant::now() < *self.shared.open_until.lock().unwrap()
    }

    /// Serves a new game, whose first events are `opening`. Pages of the last one load again.
    pub(super) fn start_game(&self, page: PageMaker, opening: &str) {
        self.shared.feed.send_modify(|feed| {
            if feed.game.is_some() {
                feed.events += r#",{"replaced":true},"#;
            }
            feed.game = Some((page, feed.events.len()));
            feed.events += opening;
        });
    }

    /// Adds `events`, each after a comma.
    pub(super) fn publish(&self, events: &str) {
        self.shared.feed.send_modify(|feed| feed.events += events);
    }

    pub(super) fn next_command(&self, patience: Duration) -> Option<Command> {
        self.commands.recv_timeout(patience).ok()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.feed.send_modify(|feed| feed.is_closing = true);
        if self.has_page_open() {
            thread::sleep(LAST_ANSWERS);
        }
    }
}

async fn guard(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    #[derive(Deserialize)]
    struct Pass {
        token: String,
    }
    // Another site can point its own name at 127.0.0.1, but the browser then sends that name.
    let host = request.headers().get(header::HOST);
    let is_ours = |name| host.is_some_and(|host| *host == format!("{name}:{}", shared.port));
    // Digests, so that the time taken says nothing of the token.
    let is_token = |pass: Query<Pass>| Sha256::digest(&pass.token) == Sha256::digest(&shared.token);
    let refuse = |reason| (StatusCode::FORBIDDEN, reason).into_response();
    let response = if !is_ours("127.0.0.1") && !is_ours("localhost") {
        refuse("Wrong host: open the address that tilejudge printed.\n")
    } else if !Query::try_from_uri(request.uri()).is_ok_and(is_token) {
        refuse("Wrong token: open the whole address that tilejudge printed.\n")
    } else {
        next.run(request).await
    };
    let headers = [
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "DENY"),
    ];
    (headers, response).into_response()
}

async fn page(State(shared): State<Arc<Shared>>) -> Result<Html<String>, StatusCode> {
    let feed = shared.feed.borrow();
    let (page, start) = feed.game.as_ref().ok_or(StatusCode::SERVICE_UNAVAILABLE)?;
    let page = page(&feed.events[*start..], feed.events.len());
    shared.stay_open(LONGEST_LOAD);
    Ok(Html(page))
}

#[derive(Deserialize)]
struct Since {
    /// The `next` of the page, or of the last answer.
    from: usize,
}

async fn events(State(shared): State<Arc<Shared>>, Query(since): Query<Since>) -> Response {
    shared.stay_open(LONGEST_SILENCE);
    let has_news = |feed: &Feed| feed.events.len() != since.from || feed.is_closing;
    let _ = timeout(LONGEST_POLL, shared.feed.subscribe().wait_for(has_news)).await;
    let feed = shared.feed.borrow();
    let Some(news) = feed.events.get(since.from..) else {
        return (StatusCode::BAD_REQUEST, "`from` is past the last event.\n").into_response();
    };
    json(format!(
        r#"{{"events":[{}],"next":{},"closing":{}}}"#,
        news.trim_start_matches(','),
        feed.events.len(),
        feed.is_closing
    ))
}

#[derive(Deserialize)]
struct ForTurn {
    turn: u32,
}

async fn command(
    State(shared): State<Arc<Shared>>,
    Path(action): Path<Action>,
    Query(ForTurn { turn }): Query<ForTurn>,
    body: Bytes,
) -> Response {
    let (response, answered) = oneshot::channel();
    let _ = shared.commands.send(Command {
        action,
        turn,
        body,
        response,
    });
    let unwanted = (StatusCode::CONFLICT, "That is not wanted on this turn.\n");
    answered.await.unwrap_or_else(|_| unwanted.into_response())
}

fn json(text: String) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], text).into_response()
}
