import { test } from "vitest";
import { calling } from "../support/script.ts";
import { BRIEF, CART, PATCH, REQUEST } from "../support/shop.ts";
import { shopTenant } from "../support/system.ts";

const tierOf = ({ model }) => model.split("-")[1];
const partOf = ({ prompt }) => /You do the (\w+) part/.exec(prompt)?.[1];
const writing = (path, content) => ({ summary: `Write ${path}`, edits: [{ path, content }] });

async function actionsOf(shop, task, persona) {
  const lines = (await shop.must("GET", `/tasks/${task.id}/events`)).match(/^data: .*/gm);
  return lines
    .map((line) => JSON.parse(line.slice("data: ".length)))
    .filter((event) => event.type === "turn" && event.persona === persona)
    .flatMap(({ actions }) => actions.map(({ tool, target }) => `${tool} ${target}`));
}

test.concurrent("no way of writing lets a part out of its domain, and the trail tells refused from done", async ({
  expect,
}) => {
  const old = { file: "test/count.test.js", name: "counts every item", why: "It may move" };
  const brief = {
    ...BRIEF,
    files_to_create: [...BRIEF.files_to_create, { path: "guide/tax.txt", purpose: "" }],
    files_to_modify: [...BRIEF.files_to_modify, { path: old.file, change: "move" }],
    tests_to_change: [old],
    parts: [{ persona: "docs", test_files: ["src/cart.js"] }],
  };
  const docs = [
    writing("src/cart.js", CART),
    writing(old.file, ""),
    calling("run_command", { command: "echo >> src/cart.js", keep: true }),
    calling("run_command", { command: "mkdir guide; echo Tax > guide/tax.txt", keep: true }),
    { summary: "Document tax", edits: [] },
  ];
  const shop = await shopTenant(
    {
      triage: { flow: "feature", size: "large", team: true },
      brief,
      patch: (call) => ({ docs: docs[call.turn], backend: PATCH })[partOf(call)] ?? { summary: "Same", edits: [] },
      review: ({ request }) => {
        const { required } = request.tools.at(-1).input_schema.properties.criteria.items;
        return { criteria: [{ verdict: "met", ...(required.includes("evidence") && { evidence: "Its test" }) }] };
      },
    },
    { files: { "agentikas.toml": '[personas]\ndocs = ["guide"]\nfronted = ["web"]\n' } },
  );
  const task = await shop.run(REQUEST);

  expect(task).toMatchObject({ state: "completed", notices: [expect.stringMatching(/"fronted".*frontend/)] });
  expect((await actionsOf(shop, task, "docs")).slice(1)).toEqual([
    "submit_patch src/cart.js (refused)",
    "submit_patch test/count.test.js (refused)",
    "run_command echo >> src/cart.js (refused)",
    "run_command mkdir guide; echo Tax > guide/tax.txt (wrote guide/tax.txt)",
    "submit_patch ",
  ]);
  expect(shop.callsWith("submit_patch").find((call) => partOf(call) === "docs").prompt).toMatch(
    /<other-parts>[^<]*src\/cart.js: add withTax/,
  );
  expect(task.criteria.map(({ verdict }) => verdict)).toEqual(Array(5).fill("met"));
  expect(task.criteria.filter(({ evidence }) => evidence).map(({ lens }) => lens)).toEqual(["product-lens"]);
  expect(await actionsOf(shop, task, undefined)).toContain("context guide/tax.txt, src/cart.js, test/tax.test.js");
});

test.concurrent("a review needs criteria, and keeps a finding however long or however its path is spelled", async ({
  expect,
}) => {
  const criterion = "It adds the tax. ".repeat(40);
  const findings = ["./src/cart.js", "b/src/cart.js", "cart.js", "src/other.js"].map((file) => ({
    ...{ file, line: 6 },
    message: `Seen as ${file}`,
  }));
  const shop = await shopTenant({
    brief: [[], [criterion]].map((acceptance_criteria) => ({ ...BRIEF, acceptance_criteria })),
    review: [
      { criteria: [{ verdict: "unmet", evidence: "It does not. ".repeat(40) }], findings },
      { resolutions: Array(4).fill({ status: "refuted", evidence: "Its test shows 220." }) },
    ],
  });
  const task = await shop.run(REQUEST);

  expect(task).toMatchObject({ state: "completed", briefs_sent_back: 1, criteria: [{ criterion, verdict: "met" }] });
  expect(task.ledger.map(({ file, status }) => `${file} ${status}`)).toEqual([
    ...Array(3).fill("src/cart.js refuted"),
    " refuted",
  ]);
});

test.concurrent("the principal comes on request, and hands its reading to the explorer", async ({ expect }) => {
  const shop = await shopTenant({
    triage: { flow: "question", size: "small", principal: true },
    decision: [
      calling("ask_explorer", { question: "Who counts items?" }),
      { decision: "Keep one cart.", because: "Only one caller.", rejected: [] },
    ],
    report: [
      { answer: "Everyone.", places: [{ file: "a/".repeat(5000), line: 1, note: "" }] },
      { answer: "Only its test.", places: [] },
    ],
    answer: { answer: "No." },
  });
  expect((await shop.run("Ask the principal: do we need two carts?")).state).toBe("completed");

  expect(shop.model.calls.slice(1).map(tierOf)).toEqual(["opus", "haiku", "haiku", "opus", "sonnet"]);
  expect(shop.callsWith("submit_decision")[1].last).toMatch(/<explorer-report>\n{"answer":"Only its test/);
  expect(shop.callsWith("submit_answer")[0].last).toContain("Keep one cart.");
});
