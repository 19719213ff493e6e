// The pages fit a phone and a small laptop, and can be read in both themes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertInSight, byHand, middleOf, open, play, readCsv, scriptedBot, tilejudge, view } from "./support.mjs";

const PHONE = { viewport: { width: 390, height: 664 } };
const LAPTOP = { viewport: { width: 1366, height: 657 } };

const crashed = play("crashed", "pentocity", scriptedBot("crash", "crash"));
const greedy = play("greedy", "pentocity", "greedy");
const rivals = ["greedy", "random", "a-bot-with-a-rather-long-name=greedy"].flatMap((bot) => ["--bot", bot]);
tilejudge("tournament", "pipedream", ...rivals, "--generator", "uniform", "--seeds", "1-4", "--out", "run");

test("on a phone, a fault and a cell's readout are in sight", async (t) => {
  await assertInSight(await open(t, view("crashed.html", crashed), PHONE), ".notice.end");
  const page = await open(t, view("greedy.html", greedy), PHONE);
  await page.locator(".readout").scrollIntoViewIfNeeded();
  const [, row, col] = /r(\d+)c(\d+)/.exec(readCsv(greedy)[100].cells);
  await page.mouse.move(...(await middleOf(page, Number(row), Number(col))));
  await page.locator(".readout").evaluate((readout) => readout.append(" (5 for cells, 2 for a pond, 2 for a field)"));
  await assertInSight(page, ".readout");
});

test("on a phone, a table says that it scrolls and keeps its names in sight", async (t) => {
  const page = await open(t, "run/report.html", PHONE);
  for (const section of ["#standings", "#spread", "#replays"]) {
    const box = page.locator(`${section} .scroll[tabindex]`);
    await box.scrollIntoViewIfNeeded();
    await box.evaluate((element) => element.scrollBy(2000, 0));
    await assertInSight(page, `${section} tbody th`);
    assert.match(await box.evaluate((element) => getComputedStyle(element, "::before").content), /Scroll/);
  }
  await page.setViewportSize(LAPTOP.viewport);
  await page.locator("#standings .scroll:not([tabindex])").waitFor();
});

test("on a small laptop, two games show their boards, their moves and the controls", async (t) => {
  const page = await open(t, view("pair.html", greedy, crashed), LAPTOP);
  for (const part of [".stage", ".move .move-line", ".notice.end", ".transport"]) await assertInSight(page, part);
});

test("on a small laptop, the end of a crashed bot's stderr is in sight", async (t) => {
  for (const file of ["crashed/report.html", view("alone.html", crashed), view("beside.html", greedy, crashed)]) {
    const page = await open(t, file, LAPTOP);
    for (const part of [".notice.end", ".output"]) await assertInSight(page, part);
  }
});

test("on a phone, feedback says that its tables scroll, and the scoreboard fits", async (t) => {
  tilejudge("report", "run", "--per-bot", "feedback", "--public", "scoreboard.html");
  await (await open(t, "feedback/greedy/index.html", PHONE)).locator(".scroll[tabindex]").waitFor();
  const page = await open(t, "scoreboard.html", PHONE);
  // Aliases are drawn at random, so the longest takes the place of each.
  await page.locator("tbody th bdi").evaluateAll((names) => names.forEach((name) => (name.textContent = "Gleaming Hedgehog")));
  for (const table of [".scroll >> nth=0", ".scroll >> nth=1"]) {
    await page.locator(table).evaluate((element) => element.scrollIntoView({ block: "center" }));
    await assertInSight(page, table);
  }
});

test("a chart of versions numbers those whose tags would not fit", async (t) => {
  for (const [tag, labels] of [
    ["v1", []],
    ["v2", ["v1", "v2"]],
    ["version-3-of-my-bot", ["#1", "#2", "#3"]],
  ]) {
    tilejudge("tournament", "pipedream", "--bot", "greedy", "--tag", tag, "--generator", "uniform", "--seeds", "1");
    tilejudge("history", "pipedream");
    const page = await open(t, "results/versions/pipedream.html", PHONE);
    assert.deepEqual(await page.locator(".chart circle + text").allTextContents(), labels);
  }
});

test("on a small laptop, play by hand shows the board, the buttons, the verdict and the lessons", async (t) => {
  const { page } = await byHand(t, "by-hand", "pentocity", [], LAPTOP);
  for (const part of [".stage", ".tools button", ".verdict", ".lessons li"]) await assertInSight(page, part);
});

test("a move off the grid is drawn inside the board's frame", async (t) => {
  const page = await open(t, view("outside.html", play("outside", "pipedream", scriptedBot("outside", "outside"))), LAPTOP);
  const [tried, board] = await Promise.all([".tried .plate", ".board"].map((part) => page.locator(part).boundingBox()));
  assert.ok(tried.y >= board.y && tried.x >= board.x);
});

for (const colorScheme of ["light", "dark"]) {
  test(`a ${colorScheme} heat map's text has a contrast of 4.5`, async (t) => {
    const page = await open(t, "run/report.html", { colorScheme });
    const contrasts = await page.locator(".heat tbody td").evaluateAll((cells) => {
      const canvas = document.createElement("canvas").getContext("2d");
      const luminance = (colour) => {
        canvas.fillStyle = colour;
        canvas.fillRect(0, 0, 1, 1);
        const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
        const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) => linear(byte / 255));
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
      };
      return cells.map((cell) => {
        cell.style.setProperty("--heat", "100");
        const { color, backgroundColor } = getComputedStyle(cell);
        const both = [color, backgroundColor].map(luminance);
        return Math.max(...both) / Math.min(...both);
      });
    });
    assert.ok(contrasts.length > 0 && Math.min(...contrasts) >= 4.5, String(contrasts));
  });
}
