// What the browser tests share: the real binary, a real Chromium, and a look at the console.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { parse } from "csv-parse/sync";
import { chromium } from "playwright-core";

const BINARY = resolve(process.env.TILEJUDGE ?? join(import.meta.dirname, "../../target/debug/tilejudge"));

export const folder = mkdtempSync(join(tmpdir(), "tilejudge-browser-"));

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
});

after(async () => {
  await browser.close();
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

/** Opens a page. The test fails if it logs an error, or asks for anything from elsewhere. */
export async function open(test, address, options = {}) {
  const url = address.startsWith("http") ? address : `file://${resolve(folder, address)}`;
  const page = await browser.newPage({ viewport: { width: 1280, height: 860 }, ...options });
  const problems = [];
  const isOwn = (other) => other === url || (url.startsWith("http") && new URL(other).origin === new URL(url).origin);
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => isOwn(request.url()) || problems.push(`fetched ${request.url()}`));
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

/** Where the middle of a cell is on the screen. */
export function middleOf(page, row, col) {
  return page.locator(".board").first().evaluate(
    (board, [x, y]) => {
      const point = new DOMPoint(x * 100 + 50, y * 100 + 50).matrixTransform(board.getScreenCTM());
      return [point.x, point.y];
    },
    [col, row],
  );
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
