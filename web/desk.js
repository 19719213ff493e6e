/* global html, button, keyList, notice, Input */
/* exported Desk, playByHand */

/**
 * @typedef {{action: string} & Record<string, any>} Move As the protocol has it.
 * @typedef {Frame & {points: number}} Preview The referee's verdict on a move that is only planned.
 * @typedef {{bot: string, move: Move, preview: Preview}} Hint
 */

/**
 * A game's controls, which are defined in games/GAME/controls.js.
 * @typedef {object} Controls
 * @property {(offer: number[]) => void} newTurn
 * @property {(cursor: Cell | null) => void} draw Sketches the move so far.
 * @property {(hint: Hint) => void} showHint
 * @property {Gestures["click"]} click
 * @property {Gestures["drag"]} [drag]
 */

/** If the next turn takes longer than this, queued input is dropped: the user was reacting to a page that seemed stuck. */
const LONGEST_WAIT_MS = 1000;

/** @param {(desk: Desk) => Controls} makeControls */
function playByHand(makeControls) {
  Desk.makeControls = makeControls;
}

/** The panel for playing by hand. It passes input to the game's controls, and their moves to the referee. */
class Desk {
  /** @type {(desk: Desk) => Controls} */
  static makeControls;
  /** Where the controls say what a move would do, or why it was refused. */
  verdict = html("div", { class: "verdict", "aria-live": "polite" });
  #hint = html("div", { class: "hint", "aria-live": "polite" });
  #turn = 0;
  /** @type {number | null} When the last move was sent; null once the next turn has arrived. */
  #sentAt = null;
  /** @type {(() => unknown)[]} Input that is queued until the next turn arrives. */
  #waiting = [];
  #lastGesture = "";
  /** @type {Map<string, () => void>} */
  #shortcuts = new Map();
  /** @type {{of: string, preview: Preview | null}} */
  #checked = { of: "", preview: null };
  #isChecking = false;

