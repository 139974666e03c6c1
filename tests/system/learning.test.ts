import { test } from "vitest";
import { git } from "../support/git.ts";
import { keysIn, ROUNDED, stuckTwice } from "../support/library.ts";
import { BRIEF, REQUEST, SCRIPT } from "../support/shop.ts";
import { shopTenant } from "../support/system.ts";

const lessonsOf = async (shop) => (await shop.must("GET", "/lessons")).lessons;
const pass = (shop) => shop.must("POST", "/librarian/run?wait=200");

test.concurrent("one mistake in three tasks becomes a lesson that stops it in a fourth before any test runs", async ({
  expect,
}) => {
  const shop = await shopTenant({ ...SCRIPT, patch: ROUNDED }, { settings: { max_attempts: 1 } });
  for (const place of ["cart", "checkout", "receipt"]) {
    const task = await shop.run(`Add withTax(cents, percent) for the ${place}.`);
    expect(task.findings.map(({ code }) => code)).toEqual(["check-failed"]);
    expect(await shop.artifacts(task.id, "proof")).toHaveLength(1);
  }

  const lesson = {
    kind: "antipattern",
    title: "Keep every digit of a price",
    body: "It loses cents.",
    pattern: "toPrecision(",
  };
  shop.script({ lessons: (call) => ({ lessons: [{ ...lesson, evidence_artifacts: keysIn(call) }] }) });
  const { proposed } = await pass(shop);
  expect(shop.callsWith("submit_lessons")[0].prompt).toContain(".toPrecision(1)");
  const [stored] = await lessonsOf(shop);
  expect(stored).toMatchObject({ ...lesson, id: proposed[0], status: "proposed" });
  expect(stored.evidence_artifacts).toHaveLength(3);
  expect(await pass(shop)).toMatchObject({ task_id: null, usd: 0 });
  expect(shop.callsWith("submit_lessons")).toHaveLength(1);

  await shop.must("POST", `/lessons/${stored.id}/accept`);
  shop.script({ ...SCRIPT, patch: ROUNDED, triage: { flow: "feature", size: "large", team: true } });
  const fourth = await shop.run(REQUEST);
  expect(shop.callsWith("submit_brief").at(-1).tools).not.toContain("submit_patch");
  expect(shop.callsWith("submit_brief").at(-1).prompt).toContain(lesson.title);
  expect(fourth.findings).toMatchObject([
    { code: "forbidden-pattern", message: expect.stringContaining("toPrecision(") },
  ]);
  expect(await shop.artifacts(fourth.id, "proof")).toEqual([]);
  expect((await shop.must("GET", "/tasks")).tasks).toHaveLength(4);
});

test.concurrent("a lesson needs evidence and acceptance, and is not proposed twice", async ({ expect }) => {
  const shop = await stuckTwice();
  const [first, second] = shop.failures;
  const [{ key: sameTask }] = await shop.artifacts(shop.tasks[0].id, "brief");
  const lesson = (title, evidence_artifacts, more) => ({
    kind: "antipattern",
    title,
    body: `${title}.`,
    evidence_artifacts,
    ...more,
  });
  const sound = lesson("Name the tax rate", [first, second], { pattern: "const any" });
  const unfounded = lesson("Avoid evaluating strings", [first, second], { pattern: "eval(" });
  const lessons = [
    lesson("Uncited", []),
    lesson("Cited twice over", [first, first]),
    lesson("From a single task", [first, sameTask]),
    lesson("Partly invented", [first, second, "tasks/0/failures/none.json"]),
    sound,
    { ...sound, title: "Other words entirely" },
    unfounded,
  ];
  shop.script({ lessons: { lessons } });
  const passes = await Promise.all([pass(shop), pass(shop)]);
  expect(shop.callsWith("submit_lessons")).toHaveLength(1);
  expect(passes.find(({ task_id }) => task_id).dropped.map(({ reason }) => reason)).toEqual([
    ...Array(3).fill(expect.stringContaining("fewer than two tasks")),
    expect.stringContaining("does not exist"),
    expect.stringContaining("repeats"),
  ]);
  const stored = await lessonsOf(shop);
  expect(Object.fromEntries(stored.map(({ title, pattern }) => [title, pattern]))).toEqual({
    [sound.title]: "const any",
    [unfounded.title]: null,
  });

  await shop.must("POST", `/lessons/${stored.find(({ pattern }) => pattern).id}/reject`);
  const again = lesson("Name the tax rates", [first, second]);
  shop.script({ ...SCRIPT, patch: shop.patch, lessons: { lessons: [again] } });
  const third = await shop.run(REQUEST);
  expect(third.findings).toHaveLength(1);
  expect(shop.callsWith("submit_patch").at(-1).prompt).not.toContain("<lessons>");
  expect(await pass(shop)).toMatchObject({ proposed: [], dropped: [{ reason: expect.stringContaining("rejected") }] });
});

