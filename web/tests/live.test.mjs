import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { byHand, click, columns, dealFrom, drag, folder, middleOf, open, press, pressButton } from "./support.mjs";
import { scriptedBot, serve, textOf, tilejudge, untilText, untilTurn } from "./support.mjs";

test("a person plays Pentocity with the mouse and the keys", async (t) => {
  const { page } = await byHand(t, "city", "pentocity", dealFrom("I 1x1 1x1 1x1 1x1"));
  await untilText(page, ".offer", "Residence I");

  await press(page, "r");
  await click(page, 4, 10);
  await click(page, 4, 10);
  await untilText(page, ".desk .notice", "no_road");
  assert.equal(await textOf(page, ".score"), "0");

  const stroke = async (brush, from, to) => {
    await pressButton(page, brush);
    await drag(page, from, to);
  };
  await stroke("Road", [0, 8], [3, 8]);
  await stroke("Water", [5, 8], [5, 12]);
  await click(page, 5, 12, { button: "right" });
  await stroke("Park", [3, 10], [3, 11]);
  await press(page, "Enter");
  await untilTurn(page, 1);
  assert.equal(await textOf(page, ".score"), "7");

  await page.reload();
  await untilText(page, ".offer", "Factory 1x1");
  await page.mouse.move(...(await middleOf(page, 0, 20)));
  await press(page, "2", "Shift+ArrowDown", "1", "ArrowDown", "Space", "Enter");
  await untilTurn(page, 2);
  for (const turn of [3, 4]) {
    await press(page, "x");
    await untilTurn(page, turn);
  }
  await press(page, "x", "Tab", "Enter");
  await untilText(page, ".status", "Finished");
  assert.deepEqual(columns("city", "cells", "road", "water", "park", "score").slice(0, 2), [
    "r4c8 r4c9 r4c10 r4c11 r4c12|r0c8 r1c8 r2c8 r3c8|r5c8 r5c9 r5c10 r5c11|r3c10 r3c11|7",
    "r2c20|r0c20 r1c20|||8",
  ]);
  assert.match(tilejudge("replay", "city", "--json"), /"run"/);

  await press(page, "Home", "ArrowRight");
  assert.equal(await textOf(page, ".score"), "7");
});

test("a person plays Pipe Dream with the mouse and the keys", async (t) => {
  const { page } = await byHand(t, "pipes", "pipedream", dealFrom("+ c z q | | | | | | |"), { colorScheme: "dark" });
  const moves = [
    () => click(page, 2, 3),
    () => press(page, "ArrowUp", "Space"),
    () => press(page, "ArrowRight", "Enter"),
    () => click(page, 2, 4),
    () => click(page, 6, 6),
    () => click(page, 6, 6, { button: "right" }),
    () => click(page, 3, 3),
  ];
  for (let turn = 1; turn <= 9; turn++) {
    await (moves[turn - 1]?.() ?? press(page, "w"));
    await untilTurn(page, turn);
    if (turn === 7) assert.match(await textOf(page, ".verdict"), /occupied/);
  }
  await press(page, "f");
  await pressButton(page, "End the game");
  await untilText(page, ".notice.end", "no pipe");
  assert.equal(await textOf(page, ".score"), "12");
  await untilText(page, ".status", "Finished");
  assert.equal(columns("pipes", "bot", "score", "status").at(-1), "human|12|ok");
});

test("a watched game appears while the bot plays it", async (t) => {
  const bot = scriptedBot("slow", "gated");
  const { address } = await serve(t, "pentocity", "--bot", bot, "--watch", "--move-time", "off", "--out", "watched");
  const page = await open(t, address);
  const shown = [];
  for (let turn = 1; turn <= 6; turn++) {
    assert.equal(await textOf(page, ".status"), "Live");
    writeFileSync(join(folder, `gate-${turn}`), "");
    await untilTurn(page, turn);
    shown.push(await textOf(page, ".score"));
  }
  await untilText(page, ".status", "Finished");
  assert.deepEqual(shown, columns("watched", "score").slice(0, -1));
});
