// A short run of each page in Firefox. Puppeteer drives it, because Playwright needs a patched build.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { click, columns, dealFrom, drag, folder, play, press, serve, which } from "./support.mjs";

const browser = await puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX ?? which("firefox-esr") });
after(() => browser.close());

async function open(t, address) {
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  t.after(() => assert.deepEqual(errors, []));
  await page.setViewport({ width: 1366, height: 657 });
  await page.goto(address);
  return page;
}

function untilText(page, selector, text) {
  const hasText = (where, what) => document.querySelector(where)?.textContent.includes(what);
  return page.waitForFunction(hasText, { polling: 50 }, selector, text);
}

const named = (label) => `[aria-label="${label}"]`;

test("Firefox plays a report's replay", async (t) => {
  play("replayed", "pentocity", "greedy");
  const page = await open(t, pathToFileURL(join(folder, "replayed/report.html")).href);
  const scores = columns("replayed", "score");
  await untilText(page, ".score", scores.at(-1));
  await page.click(named("First turn"));
  await press(page, "ArrowRight", "ArrowRight");
  assert.equal(await page.$eval(".score", ({ value }) => value), scores[1]);
  for (const label of ["Pause", "Play"]) {
    await press(page, " ");
    await page.waitForSelector(named(label));
    await page.focus(named("Speed"));
  }
});

test("Firefox plays by hand, and then side by side", async (t) => {
  const flags = [...dealFrom("1x2"), "--rules", "standard:side=10", "--out", "by-hand"];
  const page = await open(t, (await serve(t, "pentocity", "--human", ...flags)).address);
  await untilText(page, ".offer", "Factory 1x2");
  await click(page, 3, 4);
  await click(page, 3, 4, { button: "right" });
  await page.click(named("Road"));
  await drag(page, [-1, 4], [2, 4]);
  await untilText(page, ".verdict", "would earn 2 points");
  await page.click(named("Build"));
  await untilText(page, ".move", "Placed");
  await page.click(named("Reject"), { count: 2, delay: 100 });
  await untilText(page, ".move", "Rejected");
  await press(page, "g", "Tab", "Enter");
  await untilText(page, ".status", "Finished");
  assert.deepEqual(columns("by-hand", "cells", "road"), ["r3c4 r4c4|r0c4 r1c4 r2c4", "|", "|"]);
  await page.click(".offers .primary");
  await untilText(page, ".lead", "leads by");
});
