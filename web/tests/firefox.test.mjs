// A short run of each page in Firefox.

import assert from "node:assert/strict";
import { test } from "node:test";
import { byHand, click, columns, dealFrom, drag, giveUp, open, play, press, pressButton } from "./support.mjs";
import { textOf, untilText, untilTurn } from "./support.mjs";

const FIREFOX = { browser: "firefox" };

test("Firefox plays a report's replay", async (t) => {
  play("replayed", "pentocity", "greedy");
  const page = await open(t, "replayed/report.html", FIREFOX);
  const scores = columns("replayed", "score");
  assert.equal(await textOf(page, ".score"), scores.at(-1));
  await pressButton(page, "First turn");
  await press(page, "Shift+ArrowRight");
  assert.equal(await textOf(page, ".score"), scores[9]);
  for (const name of ["Pause", "Play"]) {
    await press(page, "Space");
    await page.getByRole("button", { name }).waitFor();
    await page.getByLabel("Speed").focus();
  }
});

test("Firefox plays by hand, and then side by side", async (t) => {
  const { page } = await byHand(t, "by-hand", "pentocity", [...dealFrom("1x2"), "--rules", "standard:side=10"], FIREFOX);
  await click(page, 3, 4);
  await click(page, 3, 4, { button: "right" });
  await pressButton(page, "Road");
  await drag(page, [-1, 4], [2, 4]);
  await untilText(page, ".verdict", "would earn 2 points");
  await pressButton(page, "Build");
  await untilTurn(page, 1);
  await pressButton(page, "Reject", { clickCount: 2, delay: 60 });
  await untilTurn(page, 2);
  await giveUp(page);
  assert.deepEqual(columns("by-hand", "cells", "road"), ["r3c4 r4c4|r0c4 r1c4 r2c4", "|", "|"]);
  await page.getByRole("button", { name: /on this deal/ }).click();
  await untilText(page, ".lead", "leads by");
});