test.concurrent("an accepted ADR becomes a branch, and an accepted skill change a version that can be rolled back", async ({
  expect,
}) => {
  const shop = await stuckTwice({ brief: { ...BRIEF, decisions: ["Store money as integer cents"] } });
  const original = await shop.must("GET", "/skills/development.md");
  const advice = "Read the brief's forbidden patterns before naming anything.";
  const lessons = (call) => [
    {
      kind: "adr",
      title: "Money is integer cents",
      body: "Floats drift.",
      evidence_artifacts: keysIn(call).filter((key) => key.includes("/brief/")),
    },
    { kind: "skill-change", title: "Heed forbidden patterns", body: advice, evidence_artifacts: shop.failures },
  ];
  shop.script({ lessons: (call) => ({ lessons: lessons(call) }) });
  const [adr, change] = (await pass(shop)).proposed;
  expect(shop.callsWith("submit_lessons")[0].prompt).toContain("name: development.md");
  expect((await shop.must("GET", "/skills/development.md")).hash).toBe(original.hash);

  const accepted = await Promise.all([1, 2].map(() => shop.must("POST", `/lessons/${change}/accept`)));
  expect(accepted[0].diff).toContain(`+${advice}`);
  expect((await shop.call("POST", `/lessons/${change}/reject`)).status).toBe(409);
  const path = "docs/adr/0001-integer-cents.md";
  shop.script({
    brief: { ...BRIEF, files_to_create: [{ path, purpose: "the record" }], files_to_modify: [], test_scenarios: [] },
    patch: { summary: "Record the decision", edits: [{ path, content: "# Money is integer cents\n" }], tests: [] },
  });
  const task = await shop.settle((await shop.must("POST", `/lessons/${adr}/accept`)).task_id);
  expect(task).toMatchObject({
    state: "completed",
    triage: { flow: "docs" },
    request: expect.stringContaining("docs/adr/"),
  });
  expect(git(shop.bare, "diff", "--name-only", "main", task.branch)).toBe(path);
  expect(shop.callsWith("submit_patch").at(-1).system.split(advice)).toHaveLength(2);

  expect((await shop.must("GET", "/skills/development.md")).versions).toMatchObject([
    {
      owner: "tenant",
      in_force: true,
      measures: { tasks: 1, ended_badly: 0, first_attempt_pass_rate: 1, mean_usd: task.usage.usd },
    },
    { hash: original.hash, measures: { tasks: 2, ended_badly: 2, first_attempt_pass_rate: 0, mean_attempts: 1 } },
  ]);
  expect((await shop.must("GET", "/skill-diff?name=development.md")).diff).toContain(`+${advice}`);
  expect((await shop.must("POST", "/skill-rollback", { name: "development.md" })).text).toBe(original.text);
  expect((await shop.must("GET", "/skills")).skills.filter(({ customised }) => customised)).toEqual([]);
});

test.concurrent("a pass that fails leaves its patterns for the next", async ({ expect }) => {
  const shop = await stuckTwice();
  shop.model.answer = () => ({ status: 401, type: "authentication_error" });
  expect(await pass(shop)).toMatchObject({ state: "failed", error: { code: "model-auth" } });
  shop.script({ lessons: { lessons: [] } });
  expect(await pass(shop)).toMatchObject({ state: "completed", task_id: expect.any(String), proposed: [] });
});
