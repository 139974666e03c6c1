import * as fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { artifactsOf, summary } from "../support/library-worker/past.ts";
import { startLibrary } from "../support/library-worker/start.ts";

const HOUR_MS = 3_600_000;

let library: Awaited<ReturnType<typeof startLibrary>>;
beforeAll(async () => {
  library = await startLibrary();
});
afterAll(() => library.stop());

const call = (...input) => library.call(...input);
const answer = (task, text) => ({ task, kind: "answer", body: { answer: text } });
const found = async (tenant, query) => (await call("search", tenant, query)).artifacts.map(({ task_id }) => task_id);
const recurring = async (tenant) =>
  (await call("newRecurrences", tenant)).map(({ patterns }) => patterns.map(({ signature }) => signature));

test("search finds words as people type them, and takes nothing for syntax", async () => {
  await call("put", "words", [
    answer("a", "withTax rounds the café's prices"),
    answer("b", "税率を計算する, NOT near"),
    { task: "c", kind: "transcript", body: { text: "withTax" } },
    ...artifactsOf(1).slice(0, 1),
  ]);
  for (const q of ["withtax", "withTax()", "tax", "ROUNDING price", "cafe", "cafe\u0301", '"rounds', "- rounds"])
    expect(await found("words", { q }), q).toEqual(["a"]);
  for (const q of ["計算", "NOT", "near*"]) expect(await found("words", { q }), q).toEqual(["b"]);
  for (const q of ["rounds OR near", "*", "x".repeat(400)]) expect(await found("words", { q }), q).toEqual([]);
  for (const file of ["src/invoice/validate1.js", "./src/invoice/", "validate1.js:12", "src\\invoice"])
    expect(await found("words", { file }), file).toEqual(["1"]);
  expect((await call("search", "words", { q: "税率" })).artifacts[0].excerpt).toBe("税率を計算する, NOT near");

  const hostile = fc.string({ unit: fc.constantFrom(...`"'*^:(){}+-,\\%_\0 a税`, "AND", "NEAR", "facets", "\ud800") });
  const staysText = fc.asyncProperty(hostile, async (text) => {
    expect(await found("nobody", { q: text, file: text })).toEqual([]);
    expect((await call("relatedWork", { tenant: "nobody", repo: "shop" }, { request: text })).history).toBe("");
  });
  await fc.assert(staysText, { seed: 6, numRuns: 30 });
});

test("search pages through every match, newest first", async () => {
  await call(
    "put",
    "pages",
    [..."abcde"].map((task) => answer(task, "same words")),
  );
  const first = await call("search", "pages", { q: "same", limit: 3 });
  expect(first.artifacts.map(({ task_id }) => task_id)).toEqual(["e", "d", "c"]);
  expect(await found("pages", { q: "same", cursor: first.cursor })).toEqual(["b", "a"]);
});

test("what recurs is found across wordings, and only across tasks", async () => {
  const review = (task, message, name) => ({
    task,
    name,
    kind: "review",
    body: { findings: [{ file: "a.js", message }] },
  });
  const asked = (task, text) => ({ task, kind: "summary", body: summary({ corrections: [text] }) });
  await call("put", "recur", [review("a", "Errors are swallowed here"), review("a", "Errors are swallowed here", "2")]);
  expect(await recurring("recur")).toEqual([]);
  await call("put", "recur", [
    review("b", "This swallows the error"),
    asked("a", "Update the changelog"),
    asked("c", "The changelog needs updating"),
  ]);
  expect(await recurring("recur")).toEqual([["asked to change: changelog updat"], ["review: error swallow"]]);
});

test("outcomes and stuck tasks count in the measures, and closed pull requests recur", async () => {
  const rest = (task, fields) => ({ task, name: String(fields.seq), kind: "summary", body: summary(fields) });
  await call("put", "fate", [
    rest("a", { seq: 9 }),
    rest("a", { seq: 4, state: "input-required", waiting_for: "attempts" }),
    rest("b", {}),
    rest("c", { state: "input-required", waiting_for: "attempts", attempts: 4, passed_first: false }),
    rest("d", { state: "input-required", waiting_for: "approval", attempts: 0, passed_first: false }),
  ]);
  for (const id of "ab")
    await call(
      "sql",
      "RECORDS",
      `INSERT INTO tasks (tenant, id, kind, repo, state, summary, version, created_at, updated_at) VALUES ('fate', ?, 'request', 'shop', 'completed', '{"title":"A title"}', 1, 0, 0)`,
      id,
    );
  for (const [id, outcome] of [
    ["a", "merged"],
    ["a", "closed"],
    ["b", "closed"],
    ["unknown", "merged"],
  ])
    await call("recordOutcome", "fate", id, outcome);
  expect(await call("measure", "fate", "development.md", "v1")).toMatchObject({
    tasks: 3,
    ended_badly: 1,
    mean_attempts: 2,
    decided: 2,
    merge_rate: 0.5,
  });
  expect(await recurring("fate")).toEqual([["closed: without merging"]]);
});

test("a lost index is rebuilt as it was, in pages, with what passes have read", async () => {
  await call(
    "storePast",
    "rebuilt",
    Array.from({ length: 30 }, (_, index) => index * 2),
  );
  expect((await call("pass", "rebuilt", "pass")).proposed).toHaveLength(10);
  const tables = ["artifacts", "artifact_text", "signals", "patterns", "task_facts"];
  async function contents() {
    const rows = await Promise.all(
      tables.map((table) => call("sql", "INDEX", `SELECT * FROM ${table} WHERE tenant = 'rebuilt'`)),
    );
    // Artifacts of the same millisecond may swap ids.
    return rows.map((own) => own.map((row) => JSON.stringify({ ...row, id: 0, artifact_id: 0 })).sort());
  }
  const before = await contents();
  await call("sql", "INDEX", "DELETE FROM artifact_text WHERE tenant = 'rebuilt'");
  await call("sql", "INDEX", "UPDATE patterns SET tasks = 99, seen = 0 WHERE tenant = 'rebuilt'");
  let { cursor } = await call("reindex", "rebuilt");
  expect(cursor).not.toBeNull();
  while (cursor) ({ cursor } = await call("reindex", "rebuilt", cursor));
  expect(await contents()).toEqual(before);
});

test("the schedule takes a tenant once a day, after its pattern has settled, and only while something is new", async () => {
  await call(
    "sql",
    "RECORDS",
    "INSERT INTO tenants (id, settings, policy, created_at) VALUES ('daily', '{}', '{}', 0)",
  );
  await call("storePast", "daily", [4, 8]);
  const dueAfter = (hours) => call("claimDueTenants", Date.now() + hours * HOUR_MS);
  expect([await dueAfter(0), await dueAfter(2), await dueAfter(3), await dueAfter(27)]).toEqual([
    [],
    ["daily"],
    [],
    ["daily"],
  ]);
  await call("pass", "daily", "pass");
  expect(await dueAfter(99)).toEqual([]);
});
