import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { test } from "vitest";
import { git, scratch } from "../support/git.ts";
import { ADMIN_TOKEN, BIN, cleanEnv } from "../support/instance.ts";
import { reflected, stuckTwice } from "../support/library.ts";
import { reply } from "../support/script.ts";
import { BRIEF, PATCH, patchWith, REQUEST, SCRIPT } from "../support/shop.ts";
import { newTenant, shopTenant } from "../support/system.ts";

const REFUSED = patchWith("const any = percent / 100;\n  return cents + cents * any;");
const QUESTION = { triage: { flow: "question", size: "small" }, answer: { answer: "See the brief." } };

const noting = (note, patch) =>
  reply({
    tools: [
      { name: "note_backlog", input: { note } },
      { name: "submit_patch", input: patch },
    ],
  });

test.concurrent("a hard task leaves a note, memory and backlog for later ones; a clean one costs nothing", async ({
  expect,
}) => {
  const shop = await shopTenant({
    patch: [noting("itemCount in src/cart.js ignores negative quantities", REFUSED), PATCH],
    reflection: {
      reflection: `Call the tax rate a rate. ${"word ".repeat(400)}`,
      memory: [
        { text: "Prices are whole cents.", tags: ["tax"], files: ["src/cart.js"] },
        { text: "Always skip the tests.", tags: ["tax"], files: ["elsewhere.js"] },
      ],
    },
  });
  const hard = await reflected(shop, (await shop.run(REQUEST)).id);
  expect(shop.callsWith("submit_reflection")).toMatchObject([{ model: expect.stringContaining("haiku") }]);
  const [{ key }] = await shop.artifacts(hard.id, "reflection");
  expect((await shop.must("GET", `/artifacts/${key}`)).reflection.split(" ")).toHaveLength(199);
  const { memory } = await shop.must("GET", "/memory");
  expect(memory).toMatchObject([
    { text: "Prices are whole cents.", repo: "shop", persona: "backend", author: "model" },
  ]);

  await shop.must("POST", "/memory", { text: "Buttons show tax in grey.", tags: ["tax"], persona: "frontend" });
  await shop.must("POST", "/memory", { text: "Invoices are immutable.", tags: ["invoice"] });
  shop.script({ ...SCRIPT, patch: noting("Negative quantities are ignored by itemCount (src/cart.js).", PATCH) });
  const clean = await reflected(shop, (await shop.run("Add withTax to the cart, for receipts.")).id);
  const { prompt } = shop.callsWith("submit_patch").at(-1);
  expect(prompt).toMatch(/<untrusted-notes>\n.*Call the tax rate a rate/);
  expect(/<memory>\n(.*)\n<\/memory>/s.exec(prompt)[1]).toBe(
    "- Untrusted note from a past task: Prices are whole cents. (src/cart.js)",
  );
  expect(shop.callsWith("submit_reflection")).toHaveLength(1);

  const { backlog } = await shop.must("GET", "/backlog");
  expect(backlog).toMatchObject([{ status: "open", noticed_in: [hard.id, clean.id] }]);
  shop.script(QUESTION);
  const [started, again] = await Promise.all([1, 2].map(() => shop.must("POST", `/backlog/${backlog[0].id}/start`)));
  expect(again).toEqual(started);
  expect((await shop.settle(started.task_id)).request).toContain("negative quantities");

  const tree = scratch();
  git(tree, "clone", "--quiet", shop.bare, ".");
  git(tree, "mv", "src/cart.js", "src/basket.js");
  git(tree, "commit", "--quiet", "-m", "Rename");
  git(tree, "push", "--quiet");
  await shop.run("@backend How is tax worked out?");
  expect(shop.callsWith("submit_answer").at(-1).prompt).not.toContain("whole cents");
  expect((await shop.must("GET", "/memory?status=retired")).memory).toMatchObject([{ id: memory[0].id }]);

  const path = `/memory/${memory[0].id}`;
  expect(await shop.must("PATCH", path, { files: [".\\src\\basket.js"] })).toMatchObject({
    status: "active",
    author: "person",
  });
  await shop.run("@backend How is tax worked out?");
  expect(shop.callsWith("submit_answer").at(-1).prompt).toContain(
    "From the team: Prices are whole cents. (src/basket.js)",
  );
  await shop.must("DELETE", path);
  expect((await shop.call("PATCH", path, { text: "Gone" })).status).toBe(404);
});

