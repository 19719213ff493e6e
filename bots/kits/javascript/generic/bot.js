// A bot for {game}. Change chooseMove; the game's README says what a move must hold.

import { play } from "./game.js";

/** @import { Move, Turn } from "./game.js" */

/**
 * Plays the first of the turn's `moves`, if the game lists them.
 * @param {Turn} turn
 * @returns {Move}
 */
function chooseMove(turn) {
  const first = turn.view.moves?.[0];
  if (first?.constructor === Object) return first;
  console.log("chooseMove has no move for this turn:", JSON.stringify(turn.view));
  return {};
}

await play(chooseMove);
