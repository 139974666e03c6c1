import { abortAllDurableObjects, evictDurableObject, runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { NO_TOKENS } from "#core/models/cost.ts";
import { listArtifacts } from "#core/storage/artifact-index.ts";
import { findArtifact, getArtifact, putArtifact } from "#core/storage/artifacts.ts";
import { INSTALLATION, readSkill, saveSkills, skillsInForce } from "#core/storage/skills.ts";
import { validateTeam } from "#core/team/validate.ts";
import { capsOf } from "#core/tenants/settings.ts";
import { changeSettings, createTenant, loadTenant } from "#core/tenants/tenant.ts";
import { patient } from "../../durable-objects/task/patient.ts";
import { TaskStore } from "../../durable-objects/task/store.ts";
import { migrate } from "../../migrations/migrate.ts";
import { sweep } from "../../workers/gateway/operations/scheduled.ts";
import { answers } from "./worker.ts";

const files = import.meta.glob("../../skills/**/*.{md,yaml}", { query: "?raw", import: "default", eager: true });
const texts = Object.fromEntries(Object.entries(files).map(([path, text]) => [path.split("skills/")[1], text]));
const { team } = validateTeam(texts["team.yaml"], Object.keys(texts));
const skills = Object.fromEntries(Object.keys(texts).map((name) => [name, "0"]));
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });
const sweepNow = () => sweep({ ...env, SANDBOX: { sweep: async () => ({}) } });

const done = (output) => ({ outcome: { kind: "done", output } });
const failed = (code, more) => ({ outcome: { kind: "failed", failure: { code, message: code, ...more } } });
const UNREADABLE = failed("repo-empty");

/** A tenant whose agents give `answer`, but for the Notifier, which gives `notify`. */
async function tenantWith({ caps = {}, answer = () => UNREADABLE, notify = () => done({ problems: [] }) } = {}) {
  const id = crypto.randomUUID();
  await createTenant(env, id);
  const tenant = await loadTenant(env, id);
  tenant.settings.caps = caps;
  await changeSettings(env, id, () => tenant);
  answers.set(id, (request) => (request.skill === "notify" ? notify(request) : answer(request)));
  const task = (name) => env.TASKS.getByName(`${id}/${name}`);
  const settings = { approval: "never", protected_paths: [] };
  const start = (name, more) =>
    task(name).start(
      { id: name, tenant: id, repo: "shop", request: "Add tax.", team, skills, settings, origin: {}, ...more },
      tenant,
      "Working on it.",
    );
  const reaches = (name, state) => eventually(async () => expect((await task(name).view()).state).toBe(state));
  return { id, task, start, reaches, caps: capsOf(tenant), object: env.TENANTS.getByName(id) };
}

const LATER = failed("runner-unavailable", { retry: true, retry_after_ms: 3_600_000 });

beforeAll(() => migrate(env));
beforeEach(() => void vi.spyOn(console, "log").mockImplementation(() => {}));

