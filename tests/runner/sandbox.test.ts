// The deployed path in workerd: real Durable Objects, outbound handler, R2, D1 and runners. Only `ctx.container` stands in.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { createTestHarness } from "wrangler";
import { QUIET_WRANGLER } from "../../cli/instance/children.ts";
import { serve, serveGit } from "../support/http.ts";
import { startRunner } from "./servers.ts";
import { git, makeRepository, temporaryFolder } from "./support.ts";

const LOGIN = { username: "me", password: "forge-secret-0123" };
const PATIENTLY = { timeout: 60_000 };
const machines = new Map();
const named = (kind: string) => [...machines.values()].filter(({ name }) => name.includes(`/${kind}/`));
let harness, worker, repository, forge, registry, stranger, commit;

const call = async (path: string, body: unknown) =>
  JSON.parse(await (await worker.fetch(`http://test/${path}`, { method: "POST", body: JSON.stringify(body) })).text());

const submit = (
  operation: string,
  input: unknown,
  { tenant = "acme", task = "task", id = crypto.randomUUID() as string, wait_ms = 100_000 } = {},
) =>
  call(`${operation === "publish" ? "Publisher" : "Executor"}/submit`, {
    id,
    scope: { tenant, repo: "app", task },
    operation,
    input,
    wait_ms,
  });

const outbound = (machine, path: string, init: { method?: string; body?: Buffer; headers?: object } = {}) =>
  worker.fetch(`http://outbound${path}`, {
    ...init,
    headers: { authorization: `Bearer ${machine.options.env.RUNNER_TOKEN}`, ...init.headers, instance: machine.name },
    redirect: "manual",
  });

async function boot(machine, image: string) {
  const door = await serve(async (request, response) => {
    const {
      method,
      headers: { "transfer-encoding": _, connection: __, host: ___, ...headers },
    } = request;
    const body = method === "GET" ? undefined : await buffer(request);
    const answer = await outbound(machine, request.url ?? "", {
      method,
      body,
      headers: { authorization: "", ...headers },
    });
    const kept = [...answer.headers].filter(([name]) => /^(content-type|agentikas-.*)$/.test(name));
    response.writeHead(answer.status, Object.fromEntries(kept)).end(Buffer.from(await answer.arrayBuffer()));
  });
  const env = { ...machine.options.env, RUNNER_OUTBOUND: door.url, RUNNER_IMAGE: image, RUNNER_PART_BYTES: "2000" };
  // Git is sent to the outbound host by name, which only the platform can route.
  machine.door = door.url;
  machine.runner = await startRunner({ ...env, RUNNER_OWN_INSTANCE: "0" });
  if (machine.dead) machine.runner.child.kill("SIGKILL");
}

function crash(machine) {
  machine.dead = true;
  machine.runner?.child.kill("SIGKILL");
}

beforeAll(async () => {
  registry = await serve(({ headers }, response) =>
    response.end(headers.authorization === "Bearer read-token" ? "private" : "public"),
  );
  stranger = await serve((_, response) => response.end());
  const open = await serve((_, response) => response.end("package"));
  const image = join(temporaryFolder(), "image.json");
  writeFileSync(image, JSON.stringify({ id: "test", package_hosts: [`127.0.0.1:${open.port}`] }));
  const install = `curl -fsS ${open.url} ${registry.url}/npm/x > installed; curl -sS ${stranger.url}; head -c 5000 /dev/urandom > large`;
  repository = makeRepository({ "agentikas.toml": `install = ["${install}"]\n[[tests]]\ncommand = "true"\n` });
  ({ commit } = repository);
  forge = await serveGit(repository, `Basic ${btoa(`${LOGIN.username}:${LOGIN.password}`)}`);

  const platform = await serve(async (request, response) => {
    const [, id, action, path] = (request.url ?? "").split("/");
    const body = String(await buffer(request));
    const machine = machines.get(id);
    if (action === "start") {
      const { name, ...options } = JSON.parse(body);
      machines.set(id, { name, options, received: "" });
    } else if (action === "destroy") crash(machine);
    else if (machine?.dead) response.statusCode = 410;
    else if (!machine?.runner) {
      // It starts late: only once it has been asked in vain.
      if (machine) machine.booting ??= boot(machine, image);
      response.statusCode = 425;
    } else {
      machine.received += body;
      const sent = {
        method: request.method,
        headers: { authorization: request.headers.authorization ?? "" },
        body: body.replace(/http:\/\/outbound[\w.]+/, machine.door) || undefined,
      };
      const answer = await fetch(`${machine.runner.url}/${path}`, sent).catch(() => undefined);
      return void response.writeHead(answer?.status ?? 410).end(await answer?.text());
    }
    response.end();
  });

  Object.assign(process.env, QUIET_WRANGLER);
  const config = {
    name: "sandbox",
    main: join(import.meta.dirname, "sandbox-worker.ts"),
    compatibility_date: "2026-12-01",
    compatibility_flags: ["nodejs_compat"],
    vars: { PLATFORM: platform.url, AGENTIKAS_SECRET_KEY: "k".repeat(64) },
    r2_buckets: [{ binding: "ARTIFACTS", bucket_name: "artifacts" }],
    d1_databases: ["RECORDS", "INDEX"].map((binding) => ({ binding, database_name: binding, database_id: binding })),
    durable_objects: {
      bindings: [
        { name: "SANDBOXES", class_name: "Sandbox" },
        { name: "ROSTERS", class_name: "Roster" },
      ],
    },
    migrations: [{ tag: "v1", new_sqlite_classes: ["Sandbox", "Roster"] }],
  };
  harness = createTestHarness({ root: temporaryFolder(), workers: [{ config }] });
  await harness.listen();
  worker = harness.getWorker();
  const settings = {
    url: forge.url,
    git_credentials: LOGIN,
    registries: [{ url: `${registry.url}/npm`, token: "read-token" }],
  };
  for (const tenant of ["acme", "other"]) await call("register", { tenant, settings });
});

