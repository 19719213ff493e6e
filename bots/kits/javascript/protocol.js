// The talk with the referee. Importing this sends console.log to stderr.

import process from "node:process";
import { createInterface } from "node:readline";

const toReferee = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);

/**
 * What a turn says in every game.
 * @typedef {object} Status
 * @property {number} turn
 * @property {number} score
 * @property {number | null} timeLeftMs null if there is no limit
 * @property {string | null} error why the last move was refused, if it was
 * @property {string} rules
 * @property {number} botSeed seed your random choices with it, and a game can be repeated
 */

/**
 * Plays one game, calling `answer` on each turn.
 * @param {string} game
 * @param {(status: Status, turn: any) => object | Promise<object>} answer
 * @returns {Promise<void>}
 */
export async function serve(game, answer) {
  let start;
  for await (const line of createInterface({ input: process.stdin })) {
    const message = line.trim() ? JSON.parse(line) : {};
    if (message.type === "start") {
      start = message;
      if (start.game !== game) {
        throw new Error(`this bot plays ${game}, but the game is ${start.game}`);
      }
      send({ action: "ready" });
    } else if (message.type === "turn") {
      send(await answer(readStatus(start, message), message));
    } else if (message.type === "end") {
      return;
    }
  }
}

/**
 * @param {any} start
 * @param {any} turn
 * @returns {Status}
 */
function readStatus(start, turn) {
  return {
    turn: turn.turn,
    score: turn.score,
    timeLeftMs: turn.time_left_ms,
    error: turn.error?.message ?? null,
    rules: start.rules,
    botSeed: start.bot_seed,
  };
}

/** @param {object} answer */
function send(answer) {
  toReferee(`${JSON.stringify(answer)}\n`);
}
