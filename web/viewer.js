/* global html, svg, button, isTyping, Seat, Timeline */
/* exported Viewer, keyList */

const SPEEDS = [0.25, 0.5, 1, 2, 4, 16];
const ICONS = {
  first: "M4 4h2v12H4zM17 4v12L7 10z",
  back: "M13 4l1.5 1.5L10 10l4.5 4.5L13 16l-6-6z",
  play: "M6 3l11 7-11 7z",
  pause: "M5 4h4v12H5zM11 4h4v12h-4z",
  forward: "M7 4L5.5 5.5L10 10l-4.5 4.5L7 16l6-6z",
  last: "M14 4h2v12h-2zM3 4v12l10-6z",
};
/** @type {Record<string, Cell>} */
const CURSOR_KEYS = { w: [-1, 0], a: [0, -1], s: [1, 0], d: [0, 1] };

/** @param {[keys: string, meaning: string][]} entries */
function keyList(entries) {
  const items = entries.map(([keys, meaning]) =>
    html("li", {}, ...keys.split(" ").map((key) => html("kbd", {}, key)), ` ${meaning}`),
  );
  return html("ul", { class: "keys", "aria-label": "Keys" }, ...items);
}

/**
 * @param {string} label
 * @param {string} icon
 * @param {() => void} act
 */
function iconButton(label, icon, act) {
  const picture = svg("svg", { viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: icon }));
  const element = button("", act);
  element.title = element.ariaLabel = label;
  element.append(picture);
  return element;
}

/**
 * A check box that shows or hides a layer of the board. viewer.css does the hiding.
 * @param {string} layer
 * @param {string} label
 */
function layerSwitch(layer, label) {
  return html("label", { hidden: "" }, html("input", { type: "checkbox", name: layer, checked: "" }), label);
}

/** Shows one game, or two side by side, with playback controls. */
class Viewer {
  position = 0;
  /** The state of a live game, such as "Your move". */
  status = html("span", { class: "status", role: "status" });
  #isByHand = false;
  #timer = 0;
  #counter = html("output", { class: "counter", "aria-live": "off" });
  #speed = html("select", { "aria-label": "Speed" }, ...SPEEDS.map((speed) => new Option(`${speed}×`)));
  #playButton = iconButton("Play", ICONS.play, () => this.#togglePlay());
  #marksSwitch = layerSwitch("marks", "The bot's marks");
  #cutOffSwitch = layerSwitch("cut-off", "Land that no road can reach");
  #footer = html("footer", { class: "transport card" });