afterAll(() => harness?.close());

it("waits for a late container, and shares it among a repository's questions", async () => {
  expect(await submit("resolve", {})).toMatchObject({ status: "done", output: { commit } });
  expect(await submit("stat", { commit, paths: ["x"] }, { task: "second" })).toMatchObject({ status: "done" });
  expect(named("read").map(({ options }) => options.enableInternet)).toEqual([false]);
});

it("installs through the outbound handler, and keeps the result for the tenant's later instances", async () => {
  expect(await submit("baseline", { commit })).toMatchObject({ status: "done" });
  expect(named("baseline").map(({ dead }) => dead)).toEqual([true]);
  const { output } = await submit("run", { commit, command: `cat installed; wc -c < large; curl -sS ${registry.url}` });
  expect(output.output).toMatch(/^packageprivate5000\ncurl: \(7\)/);
  expect([registry.requests.length, stranger.requests.length]).toEqual([1, 0]);

  const kept = await call("objects", {});
  expect((await submit("run", { commit, command: "cat installed" }, { tenant: "other" })).output.output).toMatch(
    /^packageprivate/,
  );
  expect(registry.requests).toHaveLength(2);
  expect(await call("Control/sweep", {})).toEqual({ evicted: 0 });
  expect(await call("objects", {})).toEqual(kept);
  expect(kept.filter((key) => !key.startsWith("acme/"))).toEqual([]);
});

it("lets an instance that runs patches neither push nor write a cache, and nothing out without the token", async () => {
  const [machine] = named("run");
  const status = async (path: string, init = {}, from = machine) => (await outbound(from, path, init)).status;
  const packages = `/packages?url=${registry.url}/npm/x`;
  expect([await status("/git/info/refs?service=git-upload-pack"), await status(packages)]).toEqual([200, 200]);
  const refusals = [
    status("/git/info/refs?service=git-receive-pack"),
    status("/git/git-receive-pack", { method: "POST" }),
    status("/cache/test/values/x", { method: "PUT", body: "x" }),
    status(packages, { method: "PUT" }),
    status(packages, { headers: { authorization: "" } }),
    status(packages, {}, named("read")[0]),
  ];
  expect(await Promise.all(refusals)).toEqual(refusals.map(() => 403));
});

it("gives each proof a new instance, which ends with it and writes no cache", async () => {
  const { patch } = (await submit("stage", { commit, edits: [{ path: "new", content: "x" }] })).output;
  const brief = {
    feature_summary: "A change",
    files_to_create: [{ path: "new", purpose: "The change" }],
    follow_pattern: { reference_file: "", why: "" },
    test_scenarios: [],
    constraints: { max_files_changed: 1, max_lines_added: 1 },
    acceptance_criteria: [],
  };
  const prove = () => submit("prove", { commit, patch, flow: "refactor", brief, tests: [] });
  const kept = await call("objects", {});
  expect([await prove(), await prove()]).toMatchObject([{ status: "done" }, { status: "done" }]);
  expect(named("prove").map(({ dead, options }) => [dead, options.enableInternet])).toEqual([
    [true, false],
    [true, false],
  ]);
  expect(await call("objects", {})).toEqual(kept);
});

it("publishes from an instance of its own, and shows no container a credential", async () => {
  const { patch } = (await submit("stage", { commit, edits: [{ path: "new", content: "x" }] })).output;
  const { output } = await submit("publish", {
    commit,
    patch,
    tested_tree: patch.tree,
    branch: "agentikas/x",
    message: "Go",
  });
  expect(git(repository.url, ["rev-parse", "agentikas/x"])).toBe(output.commit);
  expect(named("publish").map(({ dead }) => dead)).toEqual([true]);
  const seen = JSON.stringify([...machines.values()].map(({ options, received }) => [options, received]));
  expect(seen).not.toMatch(new RegExp(`forge-secret|read-token|${btoa(`me:${LOGIN.password}`)}`));
});

it("finishes a job whose container dies under it, and one whose object is evicted", async () => {
  const job = (wait_ms: number) => submit("run", { commit, command: "sleep 1; echo finished" }, { id: "job", wait_ms });
  const [first] = named("run");
  const before = machines.size;
  const waiting = job(100_000);
  await vi.waitFor(() => expect(first.received).toContain("echo finished"), PATIENTLY);
  crash(first);
  expect((await waiting).output.output).toContain("finished");
  expect(machines.size).toBe(before + 1);

  await worker.evictDurableObject("SANDBOXES", { name: first.name });
  expect((await job(0)).output.output).toContain("finished");
  expect(machines.size).toBe(before + 1);
});

it("stops instances when a task is cancelled, when idle, and when a tenant is forgotten", async () => {
  const alive = () => [...machines.values()].filter(({ dead }) => !dead);
  const kinds = () =>
    alive()
      .map(({ name }) => name.replace(/\/\w+$/, ""))
      .sort();
  const waiting = submit("run", { commit, command: "sleep 600" });
  await vi.waitFor(() => expect(alive().some(({ received }) => received.includes("sleep 600"))).toBe(true), PATIENTLY);
  await call("Control/cancel", { tenant: "acme", task: "task" });
  expect(await waiting).toMatchObject({ failure: { code: "canceled" } });
  expect(kinds()).toEqual(["acme/read", "other/run"]);

  await call("Control/forget", { tenant: "acme" });
  expect([kinds(), await call("objects", {})]).toEqual([["other/run"], []]);
  await outbound(alive()[0], "/alarm");
  expect(kinds()).toEqual([]);
});
