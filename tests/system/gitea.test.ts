import { afterAll, test } from "vitest";
import { ROUNDING, TIDYING, watching } from "../support/forge/connected.ts";
import { GITEA, startGitea } from "../support/forge/gitea.ts";
import { git, makeCheckout, pushFiles } from "../support/git.ts";
import { CART, FILES, REQUEST, SCRIPT } from "../support/shop.ts";
import { newTenant } from "../support/system.ts";
import { request, until } from "../support/tenant.ts";

const WORKFLOW = "on: pull_request\njobs:\n  lint:\n    runs-on: tests\n    steps:\n      - run: npm run lint\n";

let started;
afterAll(async () => (await started)?.stop());

/** A repository of `name`'s own on the real Gitea, with a webhook to a new tenant. */
async function giteaShop(context, name, { content_type = "json", files = {}, settings = {} } = {}) {
  GITEA.need(context);
  started ??= startGitea();
  const gitea = await started;
  const [tenant, owner, other] = await Promise.all([newTenant(SCRIPT), gitea.user(name), gitea.user(`${name}-other`)]);
  const as = (user) => (method, path, body) => user(method, `/repos/${name}/shop${path}`, body);
  await owner("POST", "/user/repos", { name: "shop" });
  const url = `${gitea.url}/${name}/shop.git`;
  const remote = url.replace("//", `//${name}:${owner.token}@`);
  git(makeCheckout({ ...FILES, ...files }), "push", "--quiet", remote, "main");
  const register = (token) =>
    tenant.asAdmin("PUT", "/repos/shop", {
      ...{ url, webhook_secret: "secret", ...settings },
      forge: { kind: "gitea", api_url: gitea.url, repository: `${name}/shop`, token },
    });
  await register(owner.token);
  const config = { url: `${tenant.url}/t/${tenant.id}/webhooks/gitea`, content_type, secret: "secret" };
  const events = ["push", "issues", "issue_comment", "pull_request", "status"];
  await as(owner)("POST", "/hooks", { type: "gitea", active: true, config, events });
  const comments = async (number) => (await as(owner)("GET", `/issues/${number}/comments`)).map(({ body }) => body);
  return Object.assign(watching(tenant), {
    gitea,
    remote,
    register,
    comments,
    owner: as(owner),
    other: as(other),
    otherToken: other.token,
  });
}

/** Plays a runner of Gitea Actions: takes the next job, and ends it with this result and log. */
async function actionsRunner({ gitea, owner }) {
  const call = async (method, body, headers) =>
    (await request(gitea.url, "POST", `/api/actions/runner.v1.RunnerService/${method}`, { body, headers, key: "" }))
      .json;
  const { token } = await owner("POST", "/actions/runners/registration-token");
  const { runner } = await call("Register", { name: "tests", token, labels: ["tests"] });
  const headers = { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token };
  return async (commit, result, content) => {
    const task = await until(async () =>
      [(await call("FetchTask", {}, headers)).task].find((next) => next?.context.sha === commit),
    );
    const time = new Date().toISOString();
    await call("UpdateLog", { taskId: task.id, rows: [{ time, content }], noMore: true }, headers);
    await call("UpdateTask", { state: { id: task.id, result, stoppedAt: time } }, headers);
  };
}

