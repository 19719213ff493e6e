// Replays of games that are programs.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertInSight, folder, open, play, press, serve, textOf, tilejudge, untilText, view } from "./support.mjs";

const MARKUP = "<img src=x onerror=alert(1)></script>";
const EACH_LINE = `import { createInterface } from "node:readline";
const say = (answer) => console.log(JSON.stringify(answer));
let turn = 0;
for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);`;

/** Writes a game whose board gains a row on each turn, and that refuses the move `{"at":9}`. */
function writeGame(name, hasBoard, repeats = 1) {
  mkdirSync(join(folder, name));
  const legend = `"<" = { name = "${MARKUP}", color = "red' onload='alert(1)", label = "<b>" }\n"#" = { name = "box", color = "#d9822b" }`;
  writeFileSync(join(folder, name, "game.toml"), `name = "${name}"\nrun = ['${process.execPath}', "game.mjs"]\n[legend]\n${legend}`);
  const code = `${EACH_LINE}
  turn = message.type === "start" ? 0 : turn + 1;
  const board = ["...", "#<.", "ab."].slice(0, turn + 1).map((row) => row.repeat(${repeats}));
  if (message.move?.at === 9) say({ illegal: { rule: "too_far", message: "${MARKUP}", cells: [[0, 1]] } });
  else say({ score: 5 * turn, view: { left: 3 - turn, text: "${MARKUP}" }, board: ${hasBoard} ? board : null, over: turn === 3 ? "done" : null });
}`;
  writeFileSync(join(folder, name, "game.mjs"), code);
  return name;
}

function bot(label, at) {
  const code = `${EACH_LINE}
  if (message.type !== "end") say(message.type === "start" ? { action: "ready" } : { at: ${at} });
}`;
  writeFileSync(join(folder, `${label}.mjs`), code);
  return `${label}='${process.execPath}' ${label}.mjs`;
}

const game = writeGame("rows", true);
const [sound, wrong] = [bot("sound", "message.turn"), bot("wrong", "message.turn * 8 - 7")];
const logs = [play("sound", game, sound), play("wrong", game, wrong)];

test("the board is drawn from the legend, with each move's changes, its view and the move", async (t) => {
  const page = await open(t, view("rows.html", logs[0]));
  assert.equal(await page.locator(".pieces > g").count(), 4);
  await press(page, "Home", "ArrowRight");
  assert.equal(await page.locator(".pieces [fill='#d9822b']").count(), 1);
  assert.match(await page.locator(".mark.last path").first().getAttribute("d"), /^M0 100h100/);
  assert.match(await textOf(page, ".move-line"), /\{"at":1\}\s+\+5/);
  assert.match(await textOf(page, ".seen"), /left\s+3/);
  for (const place of [".seen", ".legend:not(:empty)"]) assert.ok((await textOf(page, place)).includes(MARKUP));
  assert.equal(await page.locator("img, [onload], .board b").count(), 0);
});

test("two games stand side by side on a phone, and an illegal move's cells are marked", async (t) => {
  const page = await open(t, view("pair.html", ...logs), { viewport: { width: 390, height: 2400 } });
  assert.ok((await textOf(page, ".notice.bad")).includes(MARKUP));
  assert.match(await page.locator(".mark.fault path").first().getAttribute("d"), /^M128 28/);
  await assertInSight(page, ".board");
  await open(t, view("pair.svg", ...logs));
});

test("on a phone, a wide board's coordinates do not touch, and a label stays in its cell", async (t) => {
  const log = play("wide", writeGame("wide-rows", true, 40), sound);
  const page = await open(t, view("wide.html", log), { viewport: { width: 390, height: 800 } });
  await page.locator(".board .axis [visibility=hidden]").first().waitFor({ state: "attached" });
  const labels = await page.locator('.board .axis [y^="-"][visibility=visible]').all();
  const boxes = await Promise.all(labels.map((label) => label.boundingBox()));
  assert.ok(boxes.length >= 5 && boxes.every((box, index) => index === 0 || box.x > boxes[index - 1].x + boxes[index - 1].width));
  assert.ok((await page.locator(".pieces .label", { hasText: "<b>" }).first().evaluate((label) => label.getBBox().width)) < 92);
});

test("a game with no board shows its view, and marks the fields that changed", async (t) => {
  const page = await open(t, view("plain.html", play("no-board", writeGame("plain", false), sound)));
  await press(page, "ArrowLeft");
  assert.deepEqual(await page.locator(".no-board .changed").allInnerTexts(), ["1"]);
  assert.equal(await page.locator(".board").isVisible(), false);
});

test("a report's replay and a watched game draw a board that grows", async (t) => {
  tilejudge("tournament", game, "--bot", sound, "--seeds", "1-2", "--out", "both");
  const report = await open(t, "both/report.html");
  await report.locator("a[href^='#replay-']").first().click();
  const live = await open(t, (await serve(t, game, "--bot", sound, "--watch", "--out", "watched")).address);
  for (const page of [report, live]) {
    await untilText(page, ".notice.end", "done");
    assert.equal(await page.locator(".ground").getAttribute("d"), "M0 0H300V300H0z");
  }
});
