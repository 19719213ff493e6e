/* global html, isTyping, keyList, refusalNotice */
/* exported Desk, playByHand */

/**
 * A game's controls. Each game's folder has a script that makes them.
 * @typedef {object} Controls
 * @property {(offer: number[]) => void} newTurn
 * @property {(cell: Cell | null) => void} draw Sketches the move so far, given the cursor.
 * @property {(cell: Cell, isOther: boolean) => void} click `isOther` for the right button.
 * @property {(cell: Cell, from: Cell) => void} [drag]
 */

/** @type {Record<string, Cell>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowLeft: [0, -1], ArrowDown: [1, 0], ArrowRight: [0, 1] };

/** @param {(desk: Desk) => Controls} makeControls */
function playByHand(makeControls) {
  Desk.makeControls = makeControls;
}

/** Where a person plays: it turns the mouse and keys into calls of a game's controls. */
class Desk {
  /** @type {(desk: Desk) => Controls} */
  static makeControls;
  /** @type {Attempt | null} Why the referee sent the last try back. */
  refusal = null;
  /** The turn that awaits a move, or 0. */
  #turn = 0;
  #lastTurn = 0;
  #isOpen = true;
  /** @type {Map<string, () => void>} */
  #shortcuts = new Map();
  /** @type {(() => unknown)[]} Input that came while the referee was judging. */
  #waiting = [];
  #verdict = html("div", { role: "alert" });

  /**
   * @param {Seat} seat
   * @param {(turn: number, move: object) => Promise<Attempt | null>} send
   */
  constructor(seat, send) {
    this.seat = seat;
    this.board = seat.board;
    this.art = seat.recording.art;
    this.send = send;
    this.controls = Desk.makeControls(this);
    seat.desk.hidden = false;

    const { picture } = this.board;
    picture.setAttribute("tabindex", "0");
    picture.setAttribute("role", "application");
    picture.addEventListener("contextmenu", (event) => event.preventDefault());
    /** @type {Cell | null} */
    let held = null;
    picture.addEventListener("pointerdown", ({ button }) => {
      held = this.board.cursor;
      this.#atCursor((cell) => this.controls.click(cell, button === 2));
    });
    picture.addEventListener("pointermove", ({ buttons }) => {
      const from = buttons ? held : null;
      held = from && (this.board.cursor ?? from);
      this.#atCursor((cell) => from && this.controls.drag?.(cell, from));
    });
    addEventListener("keydown", (event) => this.#press(event));
  }

  /** Starts the next turn if the referee has dealt it, or clears the desk at the end. */
  refresh() {
    const { offers, turns, ending } = this.seat.recording;
    if (ending) {
      this.close();
    } else if (offers.length > Math.max(turns, this.#lastTurn)) {
      this.#turn = this.#lastTurn = offers.length;
      this.#refuse(null);
      this.controls.newTurn(offers[turns]);
    }
    this.#catchUp();
  }

  close() {
    this.#isOpen = false;
    this.seat.desk.hidden = true;
    this.board.sketch();
  }

  /**
   * Sends the referee a move, as the protocol has it.
   * @param {object} move
   */
  async play(move) {
    const turn = this.#turn;
    this.#turn = 0;
    const refusal = await this.send(turn, move);
    if (refusal) {
      this.#turn = turn;
      this.#refuse(refusal);
      this.#catchUp();
    }
  }

  /**
   * A button, which `key` presses too.
   * @param {string} label
   * @param {string} key
   * @param {() => void} act
   * @param {Node[]} icons
   */
  button(label, key, act, ...icons) {
    const hint = html("kbd", { "aria-hidden": "true" }, key);
    const button = html("button", { type: "button", "aria-label": label, "aria-keyshortcuts": key });
    button.append(...icons, label, hint);
    button.addEventListener("click", ({ detail: mouseClicks }) => {
      this.#take(act);
      // Otherwise Enter and Space would press the button again.
      if (mouseClicks > 0) this.board.picture.focus({ preventScroll: true });
    });
    this.#shortcuts.set(key.toLowerCase(), act);
    return button;
  }

  /**
   * @param {HTMLElement[][]} rows Rows of buttons.
   * @param {string} advice
   * @param {[string, string][]} keys
   */
  lay(rows, advice, keys) {
    const tools = rows.map((buttons) => html("div", { class: "tools" }, ...buttons));
    const help = [html("p", { class: "quiet" }, advice), keyList([["← ↑ ↓ →", "move"], ...keys])];
    this.seat.desk.append(...tools, this.#verdict, ...help);
  }

  /** @param {Attempt | null} refusal */
  #refuse(refusal) {
    this.refusal = refusal;
    this.#verdict.replaceChildren(...(refusal ? [refusalNotice("Not allowed, try again", refusal)] : []));
  }

  #catchUp() {
    while (this.#isOpen && this.#turn > 0 && this.#waiting.length > 0) this.#waiting.shift()?.();
    if (this.#isOpen && this.#lastTurn > 0) this.controls.draw(this.board.cursor);
  }

  /** @param {() => unknown} act Is done as soon as a move is wanted. */
  #take(act) {
    if (this.#isOpen) this.#waiting.push(act);
    this.#catchUp();
  }

  /** @param {(cell: Cell) => unknown} act */
  #atCursor(act) {
    const { cursor } = this.board;
    this.#take(() => cursor && act(cursor));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (!this.#isOpen || isTyping(event)) return;
    const { key, shiftKey } = event;
    const shortcut = this.#shortcuts.get(key === "Escape" ? "esc" : key.toLowerCase());
    if (key in ARROWS) {
      this.board.picture.focus({ preventScroll: true });
      const from = this.board.cursor;
      this.board.moveCursor(ARROWS[key]);
      this.#atCursor((cell) => shiftKey && from && this.controls.drag?.(cell, from));
    } else if (shortcut) {
      // A key that is held down must not run ahead of the game.
      if (!event.repeat || this.#turn > 0) this.#take(shortcut);
    } else if ([" ", "Enter", "Delete", "Backspace"].includes(key)) {
      this.#atCursor((cell) => this.controls.click(cell, key === "Delete" || key === "Backspace"));
    } else {
      return;
    }
    event.preventDefault();
  }
}
