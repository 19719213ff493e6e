// Cells, the land as one flat array, and the search for roads.

/** @typedef {readonly [row: number, column: number]} Cell from [0, 0] at the top left */

/** @type {Cell[][]} */
const CELLS = [];

/**
 * The one array for this position, so that cells work with === and in a Set or Map.
 * @type {(row: number, col: number) => Cell}
 */
export const cell = (row, col) => ((CELLS[row] ??= [])[col] ??= Object.freeze([row, col]));

/** @type {(cell: Cell) => Cell[]} */
export function neighbours([row, col]) {
  return [cell(row - 1, col), cell(row, col - 1), cell(row, col + 1), cell(row + 1, col)];
}

/**
 * The cells beside a group, each once. Some may be off the land.
 * @param {Cell[]} cells
 * @returns {Cell[]}
 */
export function border(cells) {
  const inside = asSet(cells);
  return [...new Set(cells.flatMap(neighbours))].filter((other) => !inside.has(other));
}

/** @type {(cells: Cell[]) => Set<Cell>} */
export const asSet = (cells) => new Set(cells.map(([row, col]) => cell(row, col)));

/** @type {Cell[][]} for each side of land, the cell that has each number */
const NUMBERED = [];

/**
 * Numbers a board's cells row by row, inside a margin that is not land. A step from one cell to
 * another is then the same number everywhere, and a step off the land ends in the margin.
 * A set of cells is a byte for each number, as JavaScript's bit operators cannot hold a row.
 */
export class Land {
  /** @param {string[]} board */
  constructor(board) {
    this.side = board.length;
    const width = (this.width = this.side + 2);
    const margin = " ".repeat(width + 1);
    this.symbols = margin + board.join("  ") + margin;
    /** The steps to a cell's neighbours. */
    this.around = [-width, -1, 1, width];
    this.cells = NUMBERED[this.side] ??= Array.from({ length: width * width }, (_, n) =>
      cell(Math.floor(n / width) - 1, (n % width) - 1),
    );
  }

  /**
   * Every cell off the land has the number 0.
   * @param {Cell} cell
   */
  number(cell) {
    const isOnLand = Math.min(cell[0], cell[1]) >= 0 && Math.max(cell[0], cell[1]) < this.side;
    return isOnLand ? (cell[0] + 1) * this.width + cell[1] + 1 : 0;
  }

  /**
   * What to add to the origin's number to get each cell's.
   * @param {Cell} origin
   * @param {Cell[]} cells
   */
  steps(origin, cells) {
    return cells.map((one) => (one[0] - origin[0]) * this.width + one[1] - origin[1]);
  }

  /**
   * The cells that hold the symbol.
   * @param {string} symbol
   */
  holding(symbol) {
    const set = new Uint8Array(this.cells.length);
    const code = symbol.charCodeAt(0);
    for (let n = 0; n < set.length; n++) set[n] = this.symbols.charCodeAt(n) === code ? 1 : 0;
    return set;
  }

  /**
   * The cells that are beside the symbol, or on the outermost `rings` rings.
   * @param {string} symbol
   * @param {number} rings
   */
  besideOrOnEdge(symbol, rings) {
    const { symbols, side, width } = this;
    const set = new Uint8Array(this.cells.length);
    for (let n = symbols.indexOf(symbol); n >= 0; n = symbols.indexOf(symbol, n + 1)) {
      set[n - width] = set[n - 1] = set[n + 1] = set[n + width] = 1;
    }
    for (let first = 1, last = side; first <= rings; first++, last--) {
      for (let n = 1; n <= side; n++) {
        set[first * width + n] = set[last * width + n] = 1;
        set[n * width + first] = set[n * width + last] = 1;
      }
    }
    return set;
  }
}

/** Longer than any road. */
const NO_ROAD = 0xffff;

/** The shortest new road to every free cell, by one breadth-first search. */
export class Roads {
  #cells;
  /** Of the road that ends on each cell. */
  #lengths;
  /** The cell before it on that road. */
  #previous;

  /**
   * A road begins on one of `starts`, and runs over `free` cells.
   * @param {Land} land
   * @param {Uint8Array} starts
   * @param {Uint8Array} free
   */
  constructor(land, starts, free) {
    this.#cells = land.cells;
    const lengths = (this.#lengths = new Uint16Array(free.length).fill(NO_ROAD));
    const previous = (this.#previous = new Uint16Array(free.length));
    const queue = [];
    for (let n = 0; n < free.length; n++) {
      if (!starts[n] || !free[n]) continue;
      lengths[n] = 1;
      queue.push(n);
    }
    for (const from of queue) {
      for (const step of land.around) {
        const n = from + step;
        if (!free[n] || lengths[n] !== NO_ROAD) continue;
        lengths[n] = lengths[from] + 1;
        previous[n] = from;
        queue.push(n);
      }
    }
  }

  /**
   * The shortest road that ends one of the steps away from `origin`. The first wins a tie.
   * @param {number} origin
   * @param {number[]} steps
   * @returns {Cell[] | null}
   */
  shortest(origin, steps) {
    let end = 0;
    for (const step of steps) {
      if (this.#lengths[origin + step] < this.#lengths[end]) end = origin + step;
    }
    if (end === 0) return null;
    const road = Array(this.#lengths[end]);
    for (let n = road.length - 1; n >= 0; n--) {
      road[n] = this.#cells[end];
      end = this.#previous[end];
    }
    return road;
  }
}
