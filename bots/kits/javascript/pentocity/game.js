// Reads Pentocity's turns, and sends its moves.

import { readStatus, serve } from "./protocol.js";
import { REQUESTS, STANDARD, State } from "./rules.js";

/** @import { Status } from "./protocol.js" */
/** @import { Move } from "./rules.js" */

/** @typedef {{ status: Status, state: State }} Turn */

/**
 * @param {(turn: Turn) => Move | Promise<Move>} chooseMove
 * @returns {Promise<void>}
 */
export function play(chooseMove) {
  return serve("pentocity", (start, turn) =>
    chooseMove({ status: readStatus(start, turn), state: readState(start, turn) }),
  );
}

/**
 * @param {any} start
 * @param {any} turn
 * @returns {State}
 */
export function readState({ rules, parameters }, { request, board, score, rejections }) {
  return new State({
    rules: {
      base: rules.split(":")[0],
      side: parameters?.side ?? STANDARD.side,
      rejections: parameters?.rejections ?? STANDARD.rejections,
      pondBonus: parameters?.pond_bonus ?? STANDARD.pondBonus,
      fieldBonus: parameters?.field_bonus ?? STANDARD.fieldBonus,
      ringRoad: parameters?.ring_road ?? STANDARD.ringRoad,
    },
    request: REQUESTS[request.shape],
    board,
    score,
    rejections,
  });
}
