/* global byId, embedded, isTyping, Recording, Viewer */

// report.html: the address's fragment names the replay that is open, so Back closes it.
// Two names with a `+` between them open side by side.
{
  /** @type {Viewer | null} */
  let viewer = null;
  /** @type {Element | null} */
  let opener = null;

  /**
   * @param {string} name
   * @param {HTMLElement} home
   */
  const open = (name, home) => {
    viewer = new Viewer(name.split("+").map((one) => new Recording(embedded("art"), embedded(`${one}-data`))));
    viewer.seek(viewer.turns);
    home.replaceChildren(viewer.element);
  };

  const route = () => {
    const name = location.hash.slice(1);
    const isReplay = name.split("+").every((one) => document.getElementById(`${one}-data`) !== null);
    const isMissing = name.startsWith("replay-") && !isReplay;
    byId("no-replay").hidden = !isMissing;
    viewer?.setPlaying(false);
    viewer = null;
    if (isReplay && !byId("report").hidden) opener = document.activeElement;
    byId("report").hidden = isReplay;
    byId("replay").hidden = !isReplay;
    if (isReplay) {
      open(name, byId("viewer"));
      scrollTo(0, 0);
    } else if (isMissing) {
      scrollTo(0, 0);
    } else if (opener instanceof HTMLElement) {
      opener.focus();
      opener = null;
    }
  };

  const onlyGame = document.getElementById("only-game");
  if (onlyGame) {
    open(onlyGame.dataset.replay ?? "", onlyGame);
  } else {
    addEventListener("hashchange", route);
    route();
  }
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && viewer && !onlyGame && !isTyping(event)) location.hash = "replays";
    else viewer?.press(event);
  });
}
