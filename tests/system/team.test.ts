import { readFileSync } from "node:fs";
import { test } from "vitest";
import { parse, stringify } from "yaml";
import { git } from "../support/git.ts";
import { calling, held } from "../support/script.ts";
import { BRIEF, CART, PATCH, patchWith, REQUEST, testFile, WRONG_PATCH } from "../support/shop.ts";
import { shopTenant } from "../support/system.ts";
import { until } from "../support/tenant.ts";

const TEAM = { flow: "feature", size: "small", team: true };
const tierOf = ({ model }) => model.split("-")[1];
const lensOf = ({ system }) => /Your lens is (?:the )?(\w+)/.exec(system)?.[1];
const isRecheck = ({ prompt }) => prompt.includes("This is a re-check");
const FINDING = { file: "src/cart.js", line: 6, message: "The tax is not rounded" };
const ROUNDED = patchWith("return cents + Math.round((cents * percent) / 100);");

/** Lets no call through until `count` are waiting, which only calls made side by side can be. */
function together(count) {
  const { promise, resolve } = Promise.withResolvers();
  let waiting = 0;
  return () => {
    if (++waiting >= count) resolve();
    return promise;
  };
}

test.concurrent("a team researches, plans and reviews through five lenses at once", async ({ expect }) => {
  const allFive = together(5);
  const shop = await shopTenant({
    triage: { flow: "security", size: "small", operations: true },
    research: { patterns: [], libraries: [], pitfalls: ["Rates can be fractions."], edge_cases: [] },
    brief: [calling("ask_explorer", { question: "Who uses the cart?" }), BRIEF],
    report: { answer: "Only its test.", places: [] },
    review: () => allFive().then(() => ({ findings: [] })),
  });
  const task = await shop.run(REQUEST);

  expect(task).toMatchObject({
    state: "completed",
    team: { shape: "team", reasons: [expect.stringContaining("security"), expect.stringContaining("operations")] },
  });
  const [research] = shop.callsWith("submit_research");
  expect(research.tools).toEqual(["submit_research", "web_search"]);
  expect(research.system).toContain("close a weakness");
  expect(research.prompt).not.toContain("cart.js");
  const leads = shop.callsWith("submit_brief");
  expect(leads.map(tierOf)).toEqual(["opus", "opus"]);
  expect(leads[0].prompt).toContain("Rates can be fractions.");
  expect(leads[1].last).toContain("Only its test.");
  expect(shop.callsWith("submit_report").map(tierOf)).toEqual(["haiku"]);
  const reviews = shop.callsWith("submit_review");
  expect(reviews.map(lensOf).sort()).toEqual(["architecture", "correctness", "request", "security", "user"]);
  expect(reviews.flatMap(({ tools }) => tools)).not.toContain("run_command");
  expect(task.criteria).toHaveLength(5);
});

