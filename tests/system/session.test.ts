import { test } from "vitest";
import { makeBare } from "../support/git.ts";
import { ADMIN_TOKEN } from "../support/instance.ts";
import { FILES } from "../support/shop.ts";
import { instance, newTenant } from "../support/system.ts";
import { request } from "../support/tenant.ts";

/** Calls as the console's own page does, with no key. */
const asPage =
  (cookie = "", from = { origin: instance().url }) =>
  (method, path, body) =>
    request(instance().url, method, path, { body, key: "", headers: { cookie, ...from } });

async function open(body) {
  const answer = await asPage()("POST", "/session", body);
  const cookie = answer.headers.get("set-cookie")?.split(";")[0];
  return { ...answer, cookie, call: asPage(cookie) };
}

const linkCode = async ({ id, url }) =>
  (await request(url, "POST", `/admin/tenants/${id}/sign-in-links`)).json.path.split("#")[1];

test.concurrent("a session has its key's tenant and role, and ends with the key or on signing out", async ({
  expect,
}) => {
  const [shop, other] = await Promise.all([newTenant(), newTenant()]);
  const reader = await shop.must("POST", "/keys", { name: "reader", role: "read" });
  const { json, headers, cookie, call } = await open({ key: ` ${reader.api_key}\n` });

  expect(json).toEqual({ session: { tenant: shop.id, role: "read" } });
  expect(headers.get("set-cookie")).toMatch(/HttpOnly.*SameSite=Strict/);
  expect(cookie).not.toContain(reader.api_key);
  expect((await call("GET", `/t/${shop.id}/overview`)).json).toEqual({ counts: {}, mode: "live", sample: true });
  expect((await call("PATCH", `/t/${shop.id}/settings`, {})).status).toBe(403);
  expect((await call("GET", `/t/${other.id}/tasks`)).status).toBe(403);

  const { api_key } = await shop.must("POST", `/keys/${reader.id}/rotate`);
  expect((await call("GET", `/t/${shop.id}/tasks`)).status).toBe(401);
  expect((await call("GET", "/session")).json).toEqual({ session: null });
  expect(await open({ key: reader.api_key })).toMatchObject({ status: 401, cookie: undefined });

  const again = await open({ key: api_key });
  expect((await again.call("GET", `/t/${shop.id}/tasks`)).status).toBe(200);
  expect((await again.call("DELETE", "/session")).headers.get("set-cookie")).toContain("Max-Age=0");
  expect((await again.call("GET", `/t/${shop.id}/tasks`)).status).toBe(401);
});

test.concurrent("a link opens once, with the admin's rights in its tenant and nowhere else", async ({ expect }) => {
  const [shop, other] = await Promise.all([newTenant(), newTenant()]);
  const code = await linkCode(shop);
  const byKey = await open({ key: shop.key });
  const asCookie = asPage(`${byKey.cookie.split("=")[0]}=${code}`);
  expect((await asCookie("GET", `/t/${shop.id}/tasks`)).status).toBe(401);
  expect((await open({ code: byKey.cookie.split("=")[1] })).status).toBe(401);

  const tries = await Promise.all([1, 2, 3].map(() => open({ code })));
  expect(tries.map(({ status }) => status).sort()).toEqual([200, 401, 401]);
  const { call } = tries.find(({ status }) => status === 200);
  const local = { url: makeBare(FILES) };
  expect((await call("PUT", `/t/${shop.id}/repos/mine`, local)).status).toBe(200);
  expect((await byKey.call("PUT", `/t/${shop.id}/repos/mine`, local)).status).toBe(403);
  expect((await call("GET", `/t/${other.id}/tasks`)).status).toBe(403);
  expect((await call("POST", `/admin/tenants/${shop.id}/sign-in-links`)).status).toBe(403);

  expect((await open({ key: ADMIN_TOKEN })).json.error.code).toBe("tenant-required");
  expect((await open({ key: ADMIN_TOKEN, tenant: shop.id })).json.session).toEqual({ tenant: shop.id, role: "admin" });
});

test.concurrent("a cookie changes nothing unless the request comes from the console's own origin", async ({
  expect,
}) => {
  const shop = await newTenant();
  const { cookie, call } = await open({ key: shop.key });
  const elsewhere = [
    {},
    { origin: "null" },
    { origin: `${shop.url}0` },
    { origin: shop.url, "sec-fetch-site": "same-site" },
    { "sec-fetch-site": "cross-site" },
  ];
  for (const from of elsewhere) {
    const foreign = asPage(cookie, from);
    expect((await foreign("PATCH", `/t/${shop.id}/settings`, { caps: { task_usd: 1 } })).status).toBe(403);
    expect((await foreign("POST", "/session", { key: shop.key })).status).toBe(403);
    expect((await foreign("DELETE", "/session")).status).toBe(403);
  }
  expect((await call("GET", `/t/${shop.id}/settings`)).json.caps).toEqual({});
  expect((await call("PATCH", `/t/${shop.id}/settings`, { caps: { task_usd: 1 } })).status).toBe(200);
});

test.concurrent("the console's pages have a strict policy, and shadow none of the API's 404s", async ({ expect }) => {
  const get = (path) => request(instance().url, "GET", path, { key: "", headers: { accept: "text/html" } });
  for (const path of ["/", "/tasks", "/tasks/abc/proof", "/artifacts/tasks/a/log/qa.0.txt"]) {
    const { status, headers, text } = await get(path);
    expect([status, headers.get("cache-control")]).toEqual([200, "no-cache"]);
    expect(headers.get("content-security-policy")).toMatch(
      /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
    );
    expect(headers.get("content-security-policy")).not.toContain("unsafe");
    expect((await get(/src="([^"]+)"/.exec(text)[1])).headers.get("cache-control")).toContain("immutable");
  }
  for (const path of ["/t/nobody/nothing", "/admin/nothing", "/assets/gone.js", "/.well-known/nothing", "/tasksx"])
    expect(await get(path)).toMatchObject({ status: 404, json: { error: { code: "not-found" } } });
});
