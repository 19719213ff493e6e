// The rules of Pentocity. A State never changes: `after` and `imagine` return a new one.

import { Land, Roads, asSet, border, cell, neighbours } from "./land.js";

export { border, cell, neighbours };

export const [EMPTY, RESIDENCE, FACTORY, ROAD, WATER, PARK, OFF_LAND] = ".RF#WP ";

/** The standard rules. A variant changes some of them. */
export const STANDARD = {
  base: "standard", // or "columbia-2016"
  side: 50,
  rejections: 3, // this many end the game
  pondBonus: 2,
  fieldBonus: 2,
  ringRoad: true, // whether the road round the land serves buildings on the edge
};

/** @typedef {typeof STANDARD} Rules */
/** @typedef {import("./land.js").Cell} Cell */

/**
 * A building to place. REQUESTS has them all, by name.
 * @typedef {object} Request
 * @property {string} shape its name, such as "Lm" or "3x4"
 * @property {boolean} isFactory if not, it is a residence
 * @property {Cell[][]} rotations its orientations, each sorted and at the origin
 */

/**
 * @typedef {object} Action
 * @property {"place" | "reject"} action
 * @property {Cell[]} [cells] the building, on the land
 * @property {Cell[]} [road]
 * @property {Cell[]} [water]
 * @property {Cell[]} [park]
 */

/** @typedef {Action & import("./protocol.js").Thoughts} Move */

export class State {
  /** @type {Land | undefined} */
  #numbered;
  /** @type {Roads | undefined} */
  #roads;

  /**
   * @param {{ rules: Rules, request: Request, board: string[],
   *           score?: number, rejections?: number }} parts
   */
  constructor({ rules, request, board, score = 0, rejections = 0 }) {
    this.rules = rules;
    this.request = request;
    /** board[row][column] is one of . R F # (road) W P */
    this.board = board;
    this.score = score;
    this.rejections = rejections;
  }

  /**
   * A new game, to play without the referee.
   * @param {Rules} rules
   * @param {Request} request
   */
  static start(rules, request) {
    return new State({ rules, request, board: Array(rules.side).fill(EMPTY.repeat(rules.side)) });
  }

  /** The same for equal states of a game: put this in a Set or Map. */
  get key() {
    return [this.request.shape, this.score, this.rejections, ...this.board].join();
  }

  get isOver() {
    return this.rejections >= this.rules.rejections;
  }

  /**
   * What a cell holds, or OFF_LAND.
   * @param {Cell} cell
   */
  at([row, col]) {
    return this.board[row]?.[col] ?? OFF_LAND;
  }

  /** Row by row, from the top left. */
  emptyCells() {
    const cells = [];
    for (const [row, line] of this.board.entries()) {
      for (let col = 0; col < line.length; col++) {
        if (line[col] === EMPTY) cells.push(cell(row, col));
      }
    }
    return cells;
  }

  /**
   * Whether any of the cells is beside one that holds `symbol`.
   * @param {Cell[]} cells
   * @param {string} symbol
   */
  touches(cells, symbol) {
    return cells.some((one) => neighbours(one).some((other) => this.at(other) === symbol));
  }

  /** @param {Cell} cell */
  isPond(cell) {
    return this.#isInGroup(cell, WATER);
  }

  /** @param {Cell} cell */
  isField(cell) {
    return this.#isInGroup(cell, PARK);
  }

