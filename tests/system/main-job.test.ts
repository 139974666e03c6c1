import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { branchesOf, git } from "../support/git.ts";
import { calling, reply } from "../support/script.ts";
import { BRIEF, CART, PATCH, patchWith, REQUEST, WRONG_PATCH } from "../support/shop.ts";
import { instance, shopTenant } from "../support/system.ts";
import { until } from "../support/tenant.ts";

const codes = (task) => task.findings.map(({ code }) => code);

test.concurrent("a request becomes a proven branch, and main stays where it was", async ({ expect }) => {
  const shop = await shopTenant();
  const base = git(shop.bare, "rev-parse", "main");
  const task = await shop.run(REQUEST);

  expect(task).toMatchObject({ state: "completed", findings: [], proof: { verdict: "proven" }, usage: { calls: 3 } });
  expect(branchesOf(shop.bare)).toEqual([task.branch, "main"]);
  expect(git(shop.bare, "rev-parse", "main", `${task.branch}^`, `${task.branch}^{tree}`).split("\n")).toEqual([
    base,
    base,
    task.proof.tree,
  ]);
  expect(shop.callsWith("submit_patch")[0].prompt).toContain(CART.trim());

  const artifacts = await shop.artifacts(task.id);
  expect(artifacts.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(["map", "triage", "team", "brief", "patch", "proof", "review", "transcript"]),
  );
  const brief = artifacts.find(({ kind }) => kind === "brief");
  expect(brief).toMatchObject({ model: "claude-haiku-5-5", skills: { "briefing.md": task.skills["briefing.md"] } });
  expect(await shop.must("GET", `/artifacts/${brief.key}`)).toMatchObject(BRIEF);
  expect((await shop.must("GET", "/tasks")).tasks).toMatchObject([
    { id: task.id, state: "completed", branch: task.branch },
  ]);
});

test.concurrent("a brief that does not fit the tree goes back with the reasons", async ({ expect }) => {
  const wrong = {
    ...BRIEF,
    follow_pattern: { reference_file: "src/invented.js", why: "" },
    files_to_create: [{ path: "src/cart.js", purpose: "" }],
    test_scenarios: [],
  };
  const shop = await shopTenant({ brief: [wrong, BRIEF], patch: [PATCH, { summary: "Again", edits: [] }] });
  const task = await shop.run(REQUEST);

  expect(task.state).toBe("completed");
  expect(codes(task)).toEqual(["brief-invalid"]);
  expect(shop.callsWith("submit_patch")[1].last).toMatch(
    /src\/invented.js does not exist[\s\S]*src\/cart.js already exists[\s\S]*test scenario[\s\S]*are staged/,
  );
});

test.concurrent("failures go back to the developer, whose staged edits persist", async ({ expect }) => {
  const repair = {
    summary: "Repair",
    edits: [{ path: "src/cart.js", old_text: "cents + percent", new_text: "cents + (cents * percent) / 100" }],
  };
  const halfWrong = {
    summary: "Half",
    edits: [...repair.edits, { path: "src/cart.js", old_text: "nowhere", new_text: "x" }],
  };
  const shop = await shopTenant({ patch: [WRONG_PATCH, halfWrong, repair] });
  const task = await shop.run(REQUEST);

  expect(task.state).toBe("completed");
  expect(codes(task)).toEqual(["check-failed"]);
  const [, second, third] = shop.callsWith("submit_patch");
  const feedback = JSON.parse(/<failures>\n(.*)\n/.exec(second.last)[1]);
  expect(feedback).toMatchObject({
    iteration: 1,
    failures: [
      {
        test_id: expect.stringContaining("adds the tax"),
        file: "test/tax.test.js",
        error: expect.stringContaining("220"),
      },
    ],
  });
  expect(third.last).toContain("None of these edits was staged");
  expect(git(shop.bare, "show", `${task.branch}:src/cart.js`)).toBe(PATCH.edits[1].content.trim());
});