test.concurrent("on a real Gitea, an issue becomes a pull request that is mended, kept current and merged", async (context) => {
  const { expect } = context;
  const shop = await giteaShop(context, "acme", {
    files: { ".gitea/workflows/ci.yml": WORKFLOW },
    settings: { auto_merge: true },
  });
  const { owner, other: reviewer } = shop;
  await owner("PUT", "/collaborators/acme-other", { permission: "write" });
  const [label, bug] = await Promise.all(
    ["agentikas", "bug"].map((name) => owner("POST", "/labels", { name, color: "#000000" })),
  );
  await owner("POST", "/issues", { title: "Show prices with tax", body: REQUEST, labels: [label.id] });
  const first = await shop.nth(1);
  expect(first).toMatchObject({ state: "completed", pull_request_url: expect.stringMatching(/acme\/shop\/pulls\/2$/) });
  expect(await owner("GET", "/pulls/2")).toMatchObject({ draft: false, body: expect.stringContaining("Closes #1") });
  await until(async () => (await shop.comments(1))[0]?.includes("**Done:**"));

  shop.script(ROUNDING);
  const comments = [{ path: "src/cart.js", new_position: 6, body: "Round this to whole cents." }];
  await reviewer("POST", "/pulls/2/reviews", { event: "REQUEST_CHANGES", body: "Nearly.", comments });
  const second = await shop.nth(2);
  expect(second).toMatchObject({
    state: "completed",
    branch: first.branch,
    proof: { verdict: "proven", base_commit: first.commit },
  });
  expect(second.request).toMatch(/Nearly\.[\s\S]*src\/cart\.js[\s\S]*Round this to whole cents\./);

  shop.script(TIDYING);
  const runJob = await actionsRunner(shop);
  await runJob(second.commit, "RESULT_FAILURE", "src/cart.js:2:24 error: call it sum");
  const third = await shop.nth(3);
  expect(third).toMatchObject({ state: "completed", proof: { verdict: "proven", kind: "no-behaviour" } });
  expect(third.request).toContain("\nsrc/cart.js:2:24 error: call it sum");

  const rival = (cart) => cart.replace("line.quantity", "(line.quantity ?? 1)");
  const resolved = rival(atob((await owner("GET", `/contents/src/cart.js?ref=${third.commit}`)).content));
  shop.script({
    patch: { summary: "Keep both.", edits: [{ path: "src/cart.js", content: resolved }], tests: SCRIPT.patch.tests },
  });
  const base = pushFiles(shop.remote, "main", { "src/cart.js": rival(CART) });
  const fourth = await shop.nth(4);
  expect(fourth).toMatchObject({ state: "completed", proof: { verdict: "proven", base_commit: base } });
  const { parents } = await owner("GET", `/git/commits/${fourth.commit}`);
  expect(parents.map(({ sha }) => sha)).toEqual([third.commit, base]);

  await runJob(fourth.commit, "RESULT_SUCCESS", "Clean.");
  await until(async () => (await owner("GET", "/pulls/2")).mergeable);
  await reviewer("POST", "/pulls/2/reviews", { event: "APPROVED" });
  const [outcome] = await until(async () => [await shop.artifacts(first.id, "outcome")].find(({ length }) => length));
  expect(outcome.key).toMatch(/merged\.json$/);
  expect(atob((await owner("GET", "/contents/src/cart.js")).content)).toBe(resolved);
  await until(async () => (await owner("GET", "/issues/1")).state === "closed");

  // Gitea reports this exactly as it reported the first label.
  await reviewer("POST", "/issues/1/labels", { labels: [bug.id] });
  await reviewer("POST", "/issues/1/comments", { body: "@agentikas status" });
  await until(async () => (await shop.comments(1)).some((body) => body.includes("The task is completed")));
  expect(await shop.tasks()).toHaveLength(4);
  expect((await shop.comments(1)).filter((body) => body.includes(first.id))).toHaveLength(1);
});

test.concurrent("on a real Gitea, a form's mention waits for a token that may ask about permissions", async (context) => {
  const { expect } = context;
  const shop = await giteaShop(context, "globex", { content_type: "form", settings: { approval: "always" } });
  const { owner } = shop;
  await owner("PUT", "/collaborators/globex-other", { permission: "write" });
  await shop.register(shop.otherToken);
  await owner("POST", "/issues", { title: "Tax & 100% = ünïcode", body: `@agentikas ${REQUEST}` });
  await until(async () => (await shop.waiting())[0]?.problem?.includes("administrators"));
  expect((await shop.must("GET", "/repos/shop/connection")).problems).toEqual([
    expect.stringContaining("administrators"),
  ]);

  await owner("PUT", "/collaborators/globex-other", { permission: "admin" });
  await request(shop.url, "POST", "/admin/scheduled");
  const task = await shop.nth(1);
  expect(task).toMatchObject({ title: "Tax & 100% = ünïcode", waiting_for: "approval" });
  await until(async () => (await shop.comments(1))[0]?.includes('Reply "approve"'));

  const outsider = await shop.gitea.user("outsider");
  await outsider("POST", "/repos/globex/shop/issues/1/comments", { body: "@agentikas approve" });
  await owner("POST", "/issues/1/comments", { body: "cancel" });
  const ended = await shop.reaches(task.id, ({ state }) => state !== "input-required");
  expect(ended).toMatchObject({ state: "canceled", attempts: [] });
});
