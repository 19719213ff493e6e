// The pages answer who led, which generator was hardest and which game a link is of, and their controls keep working.

import assert from "node:assert/strict";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { dealFrom, folder, middleOf, open, play, press, pressButton, readCsv } from "./support.mjs";
import { textOf, tilejudge, untilText, view } from "./support.mjs";

/** A Pentocity bot that builds on the top row, except on these turns and after turn 4. */
function skipping(...turns) {
  const script = `skip-${turns.join("-")}.mjs`;
  writeFileSync(
    join(folder, script),
    `import { createInterface } from "node:readline";
    for await (const line of createInterface({ input: process.stdin })) {
      const { type, turn, request } = JSON.parse(line);
      if (type === "start") console.log('{"action":"ready"}');
      if (type !== "turn") continue;
      const cells = request.cells.map(([row, col]) => [row, 6 * turn + col]);
      console.log(JSON.stringify(turn > 4 || [${turns}].includes(turn) ? { action: "reject" } : { action: "place", cells }));
    }`,
  );
  return `twin=node ${script}`;
}

test("side by side, the gap is charted, the cursor is shared and equal labels are told apart", async (t) => {
  const deal = dealFrom("1x1 1x2 1x3 1x4");
  const logs = [play("old", "pentocity", skipping(2), ...deal), play("new", "pentocity", skipping(1, 4), ...deal)];
  const page = await open(t, view("pair.html", ...logs));
  assert.deepEqual(await page.locator(".player").allInnerTexts(), ["twin (old)", "twin (new)"]);
  assert.deepEqual(await page.locator(".gap-chart .dot").allTextContents(), [
    "twin (new) takes the lead on turn 2",
    "twin (old) takes the lead on turn 4",
  ]);
  assert.match(await textOf(page, ".lead"), /^twin \(old\) leads by 3/);
  await page.mouse.move(...(await middleOf(page, 0, 6)));
  await press(page, "s", "w");
  assert.deepEqual(await page.locator(".readout").allInnerTexts(), ["[0,6] Factory 1x1, turn 1: 1 point", "[0,6] Empty"]);
});

test("side by side, the turn on which a level game is lost for good is marked", async (t) => {
  const deal = dealFrom("1x1");
  const logs = [play("steady", "pentocity", skipping(), ...deal), play("slips", "pentocity", skipping(3), ...deal)];
  const page = await open(t, view("level.html", ...logs));
  assert.deepEqual(await page.locator(".gap-chart .dot").allTextContents(), ["twin (steady) takes the lead on turn 3"]);
  assert.match(await textOf(page, ".lead"), /twin \(steady\) is ahead for good from turn 3/);
});

test("a report names the hardest generator, and its links outlast a change of ranking", async (t) => {
  const bots = ["greedy", "bé#1=random"].flatMap((bot) => ["--bot", bot]);
  const [hard, easy] = [dealFrom("q"), dealFrom("|")];
  tilejudge("tournament", "pipedream", ...bots, ...hard, ...easy, "--seeds", "1-2", "--out", "run");
  const page = await open(t, "run/report.html");
  assert.ok((await textOf(page, "#generators .hardest")).includes(hard[1].slice(2)));

  await page.locator("#replays tr", { hasText: "é" }).getByRole("link").first().click();
  const shown = async () => [await textOf(page, "#viewer .facts"), await textOf(page, ".player")];
  const before = await shown();
  tilejudge("report", "run", "--rank-by", "mean", "--fault-score", "zero");
  await page.reload();
  assert.deepEqual(await shown(), before);
  assert.equal(before[1], "bé#1");

  await page.evaluate(() => (location.hash = "replay-1"));
  await untilText(page, "#no-replay", "does not hold");
});

test("a log that was copied over another is not offered as that game's replay", async (t) => {
  tilejudge("tournament", "pipedream", "--bot", "greedy", "--generator", "uniform", "--seeds", "1-2", "--out", "copied");
  copyFileSync(...readCsv("copied/results.csv").map(({ log }) => join(folder, "copied", log)));
  tilejudge("report", "copied");
  const page = await open(t, "copied/report.html");
  assert.match(await textOf(page, "#replays"), /No replay: .* `seed` is 2 there, but 1 in/);
  assert.equal(await page.locator("#replays a").count(), 1);
});

test("Space plays and pauses after any control, and a drag survives leaving the chart", async (t) => {
  const log = play("long", "pentocity", "greedy");
  const page = await open(t, view("long.html", log));
  const speed = page.getByLabel("Speed");
  for (const use of [() => pressButton(page, "First turn"), () => speed.focus().then(() => speed.selectOption("0.25×"))]) {
    await use();
    for (const name of ["Pause", "Play"]) {
      await press(page, "Space");
      await page.getByRole("button", { name }).waitFor();
    }
  }
  await press(page, "Home");
  assert.match(await textOf(page, ".counter"), /^Turn 0 /);
  const { x, y, width } = await page.locator(".score-chart").boundingBox();
  await page.mouse.move(x + 5, y + 5);
  await page.mouse.down();
  await page.mouse.move(x + width + 10, y - 200);
  const turns = readCsv(log).length - 1;
  assert.equal(await textOf(page, ".counter"), `Turn ${turns} of ${turns}`);
});
