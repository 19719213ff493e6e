// The page teaches the game: lessons, previews, hints and what it offers at the end.

import assert from "node:assert/strict";
import { test } from "node:test";
import { byHand, click, columns, dealFrom, drag, giveUp, play, press, pressButton, readCsv } from "./support.mjs";
import { textOf, untilText, untilTurn } from "./support.mjs";

const LESSONS = [
  ["pentocity", "standard", [/50\s×\s50/, /residence earns 2 more beside a pond/, /ring road/, /reject 3 requests/]],
  ["pentocity", "columbia-2016", [/building earns 2 more beside a pond/]],
  [
    "pentocity",
    "standard:side=12,rejections=5,pond_bonus=7,field_bonus=4,ring_road=false",
    [/12\s×\s12/, /7 more beside a pond/, /4 more beside a field/, /even at the edge/, /reject 5 requests/],
  ],
  ["pipedream", "standard", [/after 9 actions/, /costs 3 points/, /game ends when/]],
  [
    "pipedream",
    "standard:first_flow=15,flow_period=2,entry_points=4,crossing_bonus=8,destroy_cost=6",
    [/after 15 actions/, /every 2 actions/, /earns 4 points/, /8 more/, /costs 6 points/],
  ],
];

for (const [index, [game, rules, facts]] of LESSONS.entries()) {
  test(`${game} is explained under the rules ${rules}`, async (t) => {
    const { page } = await byHand(t, `lessons-${index}`, game, ["--rules", rules]);
    for (const fact of facts) assert.match(await textOf(page, ".lessons"), fact);
    assert.equal(await page.locator(".lessons li > svg").count(), await page.locator(".lessons li").count());
  });
}

test("a planned move shows its points or its broken rule, and a pond of four is a pond", async (t) => {
  const flags = [...dealFrom("I"), "--rules", "standard:side=12,pond_bonus=7"];
  const { page } = await byHand(t, "preview", "pentocity", flags);
  const ponds = page.locator(".planned .pond");
  await press(page, "3");
  await drag(page, [1, 6], [4, 6]);
  await ponds.nth(3).waitFor();

  await press(page, "1");
  await click(page, 6, 5);
  await untilText(page, ".verdict", /This would break a rule\s*no_road/);
  assert.equal(await ponds.count(), 4);
  await click(page, 2, 5);
  await untilText(page, ".verdict", /This would earn 12 points\s*5 for cells, 7 for a pond/);

  await press(page, "3");
  await click(page, 4, 6);
  await untilText(page, ".verdict", "This would earn 5 points");
  assert.equal(await page.locator(".planned .puddle").count(), 3);
  assert.equal(await textOf(page, ".score"), "0");
});

test("a hint is a built-in bot's move, and the log notes it", async (t) => {
  const { page } = await byHand(t, "hinted", "pentocity", ["--seed", "7"]);
  await pressButton(page, "Hint");
  await untilText(page, ".hint", /planner would place at \[/);
  await untilText(page, ".verdict", "The hint would earn");
  const buttons = await page.locator(".tools").boundingBox();
  await press(page, "Enter");
  await untilTurn(page, 1);
  assert.deepEqual(await page.locator(".tools").boundingBox(), buttons);
  await press(page, "h");
  await untilText(page, ".hint", "would place");
  await press(page, "x");
  await untilTurn(page, 2);
  await press(page, "x");
  await untilTurn(page, 3);
  await giveUp(page);
  assert.deepEqual(columns("hinted", "note"), ["hint from planner, followed", "hint from planner, not followed", "", ""]);
});

test("the end offers a built-in bot's game on the same deal, and another game", async (t) => {
  const rules = ["--rules", "standard:destroy_cost=1"];
  const { page } = await byHand(t, "again", "pipedream", ["--seed", "7", ...rules]);
  const queue = () => page.locator(".offer .icon").evaluateAll((icons) => icons.map(({ ariaLabel }) => ariaLabel));
  const firstQueue = await queue();
  await press(page, "h");
  await page.locator(".hinted .plate").waitFor();
  await giveUp(page);

  await page.getByRole("button", { name: /on this deal/ }).click();
  await page.locator(".pair").waitFor();
  const rival = await page.locator(".player").last().innerText();
  assert.notEqual(rival, "planner");
  const { score } = readCsv(play("rival", "pipedream", rival, ...rules)).at(-1);
  assert.deepEqual(await page.locator(".score").allInnerTexts(), ["0", score]);

  await pressButton(page, "Play again");
  await untilText(page, ".status", "Your move");
  await page.locator(".queue").waitFor();
  assert.deepEqual(await queue(), firstQueue);
  await giveUp(page);
  await pressButton(page, "Play a new deal");
  await untilText(page, ".status", "Your move");
  await giveUp(page);
  const seeds = ["again", "again-2", "again-3"].map((run) => columns(run, "seed")[0] === "7");
  assert.deepEqual(seeds, [true, true, false]);
});
