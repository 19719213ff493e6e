// A Pentocity bot. Change chooseMove; rules.js has what a state can tell you.

import { play } from "./game.js";

/** @import { Turn } from "./game.js" */
/** @import { Move } from "./rules.js" */

/**
 * Takes the first place that fits: residences from the top, factories from the bottom.
 * @param {Turn} turn
 * @returns {Move}
 */
function chooseMove({ state }) {
  const spots = state.emptyCells();
  if (state.request.isFactory) spots.reverse();
  const [first] = state.placements(spots);
  return first ?? { action: "reject" };
}

await play(chooseMove);