describe("the Task object", () => {
  test("starts once, however often it is asked at the same time", async () => {
    const asked = [];
    const shop = await tenantWith({ answer: ({ skill }) => asked.push(skill) && UNREADABLE });
    await Promise.all([1, 2, 3].map(() => shop.start("a")));
    await shop.reaches("a", "failed");

    const { events } = await shop.task("a").events(0, 0);
    expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
    expect(events.filter(({ author }) => author === "person")).toHaveLength(1);
    expect(asked.filter((skill) => skill === "map")).toHaveLength(1);
    const row = await env.RECORDS.prepare("SELECT state FROM tasks WHERE tenant = ?").bind(shop.id).all();
    expect(row.results).toEqual([{ state: "failed" }]);
  });

  test("keeps its state, its alarm and its replies when it is evicted", async () => {
    const shop = await tenantWith({ answer: () => LATER });
    await shop.start("a");
    const reply = await shop.task("a").say("Round down.", "key");
    await evictDurableObject(shop.task("a"));

    expect(await shop.task("a").say("Round down.", "key")).toBe(reply);
    expect(await shop.task("a").view()).toMatchObject({ state: "working", corrections: ["Round down."] });
    expect(await runDurableObjectAlarm(shop.task("a"))).toBe(true);
  });

  test("a client that waits for an event gets it although the object restarts meanwhile", async () => {
    const shop = await tenantWith({ answer: () => LATER });
    await shop.start("a");
    const waiting = patient(() => shop.task("a")).events(1000, 200);
    await shop.task("a").view();
    await abortAllDurableObjects();
    expect(await waiting).toEqual({ events: [], state: "working" });
  });

  test("keeps messages that together pass the size of one stored value", async () => {
    const shop = await tenantWith({ answer: () => LATER });
    const messages = [..."0123456789abcdefghij"].map((mark) => mark + "🛒".repeat(31_000));
    await shop.start("a");
    for (const message of messages) await shop.task("a").say(message);
    await evictDurableObject(shop.task("a"));
    expect((await shop.task("a").view()).corrections).toEqual(messages);
  });

  test("queues past the running cap, refuses past the queue, and starts the oldest first", async () => {
    const started = [];
    const answer = ({ scope }) => started.push(scope.task) && LATER;
    const shop = await tenantWith({ caps: { running_tasks: 1, queued_tasks: 2 }, answer });
    for (const name of ["a", "b", "c"]) expect((await shop.start(name)).refusal).toBeUndefined();
    expect((await shop.start("d")).refusal.code).toBe("queue-full");
    expect(await shop.task("d").view()).toBeUndefined();

    for (const [ended, next] of ["ab", "bc"]) {
      expect((await shop.task(next).view()).state).toBe("submitted");
      await shop.task(ended).cancel();
      await eventually(() => expect(started).toContain(next));
    }
    expect([...new Set(started)]).toEqual(["a", "b", "c"]);
  });

  test("an erased task is gone, and its id can be used again", async () => {
    const shop = await tenantWith();
    await shop.start("a");
    await shop.reaches("a", "failed");
    await shop.task("a").erase();
    expect(await shop.task("a").view()).toBeUndefined();

    answers.set(shop.id, () => LATER);
    await shop.start("a", { request: "Add a discount." });
    expect(await shop.task("a").view()).toMatchObject({ state: "working", request: "Add a discount." });
    expect(await runDurableObjectAlarm(shop.task("a"))).toBe(true);
  });
});

describe("the health sweep", () => {
  test("reports events that a listener has not taken, which fails no task", async () => {
    const shop = await tenantWith({ notify: () => LATER });
    await shop.start("a");
    await eventually(async () => expect((await sweepNow()).undelivered).toContainEqual({ tenant: shop.id, task: "a" }));
    expect((await shop.task("a").view()).error.code).toBe("repo-empty");
  });

  test("wakes a task whose alarm was lost, and leaves it alone once it rests", async () => {
    const shop = await tenantWith({ answer: () => LATER });
    await shop.start("a");
    await eventually(async () =>
      expect((await shop.task("a").events(0, 0)).events.map(({ type }) => type)).toContain("turn"),
    );
    await evictDurableObject(shop.task("a"));
    await runInDurableObject(shop.task("a"), async (_, { storage }) => {
      const store = new TaskStore(storage);
      const { task } = store;
      for (const step of task.steps) step.not_before = undefined;
      store.save({ task: { ...task, updated_at: 0 }, happenings: [], records: [] });
      await storage.deleteAlarm();
    });
    await evictDurableObject(shop.task("a"));
    answers.set(shop.id, ({ skill }) => (skill === "notify" ? done({ problems: [] }) : UNREADABLE));

    expect((await sweepNow()).stalled).toContainEqual({ tenant: shop.id, task: "a" });
    await shop.reaches("a", "failed");
    await eventually(async () => {
      await sweepNow();
      const query = env.RECORDS.prepare("SELECT swept_version = version AS swept FROM tasks WHERE tenant = ?");
      expect(await query.bind(shop.id).first("swept")).toBe(1);
    });
  });

  test("frees a slot that was given to a task which was never stored", async () => {
    const shop = await tenantWith({ caps: { running_tasks: 1 } });
    await shop.object.admit(shop.id, "lost", shop.caps, "new");
    await shop.start("a");
    expect((await sweepNow()).slots_freed).toBe(0);
    await runInDurableObject(shop.object, (_, { storage }) => void storage.sql.exec("UPDATE slots SET at = 0"));

    expect((await sweepNow()).slots_freed).toBe(1);
    await shop.reaches("a", "failed");
  });
});

