// One intent is one move. Each test gives up at its end, and reads what was played from the log.

import assert from "node:assert/strict";
import { test } from "node:test";
import { byHand, click, columns, dealFrom, drag, giveUp, middleOf, open, press, pressButton } from "./support.mjs";
import { untilText, untilTurn } from "./support.mjs";

/** The key repeats after its first move has been played. */
async function hold(page, key, turn) {
  await page.keyboard.down(key);
  await untilTurn(page, turn);
  for (let repeats = 0; repeats < 5; repeats++) await page.keyboard.down(key);
  await page.keyboard.up(key);
}

/** The second click comes after the first has had its effect. */
async function doubleClick(page, point, between, button = "left") {
  await page.mouse.click(...point, { button });
  await between();
  await page.mouse.down({ button, clickCount: 2 });
  await page.mouse.up({ button, clickCount: 2 });
}

async function middleOfButton(page, name) {
  const { x, y, width, height } = await page.getByRole("button", { name, exact: true }).boundingBox();
  return [x + width / 2, y + height / 2];
}

test("Build builds only what was set down, and a refusal goes when its cause does", async (t) => {
  const { page } = await byHand(t, "build", "pentocity", dealFrom("1x1"));
  await click(page, 20, 5);
  await page.mouse.move(...(await middleOf(page, 23, 49)));
  for (let clicks = 0; clicks < 2; clicks++) await page.mouse.click(...(await middleOfButton(page, "Build")));
  await untilText(page, ".verdict .bad", "no_road");
  await press(page, "Escape");
  await page.locator(".verdict .bad, .fault").first().waitFor({ state: "detached" });
  await page.mouse.click(...(await middleOfButton(page, "Build")));

  await click(page, 20, 5);
  await untilText(page, ".verdict .bad", "no_road");
  await press(page, "2");
  await drag(page, [20, 0], [20, 4]);
  await untilText(page, ".verdict", "would earn 1 point");
  assert.equal(await page.locator(".verdict .bad, .fault").count(), 0);
  await doubleClick(page, await middleOfButton(page, "Build"), () => untilTurn(page, 1));
  await giveUp(page);
  assert.deepEqual(columns("build", "action", "cells"), ["place|r20c5", "end|"]);
});

test("a road is dragged from the ring or from its own end, and never lies under the building", async (t) => {
  const { page } = await byHand(t, "roads", "pentocity", dealFrom("1x1"));
  await click(page, 4, 8);
  await press(page, "2");
  await drag(page, [-1, 8], [1, 8]);
  await drag(page, [1, 8], [4, 8]);
  await click(page, 4, 8);
  await untilTurn(page, 1);

  await press(page, "2");
  await drag(page, [0, 20], [2, 20]);
  await press(page, "1");
  await click(page, 2, 20);
  await doubleClick(page, await middleOf(page, 2, 20), () => untilTurn(page, 2));
  assert.equal(await page.locator(".planned .factory").count(), 0);
  await giveUp(page);
  assert.deepEqual(columns("roads", "cells", "road"), ["r4c8|r0c8 r1c8 r2c8 r3c8", "r2c20|r0c20 r1c20", "|"]);
});

test("a click that would move the building never builds it, even where the edge holds it in place", async (t) => {
  const { page } = await byHand(t, "nudge", "pentocity", dealFrom("5x5"));
  for (const [row, col] of [[0, 10], [1, 10], [0, 49], [1, 47], [1, 47]]) await click(page, row, col);
  await untilTurn(page, 1);
  await giveUp(page);
  assert.deepEqual(columns("nudge", "cells").map((cells) => cells.split(" ")[0]), ["r0c45", ""]);
});

test("a held key or a double click rejects once, and the last rejection asks first", async (t) => {
  const { page } = await byHand(t, "reject", "pentocity", ["--rules", "standard:rejections=4"]);
  const reject = await middleOfButton(page, "Reject");
  await hold(page, "x", 1);
  await doubleClick(page, reject, () => untilTurn(page, 2));
  await page.getByRole("button", { name: "Reject" }).focus();
  await hold(page, "Enter", 3);
  await doubleClick(page, reject, () => untilText(page, "dialog", "last rejection"));
  await press(page, "x");
  await pressButton(page, "Keep playing");
  await giveUp(page);
  assert.deepEqual(columns("reject", "action", "reason"), ["reject|", "reject|", "reject|", "end|gave_up"]);
});

