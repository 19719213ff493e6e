// What the browser tests share: the real binary, a real Chromium, and a look at the console.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { parse } from "csv-parse/sync";
import { chromium } from "playwright-core";

const BINARY = resolve(process.env.TILEJUDGE ?? join(import.meta.dirname, "../../target/debug/tilejudge"));

export const folder = mkdtempSync(join(tmpdir(), "tilejudge-browser-"));

export const which = (program) => execFileSync("which", [program], { encoding: "utf8" }).trim();

const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
let browser;

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** Runs a command to its end. A bad verdict, such as a bot's fault, is no failure here. */
export function tilejudge(...args) {
  const { status, stdout, stderr } = spawnSync(BINARY, args, { cwd: folder, encoding: "utf8" });
  assert.ok(status === 0 || status === 1, stderr);
  return stdout;
}

export function readCsv(path) {
  return parse(readFileSync(resolve(folder, path)), { columns: true });
}

/** The log of a run's first game. */
export function logOf(run) {
  return join(run, readCsv(join(run, "results.csv"))[0].log);
}

/** Some columns of that log, a string a row. */
export function columns(run, ...names) {
  return readCsv(logOf(run)).map((row) => names.map((name) => row[name]).join("|"));
}

/** Plays seed 7, and gives the log. */
export function play(run, game, bot, ...options) {
  tilejudge("play", game, "--bot", bot, "--seed", "7", "--out", run, ...options);
  return logOf(run);
}

export function view(out, ...logs) {
  tilejudge("view", ...logs, "--out", out);
  return out;
}

/** The flags that deal these items, over and over. */
export function dealFrom(tokens) {
  const name = `deal-${Buffer.from(tokens).toString("hex")}.txt`;
  writeFileSync(join(folder, name), tokens.split(" ").join("\n"));
  return ["--generator", `./${name}`];
}

/**
 * Opens a page. The test fails if it logs an error, or asks for anything from elsewhere.
 * A failed request is no error, because the page must get over it.
 */
export async function open(test, address, options = {}) {
  browser ??= await chromium.launch({ executablePath: process.env.CHROMIUM ?? which("chromium"), args: CHROMIUM_FLAGS });
  const url = address.startsWith("http") ? address : `file://${resolve(folder, address)}`;
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, ...options });
  const problems = [];
  const isOwn = (other) => other === url || (url.startsWith("http") && new URL(other).origin === new URL(url).origin);
  const isError = (message) => message.type() === "error" && !message.text().startsWith("Failed to load resource");
  page.on("console", (message) => isError(message) && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => isOwn(request.url()) || problems.push(`fetched ${request.url()}`));
  // Some errors reach only the page, such as a ResizeObserver's.
  await page.addInitScript(() => addEventListener("error", ({ message }) => console.error(message)));
  test.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  await page.goto(url);
  return page;
}

/** Starts `play`, and gives the address that it prints and a promise of its exit status. */
export async function serve(test, ...args) {
  const child = spawn(BINARY, ["play", ...args], { cwd: folder, stdio: ["ignore", "ignore", "pipe"] });
  test.after(() => child.kill());
  const exited = new Promise((done) => child.on("exit", done));
  let stderr = "";
  const address = await new Promise((found, failed) => {
    child.stderr.on("data", (text) => {
      const match = /(http:\S+)\s/.exec((stderr += text));
      if (match) found(match[1]);
    });
    exited.then(() => failed(new Error(stderr)));
  });
  return { address, exited, child };
}

/** Starts a game by hand in the folder `run`, and opens its page. */
export async function byHand(test, run, game, flags = [], options = {}) {
  const served = await serve(test, game, "--human", "--out", run, ...flags);
  const page = await open(test, served.address, options);
  await page.locator(".desk").waitFor();
  await page.locator(".offer .icon").first().waitFor();
  return { ...served, page };
}

/** Ends a game by hand, and waits until it is saved. */
export async function giveUp(page) {
  await pressButton(page, "Give up");
  await pressButton(page, "End the game");
  await untilText(page, ".status", "Finished");
}

/** Where the middle of a cell is on the screen. */
export function middleOf(page, row, col) {
  return page.$eval(
    ".board",
    (board, [x, y]) => {
      const point = new DOMPoint(x * 100 + 50, y * 100 + 50).matrixTransform(board.getScreenCTM());
      return [point.x, point.y];
    },
    [col, row],
  );
}

export async function click(page, row, col, options) {
  await page.mouse.click(...(await middleOf(page, row, col)), options);
}

export async function drag(page, from, to) {
  await page.mouse.move(...(await middleOf(page, ...from)));
  await page.mouse.down();
  await page.mouse.move(...(await middleOf(page, ...to)));
  await page.mouse.up();
}

export function pressButton(page, name, options) {
  return page.getByRole("button", { name, exact: true }).click(options);
}

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

export function textOf(page, selector) {
  return page.locator(selector).first().innerText();
}

/** A `--bot` for bot.mjs. */
export function scriptedBot(label, mode) {
  return `${label}='${process.execPath}' '${join(import.meta.dirname, "bot.mjs")}' ${mode} '${folder}'`;
}

export function untilText(page, selector, text) {
  return page.locator(selector).filter({ hasText: text }).first().waitFor({ timeout: 20_000 });
}

export function untilTurn(page, turn) {
  return untilText(page, ".move .move-line :first-child", new RegExp(`^${turn}$`));
}

/** Fails unless each match is whole, in the window, and not covered. */
export async function assertInSight(page, selector) {
  const inSight = await page.locator(selector).evaluateAll((elements) =>
    elements.map((element) => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      const isOnTop = (x, y) => element.contains(document.elementFromPoint(x, y));
      return isOnTop(left + 5, top + 5) && isOnTop(right - 5, bottom - 5) && element.scrollWidth <= element.clientWidth;
    }),
  );
  assert.ok(inSight.length > 0 && inSight.every(Boolean), `${selector}: ${inSight}`);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
}
