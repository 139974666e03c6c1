import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CHROMIUM, launchBrowser, openPage, signIn, violations } from "../support/browser.ts";
import { makeBare } from "../support/git.ts";
import { keysIn, stuckTwice } from "../support/library.ts";
import { calling } from "../support/script.ts";
import { FILES, PATCH, patchWith, REQUEST, SCRIPT, testFile, WRONG_PATCH } from "../support/shop.ts";
import { newTenant, shopTenant } from "../support/system.ts";
import { request } from "../support/tenant.ts";

let browser;

async function consoleOf({ url, key }, options) {
  const opened = await openPage(browser, url, options);
  if (key) await signIn(opened.context, url, key);
  const { page } = opened;
  return {
    ...opened,
    press: (name, within = page) => within.getByRole("button", { name, exact: true }).click(),
    follow: (name) => page.getByRole("link", { name }).first().click(),
    fill: (name, text) => page.getByLabel(name, { exact: true }).fill(text),
    sees: (text) => page.getByText(text).first().waitFor(),
    accessible: async () => expect(await violations(page)).toEqual([]),
  };
}

/** The instance on a second port, whose connections can be cut. */
async function lineTo(url) {
  const sockets = new Set();
  const server = createServer((client) => {
    if (line.down) return client.destroy();
    const upstream = connect(new URL(url).port, "127.0.0.1");
    for (const socket of [client, upstream]) sockets.add(socket.on("error", () => undefined));
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const line = {
    url: `http://127.0.0.1:${server.address().port}`,
    down: false,
    cut() {
      line.down = true;
      for (const socket of sockets) socket.destroy();
    },
  };
  return line;
}

describe.skipIf(!CHROMIUM && !process.env.CI)("the console (needs Chromium on PATH)", () => {
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());

  test("from the sign-in link, through a repository, a request and an approval, to the proof and an artifact", async () => {
    const untested = patchWith("if (percent > 100) return cents * 2;\n  return cents + (cents * percent) / 100;");
    const shop = await newTenant({ ...SCRIPT, patch: [WRONG_PATCH, untested] });
    const { page, press, follow, fill, sees, accessible, faults } = await consoleOf({ url: shop.url });
    await page.goto((await request(shop.url, "POST", `/admin/tenants/${shop.id}/sign-in-links`)).json.path);
    await press("Add repository");
    expect(await page.evaluate(() => [location.pathname + location.hash, document.cookie])).toEqual(["/tasks", ""]);
    await fill(
      "Git URL or local path",
      makeBare({ ...FILES, "test/old.test.js": testFile("rounds", "assert.ok(0);") }),
    );
    await page.getByLabel("Ask me to approve").selectOption("always");
    await accessible();
    await press("Add");

    await follow("Open chat");
    await fill("Message", REQUEST);
    await page.keyboard.press("Enter");
    await sees("Needs approval");
    await accessible();
    await follow(/^Tasks/);
    await page.getByRole("region", { name: "Waiting for you" }).getByText(REQUEST).click();
    await sees("withTax(200, 10) is 220");
    await accessible();
    await press("Approve");
    await page.getByRole("status").getByText("Completed").waitFor();

    await follow(/^Proof/);
    const cells = page.getByRole("row", { name: /adds the tax/ }).getByRole("cell");
    await sees("Surviving mutant");
    expect((await cells.allInnerTexts()).slice(2)).toEqual(["Failed", "Passed"]);
    expect(await page.locator(".diff-line:has(+ .diff-notes)").first().innerText()).toContain("percent > 100");
    await sees("1 test already failed before the patch.");
    await page.locator(".diff-line [data-token=keyword]").first().waitFor();
    await accessible();
    await page.keyboard.press("3");
    await press("Attempt 1");
    await sees("return cents + percent;");
    await sees("check-failed");
    await page.emulateMedia({ colorScheme: "dark" });
    await accessible();

    await page.keyboard.type("ga");
    await page.getByLabel("Kind").selectOption("brief");
    await fill("Search the text", "withTax");
    await page.locator(".excerpt").first().click();
    await sees("Scenarios to test");
    await accessible();
    const [download] = await Promise.all([page.waitForEvent("download"), follow("Download")]);
    expect(JSON.parse(readFileSync(await download.path(), "utf8"))).toMatchObject({
      feature_summary: "Add tax to a price",
    });
    expect(faults).toEqual([]);
  });

  test("a task's page is right after a dropped connection, and each port keeps its own session", async () => {
    const { promise: released, resolve: release } = Promise.withResolvers();
    const [shop, other] = await Promise.all([shopTenant({ patch: () => released.then(() => PATCH) }), newTenant()]);
    const line = await lineTo(shop.url);
    const id = await shop.start(REQUEST);
    const { page, context, sees } = await consoleOf({ ...shop, url: line.url });
    await signIn(context, other.url, other.key);
    await page.goto(`/tasks/${id}`);
    await page.locator(".graph .active", { hasText: "solo-developer" }).waitFor();

    line.cut();
    await sees("Reconnecting");
    release();
    const { branch } = await shop.settle(id);
    line.down = false;
    await page.locator(".activity").getByText(branch).waitFor();
    await page.getByRole("region", { name: "Verdict" }).getByText("Proven").waitFor();
    await page.getByText("Reconnecting").waitFor({ state: "hidden" });
    expect(await page.locator(".activity").getByText(REQUEST).count()).toBe(1);

    // A page on another port is of the same site, so the browser does send it the cookie.
    const attempt = (url) =>
      fetch(url, { method: "POST", mode: "no-cors", credentials: "include", body: '{"name":"x"}' });
    await page.goto("/health");
    const target = `${other.url}/t/${other.id}/keys`;
    const [refusal] = await Promise.all([page.waitForResponse(target), page.evaluate(attempt, target)]);
    expect(refusal.status()).toBe(403);
    expect((await other.must("GET", "/keys")).keys).toHaveLength(1);
  });

  test("what people and models wrote stays text, on a phone, after signing in at a task's address", async () => {
    const markup = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>';
    const shop = await shopTenant({ triage: { flow: "question", size: "small" } });
    const answer = `**Bold** __init__.py ![logo](${shop.model.url}/logo.png) [run](javascript:window.ran=1)\n\n${markup}\n\n&copy; ${"x".repeat(300)}`;
    shop.script({ triage: { flow: "question", size: "small" }, answer: calling("submit_answer", { answer }) });
    const { id } = await shop.run(`What does ${markup} do?`);
    const phone = { viewport: { width: 360, height: 740 }, colorScheme: "dark" };
    const { page, press, fill, sees, accessible, faults } = await consoleOf({ url: shop.url }, phone);
    await page.goto(`/tasks/${id}`);
    await fill("Key", "ak_mistyped");
    await press("Sign in");
    await sees("That key is not known");
    await accessible();
    await fill("Key", shop.key);
    await press("Sign in");

    await sees("[Image: logo]");
    const shown = await page.locator(".prose").first().innerText();
    for (const text of [markup, "Bold __init__.py", "©"]) expect(shown).toContain(text);
    expect(await page.locator("h1").innerText()).toContain(markup);
    expect(await page.locator("main :is(img, script, [href^=javascript])").count()).toBe(0);
    await accessible();
    expect(await page.evaluate(() => window.ran)).toBeUndefined();
    expect(faults).toEqual([]);
  });

  test("the library, usage and settings show and change what the API holds", async () => {
    const shop = await stuckTwice();
    const lesson = { kind: "antipattern", title: "Name the rate", body: "Twice refused.", pattern: "const any" };
    shop.script({ lessons: (call) => ({ lessons: [{ ...lesson, evidence_artifacts: keysIn(call) }] }) });
    const { page, press, follow, fill, sees, accessible, faults } = await consoleOf(shop);
    const dialog = page.getByRole("dialog");
    await page.goto(`/tasks/${shop.tasks[0].id}`);
    await press("Cancel task");
    await press("Cancel task", dialog);
    await sees("Canceled by a person.");

    await follow("Library");
    await press("Look for lessons");
    await sees("Name the rate");
    await accessible();
    await press("Accept");
    await sees("No proposed lessons");
    expect((await shop.must("GET", "/lessons")).lessons).toMatchObject([{ status: "accepted", pattern: "const any" }]);

    await follow("Memory");
    await press("Add entry");
    await fill("Text", "Prices are whole cents.");
    await press("Save");
    await sees("by a person");

    await follow("Skills");
    await follow("lenses/ux.md");
    await fill("Text", "Look at empty states.\n");
    await page.reload();
    await press("Save as a new version");
    await page.locator(".diff-line.add", { hasText: "Look at empty states." }).waitFor();
    await accessible();
    await press("Restore");
    await expect.poll(() => page.getByLabel("Text").inputValue(), { timeout: 60_000 }).not.toContain("Look at empty");

    await follow("Usage");
    await page.locator(".recharts-bar-rectangle path").waitFor();
    await accessible();

    await follow("Settings");
    await press("Edit");
    await fill("Protected paths", "src/{a,b}/**, infra");
    await press("Save");
    await dialog.waitFor({ state: "hidden" });
    expect((await shop.must("GET", "/repos")).repos).toMatchObject([
      { url: shop.bare, max_attempts: 1, protected_paths: ["src/{a,b}/**", "infra"] },
    ]);
    await follow("Caps");
    await fill("Dollars per task", "0.5");
    await press("Save");
    await sees("In force: 0.5");
    await follow("Notifications");
    await press("Add channel");
    await fill("Name", "team");
    await page.getByLabel("Kind").selectOption("email");
    await fill("Recipients", "team@example.com");
    await press("Add");
    await sees("team@example.com · Waiting for you");

    // Rotating the key of this very session ends it, but the new key stays in view.
    await follow("Keys");
    await press("Rotate");
    await press("Rotate", dialog);
    await sees("Sign in to Agentikas");
    expect((await shop.call("GET", "/tasks", undefined, { key: await dialog.locator("pre").innerText() })).status).toBe(
      200,
    );
    expect(faults).toEqual([]);
  });
});
