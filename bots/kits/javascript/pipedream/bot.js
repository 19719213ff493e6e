// A Pipe Dream bot. Change chooseMove.

import { SIDE, play } from "./game.js";

/** @import { Move, Side, Spot, Turn } from "./game.js" */

/**
 * Each pipe: its tile, and the two sides that it joins.
 * @type {[string, Side, Side][]}
 */
const PIPES = [
  ["+", "up", "down"],
  ["+", "left", "right"],
  ["|", "up", "down"],
  ["-", "left", "right"],
  ["q", "left", "up"],
  ["e", "up", "right"],
  ["c", "right", "down"],
  ["z", "down", "left"],
];

/**
 * Extends the pipe if the tile leaves it room to grow, and else dumps the tile.
 * @param {Turn} turn
 * @returns {Move}
 */
function chooseMove({ board, queue, ooze, oozeIn }) {
  const end = pipeEnd(board, ooze);
  if (at(board, end) === " ") {
    const after = flow(queue[0], end);
    const lastChance = end === ooze && oozeIn === 1;
    if (after && (lastChance || at(board, pipeEnd(board, after)) === " ")) {
      return { action: "place", x: end.x, y: end.y };
    }
  }
  return dump(board, end);
}

/**
 * Puts the tile on the empty cell that is farthest from the end of the pipe.
 * @param {string[]} board
 * @param {Spot} end
 * @returns {Move}
 */
function dump(board, end) {
  /** @type {Move} */
  let best = { action: "wait" };
  let farthest = 0;
  for (let y = 0; y < SIDE; y++) {
    for (let x = 0; x < SIDE; x++) {
      const distance = Math.abs(x - end.x) + Math.abs(y - end.y);
      if (board[y][x] === " " && distance > farthest) {
        best = { action: "place", x, y };
        farthest = distance;
      }
    }
  }
  return best;
}

/**
 * Where ooze that starts at this spot would spill.
 * @param {string[]} board
 * @param {Spot} spot
 * @returns {Spot}
 */
function pipeEnd(board, spot) {
  const after = flow(at(board, spot), spot);
  return after ? pipeEnd(board, after) : spot;
}

/**
 * Where this tile, at this spot, sends the ooze; null if it is closed on that side.
 * @param {string} tile
 * @param {Spot} spot
 * @returns {Spot | null}
 */
function flow(tile, spot) {
  for (const [pipe, one, other] of PIPES) {
    if (pipe === tile && (spot.side === one || spot.side === other)) {
      return leave(spot, spot.side === one ? other : one);
    }
  }
  return null;
}

/**
 * @param {Spot} spot
 * @param {Side} side
 * @returns {Spot}
 */
function leave({ x, y }, side) {
  switch (side) {
    case "up":
      return { x, y: y - 1, side: "down" };
    case "down":
      return { x, y: y + 1, side: "up" };
    case "left":
      return { x: x - 1, y, side: "right" };
    case "right":
      return { x: x + 1, y, side: "left" };
  }
}

/**
 * What a cell holds, with # for one off the grid.
 * @param {string[]} board
 * @param {Spot} spot
 * @returns {string}
 */
function at(board, { x, y }) {
  return board[y]?.[x] ?? "#";
}

await play(chooseMove);
