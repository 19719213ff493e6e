// A replay shows what the bot thought, and the land that it cut off.

import assert from "node:assert/strict";
import { test } from "node:test";
import { middleOf, open, play, press, readCsv, scriptedBot, textOf, untilText, view } from "./support.mjs";

const thinker = play("thinker", "pentocity", scriptedBot("thinker", "thinking"));
const pointsOf = async (line) => (await line.getAttribute("d")).split("L").length;

test("a turn's marks are drawn where and as the bot said, and can be hidden", async (t) => {
  const page = await open(t, view("marks.html", thinker));
  await press(page, "Home", "ArrowRight", "ArrowRight");
  const wash = page.locator(".bot-marks .wash");
  const drawn = await wash.evaluate((path) => [path.getBBox().y, path.getBBox().x, path.getBBox().width, getComputedStyle(path).fill]);
  assert.deepEqual(drawn, [3000, 200, 100, "rgb(221, 51, 51)"]);
  assert.equal(await page.getByRole("list", { name: "Marks" }).innerText(), "<b>turn 2</b>");
  await page.mouse.move(...(await middleOf(page, 30, 2)));
  await untilText(page, ".readout", "<b>turn 2</b>");

  await page.getByLabel("The bot's marks").press("Space");
  await press(page, "ArrowRight");
  assert.equal(await wash.isVisible(), false);
  await page.getByLabel("The bot's marks").check();
  assert.equal(await wash.isVisible(), true);
  await press(page, "Home");
  assert.equal(await wash.count(), 0);
});

test("any metric is charted on the turns that have it, for both games of a pair", async (t) => {
  const page = await open(t, view("metrics.html", thinker, play("rival", "pentocity", "heuristic")));
  const metric = page.getByRole("combobox", { name: "Metric" });
  assert.deepEqual((await metric.locator("option").allInnerTexts()).sort(), ["__proto__", "choices", "odd", "value"]);
  const lines = page.locator(".metric-chart .line");
  await metric.selectOption("odd");
  assert.deepEqual([await lines.count(), await pointsOf(lines)], [1, 3]);
  assert.deepEqual(await page.locator(".chart-row:has(.metric-chart) .scale span").allInnerTexts(), ["500", "100"]);
  await metric.selectOption("value");
  assert.deepEqual([await lines.count(), await pointsOf(lines.first())], [2, 6]);
  await press(page, "Home", "ArrowRight");
  assert.match(await textOf(page, ".metrics"), /odd 100\s+value -0.25/);
});

test("a game with no metrics or marks has no controls for them", async (t) => {
  const page = await open(t, view("plain.html", play("plain", "pipedream", "greedy")));
  for (const part of [".metric-chart", ".layers input", ".thoughts"]) assert.equal(await page.locator(`${part}:visible`).count(), 0);
});

test("land that no road can reach is shaded, and the turns that cut most off are marked", async (t) => {
  const page = await open(t, view("cut.html", play("cut", "pentocity", "greedy")));
  const shaded = async () => (await page.locator(".board .cut-off").getAttribute("d")).split("M").length - 1;
  const total = Number(readCsv("cut/facts.csv")[0].unreachable_cells);
  assert.ok(total > 0);
  assert.equal(await shaded(), total);

  const dots = page.locator(".score-chart .dot");
  assert.equal(await dots.count(), 3);
  const [, cells, turn] = /(\d+) cells on turn (\d+)/.exec(await dots.first().textContent());
  await page.locator(".cuts button").first().click();
  assert.match(await textOf(page, ".counter"), new RegExp(`^Turn ${turn} `));
  const after = await shaded();
  await press(page, "ArrowLeft");
  assert.equal(after - (await shaded()), Number(cells));
  await press(page, "End");
  await page.getByLabel("Land that no road can reach").uncheck();
  assert.equal(await page.locator(".board .cut-off").isVisible(), false);
});
