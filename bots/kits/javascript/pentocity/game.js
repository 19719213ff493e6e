// Pentocity's turns and moves.

import { serve } from "./protocol.js";

export const SIDE = 50;

/** @typedef {[row: number, column: number]} Cell from [0, 0] at the top left */

/**
 * @typedef {object} Turn
 * @property {import("./protocol.js").Status} status
 * @property {number} rejections the third ends the game
 * @property {boolean} isFactory if not, the request is a residence
 * @property {string} shape its name, such as "Lm" or "3x4"
 * @property {Cell[][]} rotations its orientations, each sorted and at the origin
 * @property {string[]} board board[row][column] is one of . R F # (road) W P
 */

/**
 * @typedef {object} Move
 * @property {"place" | "reject"} action
 * @property {Cell[]} [cells] the building, on the land
 * @property {Cell[]} [road]
 * @property {Cell[]} [water]
 * @property {Cell[]} [park]
 * @property {string} [note] shown in the log and the replay
 */

/**
 * @param {(turn: Turn) => Move | Promise<Move>} chooseMove
 * @returns {Promise<void>}
 */
export function play(chooseMove) {
  return serve("pentocity", (status, { rejections, request, board }) =>
    chooseMove({
      status,
      rejections,
      isFactory: request.kind === "factory",
      shape: request.shape,
      rotations: request.rotations,
      board,
    }),
  );
}
