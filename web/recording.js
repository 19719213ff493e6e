/* exported Recording */

/**
 * What the referee sends: see src/games/scene.rs and src/reports/recording.rs.
 * @typedef {[row: number, col: number]} Cell
 * @typedef {[sprite: number, row: number, col: number, ...earned: number[]]} Piece
 * @typedef {{name: string, svg: string, cells: Cell[], tally: number | null, turned?: number}} Sprite
 * @typedef {{rows: number, cols: number, margin: number, coordinates: string, offer: string, ground: string,
 *   gauge: string, earnings: string[], tally: string[], legend: [number, string][],
 *   endings: [string, string][], pace: number}} Look
 * @typedef {{title: string, look: Look, sprites: Sprite[], backdrop: string}} Art
 * @typedef {{rule: string, message: string, illegal: boolean, tried: Piece[], at_fault: Cell[]}} Attempt
 * @typedef {{cells: Cell[], color?: string, label?: string}} Mark
 * @typedef {{verb: string, score: number, us?: number, refused?: Attempt,
 *   note?: string, metrics?: Record<string, number>, marks?: Mark[], cut_off?: Cell[],
 *   program?: {view: string, move: string, art: Art | null},
 *   laid?: Piece[], removed?: Piece[], changed?: Piece[], overlay?: Piece[], gauge?: number[]}} Frame
 * @typedef {{status: string, reason: string, message: string, us: number}} Ending
 * @typedef {number[] | Frame | Ending | {output: string[]}} GameEvent An offer's sprites, a turn, the end,
 *   or what a faulted bot wrote.
 * @typedef {{bot: string, generator: string, seed: string, rules: string}} Heading
 * @typedef {{heading: Heading, events: GameEvent[]}} Replay
 */

/**
 * A piece's stay on the board, from one position until another.
 * @typedef {{piece: Piece, from: number, until: number, laidOn: number}} Stay
 */

/** One game so far. Position `n` is the board after `n` turns. */
class Recording {
  /** @type {(Frame & {tally: number[], gauge: number[]})[]} By position. */
  frames = [];
  /** @type {number[][]} What was on offer at each position, for the next turn. */
  offers = [];
  /** @type {Stay[]} */
  stays = [];
  /** @type {Ending | null} */
  ending = null;
  /** @type {string[]} The end of a faulted bot's stderr, or its compiler's output. */
  output = [];
  /** @type {Map<string, number[]>} Each of the bot's metrics, by position. A turn without it is a hole. */
  metrics = new Map();
  /** @type {Map<string, Stay[]>} */
  #staysByCell = new Map();

  /**
   * @param {Art} art
   * @param {Replay} replay
   */
  constructor(art, { heading, events }) {
    this.art = art;
    this.heading = heading;
    events.forEach((event) => this.add(event));
  }

  get turns() {
    return this.frames.length - 1;
  }

  /** @param {GameEvent} event */
  add(event) {
    if (Array.isArray(event)) this.offers.push(event);
    else if ("status" in event) this.#addEnding(event);
    else if ("output" in event) this.output = event.output;
    else this.#addFrame(event);
  }

  /**
   * @param {Piece} piece
   * @returns {Cell[]}
   */
  cellsOf([sprite, row, col]) {
    return this.art.sprites[sprite].cells.map(([down, right]) => [row + down, col + right]);
  }

  /**
   * @param {Cell} cell
   * @param {number} position
   */
  stayAt(cell, position) {
    const stays = this.#staysByCell.get(String(cell));
    return stays?.findLast(({ from, until }) => from <= position && position < until);
  }

  /**
   * The empty cells that are out of reach for good.
   * @param {number} position
   */
  cutOffAt(position) {
    const cells = this.frames.slice(0, position + 1).flatMap((frame) => frame.cut_off ?? []);
    return cells.filter((cell) => !this.stayAt(cell, position));
  }

  /**
   * A cell as the game writes it.
   * @param {Cell} cell
   */
  where([row, col]) {
    return this.art.look.coordinates.replace("{row}", String(row)).replace("{col}", String(col));
  }

  /**
   * Where a move was made, as in " at [3,4]", or nothing if it has no place.
   * @param {Frame} frame
   */
  placeOf({ laid, removed }) {
    const piece = laid?.[0] ?? removed?.[0];
    return piece ? ` at ${this.where(this.cellsOf(piece)[0])}` : "";
  }

  /**
   * What a piece earned, as in "2 for a pond".
   * @param {Piece} piece
   */
  earningsOf([, , , ...earned]) {
    return earned.flatMap((points, index) => (points ? [`${points} ${this.art.look.earnings[index]}`] : []));
  }

  /** @param {Cell} cell */
  isOnBoard([row, col]) {
    return row >= 0 && row < this.art.look.rows && col >= 0 && col < this.art.look.cols;
  }

  /** @param {Ending} ending */
  #addEnding(ending) {
    this.ending = ending;
    // A turn that the bot failed to answer gets a position, so that the fault is shown with what was dealt.
    if (ending.status !== "ok" && this.offers.length > this.turns) {
      const { score, overlay, program } = this.frames[this.turns];
      this.#addFrame({ verb: "No move", score, overlay, us: ending.us, program: program && { ...program, move: "", art: null } });
    }
  }

  /** @param {Frame} frame */
  #addFrame(frame) {
    // The art of a game that is a program grows as its board does.
    this.art = frame.program?.art ?? this.art;
    const position = this.frames.length;
    const before = this.frames.at(-1);
    const tally = before?.tally.slice() ?? this.art.look.tally.map(() => 0);
    /** @type {(piece: Piece, sign: number) => void} */
    const tallyUp = (piece, sign) => {
      const sprite = this.art.sprites[piece[0]];
      if (sprite.tally !== null) tally[sprite.tally] += sign * sprite.cells.length;
    };
    /** @param {Piece} piece */
    const clearUnder = (piece) => {
      const old = this.stayAt(this.cellsOf(piece)[0], position);
      if (old) {
        old.until = position;
        tallyUp(old.piece, -1);
      }
      return old;
    };
    frame.removed?.forEach(clearUnder);
    for (const piece of [...(frame.laid ?? []), ...(frame.changed ?? [])]) {
      const laidOn = clearUnder(piece)?.laidOn ?? position;
      const stay = { piece, from: position, until: Infinity, laidOn };
      this.stays.push(stay);
      tallyUp(piece, 1);
      for (const key of this.cellsOf(piece).map(String)) {
        if (!this.#staysByCell.get(key)?.push(stay)) this.#staysByCell.set(key, [stay]);
      }
    }
    for (const [name, value] of Object.entries(frame.metrics ?? {})) {
      const values = this.metrics.get(name) ?? [];
      values[position] = value;
      this.metrics.set(name, values);
    }
    this.frames.push({ ...frame, tally, gauge: frame.gauge ?? before?.gauge ?? [] });
  }
}
