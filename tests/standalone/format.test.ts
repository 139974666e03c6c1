// The sample is what version 1 stored. `WRITE_SAMPLE=1` writes it again, which is right only until that version is released.
import { readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { FORMAT } from "#core/storage/artifacts.ts";
import { git, makeBare } from "../support/git.ts";
import { startHarness } from "../support/harness/harness.ts";
import { dumpAll, loadAll } from "../support/harness/stored.ts";
import { startModelServer } from "../support/model-server.ts";
import { scripted } from "../support/script.ts";
import { FILES, REQUEST, SCRIPT } from "../support/shop.ts";
import { request, tenantAt, until } from "../support/tenant.ts";

const SAMPLE = join(import.meta.dirname, "../fixtures/format-1.json");

/** The same files give the same commit. */
function repositoryOf(files) {
  for (const name of ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"]) vi.stubEnv(name, "2027-01-01T00:00:00Z");
  const bare = makeBare(files);
  vi.unstubAllEnvs();
  return bare;
}

async function started() {
  const harness = await startHarness();
  onTestFinished(() => harness.stop());
  return harness;
}

test.runIf(process.env.WRITE_SAMPLE)("writes the sample", async () => {
  expect(FORMAT).toBe(1);
  const harness = await started();
  await harness.install();
  const shop = await tenantAt(harness.url, SCRIPT);
  await shop.asAdmin("PUT", "/repos/shop", { url: repositoryOf(FILES), approval: "always" });
  const { id, waiting_for } = await shop.run(REQUEST);
  expect(waiting_for).toBe("approval");
  await until(async () => {
    await harness.admin("POST", "/admin/sweep");
    return !(await harness.env.RECORDS.prepare("SELECT 1 FROM tasks WHERE swept_version < version").first());
  });
  // This machine's addresses stay out of it.
  await shop.asAdmin("PUT", "/repos/shop", { url: "/srv/git/shop.git", approval: "always" });
  await shop.asAdmin("PATCH", "/settings", { anthropic_base_url: null, anthropic_api_key: "sealed-by-version-1" });

  const stored = await dumpAll(harness.env, { TASKS: [`${shop.id}/${id}`], TENANTS: [shop.id] });
  const text = JSON.stringify({ tenant: shop.id, key: shop.key, task: id, files: FILES, stored }, null, 1);
  for (const local of [`${tmpdir()}/agentikas`, process.cwd(), "127.0.0.1"]) expect(text).not.toContain(local);
  writeFileSync(SAMPLE, `${text}\n`);
});

test("what version 1 stored opens, and its waiting task resumes to a proven branch", async () => {
  const { tenant, key, task, files, stored } = JSON.parse(readFileSync(SAMPLE, "utf8"));
  const harness = await started();
  await loadAll(harness.env, stored);
  await harness.install();
  const call = async (method, path, body) =>
    (await request(harness.url, method, `/t/${tenant}${path}`, { key, body })).json;

  const waiting = await call("GET", `/tasks/${task}`);
  expect(waiting).toMatchObject({ state: "input-required", waiting_for: "approval" });
  expect((await call("GET", "/tasks")).tasks.map(({ id }) => id)).toEqual([task]);
  expect((await call("GET", "/settings")).secrets_set).toEqual(["anthropic_api_key"]);
  expect((await call("GET", "/usage")).usd).toBeCloseTo(waiting.usage.usd, 9);
  const { artifacts } = await call("GET", `/artifacts?task=${task}&kind=transcript`);
  expect(await call("GET", `/artifacts/${artifacts[0].key}`)).toHaveProperty("reply");

  const model = await startModelServer(scripted(SCRIPT));
  const bare = repositoryOf(files);
  await harness.admin("PATCH", `/t/${tenant}/settings`, { anthropic_base_url: model.url, anthropic_api_key: "key" });
  await harness.admin("PUT", `/t/${tenant}/repos/shop`, { url: bare });
  await call("POST", "/chat", { task_id: task, message: "approve" });
  const done = await call("GET", `/tasks/${task}?wait=280`);

  expect(done, done.question).toMatchObject({ state: "completed", proof: { verdict: "proven" } });
  expect(git(bare, "rev-parse", done.branch)).toBe(done.commit);
  expect(done.usage.calls).toBe(waiting.usage.calls + model.calls.length);
  expect(model.refused).toEqual([]);
});
