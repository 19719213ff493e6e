//! The web server of one game. It answers only this machine, and only whoever has the token.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Query, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use rand::TryRng;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tokio::sync::{oneshot, watch};
use tokio::time::timeout;

use crate::games::scene::Attempt;

/// A request for news is answered after this long even if there is none, before a browser gives up.
const LONGEST_POLL: Duration = Duration::from_secs(25);
/// How long answers that are on their way may hold up the server's end.
const LAST_ANSWERS: Duration = Duration::from_millis(500);
const MAX_MOVE_BYTES: usize = 1 << 20;

/// A person's answer to a turn, as the protocol has it.
pub struct Proposal {
    pub turn: u32,
    pub answer: Bytes,
    pub verdict: oneshot::Sender<Verdict>,
}

pub enum Verdict {
    Played,
    TryAgain(Attempt),
    Malformed(String),
}

/// The game so far.
#[derive(Default)]
struct Feed {
    /// JSON values, joined by commas.
    events: String,
    has_ended: bool,
    is_closing: bool,
}

/// Makes the page, given the events so far.
pub type PageMaker = Box<dyn Fn(&str) -> String + Send + Sync>;

struct Shared {
    port: u16,
    token: String,
    page: PageMaker,
    feed: watch::Sender<Feed>,
    proposals: mpsc::Sender<Proposal>,
    is_opened: AtomicBool,
    has_told_the_end: AtomicBool,
}

/// Serves on its own thread until it is dropped.
pub struct Server {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Server {
    pub fn start(page: PageMaker, proposals: mpsc::Sender<Proposal>) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .context("cannot listen on 127.0.0.1 for the browser")?;
        listener.set_nonblocking(true)?;
        let mut secret = [0; 16];
        rand::rngs::SysRng.try_fill_bytes(&mut secret)?;
        let shared = Arc::new(Shared {
            port: listener.local_addr()?.port(),
            token: format!("{:032x}", u128::from_le_bytes(secret)),
            page,
            feed: watch::Sender::default(),
            proposals,
            is_opened: AtomicBool::new(false),
            has_told_the_end: AtomicBool::new(false),
        });
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .context("cannot start the server")?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        let serving = serve(listener, shared.clone());
        let thread = thread::Builder::new().spawn(move || runtime.block_on(serving))?;
        Ok(Self {
            shared,
            thread: Some(thread),
        })
    }

    pub fn address(&self) -> String {
        let Shared { port, token, .. } = &*self.shared;
        format!("http://127.0.0.1:{port}/?token={token}")
    }

    /// Tells the pages what they have not yet heard of `events`, which only ever grows.
    pub fn publish(&self, events: &str, has_ended: bool) {
        self.shared.feed.send_modify(|feed| {
            feed.events += &events[feed.events.len()..];
            feed.has_ended = has_ended;
        });
    }

    pub fn is_opened(&self) -> bool {
        self.shared.is_opened.load(Ordering::Relaxed)
    }

    pub fn has_told_the_end(&self) -> bool {
        self.shared.has_told_the_end.load(Ordering::Relaxed)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.feed.send_modify(|feed| feed.is_closing = true);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

async fn serve(listener: tokio::net::TcpListener, shared: Arc<Shared>) {
    let closing = || {
        let mut feed = shared.feed.subscribe();
        async move { drop(feed.wait_for(|feed| feed.is_closing).await) }
    };
    let routes = Router::new()
        .route("/", get(page))
        .route("/events", get(events))
        .route("/move", post(propose))
        .layer(DefaultBodyLimit::max(MAX_MOVE_BYTES))
        .layer(middleware::from_fn_with_state(shared.clone(), guard))
        .with_state(shared.clone());
    let serving = axum::serve(listener, routes).with_graceful_shutdown(closing());
    let serving = tokio::spawn(serving.into_future());
    closing().await;
    let _ = timeout(LAST_ANSWERS, serving).await;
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
    let mut response = if !is_ours("127.0.0.1") && !is_ours("localhost") {
        refuse("Wrong host: open the address that tilejudge printed.\n")
    } else if !Query::try_from_uri(request.uri()).is_ok_and(is_token) {
        refuse("Wrong token: open the whole address that tilejudge printed.\n")
    } else {
        next.run(request).await
    };
    for (name, value) in [
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "DENY"),
    ] {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn page(State(shared): State<Arc<Shared>>) -> Html<String> {
    let page = (shared.page)(&shared.feed.borrow().events);
    shared.is_opened.store(true, Ordering::Relaxed);
    Html(page)
}

#[derive(Deserialize)]
struct Since {
    /// The `next` of the page, or of the last answer.
    from: usize,
}

async fn events(State(shared): State<Arc<Shared>>, Query(since): Query<Since>) -> Response {
    shared.is_opened.store(true, Ordering::Relaxed);
    let has_news =
        |feed: &Feed| feed.events.len() != since.from || feed.has_ended || feed.is_closing;
    let _ = timeout(LONGEST_POLL, shared.feed.subscribe().wait_for(has_news)).await;
    let feed = shared.feed.borrow();
    let Some(news) = feed.events.get(since.from..) else {
        return (StatusCode::BAD_REQUEST, "`from` is past the last event.\n").into_response();
    };
    shared
        .has_told_the_end
        .fetch_or(feed.has_ended, Ordering::Relaxed);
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

async fn propose(
    State(shared): State<Arc<Shared>>,
    Query(ForTurn { turn }): Query<ForTurn>,
    answer: Bytes,
) -> Response {
    let (verdict, judged) = oneshot::channel();
    // A proposal that nobody wants is dropped, which ends the wait below.
    let _ = shared.proposals.send(Proposal {
        turn,
        answer,
        verdict,
    });
    match judged.await {
        Ok(Verdict::Played) => axum::Json(()).into_response(),
        Ok(Verdict::TryAgain(attempt)) => axum::Json(attempt).into_response(),
        Ok(Verdict::Malformed(problem)) => (StatusCode::BAD_REQUEST, problem).into_response(),
        Err(_) => (StatusCode::CONFLICT, "No move is wanted for that turn.\n").into_response(),
    }
}

fn json(text: String) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], text).into_response()
}
