// Prints how many placements the first turn has, and the least CPU seconds that listing took.

import { readFileSync } from "node:fs";
import process from "node:process";

import { readState } from "./game.js";

const [start, turn] = readFileSync(0, "utf8").split("\n", 2);
let [count, least] = [0, Infinity];
for (let round = 0; round < 20; round++) {
  const state = readState(JSON.parse(start), JSON.parse(turn));
  const began = process.cpuUsage();
  count = [...state.placements()].length;
  const { user, system } = process.cpuUsage(began);
  least = Math.min(least, (user + system) / 1e6);
}
console.error(count, least);
