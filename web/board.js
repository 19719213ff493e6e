/* global html, svg, count */
/* exported Board, colorOf, picture, spriteIcon */

const CELL = 100;
/** The smallest size of the coordinates on the screen. */
const AXIS_PIXELS = 11;

/** @type {WeakMap<Sprite, SVGGElement>} */
const parsedSprites = new WeakMap();

/**
 * @param {Art} art
 * @param {Piece} piece
 */
function drawPiece(art, [index, row, col]) {
  const sprite = art.sprites[index];
  let parsed = parsedSprites.get(sprite);
  if (!parsed) {
    parsed = svg("g");
    // A sprite is the referee's own markup, in which any text from a game is escaped.
    parsed.innerHTML = sprite.svg;
    parsedSprites.set(sprite, parsed);
  }
  const drawn = /** @type {SVGGElement} */ (parsed.cloneNode(true));
  drawn.setAttribute("transform", `translate(${col * CELL} ${row * CELL})`);
  return drawn;
}

/**
 * Draws pieces without a board, in the middle of a square at least `side` cells wide.
 * @param {Art} art
 * @param {Piece[]} pieces
 */
function picture(art, pieces, side = 1) {
  const ends = (/** @type {number} */ axis) =>
    pieces.flatMap((piece) => art.sprites[piece[0]].cells.map((cell) => piece[axis + 1] + cell[axis]));
  const [rows, cols] = [0, 1].map((axis) => 1 + Math.max(...ends(axis)));
  const size = Math.max(side, rows, cols);
  const viewBox = [(cols - size) / 2, (rows - size) / 2, size, size].map((cells) => cells * CELL).join(" ");
  const names = new Set(pieces.map(([sprite]) => art.sprites[sprite].name));
  const attributes = { class: "icon", viewBox, role: "img", "aria-label": [...names].join(", ") };
  return svg("svg", attributes, ...pieces.map((piece) => drawPiece(art, piece)));
}

/**
 * @param {Art} art
 * @param {number} sprite
 */
function spriteIcon(art, sprite, side = 1) {
  return picture(art, [[sprite, 0, 0]], side);
}

/**
 * A line round some cells, with a halo so that it shows on any colour.
 * @param {Cell[]} cells
 * @param {string} kind
 */
function outline(cells, kind) {
  const inside = new Set(cells.map(String));
  let d = "";
  for (const [row, col] of cells) {
    const [x, y] = [col * CELL, row * CELL];
    if (!inside.has(`${row - 1},${col}`)) d += `M${x} ${y}h${CELL}`;
    if (!inside.has(`${row + 1},${col}`)) d += `M${x} ${y + CELL}h${CELL}`;
    if (!inside.has(`${row},${col - 1}`)) d += `M${x} ${y}v${CELL}`;
    if (!inside.has(`${row},${col + 1}`)) d += `M${x + CELL} ${y}v${CELL}`;
  }
  return svg("g", { class: `mark ${kind}` }, svg("path", { class: "halo", d }), svg("path", { d }));
}

/**
 * @param {Cell[]} cells
 * @param {string} kind
 */
function shade(cells, kind) {
  const d = cells.map(([row, col]) => `M${col * CELL} ${row * CELL}h${CELL}v${CELL}h-${CELL}z`).join("");
  return svg("path", { class: kind, d });
}

/**
 * The CSS that gives an element a mark's colour.
 * @param {Mark} mark
 */
function colorOf({ color = "" }) {
  return CSS.supports("color", color) ? `--mark:${color}` : "";
}

/**
 * Hides some of an axis's evenly spaced labels, if that is needed to give each of the others its room.
 * @param {Element[]} labels
 * @param {"x" | "y"} along
 * @param {number} room
 */
function thinOut(labels, along, room) {
  const [first, second = Infinity] = labels.map((label) => Number(label.getAttribute(along)));
  const stride = Math.max(1, Math.ceil(room / (second - first)));
  labels.forEach((label, index) => label.setAttribute("visibility", index % stride === 0 ? "visible" : "hidden"));
}

/** A recording's board at one position, with a cursor that says what a cell holds. */
class Board {
  /** @type {Cell | null} */
  cursor = null;
  /** @type {((cell: Cell | null) => void)[]} Listeners that are called when the cursor moves. */
  onCursor = [];
  #position = -1;
  /** @type {Art | null} The art whose backdrop is drawn. */
  #art = null;
  /** @type {Map<Stay, SVGGElement>} */
  #shown = new Map();
  #backdrop = svg("g");
  #cutOff = svg("g");
  #botMarks = svg("g", { class: "bot-marks" });
  #pieces = svg("g", { class: "pieces" });
  #marks = svg("g");
  #sketch = svg("g");
  #cursorMark = svg("g");
  #readout = html("p", { class: "readout" });

