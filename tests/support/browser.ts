import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** Undefined where the machine has none. */
export const CHROMIUM = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => NAMES.map((name) => join(folder, name)))
  .find((path) => existsSync(path));

export function launchBrowser() {
  if (!CHROMIUM) throw new Error(`None of ${NAMES.join(", ")} is on PATH. Install Chromium.`);
  return chromium.launch({ executablePath: CHROMIUM });
}

/** A page in a browser profile of its own. `faults` gathers script errors, policy violations and foreign requests. */
export async function openPage(browser, url, options = {}) {
  const context = await browser.newContext({ baseURL: url, viewport: { width: 1280, height: 800 }, ...options });
  context.setDefaultTimeout(120_000);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
      faults.push(message.text());
  });
  page.on("request", (request) => request.url().startsWith(url) || faults.push(`Asked for ${request.url()}`));
  return { page, context, faults };
}

/** Gives the profile a session of that key, without the form. */
export async function signIn(context, url, key) {
  const response = await context.request.post(`${url}/session`, { data: { key }, headers: { origin: url } });
  if (!response.ok()) throw new Error(`Signing in gave ${await response.text()}`);
}

/** What axe finds on the page once it has loaded, and whether it is wider than the screen. */
export async function violations(page) {
  await page.waitForFunction(() => !document.querySelector(".loading"));
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  return page.evaluate(async () => {
    const { violations } = await window.axe.run({ resultTypes: ["violations"], preload: false });
    const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 160)}`));
    return document.documentElement.scrollWidth > innerWidth ? [...found, "The page scrolls sideways."] : found;
  });
}