test.concurrent("a patch is held to its brief before anything runs", async ({ expect }) => {
  const stray = { path: "notes.js", content: `const any = 1;\n${"// more\n".repeat(60)}` };
  const undo = { summary: "Undo", edits: [{ path: "notes.js", restore: true }] };
  const shop = await shopTenant({
    patch: [patchWith("// Any company may have any rate.\n  return cents + (cents * percent) / 100;", [stray]), undo],
  });
  const task = await shop.run(REQUEST);

  expect(task.state).toBe("completed");
  expect(task.findings).toMatchObject([
    { code: "out-of-scope", file: "notes.js" },
    { code: "over-limit" },
    { code: "forbidden-pattern", file: "notes.js" },
  ]);
  expect(await shop.artifacts(task.id, "proof")).toHaveLength(1);
});

test.concurrent("when the attempts are used up, a person's answer resumes the task", async ({ expect }) => {
  const shop = await shopTenant({ patch: WRONG_PATCH }, { settings: { max_attempts: 1 } });
  const waiting = await shop.run(REQUEST);
  expect(waiting).toMatchObject({ state: "input-required", waiting_for: "attempts", branch: null });
  expect(waiting.question).toContain(waiting.attempts[0].patch.key);
  expect(branchesOf(shop.bare)).toEqual(["main"]);

  shop.script({ brief: BRIEF, patch: PATCH });
  expect((await shop.answer(waiting.id, "The percent is of the price.")).state).toBe("completed");
  expect(shop.callsWith("submit_patch").at(-1).last).toContain("The percent is of the price.");
});

test.concurrent("the developer reads and runs its staged tree, and can keep what a generator writes", async ({
  expect,
}) => {
  const brief = {
    ...BRIEF,
    files_to_create: [...BRIEF.files_to_create, { path: "docs/rate.md", purpose: "generated" }],
  };
  const work = reply({
    tools: [
      { name: "stage_edits", input: { edits: PATCH.edits } },
      { name: "search", input: { pattern: "function withTax" } },
      { name: "read_file", input: { path: "../../etc/passwd" } },
      {
        name: "run_command",
        input: { command: "mkdir docs && grep -c withTax src/cart.js | tee docs/rate.md", keep: true },
      },
      { name: "note_backlog", input: { note: "itemCount ignores missing quantities" } },
    ],
  });
  const shop = await shopTenant({ brief, patch: [work, { ...PATCH, edits: [] }] });
  const task = await shop.run(REQUEST);

  expect(task).toMatchObject({ state: "completed", backlog: ["itemCount ignores missing quantities"] });
  const results = shop.callsWith("submit_patch")[1].request.messages.at(-1).content;
  expect(results.map(({ is_error }) => Boolean(is_error))).toEqual([false, false, false, true, false, false]);
  expect(results[2].content).toContain("src/cart.js");
  expect(git(shop.bare, "show", `${task.branch}:docs/rate.md`)).toBe("1");
});

test.concurrent("written conventions are summarised once, until their files change", async ({ expect }) => {
  const files = { "CONTRIBUTING.md": "Export functions by name.\n", "AGENTS.md": "Amounts are cents.\n" };
  const shop = await shopTenant(
    { triage: { flow: "question", size: "small" }, answer: { answer: "Cents." } },
    { files },
  );
  await shop.run("What unit do amounts have?");
  await shop.run("And what unit do prices have?");

  expect(shop.callsWith("submit_map")).toHaveLength(1);
  for (const { prompt } of shop.callsWith("submit_answer"))
    expect(prompt).toMatch(/Amounts are cents\.[\s\S]*Functions are exported by name\./);
});

test.concurrent("an edited skill is in force for the next task", async ({ expect }) => {
  const shop = await shopTenant({
    triage: { flow: "question", size: "small" },
    answer: calling("submit_answer", { answer: "Yes." }),
  });
  const before = await shop.run("Is there a cart?");
  writeFileSync(join(instance().skills, "answering.md"), "Answer like a grocer.");
  const after = await until(async () => {
    const task = await shop.run("Is there a cart?");
    return task.skills["answering.md"] !== before.skills["answering.md"] && task;
  });

  expect(shop.callsWith("submit_answer").at(-1).system).toContain("Answer like a grocer.");
  expect((await shop.artifacts(after.id, "answer"))[0].skills).toEqual({
    "answering.md": after.skills["answering.md"],
  });
});
