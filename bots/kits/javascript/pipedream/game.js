// Pipe Dream's turns and moves.

import { serve } from "./protocol.js";

export const SIDE = 7;

/** @typedef {"up" | "down" | "left" | "right"} Side */

/**
 * A cell, which may be off the grid, and the side by which the ooze enters it.
 * @typedef {{ x: number, y: number, side: Side }} Spot
 */

/**
 * @typedef {object} Turn
 * @property {import("./protocol.js").Status} status
 * @property {number} time
 * @property {string[]} queue five tiles of + | - q e c z, the current one first
 * @property {string[]} board board[y][x] is a tile, a space, or ' for the source
 * @property {string[]} flooded flooded[y][x] is a digit: how often ooze has entered the cell
 * @property {Spot} ooze where the ooze goes next
 * @property {number} oozeIn the actions left before it does
 */

/**
 * @typedef {object} Move
 * @property {"place" | "destroy" | "wait"} action
 * @property {number} [x]
 * @property {number} [y]
 * @property {string} [note] shown in the log and the replay
 */

/**
 * @param {(turn: Turn) => Move | Promise<Move>} chooseMove
 * @returns {Promise<void>}
 */
export function play(chooseMove) {
  return serve("pipedream", (status, { time, queue, board, flooded, ooze }) =>
    chooseMove({
      status,
      time,
      queue,
      board,
      flooded,
      ooze: { x: ooze.x, y: ooze.y, side: ooze.from },
      oozeIn: ooze.in,
    }),
  );
}
