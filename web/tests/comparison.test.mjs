// A comparison's report.

import assert from "node:assert/strict";
import { test } from "node:test";
import { open, press, textOf, tilejudge } from "./support.mjs";

test("a comparison opens with its verdict, and a worst deal shows both games", async (t) => {
  const found = JSON.parse(tilejudge("compare", "pipedream", "--bot", "a+b=greedy", "--bot", "random", "--out", "try", "--json"));
  const page = await open(t, "try/report.html", { viewport: { width: 390, height: 800 } });
  assert.match(await textOf(page, ".card"), /^Verdict: a\+b wins more deals than random, after 8 deals/);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await page.locator("#verdict a").first().click();
  await page.locator("#replay .board").nth(1).waitFor();
  assert.match(await textOf(page, "#replay"), new RegExp(`seed\\s+${found.worst_deals[0].seed}`));
  await press(page, "Escape");
  await page.locator("#verdict").waitFor();
});

test("a comparison that B always wins shows its narrowest leads", async (t) => {
  tilejudge("compare", "pipedream", "--bot", "random", "--bot", "greedy", "--out", "won");
  assert.equal(await (await open(t, "won/report.html")).locator("#verdict tbody a").count(), 5);
});
