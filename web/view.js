/* global byId, embedded, Recording, Viewer */

// The page that `tilejudge view` writes.
{
  /** @type {Art} */
  const art = embedded("art");
  /** @type {Replay[]} */
  const replays = embedded("replays");
  const viewer = new Viewer(replays.map((replay) => new Recording(art, replay)));
  viewer.seek(viewer.turns);
  byId("viewer").replaceChildren(viewer.element);
  addEventListener("keydown", (event) => viewer.press(event));
}
