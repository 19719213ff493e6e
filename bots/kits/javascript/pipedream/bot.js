// A Pipe Dream bot. Change chooseMove; rules.js has what a state can tell you.

import { play } from "./game.js";
import { EMPTY, flow } from "./rules.js";

/** @import { Turn } from "./game.js" */
/** @import { Move } from "./rules.js" */

/**
 * Extends the pipe if the tile leaves it room to grow, and else dumps the tile far away.
 * @param {Turn} turn
 * @returns {Move}
 */
function chooseMove({ state }) {
  const end = state.pipeEnd(state.ooze);
  const beyond = flow(state.queue[0], end);
  if (beyond && state.at(end.x, end.y) === EMPTY) {
    const newEnd = state.pipeEnd(beyond);
    const lastChance = end === state.ooze && state.oozeIn === 1;
    if (lastChance || state.at(newEnd.x, newEnd.y) === EMPTY) {
      return { action: "place", x: end.x, y: end.y };
    }
  }
  /** @type {Move} */
  let best = { action: "wait" };
  let farthest = 0;
  for (const move of state.placements()) {
    const distance = Math.abs(move.x - end.x) + Math.abs(move.y - end.y);
    if (distance > farthest) [best, farthest] = [move, distance];
  }
  return best;
}

await play(chooseMove);
