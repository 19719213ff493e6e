// A Pentocity bot. Change chooseMove.

import { SIDE, play } from "./game.js";

/** @import { Cell, Move, Turn } from "./game.js" */

/**
 * Takes the first place that fits: residences from the top, factories from the bottom.
 * @param {Turn} turn
 * @returns {Move}
 */
function chooseMove({ board, isFactory, rotations }) {
  for (let n = 0; n < SIDE * SIDE; n++) {
    const spot = isFactory ? SIDE * SIDE - 1 - n : n;
    for (const rotation of rotations) {
      const top = Math.floor(spot / SIDE) - rotation[0][0];
      const left = (spot % SIDE) - rotation[0][1];
      /** @type {Cell[]} */
      const cells = rotation.map(([row, col]) => [top + row, left + col]);
      const road = fits(board, cells, isFactory) ? shortestRoad(board, cells) : null;
      if (road) {
        return { action: "place", cells, road };
      }
    }
  }
  return { action: "reject" };
}

/**
 * Whether the cells are empty, with no factory beside a residence.
 * @param {string[]} board
 * @param {Cell[]} cells
 * @param {boolean} isFactory
 * @returns {boolean}
 */
function fits(board, cells, isFactory) {
  const shunned = isFactory ? "R" : "F";
  return cells.every((cell) => at(board, cell) === "." && !touches(board, cell, shunned));
}

/**
 * The fewest new road cells that give the building a road, or null if none do.
 * @param {string[]} board
 * @param {Cell[]} building
 * @returns {Cell[] | null}
 */
function shortestRoad(board, building) {
  const seen = new Set(building.map(String));
  /** @type {{ cell: Cell, road: Cell[] }[]} */
  const frontier = building.map((cell) => ({ cell, road: [] }));
  for (const { cell, road } of frontier) {
    if (touches(board, cell, "#")) {
      return road;
    }
    for (const step of neighbours(cell)) {
      if (at(board, step) === "." && !seen.has(String(step))) {
        seen.add(String(step));
        frontier.push({ cell: step, road: [step, ...road] });
      }
    }
  }
  return null;
}

/**
 * @param {string[]} board
 * @param {Cell} cell
 * @param {string} symbol
 * @returns {boolean}
 */
function touches(board, cell, symbol) {
  return neighbours(cell).some((other) => at(board, other) === symbol);
}

/**
 * What a cell holds. A road runs round the outside of the land.
 * @param {string[]} board
 * @param {Cell} cell
 * @returns {string}
 */
function at(board, [row, col]) {
  return board[row]?.[col] ?? "#";
}

/**
 * @param {Cell} cell
 * @returns {Cell[]}
 */
function neighbours([row, col]) {
  return [
    [row - 1, col],
    [row, col - 1],
    [row, col + 1],
    [row + 1, col],
  ];
}

await play(chooseMove);
