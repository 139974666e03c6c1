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
  ["question", { flow: "question", team: true }],
])("the shape is %s for %j", ([shape, triage, request = "Add it"]) => {
  expect(
    decideShape({ flow: "feature", size: "small", ...triage }, request, { project_map: "Dockerfile src/a.js" }).shape,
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
