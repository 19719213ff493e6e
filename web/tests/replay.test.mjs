import assert from "node:assert/strict";
import { test } from "node:test";
import { middleOf, open, play, press, readCsv, scriptedBot, textOf, tilejudge, untilText, view } from "./support.mjs";

const turnsOf = (log) => readCsv(log).filter(({ action }) => action !== "end");

for (const [game, colorScheme] of [
  ["pentocity", "light"],
  ["pipedream", "dark"],
]) {
  test(`every step of a ${game} replay shows the log's score`, async (t) => {
    const log = play(game, game, "greedy");
    const page = await open(t, view(`${game}.html`, log), { colorScheme });
    const turns = turnsOf(log);
    assert.ok(Number(turns.at(-1).score) > 0);
    assert.equal(await textOf(page, ".score"), turns.at(-1).score);
    const finalBoard = await page.locator(".pieces > g").count();

    await page.evaluate(() => {
      window.shown = [];
      addEventListener("keyup", () => window.shown.push(document.querySelector(".score").value));
    });
    await press(page, "Home", ...turns.map(() => "ArrowRight"), "ArrowLeft");
    const scores = turns.map(({ score }) => score);
    assert.deepEqual(await page.evaluate(() => window.shown), ["0", ...scores, scores.at(-2)]);

    await page.getByRole("slider").fill("10");
    assert.equal(await textOf(page, ".score"), scores[9]);
    await page.getByLabel("Speed").selectOption("16×");
    await page.getByRole("button", { name: "Play" }).click();
    await untilText(page, ".notice.end", "Game over");
    assert.equal(await page.locator(".pieces > g").count(), finalBoard);
    await page.getByRole("button", { name: "Play" }).waitFor();
  });
}

test("the tally and a cell's earnings agree with the log", async (t) => {
  const log = play("tally", "pentocity", "greedy");
  const page = await open(t, view("tally.html", log));
  const turns = turnsOf(log);
  const cellsIn = (text) => [...text.matchAll(/r(\d+)c(\d+)/g)].map((match) => match.slice(1).map(Number));
  const laid = ["cells", "road", "water", "park"].map((list) => turns.flatMap((turn) => cellsIn(turn[list])).length);
  const empty = laid.reduce((left, cells) => left - cells, 2500);
  assert.deepEqual((await page.locator(".tally td:nth-child(3)").allInnerTexts()).map(Number), [...laid, empty]);

  const { turn, points, cells } = turns[40];
  const [row, col] = cellsIn(cells).at(-1);
  await page.mouse.move(...(await middleOf(page, row, col)));
  assert.match(await textOf(page, ".readout"), new RegExp(`^\\[${row},${col}\\] .*, turn ${turn}: ${points} point`));
});

test("an illegal move is drawn with its rule, and markup stays text", async (t) => {
  const log = play("illegal", "pentocity", scriptedBot("<i>x</i>", "illegal"));
  const page = await open(t, view("illegal.html", log));
  assert.match(await textOf(page, ".notice.bad"), /no_road[^]*not beside a road/);
  const box = await page.locator(".mark.tried").evaluate((mark) => [mark.getBBox().y, mark.getBBox().x]);
  assert.deepEqual(box, [2000, 2400]);
  assert.equal(await textOf(page, ".player"), "<i>x</i>");
  assert.equal(await textOf(page, ".note"), "</script><img src=x onerror=alert(4)>");
  await press(page, "ArrowLeft");
  assert.equal(await page.locator(".tried").count(), 0);

  const picture = await open(t, view("illegal.svg", log));
  assert.equal(await picture.locator("parsererror").count(), 0);
  assert.equal(await picture.locator("text.ink").first().textContent(), "<i>x</i>");
});

test("two logs of one deal move in step", async (t) => {
  const logs = [play("left", "pipedream", "greedy"), play("right", "pipedream", "random")];
  const page = await open(t, view("pair.html", ...logs));
  const games = logs.map(turnsOf);
  await press(page, "Home");
  for (const turn of [10, 20, 30]) {
    await press(page, "Shift+ArrowRight");
    const scores = games.map((turns) => (turns[turn - 1] ?? turns.at(-1)).score);
    assert.deepEqual(await page.locator(".score").allInnerTexts(), scores);
  }
});

test("a report leads to each bot's best, worst and faulted games, and back", async (t) => {
  const bots = ["random", scriptedBot("<b>crash</b>", "crash")].flatMap((bot) => ["--bot", bot]);
  tilejudge("tournament", "pentocity", ...bots, "--generator", "uniform", "--seeds", "1-3", "--out", "run");
  const page = await open(t, "run/report.html");
  const results = readCsv("run/results.csv");
  for (const bot of ["random", "<b>crash</b>"]) {
    const scores = results.filter((game) => game.bot === bot).map(({ score }) => Number(score));
    const links = page.locator("#replays tr", { hasText: bot }).getByRole("link");
    for (const [index, score] of [Math.max(...scores), Math.min(...scores)].entries()) {
      await links.nth(index).press("Enter");
      await page.locator("#replay").waitFor();
      assert.deepEqual([await textOf(page, ".player"), await textOf(page, ".score")], [bot, String(score)]);
      await press(page, "Escape");
      await page.locator("#report").waitFor();
    }
  }
  assert.equal(await page.locator("#faults a").count(), 3);
  await page.locator("#faults a").last().click();
  await untilText(page, ".notice.end", "crash");
  await page.goBack();
  await page.locator("#standings").waitFor();
});

test("the report of one game opens with its replay", async (t) => {
  const log = play("single", "pipedream", "greedy");
  const page = await open(t, "single/report.html");
  await press(page, "Home", "Shift+ArrowRight");
  assert.equal(await textOf(page, ".score"), turnsOf(log)[9].score);
});
