// Nothing played is lost, and the page says only what is true.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { byHand, click, columns, dealFrom, giveUp, open, press, pressButton, serve } from "./support.mjs";
import { textOf, tilejudge, untilText, untilTurn } from "./support.mjs";

test("Ctrl-C keeps the moves and the score", async (t) => {
  const { page, child, exited } = await byHand(t, "interrupted", "pentocity", dealFrom("2x2"));
  await click(page, 0, 0);
  await press(page, "Enter");
  await untilTurn(page, 1);
  child.kill("SIGINT");
  assert.equal(await exited, 130);
  await untilText(page, ".status", "Finished");
  await untilText(page, ".notice.end", "gave up");
  await page.locator(".offers").waitFor({ state: "hidden" });
  assert.deepEqual(columns("interrupted", "action", "score"), ["place|4", "end|4"]);
});

test("the page says so when the referee stops with nothing to save, or is killed", async (t) => {
  for (const [signal, status] of [
    ["SIGINT", "stopped before the game ended"],
    ["SIGKILL", "does not answer"],
  ]) {
    const { page, child, exited } = await byHand(t, "unplayed", "pipedream");
    child.kill(signal);
    await exited;
    await untilText(page, ".status", status);
  }
});

test("two tabs follow one game to its end", async (t) => {
  const { page, address } = await byHand(t, "tabs", "pipedream");
  const other = await open(t, address);
  await press(page, "w");
  await untilTurn(other, 1);
  await press(other, "f");
  await pressButton(other, "End the game");
  for (const tab of [page, other]) await untilText(tab, ".status", "Finished");
  assert.equal(columns("tabs", "action").length, 10);
});

test("a dropped request or answer is made good, and no move counts twice", async (t) => {
  const { page } = await byHand(t, "dropped", "pipedream");
  const faults = [
    [/events/, (route) => route.abort()],
    [/move/, (route) => route.abort()],
    [/move/, (route) => route.fetch().then(() => route.abort())],
    [/move/, (route) => route.fulfill({ status: 502 })],
  ];
  for (const [index, [path, fault]] of faults.entries()) {
    await page.route(path, fault, { times: 1 });
    await press(page, "w");
    await untilTurn(page, index + 1);
    await untilText(page, ".status", "Your move");
  }
  await giveUp(page);
  assert.deepEqual(columns("dropped", "action"), ["wait", "wait", "wait", "wait", "end"]);
});

test("a finished game can be reloaded, and the server stops after its last page", async (t) => {
  const { address, exited } = await serve(t, "pipedream", "--bot", "greedy", "--watch", "--out", "reloaded");
  const page = await open(t, address);
  await untilText(page, ".status", "report.html keeps this replay");
  await page.reload();
  await untilText(page, ".status", "Finished");
  await press(page, "End");
  assert.equal(await textOf(page, ".score"), columns("reloaded", "score").at(-1));
  // The folder is not held while the page is served.
  assert.match(tilejudge("report", "reloaded"), /greedy/);
  await page.close();
  assert.equal(await exited, 0);
});

test("the server waits for a page that is slow to start", async (t) => {
  const { address } = await serve(t, "pipedream", "--bot", "greedy", "--watch", "--out", "slow");
  assert.ok((await fetch(address)).ok);
  // This is longer than the silence after which a page that has started counts as closed.
  await setTimeout(10_000);
  await untilText(await open(t, address), ".status", "Finished");
});

test("without a log, the page promises no replay", async (t) => {
  const { page } = await byHand(t, "unlogged", "pipedream", ["--logs", "none"]);
  await giveUp(page);
  assert.match(await textOf(page, ".status"), /no replay/);
});
