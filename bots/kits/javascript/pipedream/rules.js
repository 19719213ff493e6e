// The rules of Pipe Dream. A State never changes: `after` and `imagine` return a new one.

export const SIDE = 7;
export const TILES = "+|-qecz";
export const [EMPTY, SOURCE, OFF_GRID] = " '#";

/** The standard rules. A variant changes some of them. */
export const STANDARD = {
  firstFlow: 9, // the time at which the ooze enters its first cell
  flowPeriod: 3, // the time between entries after that
  entryPoints: 2,
  crossingBonus: 5, // on top, for the second pass through a cross
  destroyCost: 3,
};

/** @typedef {typeof STANDARD} Rules */
/** @typedef {"up" | "down" | "left" | "right"} Side */

/**
 * A cell, which may be off the grid, and the side by which the ooze enters it.
 * @typedef {Readonly<{ x: number, y: number, side: Side }>} Spot
 */

/**
 * @typedef {import("./protocol.js").Thoughts} Thoughts
 * @typedef {{ action: "place" | "destroy", x: number, y: number } & Thoughts} CellMove
 * @typedef {CellMove | ({ action: "wait" } & Thoughts)} Move
 */

/**
 * For each tile: the side by which ooze leaves, given the side by which it enters.
 * @type {Record<string, Partial<Record<Side, Side>>>}
 */
const EXITS = {
  "+": { up: "down", down: "up", left: "right", right: "left" },
  "|": { up: "down", down: "up" },
  "-": { left: "right", right: "left" },
  q: { left: "up", up: "left" },
  e: { up: "right", right: "up" },
  c: { right: "down", down: "right" },
  z: { down: "left", left: "down" },
};

/** @type {Record<string, Spot>} */
const SPOTS = {};

/**
 * The one object for this spot, so that spots work with === and in a Set or Map.
 * @type {(x: number, y: number, side: Side) => Spot}
 */
export const spot = (x, y, side) => (SPOTS[`${x},${y},${side}`] ??= Object.freeze({ x, y, side }));

/**
 * Where this tile, at this spot, sends the ooze; null if it is closed on that side.
 * @param {string} tile
 * @param {Spot} spot
 * @returns {Spot | null}
 */
export function flow(tile, { x, y, side }) {
  const exit = EXITS[tile]?.[side];
  if (exit === "up") return spot(x, y - 1, "down");
  if (exit === "down") return spot(x, y + 1, "up");
  if (exit === "left") return spot(x - 1, y, "right");
  return exit === "right" ? spot(x + 1, y, "left") : null;
}

export class State {
  /**
   * @param {{ rules: Rules, queue: string, board: string[], flooded: string[], ooze: Spot,
   *           oozeIn: number, time?: number, score?: number, endReason?: string | null }} parts
   */
  constructor({ rules, queue, board, flooded, ooze, oozeIn, time = 0, score = 0, endReason }) {
    this.rules = rules;
    /** The tiles to come, the current one first; a turn shows five. */
    this.queue = queue;
    /** board[y][x] is a tile, EMPTY or SOURCE. */
    this.board = board;
    /** flooded[y][x] is a digit: how often ooze has entered the cell. */
    this.flooded = flooded;
    /** Where the ooze goes next. */
    this.ooze = ooze;
    /** The actions left before it does. */
    this.oozeIn = oozeIn;
    this.time = time;
    this.score = score;
    this.endReason = endReason ?? null;
  }

  /**
   * A new game, to play without the referee.
   * @param {Rules} rules
   * @param {string} queue
   */
  static start(rules, queue) {
    const board = put(Array(SIDE).fill(EMPTY.repeat(SIDE)), 3, 3, SOURCE);
    const flooded = Array(SIDE).fill("0".repeat(SIDE));
    const ooze = spot(3, 2, "down");
    return new State({ rules, queue, board, flooded, ooze, oozeIn: rules.firstFlow });
  }

  /** The same for equal states of a game: put this in a Set or Map. */
  get key() {
    return [this.queue, this.time, this.score, ...this.board, ...this.flooded].join();
  }

