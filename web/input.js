/* global isTyping */
/* exported Input */

/**
 * What the mouse and keys ask for.
 * @typedef {object} Gestures
 * @property {(cell: Cell, isRight: boolean) => void} click
 * @property {(from: Cell, to: Cell, isRight: boolean) => void} drag Either end may be off the board.
 * @property {(key: string) => boolean} shortcut Runs the key's shortcut, and returns false if it has none.
 */

/** @type {Record<string, Cell>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowLeft: [0, -1], ArrowDown: [1, 0], ArrowRight: [0, 1] };
/** On a button with `data-repeats`, clicks that are further apart than this are no double click. */
const QUICKEST_REPEAT_MS = 200;
const [LEFT_BUTTON, RIGHT_BUTTON] = [0, 2];

/** Turns the browser's events into clicks, drags and shortcuts, and drops accidental repeats. */
class Input {
  isEnabled = true;
  #isClickSpent = false;
  #lastClickAt = 0;
  /** @type {{cell: Cell, isRight: boolean, hasMoved: boolean} | null} The mouse button or finger that is down. */
  #press = null;

  /**
   * @param {Board} board
   * @param {Gestures} gestures
   */
  constructor(board, gestures) {
    this.board = board;
    this.gestures = gestures;
    const { picture } = board;
    picture.setAttribute("tabindex", "0");
    picture.setAttribute("role", "application");
    picture.addEventListener("contextmenu", (event) => event.preventDefault());
    picture.addEventListener("pointerdown", (event) => this.#pointerDown(event));
    picture.addEventListener("pointermove", (event) => this.#pointerMove(event));
    // Mouse events have a click count, which pointer events lack. A tap sends mouse events too.
    picture.addEventListener("mouseup", () => this.#mouseUp());
    for (const type of /** @type {const} */ (["mousedown", "mouseup", "click"])) {
      addEventListener(type, (event) => this.#dropSpentClick(event), { capture: true });
    }
    addEventListener("click", (event) => this.#refocusBoard(event), { capture: true });
    addEventListener("keydown", (event) => this.#keyDown(event));
  }

  /** Ignores the rest of a double click, wherever it lands, because its first click has had its effect. */
  spendClick() {
    this.#isClickSpent = true;
  }

  /**
   * After a mouse click on a control, Enter and Space are for the game, and must not work that control again.
   * @param {MouseEvent} event
   */
  #refocusBoard({ detail: mouseClicks, target }) {
    const isOnControl = target instanceof Element && target.closest("button, summary");
    if (this.isEnabled && mouseClicks > 0 && isOnControl) this.board.picture.focus({ preventScroll: true });
  }

  /** @param {MouseEvent} event */
  #dropSpentClick(event) {
    if (event.type === "mousedown") {
      const repeats = event.target instanceof Element && event.target.closest("[data-repeats]");
      if (event.detail === 1 || (repeats && event.timeStamp - this.#lastClickAt > QUICKEST_REPEAT_MS)) this.#isClickSpent = false;
      this.#lastClickAt = event.timeStamp;
    }
    if (event.detail < 2 || !this.#isClickSpent) return;
    this.#press = null;
    event.stopPropagation();
    event.preventDefault();
  }

  /** @param {PointerEvent} event */
  #pointerDown(event) {
    const isPlain = event.isPrimary && !(event.ctrlKey || event.metaKey || event.altKey);
    this.#press = null;
    if (!isPlain || ![LEFT_BUTTON, RIGHT_BUTTON].includes(event.button)) return;
    this.#press = { cell: this.board.cellUnder(event), isRight: event.button === RIGHT_BUTTON, hasMoved: false };
    this.board.picture.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #pointerMove(event) {
    const [press, cell] = [this.#press, this.board.cellUnder(event)];
    if (!press || !event.buttons || String(cell) === String(press.cell)) return;
    this.gestures.drag(press.cell, cell, press.isRight);
    this.#press = { ...press, cell, hasMoved: true };
  }

  #mouseUp() {
    const press = this.#press;
    this.#press = null;
    if (press && !press.hasMoved && this.board.recording.isOnBoard(press.cell)) this.gestures.click(press.cell, press.isRight);
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    const { key, shiftKey, repeat } = event;
    const isClick = [" ", "Enter", "Delete", "Backspace"].includes(key);
    // A key that is held down counts once, also on a button that has the focus.
    if (repeat && isClick) event.preventDefault();
    if (!this.isEnabled || isTyping(event) || (repeat && !(key in ARROWS))) return;
    const { cursor } = this.board;
    if (key in ARROWS) {
      this.board.picture.focus({ preventScroll: true });
      this.board.moveCursor(ARROWS[key]);
      if (shiftKey && cursor && this.board.cursor) this.gestures.drag(cursor, this.board.cursor, false);
    } else if (!this.gestures.shortcut(key === "Escape" ? "esc" : key.toLowerCase())) {
      if (!isClick) return;
      if (cursor) this.gestures.click(cursor, key === "Delete" || key === "Backspace");
    }
    event.preventDefault();
  }
}
