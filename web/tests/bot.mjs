// A bot whose notes are markup. Its argument picks how it plays:
// `illegal`, `crash`, `hang` and `babble` go wrong on turn 4, `gated` makes move N once the file
// `gate-N` exists, `outside` plays Pipe Dream above the grid, `thinking` sends metrics, marks and
// long notes, and `compiling` crashes with a compiler's message.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

const [mode, gates] = process.argv.slice(2);

for await (const line of createInterface({ input: process.stdin })) {
  const { type, turn, request } = JSON.parse(line);
  if (type === "start") console.log('{"action":"ready"}');
  if (type !== "turn") continue;
  if (mode === "compiling") {
    const code = "  12 |     const int a_long_name_for_a_number = another_long_name + ";
    console.error(`${code}undeclared_name;\n${"     |".padEnd(code.length)}^~~~`);
    process.exit(1);
  }
  if (mode === "outside") {
    console.log('{"action":"place","x":0,"y":-1}');
    continue;
  }
  if (mode === "crash" && turn === 4) console.error("  at a line of a stack trace\n".repeat(20));
  console.error(`<b>thinking</b> about turn ${turn}`);
  if (mode === "crash" && turn === 4) process.exit(3);
  if (mode === "hang" && turn === 4) await setTimeout(60_000);
  if (mode === "babble" && turn === 4) console.log("no move");
  while (mode === "gated" && !existsSync(join(gates, `gate-${turn}`))) await setTimeout(10);
  const top = turn === 4 ? 20 : 0;
  const cells = request.cells.map(([row, col]) => [top + row, 6 * turn + col]);
  const move = turn < 4 || mode === "illegal" ? { action: "place", cells } : { action: "reject" };
  const thoughts = {
    note: "x".repeat(turn === 3 ? 1000 : 0),
    metrics: { ["__proto__"]: 1, value: -turn / 4, odd: turn % 2 ? 100 * turn : undefined },
    marks: [{ cells: [[30, turn], [30, 99]], color: "#d33", label: `<b>turn ${turn}</b>` }],
  };
  const note = `</script><img src=x onerror=alert(${turn})>`;
  console.log(JSON.stringify({ ...move, ...(mode === "thinking" ? thoughts : { note }) }));
}
