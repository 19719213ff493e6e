// A bot whose notes are markup. Its argument picks how it plays:
// `illegal` and `crash` go wrong on turn 4, and `gated` makes move N once the file `gate-N` exists.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

const [mode, gates] = process.argv.slice(2);

for await (const line of createInterface({ input: process.stdin })) {
  const { type, turn, request } = JSON.parse(line);
  if (type === "start") console.log('{"action":"ready"}');
  if (type !== "turn") continue;
  if (mode === "crash" && turn === 4) process.exit(3);
  while (mode === "gated" && !existsSync(join(gates, `gate-${turn}`))) await setTimeout(10);
  const top = turn === 4 ? 20 : 0;
  const cells = request.cells.map(([row, col]) => [top + row, 6 * turn + col]);
  const move = turn < 4 || mode === "illegal" ? { action: "place", cells } : { action: "reject" };
  console.log(JSON.stringify({ ...move, note: `</script><img src=x onerror=alert(${turn})>` }));
}