  /** @param {Recording} recording */
  constructor(recording) {
    this.recording = recording;
    const { art } = recording;
    const attributes = { class: "board", role: "img", "aria-label": `The ${art.title} board` };
    const layers = [this.#backdrop, this.#cutOff, this.#pieces, this.#botMarks, this.#marks, this.#sketch, this.#cursorMark];
    this.picture = svg("svg", attributes, ...layers);
    // Fitting can change the picture's height, which the observer's own callback must not do.
    new ResizeObserver(() => requestAnimationFrame(() => this.#fit())).observe(this.picture);
    const keys = art.look.legend.map(([sprite, caption]) => html("li", {}, spriteIcon(art, sprite), caption));
    this.legend = html("ul", { class: "legend", "aria-label": "Legend" }, ...keys);
    this.element = html("div", { class: "stage card" }, this.picture, this.#readout);
    for (const type of /** @type {const} */ (["pointermove", "pointerdown"])) {
      this.picture.addEventListener(type, (event) => {
        const cell = this.cellUnder(event);
        this.pointAt(recording.isOnBoard(cell) ? cell : null);
      });
    }
    // Lifting a finger also fires `pointerleave`, but the tapped cell should stay selected.
    this.picture.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || this.pointAt(null));
  }

  /** @param {number} position */
  show(position) {
    if (position === this.#position) return;
    const { art, stays, frames } = this.recording;
    const isStep = position === this.#position + 1;
    this.#position = position;
    if (art !== this.#art) this.#backdrop.innerHTML = art.backdrop;
    this.#art = art;
    this.#fit();
    for (const stay of stays) {
      const isOn = stay.from <= position && position < stay.until;
      if (isOn === this.#shown.has(stay)) continue;
      if (isOn) {
        const drawn = drawPiece(art, stay.piece);
        drawn.classList.toggle("fresh", isStep);
        this.#pieces.append(drawn);
        this.#shown.set(stay, drawn);
      } else {
        this.#shown.get(stay)?.remove();
        this.#shown.delete(stay);
      }
    }
    const { laid = [], removed = [], overlay = [], marks = [], refused } = frames[position];
    this.#cutOff.replaceChildren(shade(this.recording.cutOffAt(position), "cut-off"));
    this.#botMarks.replaceChildren(...marks.map((mark) => this.#drawBotMark(mark)));
    this.#pieces.classList.toggle("veiled", refused?.illegal ?? false);
    this.#marks.replaceChildren(
      ...overlay.map((piece) => drawPiece(art, piece)),
      this.outlinePieces([...laid, ...removed], "last"),
      ...(refused ? [this.drawPieces(refused.tried, "tried"), this.drawFault(refused)] : []),
    );
    this.#describeCursor();
  }

  /**
   * Draws what a person is planning, over the board.
   * @param {SVGElement[]} drawings
   */
  sketch(...drawings) {
    this.#sketch.replaceChildren(...drawings);
  }

  /**
   * @param {Piece[]} pieces
   * @param {string} kind
   */
  drawPieces(pieces, kind) {
    const drawn = pieces.map((piece) => drawPiece(this.recording.art, piece));
    return svg("g", { class: kind }, ...drawn, this.outlinePieces(pieces, kind));
  }

  /**
   * @param {Piece[]} pieces
   * @param {string} kind
   */
  outlinePieces(pieces, kind) {
    return outline(pieces.flatMap((piece) => this.recording.cellsOf(piece)), kind);
  }

  /**
   * A cross on each cell at fault.
   * @param {Attempt} attempt
   */
  drawFault({ at_fault: cells }) {
    const d = cells.map(([row, col]) => `M${col * CELL + 28} ${row * CELL + 28}l44 44m0-44l-44 44`).join("");
    return svg("g", { class: "mark fault" }, svg("path", { class: "halo", d }), svg("path", { d }));
  }

  /** @param {Cell | null} cell */
  pointAt(cell) {
    if (String(cell) === String(this.cursor)) return;
    this.cursor = cell;
    this.#cursorMark.replaceChildren(outline(cell ? [cell] : [], "cursor"));
    this.#describeCursor();
    this.onCursor.forEach((tell) => tell(cell));
  }

  /** @param {Cell} step */
  moveCursor([down, right]) {
    const { rows, cols } = this.recording.art.look;
    const [row, col] = this.cursor ?? [Math.floor(rows / 2), Math.floor(cols / 2)];
    this.#readout.setAttribute("aria-live", "polite");
    this.pointAt([Math.max(0, Math.min(rows - 1, row + down)), Math.max(0, Math.min(cols - 1, col + right))]);
    this.#cursorMark.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {PointerEvent} event
   * @returns {Cell} The cell may be off the board.
   */
  cellUnder({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.picture.getScreenCTM()?.inverse());
    return [Math.floor(y / CELL), Math.floor(x / CELL)];
  }

  /** @param {Mark} mark */
  #drawBotMark(mark) {
    const cells = mark.cells.filter((cell) => this.recording.isOnBoard(cell));
    return svg("g", { style: colorOf(mark) }, svg("title", {}, mark.label ?? ""), shade(cells, "wash"), outline(cells, "own"));
  }

  /** Enlarges the coordinates if the board is too small to read them, and gives the extra margin that they then need. */
  #fitAxis() {
    const axis = this.#backdrop.querySelector(".axis");
    const { width, height } = this.picture.getBoundingClientRect();
    if (!(axis instanceof SVGElement) || !width || !height) return 0;
    const { rows, cols, margin } = this.recording.art.look;
    axis.style.fontSize = "";
    const usual = parseFloat(getComputedStyle(axis).fontSize);
    // The enlarged margins take up to this many pixels from the board.
    const lost = 2 * AXIS_PIXELS;
    const unitsPerPixel = Math.max((cols * CELL + 2 * margin) / (width - lost), (rows * CELL + 2 * margin) / (height - lost));
    const growth = Math.max(0, Math.ceil(AXIS_PIXELS * unitsPerPixel - usual));
    axis.style.fontSize = `${usual + growth}px`;
    axis.style.setProperty("--shift", `${-0.6 * growth}px`);
    thinOut([...axis.querySelectorAll('[y^="-"]')], "x", 0.65 * (usual + growth) * (String(cols - 1).length + 0.5));
    thinOut([...axis.querySelectorAll('[x^="-"]')], "y", 1.2 * (usual + growth));
    return 1.15 * growth;
  }

  /** Sets the view box, with room for a cell beyond its edge if any move was tried there. */
  #fit() {
    const { art, frames } = this.recording;
    const isTriedOutside = frames.some(({ refused }) => refused?.at_fault.some((cell) => !this.recording.isOnBoard(cell)));
    const margin = Math.max(art.look.margin + this.#fitAxis(), isTriedOutside ? 1.1 * CELL : 0);
    const size = [art.look.cols, art.look.rows].map((cells) => cells * CELL + 2 * margin);
    this.picture.setAttribute("viewBox", [-margin, -margin, ...size].join(" "));
  }

  #describeCursor() {
    const hasEarnings = this.recording.art.look.earnings.length > 0;
    if (!this.cursor) {
      const hint = `Point at a cell to see what it ${hasEarnings ? "earned" : "holds"}.`;
      this.#readout.replaceChildren(html("span", { class: "quiet" }, hint));
      return;
    }
    const { art } = this.recording;
    const stay = this.recording.stayAt(this.cursor, this.#position);
    const isAtCursor = (/** @type {Cell} */ cell) => String(cell) === String(this.cursor);
    let text = this.recording.cutOffAt(this.#position).some(isAtCursor) ? "Empty, and no road can reach it" : "Empty";
    if (stay) {
      const [sprite, , , ...earned] = stay.piece;
      const total = earned.reduce((sum, points) => sum + points, 0);
      const parts = this.recording.earningsOf(stay.piece);
      const when = stay.laidOn > 0 ? `, turn ${stay.laidOn}` : "";
      text = `${art.sprites[sprite].name}${when}${hasEarnings ? `: ${count(total, "point")}` : ""}`;
      if (parts.length > 1) text += ` (${parts.join(", ")})`;
    }
    const { marks = [] } = this.recording.frames[this.#position];
    const labels = marks.flatMap(({ cells, label }) => (label && cells.some(isAtCursor) ? [` · ${label}`] : []));
    const marked = html("span", { class: "bot-marks" }, ...labels);
    this.#readout.replaceChildren(html("b", {}, this.recording.where(this.cursor)), " ", text, marked);
  }
}
