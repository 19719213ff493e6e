/* global byId, embedded, Desk, Recording, Viewer */

// The page of `play --watch` and `play --human`.
{
  /** @type {{replay: Replay, next: number, by_hand: boolean}} */
  const start = embedded("live");
  const recording = new Recording(embedded("art"), start.replay);
  const viewer = new Viewer([recording]);

  /**
   * @param {string} path
   * @param {RequestInit} [options]
   */
  const ask = async (path, options) => {
    const response = await fetch(`${path}${path.includes("?") ? "&" : "?"}${location.search.slice(1)}`, options);
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };

  /** @type {(turn: number, move: object) => Promise<Attempt | null>} */
  const send = (turn, move) =>
    // If the referee has gone, `follow` says so. If another tab moved first, it brings that move.
    ask(`move?turn=${turn}`, { method: "POST", body: JSON.stringify(move) }).catch(() => null);

  const desk = start.by_hand ? new Desk(viewer.seats[0], send) : null;

  /**
   * @param {string} text
   * @param {string} tone
   */
  const say = (text, tone) => {
    viewer.status.textContent = text;
    viewer.status.className = `status ${tone}`;
  };

  const follow = async () => {
    let { next } = start;
    // The referee stops once this request has been given the end, even if the page came with it.
    do {
      /** @type {{events: GameEvent[], next: number, closing: boolean} | null} */
      const news = await ask(`events?from=${next}`).catch(() => null);
      if (!news) break;
      next = news.next;
      news.events.forEach((event) => recording.add(event));
      viewer.refresh();
      desk?.refresh();
      if (news.closing) break;
    } while (!recording.ending);
    if (recording.ending) say("Finished. The run's report.html keeps this replay.", "");
    else say("The referee stopped before the game ended.", "bad");
    desk?.close();
    if (desk) viewer.setByHand(false);
  };

  byId("viewer").replaceChildren(viewer.element);
  addEventListener("keydown", (event) => viewer.press(event));
  say(desk ? "Your move" : "Live", "live");
  viewer.setByHand(desk !== null);
  viewer.setPlaying(desk === null);
  desk?.refresh();
  follow();
}