test.concurrent("findings are fixed by the matching tier and re-checked once; conflicts go to the principal", async ({
  expect,
}) => {
  const byLens = {
    correctness: [
      { ...FINDING, size: "medium" },
      { ...FINDING, line: 400, message: "No such line" },
    ],
    request: [{ ...FINDING, action: "remove", message: "Nobody wants tax" }],
  };
  const shop = await shopTenant({
    triage: TEAM,
    patch: [PATCH, ROUNDED],
    review: (call) => ({ findings: isRecheck(call) ? [] : (byLens[lensOf(call)] ?? []) }),
    decision: ({ prompt }) => ({
      decision: "Keep it.",
      because: "It was asked for.",
      rejected: [],
      overruled_findings: [/(F\d) \(product/.exec(prompt)[1]],
    }),
  });
  const task = await shop.run(REQUEST);

  expect(task.state).toBe("completed");
  expect(task.ledger.map(({ message, status }) => `${message}: ${status}`).sort()).toEqual([
    "Nobody wants tax: refuted",
    "The tax is not rounded: fixed",
  ]);
  expect(shop.callsWith("submit_patch").map(tierOf).slice(0, 2)).toEqual(["haiku", "sonnet"]);
  expect(shop.callsWith("submit_decision").map(tierOf)).toEqual(["opus"]);
  const rechecks = shop.callsWith("submit_review").filter(isRecheck);
  expect(rechecks).toHaveLength(1);
  expect(rechecks[0].prompt).not.toContain("Nobody wants tax");
  expect(git(shop.bare, "show", `${task.branch}:src/cart.js`)).toContain("Math.round");
});

test.concurrent("an unmet criterion that nothing fixed can only be deferred by a person", async ({ expect }) => {
  const shop = await shopTenant({ review: [{ criteria: [{ verdict: "unmet", evidence: "It gives 221" }] }, {}] });
  const waiting = await shop.run(REQUEST);
  expect(waiting).toMatchObject({ state: "input-required", waiting_for: "review", ledger: [{ status: "open" }] });
  expect(await shop.answer(waiting.id, "defer")).toMatchObject({
    state: "completed",
    ledger: [{ status: "deferred" }],
  });
});

test.concurrent("the same failure twice gets one new plan, two failures climb a tier, and then comes a person", async ({
  expect,
}) => {
  const shop = await shopTenant({ patch: WRONG_PATCH });
  const task = await shop.run(REQUEST);

  expect(task).toMatchObject({ state: "input-required", waiting_for: "attempts" });
  expect(shop.callsWith("submit_patch").map(tierOf)).toEqual(["haiku", "haiku", "sonnet", "sonnet", "opus"]);
  const replans = shop.callsWith("submit_brief").filter(({ tools }) => !tools.includes("submit_patch"));
  expect(replans.map(({ last }) => last)).toEqual([
    expect.stringMatching(/same failure came twice[\s\S]*adds the tax/),
  ]);
  expect(shop.callsWith("submit_patch")[2].prompt).toMatch(/already-staged[\s\S]*cents \+ percent[\s\S]*<failures>/);
});

test.concurrent("a solo task whose brief is sent back is promoted", async ({ expect }) => {
  const shop = await shopTenant({ patch: [calling("return_brief", { reason: "It needs a tax module." }), PATCH] });
  const task = await shop.run(REQUEST);

  expect(task).toMatchObject({
    state: "completed",
    briefs_sent_back: 1,
    team: { shape: "team", reasons: [expect.stringContaining("Promoted")] },
  });
  expect(shop.callsWith("submit_brief")[1]).toMatchObject({
    model: "claude-opus-5-6",
    last: expect.stringContaining("It needs a tax module."),
  });
  expect(await shop.artifacts(task.id, "team")).toHaveLength(2);
});

test.concurrent("a solo task that is told to use a team hands on what it has staged", async ({ expect }) => {
  const interrupted = held(WRONG_PATCH);
  const staged = calling("stage_edits", { edits: [{ path: "src/cart.js", content: `${CART}// Half done.\n` }] });
  const shop = await shopTenant({ patch: [staged, interrupted, PATCH] });
  const id = await shop.start(REQUEST);
  await until(() => shop.callsWith("submit_patch").length === 2);
  expect(await shop.say(id, "This is delicate, so use a team.")).toContain("The team takes over");
  interrupted.release();

  expect(await shop.settle(id)).toMatchObject({ state: "completed", findings: [], team: { shape: "team" } });
  expect(shop.callsWith("submit_patch")[2].prompt).toMatch(/already-staged[\s\S]*Half done/);
  expect(shop.callsWith("submit_review")).toHaveLength(5);
});

test.concurrent("leave to change an old test comes from the Tech Lead, and costs no attempt", async ({ expect }) => {
  const old = { file: "test/count.test.js", name: "counts every item", why: "It counts lines now" };
  const brief = {
    ...BRIEF,
    files_to_create: [],
    files_to_modify: ["src/cart.js", old.file].map((path) => ({ path, change: "count lines" })),
    test_scenarios: [{ id: "t1", name: old.name }],
  };
  const patch = {
    summary: "Count lines",
    edits: [
      { path: "src/cart.js", old_text: "line.quantity", new_text: "Math.sign(line.quantity)" },
      { path: old.file, old_text: ", 7)", new_text: ", 2)" },
    ],
    tests: [{ scenario: "t1", file: old.file, name: old.name }],
  };
  const again = { summary: "Count lines", edits: [] };
  const [granted, refused] = await Promise.all([
    shopTenant({
      brief,
      patch: [patch, calling("ask_test_change", { tests: [old] }), again],
      leave: { tests_to_change: [old] },
    }),
    shopTenant(
      { brief: { ...brief, tests_to_change: [old] }, patch, leave: { tests_to_change: [] } },
      { settings: { max_attempts: 1 } },
    ),
  ]);

  const task = await granted.run("Count lines, not items.");
  expect(task).toMatchObject({ state: "completed", proof: { changed_tests: [old] } });
  expect(task.attempts.filter(({ charged }) => charged)).toEqual([]);
  const stopped = await refused.run("Count lines, not items.");
  expect(stopped).toMatchObject({ state: "input-required", findings: [{ code: "tests-weakened" }] });
  refused.script({ patch: again });
  expect((await refused.answer(stopped.id, "allow")).state).toBe("completed");
});

test.concurrent("a large feature is split by domain, and its parts are proven and then their sum", async ({
  expect,
}) => {
  const label =
    'import { withTax } from "../src/cart.js";\n\nexport const label = (cents) => `${withTax(cents, 10)} with tax`;\n';
  const labelTest = testFile("labels a price", 'assert.equal(label(200), "220 with tax");').replace(
    '* as cart from "../src/cart.js"',
    '{ label } from "../web/label.js"',
  );
  const created = ["web/label.js", "test/label.test.js", "docs/tax.md"].map((path) => ({ path, purpose: "" }));
  const brief = {
    ...BRIEF,
    files_to_create: [...BRIEF.files_to_create, ...created],
    test_scenarios: [...BRIEF.test_scenarios, { id: "t2", name: "labels a price" }],
    constraints: { max_files_changed: 5, max_lines_added: 60 },
    parts: [
      { persona: "backend", scenarios: ["t1"] },
      { persona: "frontend", depends_on: ["backend"], scenarios: ["t2"], test_files: ["test/label.test.js"] },
    ],
  };
  const independent = together(2);
  const frontend = {
    summary: "Label prices",
    edits: [
      { path: "web/label.js", content: label },
      { path: "test/label.test.js", content: labelTest },
    ],
    tests: [{ scenario: "t2", file: "test/label.test.js", name: "labels a price" }],
  };
  const parts = {
    backend: () => independent().then(() => PATCH),
    docs: () =>
      independent().then(() => ({ summary: "Document tax", edits: [{ path: "docs/tax.md", content: "# Tax\n" }] })),
    frontend: ({ turn }) =>
      turn ? frontend : { ...frontend, edits: [...frontend.edits, { path: "src/cart.js", content: CART }] },
  };
  const partOf = ({ prompt }) => /You do the (\w+) part/.exec(prompt)?.[1];
  const shop = await shopTenant({
    triage: { ...TEAM, size: "large" },
    brief,
    patch: (call) => parts[partOf(call)]?.(call) ?? { summary: "Unchanged", edits: [] },
  });
  const task = await shop.run(REQUEST);

  expect(task).toMatchObject({ state: "completed", findings: [{ code: "out-of-scope", file: "src/cart.js" }] });
  expect(task.proof.scenarios.map(({ scenario }) => scenario).sort()).toEqual(["t1", "t2"]);
  expect(git(shop.bare, "diff", "--name-only", "main", task.branch).split("\n")).toEqual([
    "docs/tax.md",
    "src/cart.js",
    "test/label.test.js",
    "test/tax.test.js",
    "web/label.js",
  ]);
  expect(task.attempts.slice(0, 3).map(({ step }) => step)).toEqual(["qa-backend-1", "qa-frontend-1", "qa"]);
  const first = shop.callsWith("submit_patch").find((call) => partOf(call) === "frontend");
  expect(first.system).toContain("You work on what people see");
  expect(first.prompt).toMatch(/already-staged[\s\S]*function withTax/);
  const trail = await shop.must("GET", `/tasks/${task.id}/events`);
  expect(trail).toMatch(
    /"persona":"docs","call":{[^}]*"model":"claude-sonnet-5-6"[^\]]*"submit_patch","target":"docs\/tax.md"/,
  );
});

test.concurrent("a persona can be addressed in chat, and a tenant can change a tier's model", async ({ expect }) => {
  const shop = await shopTenant({ triage: { flow: "question", size: "small" }, answer: { answer: "With a label." } });
  await shop.must("PATCH", "/settings", { tiers: { sonnet: "claude-sonnet-5-5" } });
  await shop.run("@frontend how should I show the count?");
  expect(shop.callsWith("submit_answer")[0]).toMatchObject({
    model: "claude-sonnet-5-5",
    system: expect.stringContaining("You work on what people see"),
  });
});

test.concurrent("when the graph changes, what runs changes", async ({ expect }) => {
  const team = parse(readFileSync(new URL("../../skills/team.yaml", import.meta.url), "utf8"), { merge: true });
  const lens = ["reviewer", "security-lens"];
  for (const edge of team.graphs.solo)
    Object.assign(edge, edge.to === "reviewer" && { to: lens }, edge.from === "reviewer" && { from: lens });
  const shop = await shopTenant();
  await shop.must("PUT", "/skills/team.yaml", { text: stringify(team) });

  expect((await shop.run(REQUEST)).state).toBe("completed");
  expect(shop.callsWith("submit_review").map(lensOf)).toEqual([undefined, "security"]);
});