describe("the Tenant object", () => {
  const call = (name, usd) => ({ call: name, account: name, uses: "model", usd, runner_ms: 0 });

  test("a call that does not fit beside another waits for it, and gets only what is left", async () => {
    const { object, caps } = await tenantWith({ caps: { month_usd: 1 } });
    await object.reserve(call("a", 0.75), caps);
    const second = object.reserve(call("b", 0.75), caps);
    await object.settle(call("a", 0.5));
    await object.settle(call("a", 0.5));

    expect((await second).usd).toBe(0.5);
    await object.settle(call("b", 0.5));
    await evictDurableObject(object);
    expect((await object.reserve(call("c", 0.01), caps)).refusal.code).toBe("cap-reached");
  });

  test("an errand, such as the Librarian's, is held to the month's cap and to the runner minutes", async () => {
    const spend = { ...NO_TOKENS, usd: 1, mode: "live", model: "m" };
    const shop = await tenantWith({
      caps: { month_usd: 1, runner_minutes: 1 },
      answer: () => ({ ...UNREADABLE, call: spend }),
    });
    const errand = { member: "librarian", skill: "learn", input: {}, skills: [] };
    for (const name of ["a", "b"]) {
      await shop.start(name, { errand });
      await shop.reaches(name, "failed");
    }
    expect(await shop.task("b").view()).toMatchObject({ error: { code: "cap-reached" }, usage: { calls: 0 } });

    await shop.object.settle({ ...call("r", 0), runner_ms: 60_000 });
    const { refusal } = await shop.object.reserve({ ...call("s", 0), uses: "runner" }, shop.caps);
    expect(refusal.message).toContain("runner minutes");
  });
});

describe("storage", () => {
  const about = (tenant, key) => ({
    tenant,
    key,
    kind: "log",
    task_id: "t",
    repo: "r",
    step: "s",
    model: null,
    skills: {},
  });

  test("migrations can be applied again", async () => {
    const applied = () => env.RECORDS.prepare("SELECT * FROM d1_migrations").raw();
    const before = await applied();
    await migrate(env);
    expect(await applied()).toEqual(before);
  });

  test("artifacts carry the format, are listed once each, and stay with their tenant", async () => {
    for (const key of ["1", "2", "3", "3"]) await putArtifact(env, about("one", key), { text: `é${key}` });

    expect(await getArtifact(env, "one", "2")).toEqual({ text: "é2" });
    expect((await env.ARTIFACTS.head("one/2")).customMetadata.format).toBe("1");
    expect(await findArtifact(env, "on", "2")).toBeUndefined();
    const first = await listArtifacts(env, "one", { limit: 2 });
    const second = await listArtifacts(env, "one", { limit: 2, cursor: Number(first.cursor) });
    expect([...first.artifacts, ...second.artifacts].map(({ key }) => key)).toEqual(["3", "2", "1"]);
    expect((await listArtifacts(env, "two", { limit: 2 })).artifacts).toEqual([]);
  });

  test("a tenant's skill lies over the installation's, for that tenant alone", async () => {
    await saveSkills(env, INSTALLATION, { "a.md": "shared" }, "");
    await saveSkills(env, "one", { "a.md": "own" }, "");
    const own = (await skillsInForce(env, "one"))["a.md"];

    expect(await readSkill(env, "one", own)).toBe("own");
    expect(await readSkill(env, "two", (await skillsInForce(env, "two"))["a.md"])).toBe("shared");
    await expect(readSkill(env, "two", own)).rejects.toThrow("No skill");
  });

  test("secrets are stored encrypted, and do not open in another tenant's row", async () => {
    const [one, two] = [await tenantWith(), await tenantWith()];
    await changeSettings(env, one.id, (old) => ({ ...old, secrets: { anthropic_api_key: "plain-key" } }));
    const sealed = await env.RECORDS.prepare("SELECT secrets FROM tenants WHERE id = ?").bind(one.id).first("secrets");
    await env.RECORDS.prepare("UPDATE tenants SET secrets = ? WHERE id = ?").bind(sealed, two.id).run();

    expect(atob(sealed)).not.toContain("plain-key");
    expect((await loadTenant(env, one.id)).secrets).toEqual({ anthropic_api_key: "plain-key" });
    await expect(loadTenant(env, two.id)).rejects.toThrow();
  });
});