  get isOver() {
    return this.endReason !== null;
  }

  /**
   * What a cell holds, or OFF_GRID.
   * @param {number} x
   * @param {number} y
   */
  at(x, y) {
    return this.board[y]?.[x] ?? OFF_GRID;
  }

  /**
   * Where ooze that starts at this spot would spill; on a closed loop, the spot itself.
   * @param {Spot} spot
   * @returns {Spot}
   */
  pipeEnd({ x, y, side }) {
    const start = spot(x, y, side);
    for (let end = start; ; ) {
      const beyond = flow(this.at(end.x, end.y), end);
      if (!beyond || beyond === start) return beyond ?? end;
      end = beyond;
    }
  }

  /** A move for each cell that can take the current tile, row by row. */
  placements() {
    /** @type {CellMove[]} */
    const moves = [];
    if (this.isOver || !this.queue) return moves;
    for (let y = 0; y < SIDE; y++) {
      for (let x = 0; x < SIDE; x++) {
        if (this.at(x, y) === EMPTY) moves.push({ action: "place", x, y });
      }
    }
    return moves;
  }

  /**
   * Why the move would only waste the turn, or null if it can be done.
   * @param {Move} move
   * @returns {string | null}
   */
  brokenRule(move) {
    if (this.isOver) return "game_over";
    if (move.action === "wait") return null;
    const symbol = this.at(move.x, move.y);
    if (symbol === OFF_GRID) return "out_of_bounds";
    if (move.action === "place") return symbol === EMPTY ? null : "occupied";
    if (symbol === SOURCE) return "source";
    if (symbol === EMPTY) return "empty";
    return this.flooded[move.y][move.x] === "0" ? null : "flooded";
  }

  /**
   * What the move would earn, with any flow that follows it.
   * @param {Move} move
   */
  points(move) {
    return this.after(move).score - this.score;
  }

  /**
   * The state one unit of time later. A placement leaves the queue one tile shorter.
   * @param {Move} move
   * @returns {State}
   */
  after(move) {
    if (this.isOver) return this;
    const next = new State({ ...this, time: this.time + 1, oozeIn: this.oozeIn - 1 });
    if (!this.brokenRule(move)) next.#act(move);
    if (next.oozeIn === 0) next.#flow();
    return next;
  }

  /**
   * The same state with one more of TILES at the end of the queue.
   * @param {string} tile
   * @returns {State}
   */
  imagine(tile) {
    return new State({ ...this, queue: this.queue + tile });
  }

  /** @param {Move} move */
  #act(move) {
    if (move.action === "place") {
      if (!this.queue) throw new Error("the queue is empty: imagine a tile first");
      this.board = put(this.board, move.x, move.y, this.queue[0]);
      this.queue = this.queue.slice(1);
    } else if (move.action === "destroy") {
      this.board = put(this.board, move.x, move.y, EMPTY);
      this.score -= this.rules.destroyCost;
    }
  }

  #flow() {
    const { x, y } = this.ooze;
    const beyond = flow(this.at(x, y), this.ooze);
    if (!beyond) {
      this.endReason = this.#whyItSpills();
      return;
    }
    const passes = Number(this.flooded[y][x]) + 1;
    this.flooded = put(this.flooded, x, y, String(passes));
    this.score += this.rules.entryPoints + (passes === 2 ? this.rules.crossingBonus : 0);
    this.ooze = beyond;
    this.oozeIn = this.rules.flowPeriod;
  }

  #whyItSpills() {
    const dry = [...this.flooded.join("")].filter((passes) => passes === "0");
    if (dry.length === 1) return "grid_full"; // only the source is dry
    const symbol = this.at(this.ooze.x, this.ooze.y);
    if (symbol === OFF_GRID) return "off_grid";
    return symbol === EMPTY ? "no_pipe" : "wrong_pipe";
  }
}

/** @type {(grid: string[], x: number, y: number, symbol: string) => string[]} */
function put(grid, x, y, symbol) {
  return grid.map((row, r) => (r === y ? row.slice(0, x) + symbol + row.slice(x + 1) : row));
}