  /** @param {Recording[]} recordings */
  constructor(recordings) {
    this.recordings = recordings;
    this.seats = recordings.map((recording, index) => new Seat(recording, index));
    for (const { board } of this.seats) {
      board.onCursor.push((cell) => this.seats.forEach((seat) => seat.board.pointAt(cell)));
    }
    this.timeline = new Timeline(recordings, (position) => this.seek(position));
    this.#speed.selectedIndex = SPEEDS.indexOf(1);
    this.#speed.addEventListener("change", () => this.#changeSpeed(0));
    this.#playButton.className = "primary";
    const buttons = html(
      "div",
      { class: "buttons" },
      iconButton("First turn", ICONS.first, () => this.seek(0)),
      iconButton("Step back", ICONS.back, () => this.seek(this.position - 1)),
      this.#playButton,
      iconButton("Step forward", ICONS.forward, () => this.seek(this.position + 1)),
      iconButton("Last turn", ICONS.last, () => this.seek(this.turns)),
    );
    const keys = keyList([
      ["Space", "play or pause"],
      ["← →", "step"],
      ["Shift", "by ten"],
      ["Home End", "first, last"],
      ["− +", "speed"],
      ["W A S D", "look at a cell"],
    ]);
    const layers = html("div", { class: "layers" }, this.#marksSwitch, this.#cutOffSwitch);
    const controls = html("div", { class: "controls" }, buttons, this.#counter, this.#speed, layers);
    this.#footer.append(controls, this.timeline.element, keys);
    const seats = html("div", { class: "seats" }, ...this.seats.map((seat) => seat.element));
    const layout = recordings.length > 1 ? "viewer pair" : "viewer";
    this.header = this.#makeHeader();
    this.element = html("div", { class: layout }, this.header, seats, this.#footer);
    this.#changeSpeed(0);
    this.refresh();
  }

  get turns() {
    return Math.max(...this.recordings.map(({ turns }) => turns));
  }

  /**
   * While a person plays, the page stays on the latest turn and the keys are the game's.
   * @param {boolean} isByHand
   */
  setByHand(isByHand) {
    this.#isByHand = this.#footer.hidden = isByHand;
    this.element.classList.toggle("by-hand", isByHand);
    this.seek(this.turns);
  }

  /** Redraws after events have been added to the recordings. */
  refresh() {
    const frames = this.recordings.flatMap((recording) => recording.frames);
    this.#marksSwitch.hidden = !frames.some((frame) => frame.marks);
    this.#cutOffSwitch.hidden = !frames.some((frame) => frame.cut_off);
    this.timeline.plot(this.turns);
    this.#show(this.#isByHand ? this.turns : this.position);
  }

  /** @param {number} position */
  seek(position) {
    this.setPlaying(false);
    this.#show(position);
  }

  /** @param {boolean} isPlaying */
  setPlaying(isPlaying) {
    clearInterval(this.#timer);
    this.#timer = 0;
    if (isPlaying) {
      // No screen shows more than about 60 pictures a second, so a fast replay takes longer steps.
      const stride = Math.ceil(this.#pace / 50);
      this.#timer = setInterval(() => this.#advance(stride), (1000 * stride) / this.#pace);
    }
    const label = isPlaying ? "Pause" : "Play";
    this.#playButton.title = this.#playButton.ariaLabel = label;
    this.#playButton.querySelector("path")?.setAttribute("d", isPlaying ? ICONS.pause : ICONS.play);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.key === " " && event.target instanceof Element && event.target.matches(".layers input")) return;
    // Space plays and pauses even when another button has the focus. Enter still presses a button.
    if (this.#isByHand || (isTyping(event) && event.key !== " ")) return;
    const stride = event.shiftKey ? 10 : 1;
    const cursorStep = CURSOR_KEYS[event.key.toLowerCase()];
    /** @type {Record<string, () => void>} */
    const actions = {
      " ": () => event.repeat || this.#togglePlay(),
      ArrowLeft: () => this.seek(this.position - stride),
      ArrowRight: () => this.seek(this.position + stride),
      Home: () => this.seek(0),
      End: () => this.seek(this.turns),
      "-": () => this.#changeSpeed(-1),
      "+": () => this.#changeSpeed(1),
      "=": () => this.#changeSpeed(1),
    };
    if (cursorStep) this.seats[0].board.moveCursor(cursorStep);
    else if (event.key in actions) actions[event.key]();
    else return;
    event.preventDefault();
  }

  /** Turns a second. */
  get #pace() {
    return this.recordings[0].art.look.pace * SPEEDS[this.#speed.selectedIndex];
  }

  #makeHeader() {
    const facts = /** @type {const} */ (["generator", "seed", "rules"]).map((fact) => {
      const values = new Set(this.recordings.map(({ heading }) => heading[fact]));
      return html("li", {}, `${fact} `, html("bdi", {}, [...values].join(" / ")));
    });
    const title = html("h1", {}, this.recordings[0].art.title);
    return html("header", { class: "masthead" }, title, html("ul", { class: "facts" }, ...facts), this.status);
  }

  /** @param {number} position */
  #show(position) {
    this.position = Math.max(0, Math.min(this.turns, position));
    this.seats.forEach((seat) => seat.show(this.position, this.#isByHand));
    this.timeline.show(this.position);
    this.#counter.value = `Turn ${this.position} of ${this.turns}`;
  }

  get #isAtEnd() {
    return this.position === this.turns && this.recordings.every(({ ending }) => ending);
  }

  /** @param {number} stride */
  #advance(stride) {
    if (this.position < this.turns) this.#show(this.position + stride);
    if (this.#isAtEnd) this.setPlaying(false);
  }

  #togglePlay() {
    if (!this.#timer && this.#isAtEnd) this.#show(0);
    this.setPlaying(!this.#timer);
  }

  /** @param {number} change */
  #changeSpeed(change) {
    this.#speed.selectedIndex = Math.max(0, Math.min(SPEEDS.length - 1, this.#speed.selectedIndex + change));
    this.element.style.setProperty("--beat", `${1 / this.#pace}s`);
    this.setPlaying(this.#timer !== 0);
  }
}
