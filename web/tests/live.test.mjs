import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, logOf, middleOf, open, press, readCsv, scriptedBot, serve, textOf, tilejudge, untilText } from "./support.mjs";

function dealFrom(name, tokens) {
  writeFileSync(join(folder, name), tokens.split(" ").join("\n"));
  return ["--generator", `./${name}`];
}

const click = async (page, row, col, options) => page.mouse.click(...(await middleOf(page, row, col)), options);
const untilTurn = (page, turn) => untilText(page, ".move .move-line :first-child", new RegExp(`^${turn}$`));
const columns = (run, ...names) => readCsv(logOf(run)).map((row) => names.map((name) => row[name]).join("|"));

test("a person plays Pentocity with the mouse and the keys", async (t) => {
  const deal = dealFrom("requests.txt", "I 1x1 1x1 1x1 1x1");
  const { address, exited } = await serve(t, "pentocity", "--human", ...deal, "--out", "city");
  const page = await open(t, address);
  await untilText(page, ".offer", "Residence I");

  await press(page, "r");
  await click(page, 4, 10);
  await click(page, 4, 10);
  await untilText(page, ".desk .notice", "no_road");
  assert.equal(await textOf(page, ".score"), "0");

  const stroke = async (brush, from, to) => {
    await page.getByRole("button", { name: brush }).click();
    await page.mouse.move(...(await middleOf(page, ...from)));
    await page.mouse.down();
    await page.mouse.move(...(await middleOf(page, ...to)));
    await page.mouse.up();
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
  await press(page, "x", "x", "x");
  await untilText(page, ".status", "Finished");
  assert.equal(await exited, 0);
  assert.deepEqual(columns("city", "cells", "road", "water", "park", "score").slice(0, 2), [
    "r4c8 r4c9 r4c10 r4c11 r4c12|r0c8 r1c8 r2c8 r3c8|r5c8 r5c9 r5c10 r5c11|r3c10 r3c11|7",
    "r2c20|r0c20 r1c20|||8",
  ]);
  assert.match(tilejudge("replay", "city", "--json"), /"run"/);

  await press(page, "Home", "ArrowRight");
  assert.equal(await textOf(page, ".score"), "7");
});

test("a person plays Pipe Dream with the mouse and the keys", async (t) => {
  const deal = dealFrom("tiles.txt", "+ c z q | | | | | | |");
  const { address, exited } = await serve(t, "pipedream", "--human", ...deal, "--out", "pipes");
  const page = await open(t, address, { colorScheme: "dark" });
  await page.locator(".queue").waitFor();
  const moves = [
    () => click(page, 2, 3),
    () => press(page, "ArrowUp", "Space"),
    () => press(page, "ArrowRight", "Enter"),
    () => click(page, 2, 4),
    () => click(page, 6, 6),
    () => click(page, 6, 6, { button: "right" }),
    () => click(page, 3, 3),
  ];
  for (let turn = 1; turn <= 24; turn++) {
    await (moves[turn - 1]?.() ?? press(page, "w"));
    await untilTurn(page, turn);
    if (turn === 7) assert.match(await textOf(page, ".notice.warn"), /occupied/);
  }
  await untilText(page, ".notice.end", "no pipe");
  assert.equal(await textOf(page, ".score"), "12");
  assert.equal(await exited, 0);
  assert.equal(columns("pipes", "bot", "score", "status").at(-1), "human|12|ok");
});

test("a watched game appears while the bot plays it", async (t) => {
  const bot = scriptedBot("slow", "gated");
  const { address, exited } = await serve(t, "pentocity", "--bot", bot, "--watch", "--move-time", "off", "--out", "watched");
  const page = await open(t, address);
  const shown = [];
  for (let turn = 1; turn <= 6; turn++) {
    assert.equal(await textOf(page, ".status"), "Live");
    writeFileSync(join(folder, `gate-${turn}`), "");
    await untilTurn(page, turn);
    shown.push(await textOf(page, ".score"));
  }
  assert.equal(await exited, 0);
  assert.deepEqual(shown, columns("watched", "score").slice(0, -1));
  await untilText(page, ".status", "Finished");
});

test("the page says so when the referee is interrupted", async (t) => {
  const { address, exited, child } = await serve(t, "pipedream", "--human", "--out", "given-up");
  const page = await open(t, address);
  await page.locator(".queue").waitFor();
  await Promise.all([page.waitForRequest(/events/), press(page, "w")]);
  child.kill("SIGINT");
  await untilText(page, ".status", "stopped");
  assert.equal(await exited, 130);
});
