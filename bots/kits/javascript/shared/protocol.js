// The talk with the referee. Once it begins, console.log goes to stderr.

import process from "node:process";
import { createInterface } from "node:readline";

const toReferee = process.stdout.write.bind(process.stdout);

/**
 * What a turn says in every game.
 * @typedef {object} Status
 * @property {number} turn 1 when a game begins; under --reuse, this process then plays another
 * @property {number | null} timeLeftMs null if there is no limit
 * @property {string | null} error why the last move was refused, if it was
 * @property {number} botSeed seed your random choices with it, and a game can be repeated
 */

/**
 * What a move may say of how it was chosen. The replay shows each.
 * @typedef {object} Thoughts
 * @property {string} [note]
 * @property {Record<string, number>} [metrics]
 * @property {{ cells: Iterable<readonly number[]>, color?: string, label?: string }[]} [marks]
 *   each cell is [row, column]
 */

/**
 * @param {any} start
 * @param {any} turn
 * @returns {Status}
 */
export function readStatus(start, turn) {
  return {
    turn: turn.turn,
    timeLeftMs: turn.time_left_ms,
    error: turn.error?.message ?? null,
    botSeed: start.bot_seed,
  };
}

/**
 * Plays until the referee is done, calling `answer` on each turn.
 * @param {string} game
 * @param {(start: any, turn: any) => object | Promise<object>} answer
 * @returns {Promise<void>}
 */
export async function serve(game, answer) {
  takeStdout();
  let start;
  for await (const line of createInterface({ input: process.stdin })) {
    const message = line.trim() ? JSON.parse(line) : {};
    if (message.type === "start") {
      start = message;
      if (start.game !== game) {
        throw new Error(`this bot plays ${game}, but the game is ${start.game}`);
      }
      send({ action: "ready", reuse: start.reuse });
    } else if (message.type === "turn") {
      send(await answer(start, message));
    } else if (message.type === "end" && !start.reuse) {
      return;
    }
  }
}

/** Keeps the real stdout for the referee, and points the usual one at stderr. */
export function takeStdout() {
  // Node queues what a full pipe cannot take, and loses the queue in a crash or a kill.
  /** @type {any} */ (process.stderr)._handle?.setBlocking?.(true);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  Object.defineProperty(process, "stdout", { value: process.stderr });
}

/** @param {object} answer */
function send(answer) {
  toReferee(`${JSON.stringify(answer, plain)}\n`);
}

/**
 * What JSON can hold of a BigInt, a Map, a Set or a typed array.
 * @param {string} _key
 * @param {any} value
 * @returns {unknown}
 */
function plain(_key, value) {
  if (typeof value === "bigint") return Number(value);
  if (value instanceof Map) return Object.fromEntries(value);
  return typeof value === "object" && value?.[Symbol.iterator] ? [...value] : value;
}
