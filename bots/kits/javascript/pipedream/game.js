// Reads Pipe Dream's turns, and sends its moves.

import { readStatus, serve } from "./protocol.js";
import { STANDARD, State, spot } from "./rules.js";

/** @import { Status } from "./protocol.js" */
/** @import { Move } from "./rules.js" */

/** @typedef {{ status: Status, state: State }} Turn */

/**
 * @param {(turn: Turn) => Move | Promise<Move>} chooseMove
 * @returns {Promise<void>}
 */
export function play(chooseMove) {
  return serve("pipedream", (start, turn) =>
    chooseMove({ status: readStatus(start, turn), state: readState(start, turn) }),
  );
}

/**
 * @param {any} start
 * @param {any} turn
 * @returns {State}
 */
export function readState({ parameters }, { queue, board, flooded, ooze, time, score }) {
  return new State({
    rules: {
      firstFlow: parameters?.first_flow ?? STANDARD.firstFlow,
      flowPeriod: parameters?.flow_period ?? STANDARD.flowPeriod,
      entryPoints: parameters?.entry_points ?? STANDARD.entryPoints,
      crossingBonus: parameters?.crossing_bonus ?? STANDARD.crossingBonus,
      destroyCost: parameters?.destroy_cost ?? STANDARD.destroyCost,
    },
    queue: queue.join(""),
    board,
    flooded,
    ooze: spot(ooze.x, ooze.y, ooze.from),
    oozeIn: ooze.in,
    time,
    score,
  });
}
