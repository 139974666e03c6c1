import { createPrivateKey } from "node:crypto";
import { expect, test } from "vitest";
import * as z from "zod";
import { clientOf } from "#core/forge/client.ts";
import { pkcs8Of } from "#core/forge/private-key.ts";
import { ForgeSettings } from "#core/tenants/repo-settings.ts";
import { EVENTS, Payload, readDelivery } from "../../workers/gateway/forge/events.ts";
import { conform, DESCRIPTION } from "../support/forge/description.ts";
import { APP_KEY, WEBHOOK_EXAMPLES } from "../support/forge/github.ts";
import { serve } from "../support/http.ts";

test("each of GitHub's example payloads is read, and only the expected ones ask for anything", () => {
  const asked = new Set();
  for (const { name, examples } of WEBHOOK_EXAMPLES.filter(({ name }) => EVENTS.test(name))) {
    for (const example of examples) {
      const { said, look } = readDelivery(Payload.parse(example));
      if (said ?? look) asked.add(`${name} ${example.action ?? "-"}: ${said?.event.kind ?? look.by}`);
    }
  }
  expect([...asked].sort()).toEqual([
    ...["check_run completed: head", "check_suite completed: head", "issue_comment created: comment"],
    ...["closed", "ready_for_review", "reopened", "synchronize"].map((action) => `pull_request ${action}: number`),
    ...[
      "pull_request_review dismissed: number",
      "push -: base_branch",
      "status -: head",
      "workflow_run completed: head",
    ],
  ]);
});

test.each(["pkcs1", "pkcs8"])("a %s key is read however it was pasted", (type) => {
  const pem = APP_KEY.privateKey.export({ type, format: "pem" });
  for (const lineBreak of ["\n", "\r\n", "\\n", " ", ""])
    expect(createPrivateKey(pkcs8Of(`\ufeff${pem.replaceAll("\n", lineBreak)}`)).equals(APP_KEY.privateKey)).toBe(true);
  expect(pkcs8Of(pem.slice(0, 900))).toBeUndefined();
});

const SETTINGS = { kind: "github", api_url: "https://github.example", repository: "acme/shop", token: "secret" };

test.each([
  [{ token: undefined }, 'either "token" or "app"'],
  [{ token: "two\nlines" }, "one word"],
  [{ token: undefined, app: { id: 1, private_key: "key.pem" } }, "whole .pem file"],
  [{ repository: "../user" }, "owner/name"],
])("the settings %j are refused", (changes, reason) => {
  expect(ForgeSettings.safeParse({ ...SETTINGS, ...changes }).error.issues[0].message).toContain(reason);
});

async function clientAnswered(listener) {
  const { url, requests } = await serve(listener);
  return { requests, ...clientOf({ ...SETTINGS, api_url: url }, async () => "Bearer secret") };
}

const reset = String(Math.floor(Date.now() / 1000) + 3000);

test.each([
  [429, { "retry-after": "7" }, { code: "forge-rate-limit", retry: true, retry_after_ms: 7000 }],
  [429, {}, { code: "forge-rate-limit", retry_after_ms: 60_000 }],
  [403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset }, { retry_after_ms: expect.closeTo(3e6, -6) }],
  [403, { "x-ratelimit-remaining": "9" }, { code: "forge-permission", retry: false }],
  [502, {}, { code: "forge-down", retry: true, message: "GitHub answered 502 to GET /repos/acme/shop." }],
  [301, { location: "/elsewhere" }, { code: "forge-missing", retry: false }],
  [200, {}, { message: expect.stringContaining("Check forge.api_url") }],
])("a %i with %j is explained", async (status, headers, failure) => {
  const client = await clientAnswered((_request, response) => response.writeHead(status, headers).end("<html>"));
  await expect(client.read(z.object({}), "GET {repository}")).rejects.toMatchObject({ failure });
  expect(client.requests).toHaveLength(1);
});

test("a list is read to its last page", async () => {
  const client = await clientAnswered(({ url }, response) => {
    const page = Number(/[?&]page=(\d+)/.exec(url)[1]);
    response
      .writeHead(200, { "content-type": "application/json", link: page < 3 ? '<x>; rel="next"' : "" })
      .end(`[${page}]`);
  });
  expect(await client.list(z.array(z.number()), "GET {repository}/pulls")).toEqual([1, 2, 3]);
});

test("the check against GitHub's description finds departures from it", (context) => {
  DESCRIPTION.need(context);
  const faults = (body, reply) => conform("POST /repos/{owner}/{repo}/pulls", { query: [], body }, 201, reply).faults;
  const pull = { head: "a", base: "b" };
  expect(faults(pull, { number: 1 })).toEqual([]);
  for (const [body, reply] of [
    [{ head: "a" }],
    [{ ...pull, is_draft: true }],
    [pull, { number: "1" }],
    [pull, { head: { name: "a" } }],
  ])
    expect(faults(body, reply)).toHaveLength(1);
});
