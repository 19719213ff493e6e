// A fault is shown on the turn that failed, with what was dealt and what the bot wrote.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { dealFrom, folder, open, play, press, scriptedBot, serve, textOf, tilejudge, untilText, view } from "./support.mjs";

const DEAL = dealFrom("1x1 1x2 1x3 2x2");

async function assertFailsOnTurn4(page, status) {
  await untilText(page, ".notice.end", `Game over on turn 4: ${status}`);
  assert.equal(await textOf(page, ".counter"), "Turn 4 of 4");
  assert.equal(await textOf(page, ".offer"), "Factory 2x2");
  await untilText(page, ".output", /<b>thinking<\/b> about turn 4$/);
  await press(page, "ArrowLeft");
  assert.equal(await textOf(page, ".offer"), "Factory 1x3");
  assert.equal(await page.locator(".notice.end, .output").count(), 0);
}

for (const [mode, status] of [
  ["crash", "crash"],
  ["hang", "timeout"],
  ["babble", "protocol error"],
]) {
  test(`a replay shows the turn of a ${status}`, async (t) => {
    const log = play(mode, "pentocity", scriptedBot(mode, mode), ...DEAL, "--move-time", "2s");
    for (const file of [view(`${mode}.html`, log), `${mode}/report.html`]) {
      await assertFailsOnTurn4(await open(t, file), status);
    }
  });
}

test("a watched game shows the turn of a crash", async (t) => {
  const { address } = await serve(t, "pentocity", "--bot", scriptedBot("live", "crash"), "--watch", ...DEAL, "--out", "live");
  await assertFailsOnTurn4(await open(t, address), "crash");
});

test("a failed build shows the compiler's output", async (t) => {
  mkdirSync(join(folder, "class/unbuilt"), { recursive: true });
  writeFileSync(join(folder, "class/unbuilt/build.js"), 'console.error("bot.c:3: expected a semicolon"); process.exit(1);');
  writeFileSync(join(folder, "class/unbuilt/bot.toml"), 'build = "node build.js"\nrun = "./bot"\n');
  tilejudge("tournament", "pipedream", "--bots-from", "class", "--sandbox=false", "--generator", "uniform", "--seeds", "1", "--out", "build");
  const page = await open(t, "build/report.html");
  assert.match(await textOf(page, ".move"), /at the start: launch failed[^]*expected a semicolon/);
});
