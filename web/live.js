/* global html, button, byId, embedded, picture, Connection, Desk, Recording, Viewer */

/**
 * @typedef {{text: string, picture: Piece[]}} Lesson
 * @typedef {GameEvent | {saved: string}} LiveEvent
 */

// The page of `play --watch` and `play --human`.
{
  /** @type {{replay: Replay, next: number, by_hand: {lessons: Lesson[], rival: string} | null}} */
  const start = embedded("live");
  /** @type {Art} */
  const art = embedded("art");
  const recording = new Recording(art, { heading: start.replay.heading, events: [] });
  /** The referee's message about where it saved the finished game. */
  let saved = "";
  /** @type {"open" | "lost" | "closed"} */
  let link = "open";

  /** @param {LiveEvent} event */
  const take = (event) => {
    if ("saved" in event) saved = event.saved;
    else recording.add(event);
  };
  start.replay.events.forEach(take);

  let viewer = new Viewer([recording]);
  const connection = new Connection((isLost) => {
    if (link !== "closed") link = isLost ? "lost" : "open";
    showStatus();
  });
  let desk = start.by_hand && new Desk(viewer.seats[0], connection);
  const offers = html("div", { class: "offers", hidden: "" });

  /** @returns {[text: string, tone: string]} */
  const status = () => {
    if (saved) return [`Finished. ${saved}`, ""];
    if (link === "lost") return ["The referee does not answer, and may have stopped. Trying again…", "bad"];
    if (link === "closed") return [`The referee stopped before the game ${recording.ending ? "was saved" : "ended"}.`, "bad"];
    if (recording.ending) return ["Saving…", ""];
    return [desk ? "Your move" : "Live", "live"];
  };

  const showStatus = () => {
    const [text, tone] = status();
    if (viewer.status.textContent !== text) viewer.status.textContent = text;
    viewer.status.className = `status ${tone}`;
    offers.hidden = !saved || link !== "open";
  };

  const refresh = () => {
    viewer.refresh();
    desk?.refresh();
    if (desk && (recording.ending || link === "closed")) {
      desk.close();
      desk = null;
      viewer.setByHand(false);
      // The score and the offers are at the top, and the player may have scrolled down to the buttons.
      scrollTo(0, 0);
    }
    showStatus();
  };

  const mount = () => {
    if (start.by_hand) viewer.header.append(offers);
    byId("viewer").replaceChildren(viewer.element);
    refresh();
  };

  /** @param {string} rival */
  const makeOffers = (rival) => {
    const compare = button(`See ${rival} on this deal`, async () => {
      compare.disabled = true;
      compare.textContent = `${rival} is playing…`;
      /** @type {{turn: number} | {replay: Replay} | {problem: string} | null} */
      let answer;
      // Each request plays only a few of the rival's turns, so that no request times out.
      while ((answer = await connection.command("rival", 0)) && "turn" in answer) {
        compare.textContent = `${rival} is on turn ${answer.turn}…`;
      }
      if (!answer) return;
      if ("problem" in answer) return compare.replaceWith(`${rival} could not play: ${answer.problem}`);
      compare.remove();
      viewer.setPlaying(false);
      viewer = new Viewer([recording, new Recording(art, answer.replay)]);
      viewer.seek(viewer.turns);
      mount();
    });
    compare.className = "primary";
    const again = button("Play again", () => connection.command("same-deal", 0));
    offers.append(compare, again, button("Play a new deal", () => connection.command("new-deal", 0)));
  };

  /** @param {Lesson[]} lessons */
  const teach = (lessons) => {
    const items = lessons.map((lesson) => html("li", {}, picture(art, lesson.picture), html("p", {}, lesson.text)));
    const summary = html("summary", {}, "How to play");
    const details = html("details", { class: "lessons card", open: "" }, summary, html("ul", {}, ...items));
    try {
      details.open = localStorage.getItem("lessons") !== "closed";
      summary.addEventListener("click", () => localStorage.setItem("lessons", details.open ? "closed" : "open"));
    } catch {
      // The browser blocks storage, so the choice lasts only until a reload.
    }
    viewer.header.after(details);
  };

  // The server stays up only while a page polls it, so polling goes on after the game ends.
  const follow = async () => {
    for (let from = start.next; link !== "closed"; ) {
      /** @type {{events: LiveEvent[], next: number, closing: boolean} | null} */
      const news = await connection.ask("events", { from });
      if (news?.events.some((event) => "replaced" in event)) return location.reload();
      if (!news || news.closing) link = "closed";
      from = news?.next ?? from;
      news?.events.forEach(take);
      if (news?.events.length || link === "closed") refresh();
    }
  };

  if (start.by_hand) {
    teach(start.by_hand.lessons);
    makeOffers(start.by_hand.rival);
  }
  viewer.setByHand(desk !== null);
  viewer.setPlaying(desk === null);
  mount();
  addEventListener("keydown", (event) => viewer.press(event));
  follow();
}
