import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { groupByPersona, routingOf } from "#core/team/personas.ts";
import { decideShape } from "#core/team/signals.ts";
import { validateTeam } from "#core/team/validate.ts";
import { readSkills } from "../../cli/skills.ts";

const skills = readSkills("skills");
const check = (text) => validateTeam(text, Object.keys(skills));
const { team: shipped } = check(skills["team.yaml"]);
const edge = (team, from, to) =>
  team.graphs.solo.find((found) => [found.from].flat().includes(from) && found.to === to);

function redirect(team, from, to, instead) {
  const found = Object.assign(edge(team, from, to), { to: instead });
  team.members[instead].inputs.push(...found.carries);
}

test("the shipped team is valid, also as Windows saves it", () => {
  expect(check(skills["team.yaml"]).problems).toEqual([]);
  expect(check(skills["team.yaml"].replaceAll("\n", "\r")).team).toEqual(shipped);
  expect(check(`\uFEFF${skills["team.yaml"].replaceAll("\n", "\r\n")}`).team).toEqual(shipped);
});

test.for([
  ["unbounded-cycle", (team) => delete edge(team, "qa", "solo-developer").max],
  ["unbounded-cycle", (team) => Object.assign(edge(team, "qa", "solo-developer"), { kind: "handoff" })],
  ["orphan", (team) => Object.assign(team.members, { idler: team.members.reviewer })],
  ["orphan", (team) => team.graphs.solo.push({ from: "qa", to: "ux-lens", kind: "review", carries: ["proof"] })],
  ["self-edge", (team) => Object.assign(edge(team, "qa", "reviewer"), { to: ["reviewer", "qa"] })],
  ["empty-handoff", (team) => Object.assign(edge(team, "qa", "reviewer"), { carries: [] })],
  ["artifact-not-made", (team) => Object.assign(edge(team, "qa", "reviewer"), { carries: ["patch"] })],
  ["unbounded-delegation", (team) => delete edge(team, "solo-developer", "explorer").max],
  [
    "recursive-delegation",
    (team) =>
      team.graphs.solo.push({ from: "explorer", to: "tech-lead", kind: "delegates", carries: ["question"], max: 1 }),
  ],
  ["ungated-operations", (team) => delete edge(team, "solo-developer", "qa").approval],
  ["step-missing", (team) => Object.assign(edge(team, "ledger", "publisher"), { from: "solo-developer" })],
  ["permission-excess", (team) => team.members.investigator.permissions.push("read")],
  ["permission-missing", (team) => team.members.reviewer.tools.push("run_command")],
  ["bad-delegate", (team) => redirect(team, "solo-developer", "explorer", "principal")],
  ["bad-escalation", (team) => redirect(team, "solo-developer", "deputy-lead", "reviewer")],
  ["bad-escalation", (team) => redirect(team, "qa", "solo-developer", "developer")],
  ["no-effect", (team) => Object.assign(edge(team, "qa", "tech-lead"), { carries: ["proof"] })],
  ["no-effect", (team) => Object.assign(edge(team, "qa", "tech-lead"), { from: "reviewer" })],
  ["no-effect", (team) => Object.assign(edge(team, "qa", "reviewer"), { max: 2 })],
  ["no-effect", (team) => Object.assign(team.members.triage, { tools: ["search"], permissions: ["read"] })],
  ["no-effect", (team) => Object.assign(team.members.qa, { seat: "qa-engineer" })],
  [
    "no-effect",
    (team) => {
      team.members.sorter = team.members.triage;
      team.graphs.team = JSON.parse(JSON.stringify(team.graphs.team).replace(/(from":|to":\[)"triage"/g, '$1"sorter"'));
    },
  ],
  // The review would run, and the branch would be pushed without waiting for it.
  ["orphan", (team) => Object.assign(edge(team, "ledger", "publisher"), { from: "qa", carries: ["proof"] })],
  [
    "role-count",
    (team) => team.graphs.solo.push({ from: "triage", to: "guide", kind: "handoff", carries: ["triage"] }),
  ],
  ["bad-field", (team) => Object.assign(team.members, { baseline: team.members.reviewer })],
  ["unknown-tier", (team) => Object.assign(team.roster, { explorer: "hiaku" })],
  ["unknown-skill", (team) => Object.assign(team.personas, { mobile: { skill: "personas/mobile.md" } })],
  ["bad-field", (team) => Object.assign(team.members.qa, { permisions: [] })],
])("a team is refused with %s and a remedy", ([code, breakIt]) => {
  const team = parse(skills["team.yaml"], { merge: true });
  breakIt(team);
  const result = check(stringify(team));
  expect(result.team).toBeUndefined();
  expect(result.problems).toContainEqual({ code, message: expect.any(String), remedy: expect.stringMatching(/\w/) });
});

test.for(["tiers: [", "a: *nowhere", ""])("%j is refused, not thrown on", (text) => {
  expect(check(text).problems).not.toEqual([]);
});

test.for([
  ["solo", {}],
  ["solo", { size: "large" }],
  ["solo", { runtime: true }],
  ["team", { team: true }],
  ["team", { size: "large", operations: true }],
  ["team", { flow: "security", runtime: true }],
  ["team", { size: "architectural" }, "Split the Dockerfile"],
  ["team", { size: "large" }, "Raise the replicas in `deploy/app.yaml`."],
  ["team", { size: "large" }, "Cache npm in .github/workflows/ci.yml"],
  ["solo", { size: "large" }, "Deploy nothing; deploy is not ours. Reach 900 ops/sec"],
  ["question", { flow: "question", team: true }],
])("the shape is %s for %j", ([shape, triage, request = "Add it"]) => {
  expect(
    decideShape({ flow: "feature", size: "small", ...triage }, request, {
      project_map: "./: Dockerfile\ndeploy/: app.yaml\nsrc/: a.js",
    }).shape,
  ).toBe(shape);
});

test("a repository's patterns replace a persona's and come first", () => {
  const paths = ["web/a.js", "lib/views/a.md", "README.md", "lib/a.js"];
  expect(Object.fromEntries(groupByPersona(routingOf(shipped, { frontend: ["lib/views"] }), paths))).toEqual({
    frontend: ["lib/views/a.md"],
    docs: ["README.md"],
    backend: ["web/a.js", "lib/a.js"],
  });
});