test("Pipe Dream takes one plain click or key press as one action", async (t) => {
  const { page } = await byHand(t, "pipes", "pipedream", ["--rules", "standard:first_flow=20"]);
  await doubleClick(page, await middleOf(page, 0, 0), () => untilTurn(page, 1));
  await click(page, 0, 0);
  await click(page, 1, 1, { button: "middle" });
  await page.keyboard.down("Control");
  await click(page, 1, 1);
  await page.keyboard.up("Control");
  await drag(page, [1, 1], [1, 2]);
  await hold(page, "Space", 2);
  await hold(page, "w", 3);
  await press(page, "2");
  await doubleClick(page, await middleOf(page, 0, 0), () => untilTurn(page, 4));
  await doubleClick(page, await middleOf(page, 1, 2), () => untilTurn(page, 5), "right");
  await press(page, "f");
  const dialog = page.locator("dialog");
  await doubleClick(page, await middleOfButton(page, "Keep playing"), () => dialog.waitFor({ state: "detached" }));
  await giveUp(page);
  const moves = ["place|0|0|", "place|2|1|", "wait|||", "destroy|0|0|", "destroy|2|1|", "end|||ok"];
  assert.deepEqual(columns("pipes", "action", "x", "y", "status"), moves);
});

test("input is not stored up while the page seems stuck", async (t) => {
  const { page } = await byHand(t, "stuck", "pentocity");
  // The delay is in the page, because a new route can miss the first request.
  await page.evaluate(() => {
    const { fetch } = globalThis;
    globalThis.fetch = async (address, options) => {
      if (address.pathname === "/move") await new Promise((resume) => setTimeout(resume, 1200));
      return fetch(address, options);
    };
  });
  await press(page, "x", "x", "r", "x");
  await untilTurn(page, 1);
  await giveUp(page);
  assert.deepEqual(columns("stuck", "action"), ["reject", "end"]);
});

test("a tap is a click", async (t) => {
  const { page } = await byHand(t, "taps", "pipedream", [], { hasTouch: true });
  await page.touchscreen.tap(...(await middleOf(page, 2, 3)));
  await untilTurn(page, 1);
  await giveUp(page);
  assert.deepEqual(columns("taps", "x", "y"), ["3|2", "|"]);
});

test("a hint neither erases a plan nor adds to it", async (t) => {
  const { page } = await byHand(t, "hint", "pentocity", ["--seed", "7", ...dealFrom("I")]);
  const askForHint = async () => {
    await press(page, "h");
    await page.locator(".hinted .pond, .hinted .field").first().waitFor();
  };
  await press(page, "2");
  await drag(page, [30, 0], [30, 1]);
  await askForHint();
  assert.equal(await page.locator(".planned .road").count(), 2);
  await press(page, "1");
  await click(page, 30, 2);
  await press(page, "Enter");
  await untilTurn(page, 1);
  await askForHint();
  await click(page, 40, 0);
  await press(page, "Enter");
  await untilTurn(page, 2);
  await click(page, 20, 20);
  await askForHint();
  await pressButton(page, "Play the hint");
  await untilTurn(page, 3);
  await giveUp(page);
  assert.deepEqual(columns("hint", "road", "water", "park").slice(0, 2), ["r30c0 r30c1||", "||"]);
  assert.equal(columns("hint", "note")[2], "hint from planner, followed");
});

test("each of several clicks on Wait waits, though the browser counts them as one series", async (t) => {
  const { page } = await byHand(t, "waits", "pipedream");
  await page.mouse.move(...(await middleOfButton(page, "Wait")));
  for (let clickCount = 1; clickCount <= 5; clickCount++) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    // The time between the clicks is what is tested.
    await page.waitForTimeout(300);
  }
  await untilTurn(page, 5);
  await giveUp(page);
  assert.deepEqual(columns("waits", "action"), [...Array(5).fill("wait"), "end"]);
});

test("on a phone, Wait stays under the finger when a hint goes", async (t) => {
  const { page } = await byHand(t, "steady", "pipedream", [], { viewport: { width: 390, height: 800 } });
  await pressButton(page, "Hint");
  await untilText(page, ".hint", "would");
  await page.evaluate(() => document.documentElement.scrollTo(0, 1e4));
  const middle = await middleOfButton(page, "Wait");
  await page.mouse.click(...middle);
  await untilTurn(page, 1);
  assert.deepEqual(await middleOfButton(page, "Wait"), middle);
});

test("a click that is not played says why, and counts once another tab has cleared its cell", async (t) => {
  const { page, address } = await byHand(t, "tabs", "pipedream");
  await click(page, 0, 0);
  await untilTurn(page, 1);
  await click(page, 0, 0);
  await untilText(page, ".verdict", "Not played");
  const other = await open(t, address);
  await untilTurn(other, 1);
  await click(other, 0, 0, { button: "right" });
  await untilTurn(page, 2);
  await click(page, 0, 0);
  await untilTurn(page, 3);
  await giveUp(page);
  assert.deepEqual(columns("tabs", "action"), ["place", "destroy", "place", "end"]);
});

test("Enter builds after a click on How to play", async (t) => {
  const { page } = await byHand(t, "lessons", "pentocity", dealFrom("1x1"));
  await click(page, 0, 5);
  await page.getByText("How to play").click();
  await press(page, "Enter");
  await untilTurn(page, 1);
  assert.equal(await page.locator(".lessons[open]").count(), 0);
});
