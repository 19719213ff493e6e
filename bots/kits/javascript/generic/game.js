// Reads the game's turns, and sends its moves.

import { readStatus, serve } from "./protocol.js";

/** @import { Status } from "./protocol.js" */

/** @typedef {Record<string, unknown>} Move */

/**
 * @typedef {object} Turn
 * @property {Status} status
 * @property {Record<string, any>} view the fields that the game shows you, and the score
 * @property {Record<string, any>} parameters the game's settings, which a variant may change
 */

/**
 * @param {(turn: Turn) => Move | Promise<Move>} chooseMove
 * @returns {Promise<void>}
 */
export function play(chooseMove) {
  return serve("{game}", (start, view) =>
    chooseMove({ status: readStatus(start, view), view, parameters: start.parameters ?? {} }),
  );
}