  /**
   * Every legal place for the request, each with its shortest road and no water or park.
   * @param {Cell[]} spots put the building's first cell only there, and in that order
   * @returns {Generator<Move & { cells: Cell[], road: Cell[] }>}
   */
  *placements(spots = this.emptyCells()) {
    if (this.isOver) return;
    const land = this.#land;
    const empty = land.holding(EMPTY);
    const clashing = land.besideOrOnEdge(this.#unwelcome, 0);
    const served = land.besideOrOnEdge(ROAD, this.#servedRings);
    const rotations = this.request.rotations.map((cells) => ({
      steps: land.steps(cells[0], cells),
      stepsToBorder: land.steps(cells[0], border(cells)),
    }));
    for (const first of spots) {
      const spot = land.number(first);
      for (const { steps, stepsToBorder } of rotations) {
        if (!steps.every((step) => empty[spot + step] && !clashing[spot + step])) continue;
        const cells = steps.map((step) => land.cells[spot + step]);
        const road = steps.some((step) => served[spot + step])
          ? []
          : this.#clearOf(cells, this.#allRoads.shortest(spot, stepsToBorder));
        if (road) yield { action: "place", cells, road };
      }
    }
  }

  /**
   * The fewest new road cells that serve a building not yet placed, or null if none do.
   * @param {Cell[]} building
   * @returns {Cell[] | null}
   */
  shortestRoad(building) {
    if (this.#hasRoad(building)) return [];
    const cells = [...asSet(building)];
    return this.#clearOf(cells, this.#shortestTo(cells, this.#allRoads));
  }

  /**
   * The name of the first rule that the move breaks, or null if it is legal.
   * @param {Move} move
   * @returns {string | null}
   */
  brokenRule({ action, cells = [], road = [], water = [], park = [] }) {
    if (this.isOver) return "game_over";
    if (action === "reject") return null;
    if (!this.request.rotations.map(String).includes(String(atOrigin(cells)))) return "wrong_shape";
    const named = [...cells, ...road, ...water, ...park];
    if (named.some((one) => this.at(one) === OFF_LAND)) return "out_of_bounds";
    const isTaken = named.some((one) => this.at(one) !== EMPTY);
    if (isTaken || asSet(named).size < named.length) return "occupied";
    const laid = asSet(road);
    const starts = [...laid].filter((one) => this.#joinsRoad(one));
    if (flood(starts, (one) => laid.has(one)).size < laid.size) return "road_disconnected";
    if (this.touches(cells, this.#unwelcome)) return "factory_beside_residence";
    return this.#hasRoad(cells) || border(cells).some((one) => laid.has(one)) ? null : "no_road";
  }

  /**
   * What the move would earn: 0 if it is illegal.
   * @param {Move} move
   */
  points(move) {
    return this.brokenRule(move) ? 0 : this.#play(move).score - this.score;
  }

  /**
   * The state after a legal move. The request stays the same until you imagine another.
   * @param {Move} move
   */
  after(move) {
    const rule = this.brokenRule(move);
    if (rule) throw new Error(`the move breaks the rule ${rule}`);
    return this.#play(move);
  }

  /**
   * The same land with another request, such as REQUESTS["3x4"].
   * @param {Request} request
   * @returns {State}
   */
  imagine(request) {
    return new State({ ...this, request });
  }

  /**
   * @param {Move} move
   * @returns {State}
   */
  #play({ action, cells = [], road = [], water = [], park = [] }) {
    if (action === "reject") return new State({ ...this, rejections: this.rejections + 1 });
    const board = [...this.board];
    const building = this.request.isFactory ? FACTORY : RESIDENCE;
    const layers = { [building]: cells, [ROAD]: road, [WATER]: water, [PARK]: park };
    for (const [symbol, layer] of Object.entries(layers)) {
      for (const [row, col] of layer) {
        board[row] = board[row].slice(0, col) + symbol + board[row].slice(col + 1);
      }
    }
    const built = new State({ ...this, board, score: this.score + cells.length });
    if (!this.request.isFactory || this.rules.base === "columbia-2016") {
      const around = border(cells);
      if (around.some((one) => built.isPond(one))) built.score += this.rules.pondBonus;
      if (around.some((one) => built.isField(one))) built.score += this.rules.fieldBonus;
    }
    return built;
  }

  /**
   * @param {Cell} start
   * @param {string} symbol
   */
  #isInGroup(start, symbol) {
    return this.at(start) === symbol && flood([start], (one) => this.at(one) === symbol).size >= 4;
  }

  /** The kind of building that the request may not stand beside. */
  get #unwelcome() {
    return this.request.isFactory ? RESIDENCE : FACTORY;
  }

  /** How many of the outermost rings the road round the land serves. */
  get #servedRings() {
    if (!this.rules.ringRoad) return 0;
    return this.rules.base === "columbia-2016" ? 2 : 1;
  }

  /**
   * How far a cell is from the edge: 0 on the outermost ring.
   * @param {Cell} cell
   */
  #depth([row, col]) {
    return Math.min(row, col, this.rules.side - 1 - row, this.rules.side - 1 - col);
  }

  /** @param {Cell[]} building */
  #hasRoad(building) {
    const isOnEdge = building.some((one) => this.#depth(one) < this.#servedRings);
    return (this.rules.ringRoad && isOnEdge) || this.touches(building, ROAD);
  }

  /** @param {Cell} cell */
  #joinsRoad(cell) {
    return this.#depth(cell) === 0 || this.touches([cell], ROAD);
  }