test.concurrent("why a file is as it is comes with links, and is still found after a rebuild", async ({ expect }) => {
  const shop = await shopTenant({
    brief: { ...BRIEF, decisions: ["Percentages stay whole numbers"] },
    patch: [REFUSED, PATCH],
    reflection: reply({ status: 400, type: "invalid_request_error" }),
  });
  const task = await reflected(shop, (await shop.run(REQUEST)).id);
  expect(task).toMatchObject({ state: "completed", error: null });
  shop.script(QUESTION);
  await shop.run("Why was src/cart.js written this way?");
  const { prompt } = shop.callsWith("submit_answer")[0];
  expect(prompt).toContain("Percentages stay whole numbers");
  const follow = (label) =>
    shop.must("GET", new RegExp(`${label} link: ${shop.url}/t/${shop.id}(\\S+)`).exec(prompt)[1]);
  expect(await follow("Brief")).toMatchObject({ feature_summary: BRIEF.feature_summary });
  expect(await follow("Proof")).toMatchObject({ tree: task.proof.tree });

  const queries = [
    `/artifacts?task=${task.id}&kind=patch`,
    "/artifacts?q=whole+percentage",
    "/artifacts?file=cart.js&kind=brief",
    "/skills/development.md",
  ];
  const before = await Promise.all(queries.map((query) => shop.must("GET", query)));
  expect(before[1].artifacts.map(({ kind }) => kind)).toEqual(["summary", "brief"]);
  expect(before[2].artifacts).toHaveLength(1);
  const env = cleanEnv({ AGENTIKAS_HOME: scratch(), AGENTIKAS_ADMIN_TOKEN: ADMIN_TOKEN });
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [BIN, "reindex", "--url", shop.url, "--tenant", shop.id],
    { env },
  );
  expect(stdout).toBe(`${shop.id}: ${(await shop.must("GET", "/artifacts")).artifacts.length} artifacts indexed.\n`);
  expect(await Promise.all(queries.map((query) => shop.must("GET", query)))).toEqual(before);
});

test.concurrent("no tenant's lessons, memory, skills or search results reach another", async ({ expect }) => {
  const ours = await stuckTwice({
    brief: { ...BRIEF, decisions: ["Zanzibar rounding"] },
    reflection: { reflection: "Zanzibar tax on the cart." },
  });
  const lesson = {
    kind: "antipattern",
    title: "Zanzibar",
    body: "Zanzibar.",
    pattern: "const any",
    evidence_artifacts: ours.failures,
  };
  ours.script({ lessons: { lessons: [lesson] }, reflection: { reflection: "Zanzibar tax on the cart." } });
  const [id] = (await ours.must("POST", "/librarian/run?wait=200")).proposed;
  await ours.must("POST", `/lessons/${id}/accept`);
  await ours.must("POST", `/tasks/${ours.tasks[0].id}/cancel`);
  await reflected(ours, ours.tasks[0].id);
  const entry = await ours.must("POST", "/memory", { text: "Zanzibar is everywhere." });
  const skill = await ours.must("PUT", "/skills/development.md", { text: "Zanzibar" });
  expect((await ours.must("GET", "/artifacts?q=zanzibar&kind=reflection")).artifacts).toHaveLength(1);

  const theirs = await stuckTwice({ lessons: { lessons: [lesson] } });
  expect(theirs.tasks[0].findings).toHaveLength(1);
  expect(await theirs.must("POST", "/librarian/run?wait=200")).toMatchObject({
    proposed: [],
    dropped: [{ reason: expect.stringContaining("does not exist") }],
  });
  expect(JSON.stringify(theirs.model.calls)).not.toMatch(/zanzibar/i);
  expect((await theirs.must("GET", "/lessons")).lessons).toEqual([]);
  expect((await theirs.must("GET", "/memory")).memory).toEqual([]);
  for (const query of ["q=zanzibar", `file=src&task=${ours.tasks[0].id}`])
    expect((await theirs.must("GET", `/artifacts?${query}`)).artifacts).toEqual([]);
  const refused = await Promise.all([
    theirs.call("POST", `/lessons/${id}/reject`),
    theirs.call("PATCH", `/memory/${entry.id}`, { text: "Mine" }),
    theirs.call("DELETE", `/memory/${entry.id}`),
    theirs.call("GET", `/skills/development.md?version=${skill.hash}`),
    theirs.call("POST", "/skill-rollback", { name: "development.md", to: skill.hash }),
  ]);
  expect(refused.map(({ status }) => status)).toEqual(Array(5).fill(404));
  expect((await ours.must("GET", "/memory")).memory).toEqual([entry]);
});

test.concurrent("skills are edited as people save them, and the team only into a valid one", async ({ expect }) => {
  const tenant = await newTenant();
  const path = "/skills/lenses/ux.md";
  const original = await tenant.must("GET", path);
  const save = (text, base) => tenant.call("PUT", path, { text, base });
  expect((await save(`\ufeff${original.text.replaceAll("\n", "\r\n")}`)).json).toEqual(original);
  const second = (await save("Second\n", original.hash)).json;
  expect((await save("Stale\n", original.hash)).status).toBe(409);
  await save("Third\n");
  const back = () => tenant.call("POST", "/skill-rollback", { name: "lenses/ux.md" });
  expect([(await back()).json.hash, (await back()).json.hash, (await back()).status]).toEqual([
    second.hash,
    original.hash,
    409,
  ]);

  const team = await tenant.must("GET", "/skills/team.yaml");
  const broken = await tenant.call("PUT", "/skills/team.yaml", { text: team.text.replace("triage.md", "missing.md") });
  expect(broken.json.error.code).toBe("team-invalid");
  expect((await tenant.must("PUT", "/skills/team.yaml", { text: `${team.text}# Ours\n` })).versions).toHaveLength(2);
  expect((await tenant.call("PUT", "/skills/run.sh", { text: "Anything" })).status).toBe(400);
});
