// Opens the explorer in a browser, and finds its parts by role and name as a user would.

import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";

import { chromium, firefox } from "playwright-core";

/** @typedef {import("playwright-core").Locator} Locator */

/** A name for this machine that a browser does not treat as secure. In Chromium no other name resolves. */
export const INSECURE_HOST = "cosmolite.test";

export const downloadsPath = await mkdtemp(join(tmpdir(), "cosmolite-"));

/** A stock Firefox is driven over WebDriver BiDi. */
export const browser = process.env.FIREFOX
  ? await firefox.launch({
      downloadsPath,
      channel: "moz-firefox",
      executablePath: process.env.FIREFOX,
      firefoxUserPrefs: { "network.dns.localDomains": INSECURE_HOST },
    })
  : await chromium.launch({
      downloadsPath,
      executablePath: process.env.CHROMIUM,
      args: [`--host-resolver-rules=MAP ${INSECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost`],
    });
after(async () => {
  await browser.close();
  await rm(downloadsPath, { recursive: true, force: true });
});

export class Explorer {
  /**
   * The test fails if the page throws, breaks its content security policy or calls another server.
   * @param {import("../node/emulator.js").Emulator} emulator
   * @param {string} route
   */
  static async open(emulator, route = "", host = "localhost", scheme = "http") {
    const origin = `${scheme}://${host}:${new URL(emulator.url).port}`;
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ignoreHTTPSErrors: true });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()));
    page.on("request", (sent) => new URL(sent.url()).host === new URL(origin).host || faults.push(sent.url()));
    emulator.test.after(async () => {
      await page.close();
      assert.deepEqual(faults, []);
    });
    await page.goto(`${origin}/_explorer/#/${route}`);
    return new Explorer(page);
  }

  /** @param {import("playwright-core").Page} page */
  constructor(page) {
    this.page = page;
    this.dialog = page.getByRole("dialog");
  }

  /**
   * @param {Parameters<Locator["getByRole"]>[0]} role
   * @param {string} name
   * @param {Pick<Locator, "getByRole">} within
   */
  find(role, name, within = this.page) {
    return within.getByRole(role, { name, exact: true });
  }

  /**
   * @param {string} name
   * @param {Locator} [within]
   */
  press(name, within) {
    return this.find("button", name, within).first().click();
  }

  /**
   * @param {string} name
   * @param {string} text
   */
  type(name, text) {
    return this.find("textbox", name).fill(text);
  }

  /**
   * Over BiDi, `fill` adds to what a number field holds.
   * @param {string} name
   * @param {string} digits
   */
  async typeNumber(name, digits) {
    await this.find("spinbutton", name).press("ControlOrMeta+a");
    await this.find("spinbutton", name).pressSequentially(digits);
  }

  /** @param {string} name */
  openTab(name) {
    return this.find("link", name).click();
  }

  /**
   * @param {string | RegExp} text
   * @param {Pick<Locator, "getByText">} within
   */
  sees(text, within = this.page) {
    return within.getByText(text).first().waitFor();
  }

  /**
   * The text of each cell that is shown.
   * @param {string} name
   */
  async rows(name) {
    const table = this.find("table", name);
    await table.waitFor();
    return table.evaluate(({ tBodies: [body] }) =>
      [...body.rows].filter((row) => !row.hidden).map((row) => [...row.cells].map((cell) => cell.textContent)),
    );
  }

  /** @param {object | string} item */
  async addItem(item) {
    await this.press("New item");
    await this.type("Item JSON", typeof item === "string" ? item : JSON.stringify(item));
    await this.press("Save");
    await this.find("button", (typeof item === "string" ? JSON.parse(item) : item).id).waitFor();
  }

  /**
   * @param {string} text
   * @param {Record<string, string>} parameters
   */
  async run(text, parameters = {}) {
    await this.type("Query", text);
    for (const [name, value] of Object.entries(parameters)) await this.type(name, value);
    await this.find("textbox", "Query").press("Control+Enter");
  }

  /** @param {string} name */
  text(name) {
    return this.find("textbox", name).inputValue();
  }

  /**
   * Holds back the page's requests of one kind, until the function that this returns is called.
   * @param {string} method
   * @param {string} pattern
   */
  async hold(method, pattern) {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    await this.page.route(pattern, async (route) => {
      if (route.request().method() === method) await released;
      await route.continue();
    });
    return release;
  }

  /** @param {string} label */
  figure(label) {
    return this.page.locator(`dt:text-is("${label}") + dd`);
  }

  /**
   * Waits until the page has read the account this many more times.
   * @param {number} count
   */
  async polls(count) {
    for (let done = 0; done < count; done++) await this.page.waitForResponse("**/_cosmolite/stats");
  }
}
