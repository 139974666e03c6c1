import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { test } from "vitest";
import { serve } from "../support/http.ts";
import { newTenant, shopTenant } from "../support/system.ts";
import { until } from "../support/tenant.ts";

/** An endpoint that gives these statuses in turn, and then 200. */
async function endpoint(...statuses) {
  const got = [];
  const { url } = await serve(async (request, response) => {
    got.push({ body: await text(request), headers: request.headers });
    response.writeHead(statuses.shift() ?? 200, { location: "/elsewhere" }).end("ok");
  });
  return { url: `${url}/secret-path`, got };
}

test.concurrent("each channel hears of its events once, whatever the others do", async ({ expect }) => {
  const shop = await shopTenant({ triage: { flow: "feature", size: "small", question: "Which <tax>?" } });
  const [slack, flaky, gone, moved] = await Promise.all([endpoint(), endpoint(503, 429), endpoint(410), endpoint(302)]);
  const events = ["input-required", "canceled"];
  const put = (name, settings) => shop.asAdmin("PUT", `/channels/${name}`, { events, ...settings });
  const { secret } = await put("flaky", { kind: "webhook", url: flaky.url });
  expect(await put("flaky", { kind: "webhook", url: flaky.url })).not.toHaveProperty("secret");
  await put("slack", { kind: "slack", url: slack.url });
  await put("gone", { kind: "webhook", url: gone.url });
  await put("moved", { kind: "slack", url: moved.url, events: ["canceled"] });
  await put("mail", { kind: "email", to: ["team@example.com"], from: "agentikas@example.com" });

  const { id } = await shop.run("Add tax & tell <!channel>");
  await shop.say(id, "cancel");
  await until(() => flaky.got.length === 4 && slack.got.length === 2);
  const { notices } = await until(async () =>
    [await shop.settle(id)].find((task) => task.notices.join().includes("302")),
  );

  expect(slack.got.map(({ body }) => JSON.parse(body).text)).toEqual([
    expect.stringMatching(/^Waiting for you in shop: Add tax &amp; tell &lt;!channel&gt;\n\nWhich &lt;tax&gt;\?/),
    expect.stringMatching(new RegExp(`^Canceled[^]*/tasks/${id}$`)),
  ]);
  const heard = flaky.got.map(({ body, headers }) => new Webhook(secret).verify(body, headers));
  expect(heard.map(({ type }) => type)).toEqual([...Array(3).fill("task.input_required"), "task.canceled"]);
  expect(heard[0].data).toMatchObject({ task_id: id, text: "Which <tax>?" });
  expect(new Set(flaky.got.map(({ headers }) => headers["webhook-id"])).size).toBe(2);
  expect([gone.got.length, moved.got.length]).toEqual([1, 1]);
  expect(notices.join()).toMatch(/"flaky": It answered 503/);
  expect(notices.join()).toMatch(/"gone": It answered 410/);
  expect(notices.join()).not.toMatch(/"mail"|secret-path/);

  const { channels } = await shop.must("GET", "/channels");
  expect(channels.filter(({ disabled }) => disabled).map(({ name }) => name)).toEqual(["gone"]);
  expect(JSON.stringify(channels)).not.toMatch(/secret/);
});

test.concurrent("a tenant's own key sets only public destinations, and no sender", async ({ expect }) => {
  const tenant = await newTenant();
  const { url } = await endpoint();
  const status = async (body) => (await tenant.call("PUT", "/channels/team", body)).status;
  expect(await status({ kind: "webhook", url })).toBe(403);
  expect(await status({ kind: "slack", url: url.replace("http:", "https:") })).toBe(403);
  expect(await status({ kind: "email", to: ["team@example.com"], from: "boss@example.com" })).toBe(403);
  expect(await status({ kind: "webhook", url: "https://hooks.example.com/", secret: "short" })).toBe(400);
  expect(await status({ kind: "email", to: ["team@example.com"] })).toBe(200);
  await tenant.must("DELETE", "/channels/team");
  expect(await tenant.must("GET", "/channels")).toEqual({ channels: [] });
});