  /**
   * @param {Seat} seat
   * @param {Connection} connection
   */
  constructor(seat, connection) {
    this.seat = seat;
    this.board = seat.board;
    this.connection = connection;
    this.controls = Desk.makeControls(this);
    this.input = new Input(this.board, {
      click: (cell, isRight) => this.#take(`${cell} ${isRight}`, () => this.controls.click(cell, isRight)),
      drag: (from, to, isRight) => this.#take(`${from} ${to}`, () => this.controls.drag?.(from, to, isRight)),
      shortcut: (key) => {
        this.#shortcuts.get(key)?.();
        return this.#shortcuts.has(key);
      },
    });
    this.board.onCursor.push(() => this.#catchUp());
    seat.desk.hidden = false;
  }

  /** Starts the next turn, if the referee has dealt it. */
  refresh() {
    const { offers, turns, ending } = this.seat.recording;
    if (ending || offers.length <= Math.max(turns, this.#turn)) return;
    this.#turn = offers.length;
    this.#checked = { of: "", preview: null };
    // Where the page scrolls, a desk that shrank would move its buttons from under a finger.
    if (scrollY > 0) this.seat.desk.style.minHeight = `${this.seat.desk.offsetHeight}px`;
    this.#hint.replaceChildren();
    // Another tab may have moved while this tab was showing a confirmation dialog.
    document.querySelector("dialog")?.close();
    this.#resume();
    this.controls.newTurn(offers[turns]);
    this.#catchUp();
  }

  close() {
    this.input.isEnabled = false;
    this.seat.desk.hidden = true;
    this.board.sketch();
    document.querySelector("dialog")?.close();
  }

  /** @param {Move} move */
  async play(move) {
    const turn = this.#turn;
    this.#sentAt = performance.now();
    this.input.spendClick();
    const isRefused = await this.connection.command("move", turn, move);
    if (!isRefused || turn !== this.#turn) return;
    this.#resume();
    this.#catchUp();
  }

  /**
   * Asks the referee to judge a planned move. Until the answer arrives, this returns the previous answer
   * and marks the verdict as out of date. The controls are drawn again when it arrives.
   * @param {Move} move
   */
  preview(move) {
    const [of, turn] = [JSON.stringify(move), this.#turn];
    this.verdict.ariaBusy = String(of !== this.#checked.of);
    if (of !== this.#checked.of && !this.#isChecking) {
      this.#isChecking = true;
      this.connection.command("check", turn, move).then((preview) => {
        this.#isChecking = false;
        if (turn === this.#turn) this.#checked = { of, preview };
        this.#catchUp();
      });
    }
    return this.#checked.preview;
  }

  /**
   * Asks before doing something that ends the game.
   * @param {string} question
   * @param {string} label
   * @param {() => void} act
   */
  confirm(question, label, act) {
    const dialog = html("dialog", { class: "card", "aria-label": question }, html("p", {}, question));
    const agree = () => {
      dialog.close();
      act();
    };
    dialog.append(html("div", { class: "tools" }, button("Keep playing", () => dialog.close()), button(label, agree)));
    dialog.addEventListener("click", () => this.input.spendClick());
    dialog.addEventListener("close", () => dialog.remove());
    this.#waiting = [];
    this.input.spendClick();
    document.body.append(dialog);
    dialog.showModal();
  }

  /**
   * A button with `key` as its keyboard shortcut. Set its `data-repeats` if people press it several times in a row.
   * @param {string} label
   * @param {string} key
   * @param {() => void} act
   * @param {Node[]} icons
   */
  button(label, key, act, ...icons) {
    const press = () => this.#take(key, act, "repeats" in element.dataset);
    const element = html("button", { type: "button", "aria-label": label, "aria-keyshortcuts": key });
    element.append(...icons, label, html("kbd", { "aria-hidden": "true" }, key));
    element.addEventListener("click", press);
    this.#shortcuts.set(key.toLowerCase(), press);
    return element;
  }

  /**
   * Lays out a game's buttons, followed by Hint and Give up.
   * @param {HTMLElement[]} buttons
   * @param {string} advice
   * @param {[string, string][]} keys
   */
  lay(buttons, advice, keys) {
    const giveUp = () => this.connection.command("give-up", this.#turn);
    const question = "Give up? The game ends here, and your moves and score are kept.";
    const common = [
      this.button("Hint", "H", () => this.#askForHint()),
      this.button("Give up", "G", () => this.confirm(question, "End the game", giveUp)),
    ];
    const help = [html("p", { class: "quiet" }, advice), keyList([["← ↑ ↓ →", "move"], ...keys])];
    this.seat.desk.append(html("div", { class: "tools" }, ...buttons, ...common), this.verdict, this.#hint, ...help);
  }

  async #askForHint() {
    const turn = this.#turn;
    this.#hint.replaceChildren(notice("", "Hint", "", "Thinking…"));
    /** @type {Hint | null} */
    const hint = await this.connection.command("hint", turn);
    if (!hint || turn !== this.#turn) return;
    const text = `${hint.bot} would ${hint.move.action}${this.seat.recording.placeOf(hint.preview)}.`;
    this.#hint.replaceChildren(notice("", "Hint", "", `${text} The log will note that you asked.`));
    this.#hint.append(button("Play the hint", () => this.#take("hint", () => turn === this.#turn && this.play(hint.move))));
    this.#hint.scrollIntoView({ block: "nearest" });
    this.controls.showHint(hint);
    this.#catchUp();
  }

  #resume() {
    if (performance.now() - (this.#sentAt ?? 0) > LONGEST_WAIT_MS) this.#waiting = [];
    this.#sentAt = null;
  }

  #catchUp() {
    const isReady = () => this.input.isEnabled && this.#turn > 0 && this.#sentAt === null;
    while (isReady() && this.#waiting.length > 0) this.#waiting.shift()?.();
    if (isReady()) this.controls.draw(this.board.cursor);
  }

  /**
   * Runs `act` now, or when the next turn arrives. A gesture that is repeated while its move is being sent is dropped.
   * @param {string} gesture
   * @param {() => unknown} act
   * @param {boolean} repeats Whether a repeat is meant, and so is kept.
   */
  #take(gesture, act, repeats = false) {
    if (repeats || this.#sentAt === null || gesture !== this.#lastGesture) this.#waiting.push(act);
    this.#lastGesture = gesture;
    this.#catchUp();
  }
}