  get #land() {
    return (this.#numbered ??= new Land(this.board));
  }

  get #allRoads() {
    return (this.#roads ??= this.#findRoads([]));
  }

  /** @param {Cell[]} avoid */
  #findRoads(avoid) {
    const free = this.#land.holding(EMPTY);
    for (const one of avoid) free[this.#land.number(one)] = 0;
    return new Roads(this.#land, this.#land.besideOrOnEdge(ROAD, 1), free);
  }

  /**
   * @param {Cell[]} building
   * @param {Roads} roads
   */
  #shortestTo(building, roads) {
    const ends = border(building).map((one) => this.#land.number(one));
    return roads.shortest(0, ends);
  }

  /**
   * A shortest road runs under its building only if it begins there. Then the search is redone.
   * @param {Cell[]} building
   * @param {Cell[] | null} road
   */
  #clearOf(building, road) {
    if (!road || !building.includes(road[0])) return road;
    return this.#shortestTo(building, this.#findRoads(building));
  }
}

/**
 * The starts, and all that joins them through cells that belong.
 * @type {(starts: Cell[], belongs: (cell: Cell) => boolean) => Set<Cell>}
 */
function flood(starts, belongs) {
  const seen = asSet(starts);
  for (const one of seen) {
    for (const step of neighbours(one).filter(belongs)) seen.add(step);
  }
  return seen;
}

/** @type {(cells: Cell[]) => Cell[]} */
function atOrigin(cells) {
  const top = Math.min(...cells.map(([row]) => row));
  const left = Math.min(...cells.map(([, col]) => col));
  const moved = cells.map(([row, col]) => cell(row - top, col - left));
  return moved.sort((one, other) => one[0] - other[0] || one[1] - other[1]);
}

/** @type {(shape: string, isFactory: boolean, rows: string[]) => Request} */
function makeRequest(shape, isFactory, rows) {
  let cells = rows.flatMap((row, r) => [...row].flatMap((x, c) => (x === "#" ? [cell(r, c)] : [])));
  const rotations = [];
  while (String(cells) !== String(rotations[0])) {
    rotations.push(cells);
    cells = atOrigin(cells.map(([row, col]) => [col, -row]));
  }
  return { shape, isFactory, rotations };
}

// Each residence's name, then its rows.
const PENTOMINOES = `
  F .## ##. .#.,  Fm ##. .## .#.,  I # # # # #,    L #. #. #. ##,   Lm .# .# .# ##,
  N .# .# ## #.,  Nm #. #. ## .#,  P ## ## #.,     Pm ## ## .#,     T ### .#. .#.,
  U #.# ###,      V #.. #.. ###,   W #.. ##. .##,  X .#. ### .#.,   Y .# ## .# .#,
  Ym #. ## #. #., Z ##. .#. .##,   Zm .## .#. ##.`;
const SPANS = [1, 2, 3, 4, 5];

export const RESIDENCES = PENTOMINOES.split(",").map((entry) => {
  const [name, ...rows] = entry.trim().split(" ");
  return makeRequest(name, false, rows);
});
export const FACTORIES = SPANS.flatMap((r) =>
  SPANS.map((c) => makeRequest(`${r}x${c}`, true, Array(r).fill("#".repeat(c)))),
);
export const REQUESTS = Object.fromEntries([...RESIDENCES, ...FACTORIES].map((r) => [r.shape, r]));
