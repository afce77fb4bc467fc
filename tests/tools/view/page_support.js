// Starts fsmbot and a headless Chromium for the tests of the page.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const FSMBOT = path.join(process.env.FSMBOT_BUILD ?? path.join(ROOT, "build"), "tools", "fsmbot");
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "fsmbot-test-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));

export const example = (name) => path.join(ROOT, "examples", name);
export const built = (name) => path.join(FSMBOT, "../..", name);

export function write(name, content) {
  fs.writeFileSync(path.join(folder, name), content);
  return path.join(folder, name);
}

let recordings = 0;

/** Returns the recording's path. */
export function record(seconds, ...options) {
  const file = path.join(folder, `${recordings++}.mcap`);
  execFileSync(FSMBOT, ["run", "-s", "-t", `${seconds}`, "-d", file, ...options], {
    stdio: "pipe",
  });
  return file;
}

export function launchBrowser() {
  const executablePath = process.env.PATH.split(path.delimiter)
    .map((each) => path.join(each, "chromium"))
    .find((each) => fs.existsSync(each));
  assert.ok(executablePath, "the tests of the page need chromium on the PATH");
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-software-rasterizer",
      "--disable-site-isolation-trials",
    ],
  });
}

/** Starts `view` or `run --view`, until the test ends. Returns the process and its page's URL. */
export async function serve(test, words, environment = {}) {
  const child = spawn(FSMBOT, [...words, "--port=0"], { env: { ...process.env, ...environment } });
  const exit = once(child, "exit");
  test.after(() => (child.kill(), exit));
  let output = "";
  const url = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (bytes) => {
        const match = /^url: (\S+)\n/m.exec((output += bytes));
        if (match) resolve(match[1]);
      });
    exit.then(() => reject(new Error(output)));
  });
  return { child, url };
}

/** The test fails if the page throws, breaks its security policy or asks another server. */
export async function visit(test, page, url) {
  const faults = [];
  const listeners = Object.entries({
    pageerror: (error) => faults.push(error.stack),
    console: (line) => /Security Policy/.test(line.text()) && faults.push(line.text()),
    request: (request) =>
      request.url().startsWith("http://127.0.0.1:") || faults.push(request.url()),
  });
  for (const [event, listener] of listeners) page.on(event, listener);
  test.after(() => {
    for (const [event, listener] of listeners) page.off(event, listener);
    assert.deepEqual(faults, []);
  });
  page.setDefaultTimeout(120000);
  await page.goto(url);
}

/** Waits until an element that the selector finds has the text, or text that matches. */
export async function shows(page, selector, text) {
  const wanted = text instanceof RegExp ? text : new RegExp(`^${text.replace(/\W/g, "\\$&")}$`);
  await page.locator(selector, { hasText: wanted }).first().waitFor({ state: "attached" });
}

/** Asks the server as the page does. */
export const ask = (page, call, argument) =>
  page.evaluate(async ([name, value]) => (await import("/api.js"))[name](value), [call, argument]);

/** How many of the map's pixels have one of the style sheet's colours. */
export const pixelsOf = (page, name) =>
  page.evaluate((variable) => {
    const canvas = document.getElementById("map");
    const wanted = parseInt(getComputedStyle(canvas).getPropertyValue(variable).slice(1), 16);
    const image = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const view = new DataView(image.data.buffer);
    let count = 0;
    for (let at = 0; at < view.byteLength; at += 4) count += view.getUint32(at) >>> 8 === wanted;
    return count;
  }, `--${name}`);

/** 1,111 nodes, ten to a parent. Each leaf takes a second. */
export function largeTree() {
  const tens = (each) => Array.from({ length: 10 }, (_, i) => each(i)).join("");
  const group = (name, depth) =>
    depth === 0
      ? `<Sleep name="job ${name}" msec="1000"/>`
      : `<Sequence name="group ${name}">${tens((i) => group(name + i, depth - 1))}</Sequence>`;
  const tree = `<BehaviorTree ID="Large">${group("", 3)}</BehaviorTree>`;
  return write("large.xml", `<root BTCPP_format="4">${tree}</root>`);
}

/** 1,000 states in a ring. Each takes a second. */
export function largeMachine() {
  const states = Array.from({ length: 1000 }, (_, i) => {
    const transitions = {
      timeout: { to: `s${(i + 1) % 1000}` },
      ".*[bB]locked": { to: `s${(i * 7) % 1000}` },
    };
    return [`s${i}`, { class: "Halt", timeout: 1000, transitions }];
  });
  const flow = { entry: "s0", states: Object.fromEntries(states) };
  return write("large.json", JSON.stringify({ flow }));
}
