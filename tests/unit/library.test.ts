import * as fc from "fast-check";
import { expect, test } from "vitest";
import { isSameNote } from "#core/library/backlog.ts";
import { failureSignature } from "#core/library/extract.ts";
import { measure } from "#core/library/measures.ts";
import { chooseMemory, MEMORY_TOKENS } from "#core/library/memory.ts";
import { historyOf, predecessorOf } from "#core/library/skill-history.ts";
import { applyDiff, diffOfEdit, isSameLesson, requireEvidence } from "#core/library/vet.ts";
import { estimateTokens } from "#core/models/cost.ts";

const SEEDED = { seed: 6 };

test("a failure's signature ignores where it happened, and keeps what it was", () => {
  const signature = (message, code = "check-failed") => failureSignature({ code, message });
  expect(signature('"adds tax" fails: 3 !== 4 at src/a.js:9')).toBe(
    signature('"ships" fails: 10 !== 12 at lib/b/c.ts:1'),
  );
  expect(signature('"adds tax" fails: x is undefined')).not.toBe(signature('"adds tax" fails: timed out'));
  const forbidden = (file, pattern) =>
    signature(`${file}:1 adds the forbidden pattern "${pattern}".`, "forbidden-pattern");
  expect(forbidden("a.js", "console.log")).toBe(forbidden("Makefile", "console.log"));
  expect(forbidden("a.js", "console.log")).not.toBe(forbidden("a.js", "process.exit"));
});

test("memory keeps to its budget, whatever the entries", async () => {
  const entry = fc.record({
    text: fc.string({ unit: "grapheme", maxLength: 400, size: "max" }),
    persona: fc.constantFrom("a", "b"),
  });
  const fits = fc.property(fc.array(entry, { minLength: 1, maxLength: 12 }), (entries) => {
    const memory = chooseMemory(
      entries.map((own) => ({ ...own, tags: ["tax"], files: [], author: "model" })),
      "Add tax",
    );
    for (const text of Object.values(memory)) expect(estimateTokens(text)).toBeLessThanOrEqual(MEMORY_TOKENS + 1);
  });
  await fc.assert(fits, { ...SEEDED, numRuns: 30 });
});

test("memory about the file that a request names comes first, and unrelated memory stays out", () => {
  const entry = (text, tags, files) => ({ text, tags, files, persona: "backend", author: "model" });
  const entries = [
    entry("By tag", ["prices"], []),
    entry("Unrelated", ["login"], ["src/auth.js"]),
    entry("By file", [], ["src/cart.js"]),
  ];
  expect(chooseMemory(entries, "Round the price in cart.js").backend.match(/By \w+|Unrelated/g)).toEqual([
    "By file",
    "By tag",
  ]);
});

test("the same words about another file are another backlog item", () => {
  const note = (file) => `${file} swallows errors from the payment client without logging them`;
  expect(isSameNote(note("src/a.js"), "Errors from the payment client are swallowed in src/a.js")).toBe(true);
  expect(isSameNote(note("src/a.js"), note("src/b.js"))).toBe(false);
});

test("a pass's own artifacts are no evidence", () => {
  const stored = [
    { key: "a", task_id: "1", repo: "shop" },
    { key: "b", task_id: "2", repo: "" },
  ];
  expect(() => requireEvidence(["a", "b"], stored)).toThrow("fewer than two tasks");
});

test("a reworded lesson is the same, but not one for another repository or pattern", () => {
  const lesson = {
    kind: "antipattern",
    repo: "shop",
    title: "Never round prices early",
    body: "Rounding each line loses cents.",
    evidence_artifacts: ["a", "b"],
  };
  expect(
    isSameLesson(lesson, {
      ...lesson,
      title: "Round only the total",
      body: "Rounding prices on each line loses cents.",
    }),
  ).toBe(true);
  expect(isSameLesson(lesson, { ...lesson, title: "Await the mailer", body: "Its errors get lost." })).toBe(false);
  expect(isSameLesson(lesson, { ...lesson, repo: "other" })).toBe(false);
  expect(isSameLesson({ ...lesson, pattern: "toFixed(" }, { ...lesson, pattern: "Math.round(" })).toBe(false);
});

test("a skill's diff applies around other edits, and refuses where they collide", () => {
  const text = [..."abcdefghijkl"].map((letter) => `- ${letter}\n`).join("");
  const diff = diffOfEdit("s.md", text, "- k", "- $& k");
  expect(applyDiff("s.md", `Intro\n${text}`, diff)).toBe(`Intro\n${text.replace("- k", () => "- $& k")}`);
  expect(() => applyDiff("s.md", text.replace("- k", "- z"), diff)).toThrow("has changed");
  expect(() => diffOfEdit("s.md", text, "- ", "* ")).toThrow("exactly once");
});

test("a tenant's version hides the installation's updates until it is withdrawn", () => {
  const rows = [
    ["", "v1"],
    ["t", "own"],
    ["", "v2"],
    ["t", ""],
  ].map(([tenant, hash]) => ({ tenant, hash }));
  const history = historyOf(rows);
  expect(history.eras.map(({ hash }) => hash)).toEqual(["v2", "own", "v1"]);
  expect(["own", "v1", "never"].map((hash) => predecessorOf(history, hash))).toEqual(["v1", undefined, undefined]);
});

const passing = (sum, count) => ({ passed_first: { count, sum, squares: sum } });

test.each([
  ["clearly worse", passing(8, 20), passing(18, 20), 1],
  ["a little worse", passing(15, 20), passing(18, 20), 0],
  ["better", passing(18, 20), passing(8, 20), 0],
  ["worse in too few tasks", passing(0, 4), passing(18, 20), 0],
  ["worse by a hair in very many", passing(8700, 10_000), passing(9000, 10_000), 0],
])("a version that is %s", (_name, now, before, flags) => {
  expect(measure(now, before).worse).toHaveLength(flags);
});

test("a flag gives both figures with their sample sizes", () => {
  const costing = (usd, count) => ({ usd: { count, sum: usd * count, squares: usd * usd * count } });
  expect(measure(costing(2, 6), costing(1, 9)).worse).toEqual([
    "Cost per task: $2.00 in 6 tasks, against $1.00 in 9 tasks before.",
  ]);
});
