// What must be read or reached on a small screen is in sight, and large enough.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertInSight, byHand, open, play, press, pressButton, scriptedBot, textOf, tilejudge, untilText, view } from "./support.mjs";

const PHONE = { viewport: { width: 390, height: 664 } };
const TABLET = { viewport: { width: 1024, height: 700 } };

const bots = ["greedy", scriptedBot("a-bot-with-a-rather-long-name", "compiling")].flatMap((bot) => ["--bot", bot]);
tilejudge("tournament", "pentocity", ...bots, "--generator", "factories", "--seeds", "1-2", "--out", "run");

/** Fails unless each line of the text that ends in ^~~~ lies directly under the line before it. */
async function assertCaretIsUnderItsCode(output) {
  const [code, caret] = await output.evaluate((element) =>
    ["undeclared_name;", "^~~~"].map((text) => {
      const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      while (walker.nextNode() && !walker.currentNode.data.includes(text));
      const [range, start] = [new Range(), walker.currentNode.data.indexOf(text)];
      range.setStart(walker.currentNode, start);
      range.setEnd(walker.currentNode, start + 1);
      return range.getBoundingClientRect().toJSON();
    }),
  );
  assert.ok(Math.abs(code.left - caret.left) < 1 && caret.top - code.top < 1.6 * code.height, JSON.stringify([code, caret]));
}

test("an axis's labels never touch, and stand at their values", async (t) => {
  const page = await open(t, "run/report.html");
  for (const width of [390, 600, 768, 1024]) {
    await page.setViewportSize({ width, height: 700 });
    for (const axis of await page.locator(".plot:has(.tick)").all()) {
      const plot = await axis.boundingBox();
      const ticks = await Promise.all((await axis.locator(".tick").all()).map((tick) => tick.boundingBox()));
      assert.ok(ticks.length >= 5);
      for (const [index, tick] of ticks.entries()) {
        assert.ok(index === 0 || tick.x >= ticks[index - 1].x + ticks[index - 1].width + 3, `at ${width} px`);
        assert.ok(Math.abs(tick.x + tick.width / 2 - plot.x - (plot.width * index) / (ticks.length - 1)) < 1.5);
      }
    }
  }
});

test("Tab brings the whole of each replay link into sight, in either direction", async (t) => {
  const page = await open(t, "run/report.html", PHONE);
  const steps = (await page.locator(".scroll a, .scroll[tabindex], nav a").count()) - 1;
  let links = 0;
  for (const key of [...Array(steps + 1).fill("Tab"), ...Array(steps).fill("Shift+Tab")]) {
    await press(page, key);
    if ((await page.locator(".scroll a:focus").count()) === 0) continue;
    await assertInSight(page, "a:focus");
    links++;
  }
  assert.ok(links >= 8);
});

test("a board's coordinates can be read, and are not cut off", async (t) => {
  for (const game of ["pentocity", "pipedream"]) {
    const page = await open(t, view(`${game}.html`, play(game, game, "greedy")), PHONE);
    await page.waitForFunction(() => {
      const board = document.querySelector(".board");
      const frame = board.getBoundingClientRect();
      return [...board.querySelectorAll(".axis text")].every((text) => {
        const { left, top } = text.getBoundingClientRect();
        return parseFloat(getComputedStyle(text).fontSize) * board.getScreenCTM().a >= 10 && left >= frame.left && top >= frame.top;
      });
    });
  }
});

test("a long note does not move the board", async (t) => {
  const page = await open(t, view("notes.html", play("notes", "pentocity", scriptedBot("notes", "thinking"))), PHONE);
  const tops = [];
  await press(page, "Home");
  for (let turn = 1; turn <= 3; turn++) {
    await press(page, "ArrowRight");
    tops.push((await page.locator(".board").boundingBox()).y);
  }
  assert.equal((await textOf(page, ".note")).length, 1000);
  assert.ok(new Set(tops).size === 1 && tops[0] < PHONE.viewport.height - 150, String(tops));
});

test("a compiler's ^~~~ stays under the code that it points at", async (t) => {
  const page = await open(t, view("caret.html", play("caret", "pentocity", scriptedBot("caret", "compiling"))), PHONE);
  await assertCaretIsUnderItsCode(page.locator(".output"));
  tilejudge("report", "run", "--per-bot", "feedback");
  const feedback = await open(t, "feedback/a-bot-with-a-rather-long-name/index.html", PHONE);
  await assertCaretIsUnderItsCode(feedback.locator(".notice.bad"));
  assert.ok(await feedback.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});

test("the cursor stays on the screen, and closed lessons stay closed", async (t) => {
  const { page } = await byHand(t, "cursor", "pentocity", [], TABLET);
  for (const key of ["ArrowDown", "ArrowUp"]) {
    await press(page, ...Array(50).fill(key));
    const { y, height } = await page.locator(".mark.cursor").boundingBox();
    assert.ok(y >= 0 && y + height <= TABLET.viewport.height, `${key}: ${y}`);
  }
  for (const isOpen of [false, true]) {
    await page.getByText("How to play").click();
    await page.reload();
    assert.equal(await page.locator(".lessons").evaluate(({ open }) => open), isOpen);
  }
});

test("the end of a game by hand shows the score, why it ended, and what to do next", async (t) => {
  const { page } = await byHand(t, "ending", "pipedream", [], PHONE);
  await pressButton(page, "Let it flow");
  await pressButton(page, "End the game");
  await untilText(page, ".status", "Finished");
  for (const part of [".score", ".notice.end", ".offers button"]) await assertInSight(page, part);
  assert.match(await textOf(page, ".notice.end"), /the ooze spilled into a cell with no pipe/);
});
