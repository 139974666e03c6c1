import { parse } from "yaml";
import { order, upstreamOf } from "./graph.ts";
import {
  BUILDING_ROLES,
  ON_DEMAND,
  ROLE_FOLLOWS,
  ROLE_PERMISSIONS,
  STEP_NAMES,
  TOOL_PERMISSIONS,
  WITHOUT_MODEL,
  WITHOUT_TOOLS,
} from "./roles.ts";
import { type Edge, isForward, type MemberRole, type Shape, Team } from "./schema.ts";

export interface Problem {
  code: string;
  message: string;
  remedy: string;
}
const problem = (code: string, message: string, remedy: string): Problem => ({ code, message, remedy });

function* checkNames(team: Team, skills: string[]): Generator<Problem> {
  const members = Object.values(team.members);
  const references: [what: string, used: string[], known: string[]][] = [
    ["tier", Object.values(team.roster), Object.keys(team.tiers)],
    [
      "seat",
      [...team.ladder, ...members.flatMap(({ seat }) => (seat && seat !== "ladder" ? [seat] : []))],
      Object.keys(team.roster),
    ],
    ["rung", Object.values(team.start), team.ladder],
    ["persona", [team.default_persona], Object.keys(team.personas)],
    [
      "member",
      Object.values(team.graphs).flatMap((edges) => edges.flatMap(({ from, to }) => [from, to])),
      Object.keys(team.members),
    ],
    ["tool", members.flatMap(({ tools }) => tools), Object.keys(TOOL_PERMISSIONS)],
    [
      "skill",
      [
        ...members.flatMap((member) => [member.skills, ...Object.values(member.skills_by_flow)].flat()),
        ...Object.values(team.personas).map(({ skill }) => skill),
      ],
      skills,
    ],
  ];
  for (const [what, used, known] of references) {
    for (const name of new Set(used).difference(new Set(known))) {
      yield problem(`unknown-${what}`, `There is no ${what} "${name}".`, `Add it, or use one of: ${known.join(", ")}.`);
    }
  }
}

function* checkMembers(team: Team): Generator<Problem> {
  const edges = Object.values(team.graphs).flat();
  for (const [name, { role, seat, skills, tools, permissions }] of Object.entries(team.members)) {
    if (!edges.some(({ from, to }) => from === name || to === name)) {
      yield problem("orphan", `"${name}" is in no graph.`, "Give it an edge, or remove it.");
    }
    if (!WITHOUT_MODEL.includes(role) && !(seat && skills.length)) {
      yield problem("no-model", `"${name}" needs a model and a mission.`, "Give it a `seat` and `skills`.");
    }
    if (WITHOUT_MODEL.includes(role) && (seat || skills.length)) {
      yield problem("no-effect", `"${name}" is code, and uses no model.`, "Remove its `seat` and `skills`.");
    }
    if (WITHOUT_TOOLS.includes(role) && tools.length) {
      yield problem("no-effect", `A ${role} member calls no tools.`, `Remove the \`tools\` of "${name}".`);
    }
    if (STEP_NAMES.includes(name) && role !== "map" && role !== "triage") {
      yield problem("bad-field", `"${name}" is the name of a step that every task has.`, "Rename the member.");
    }
    const { needs, may } = ROLE_PERMISSIONS[role] ?? { needs: [], may: ["read"] };
    for (const needed of new Set([...needs, ...tools.flatMap((tool) => TOOL_PERMISSIONS[tool] ?? [])])) {
      if (permissions.includes(needed)) continue;
      yield problem(
        "permission-missing",
        `"${name}" works with "${needed}".`,
        "Add the permission, or remove the tool.",
      );
    }
    for (const extra of permissions.filter((permission) => ![...needs, ...may].includes(permission))) {
      yield problem("permission-excess", `A ${role} member cannot have "${extra}".`, `Remove it from "${name}".`);
    }
  }
}

/** An edge that is taken on demand must join members whose steps can send and deal with what it carries. */
function* checkWay(team: Team, edges: Edge[], { from, to, kind, carries }: Edge, name: string): Generator<Problem> {
  const ways = ON_DEMAND[kind] ?? {};
  const { sorted } = order(edges);
  if (!sorted.includes(from) && !edges.some((edge) => edge.to === from)) {
    yield problem(
      "orphan",
      `${name} starts at a member that nothing reaches.`,
      `Remove it, or add an edge to "${from}".`,
    );
  }
  for (const artifact of carries) {
    const way = Object.hasOwn(ways, artifact) ? ways[artifact] : undefined;
    if (!way) {
      yield problem(
        "no-effect",
        `${name} is never taken for "${artifact}".`,
        `Carry one of: ${Object.keys(ways).join(", ")}.`,
      );
      continue;
    }
    if (!way.from.some((role) => role === team.members[from]?.role)) {
      yield problem(
        "no-effect",
        `${name} is never taken.`,
        `Send "${artifact}" from one of these roles: ${way.from.join(", ")}.`,
      );
    }
    // Work that is done again goes back to whoever did it. Only a ruling can come from a stand-in.
    const owner = artifact !== "test-change" && sorted.find((member) => team.members[member]?.role === way.to);
    if (owner ? to !== owner : team.members[to]?.role !== way.to) {
      yield problem(
        kind === "delegates" ? "bad-delegate" : "bad-escalation",
        `${name} reaches a member that cannot deal with "${artifact}".`,
        `Send it to ${owner ? `"${owner}"` : `a member with the role \`${way.to}\``}.`,
      );
    }
  }
}

function* checkEdge(team: Team, edges: Edge[], edge: Edge): Generator<Problem> {
  const { from, to, kind, carries, max } = edge;
  const name = `The ${kind} edge from "${from}" to "${to}"`;
  if (from === to) yield problem("self-edge", `${name} leads to itself.`, "Remove it.");
  if (!carries.length) yield problem("empty-handoff", `${name} carries nothing.`, "Name its artifacts in `carries`.");
  for (const artifact of carries) {
    if (!team.members[from]?.outputs.includes(artifact)) {
      yield problem(
        "artifact-not-made",
        `${name} carries "${artifact}", which "${from}" does not make.`,
        "Carry one of its `outputs`.",
      );
    }
    if (!team.members[to]?.inputs.includes(artifact)) {
      yield problem(
        "artifact-not-taken",
        `${name} carries "${artifact}", which "${to}" does not take.`,
        "Add it to its `inputs`.",
      );
    }
  }
  if (!isForward(edge)) yield* checkWay(team, edges, edge, name);
  else if (max) yield problem("no-effect", `${name} is followed whenever its sender is done.`, "Remove its `max`.");
  if (kind === "escalates" && !max) yield problem("unbounded-cycle", `${name} has no bound.`, "Give it a `max`.");
  if (kind !== "delegates") return;
  if (!max) yield problem("unbounded-delegation", `${name} has no bound.`, "Give it a `max`.");
  if (edges.some((other) => other.kind === "delegates" && other.from === to)) {
    yield problem(
      "recursive-delegation",
      `${name} reaches a member that delegates too.`,
      "Keep delegation one level deep.",
    );
  }
}

function* checkGraph(team: Team, shape: Shape): Generator<Problem> {
  const edges = team.graphs[shape];
  for (const edge of edges) yield* checkEdge(team, edges, edge);
  const forward = edges.filter((edge) => isForward(edge) && edge.from !== edge.to);
  const { sorted, cycle } = order(forward);
  if (cycle.length) {
    const remedy = "Make the edge that leads back `escalates`, with a `max`.";
    return yield problem("unbounded-cycle", `Work goes round for ever among or before ${cycle.join(", ")}.`, remedy);
  }
  const withRole = (role: MemberRole, names: Iterable<string> = sorted): string[] =>
    [...names].filter((name) => team.members[name]?.role === role);
  const required: MemberRole[] = shape === "question" ? ["answer"] : ["develop", "verify", "publish"];
  const counts: [roles: MemberRole[], allowed: number[], remedy: string][] = [
    [["map", "triage", ...required], [1], "exactly one"],
    [["research", "brief", "ledger", "reflect"], [0, 1], "one at most"],
    [shape === "question" ? BUILDING_ROLES : ["answer"], [0], "none in this graph"],
  ];
  for (const [roles, allowed, remedy] of counts) {
    for (const role of roles.filter((each) => !allowed.includes(withRole(each).length))) {
      yield problem(
        "role-count",
        `It has ${withRole(role).length} members with the role ${role}.`,
        `Hand work to ${remedy}.`,
      );
    }
  }
  const [last] = withRole(required.at(-1) as MemberRole);
  const [developer] = withRole("develop");
  for (const name of sorted) {
    const { role, outputs, permissions } = team.members[name] as Team["members"][string];
    const upstream = upstreamOf(forward, name);
    const before = ROLE_FOLLOWS[role];
    if (role !== "map" && !upstream.size)
      yield problem("orphan", `Nothing hands work to "${name}".`, "Add an edge to it.");
    if (["explore", "decide"].includes(role)) {
      yield problem("on-call-only", `"${name}" works only when asked.`, "Reach it by `delegates` or `escalates`.");
    }
    if (before && !withRole(before, upstream).length) {
      yield problem("step-missing", `"${name}" has no ${before} member before it.`, `Hand it work from one.`);
    }
    if ((role === "map" || role === "triage") && !order(team.graphs.solo).sorted.includes(name)) {
      const remedy = `Use the ${role} member of the solo graph.`;
      yield problem("no-effect", `"${name}" would work before this graph is chosen.`, remedy);
    }
    const awaits = role === "brief" ? developer : last;
    if (role === "reflect") {
      if (forward.some(({ from }) => from === name))
        yield problem("no-effect", `"${name}" works after the task has ended.`, "Remove the edges from it.");
    } else if (awaits && name !== awaits && !upstreamOf(forward, awaits).has(name)) {
      yield problem("orphan", `"${awaits}" does not wait for "${name}".`, `Add edges that lead from "${name}" to it.`);
    }
    if (role === "review" && !withRole("ledger").some((ledger) => upstreamOf(forward, ledger).has(name))) {
      yield problem("orphan", `The findings of "${name}" go nowhere.`, "Add an `aggregates` edge to the ledger.");
    }
    if (role === "develop" && !outputs.includes("brief") && !withRole("brief", upstream).length) {
      yield problem("step-missing", `"${name}" gets no brief.`, "Hand it one, or add `brief` to its `outputs`.");
    }
    if (
      permissions.includes("operations") &&
      !forward.some((edge) => edge.approval && edge.carries.includes("brief"))
    ) {
      const remedy = "Put `approval: policy` on the edge that carries the brief, or remove the permission.";
      yield problem("ungated-operations", `"${name}" may change operations files with no approval.`, remedy);
    }
  }
}

/** Reads `team.yaml`. `skills` are the names of the files beside it. There is a team only if there is no problem. */
export function validateTeam(text: string, skills: string[]): { team?: Team; problems: Problem[] } {
  let written: unknown;
  try {
    written = parse(text.replace(/\r\n?/g, "\n"), { merge: true }) ?? {};
  } catch (error) {
    return { problems: [problem("bad-yaml", (error as Error).message, "Mend the YAML.")] };
  }
  const { data: team, error } = Team.safeParse(written);
  if (!team) {
    const remedy = "See docs/team.md for the fields.";
    return {
      problems: error.issues.map(({ path, message }) =>
        problem("bad-field", `${path.join(".") || "The file"}: ${message}.`, remedy),
      ),
    };
  }
  const problems = [...checkNames(team, skills)];
  if (problems.length) return { problems };
  problems.push(...checkMembers(team));
  for (const shape of Object.keys(team.graphs) as Shape[]) {
    for (const found of checkGraph(team, shape))
      problems.push({ ...found, message: `Graph "${shape}": ${found.message}` });
  }
  return problems.length ? { problems } : { team, problems };
}

export const describeProblems = (problems: Problem[]): string =>
  problems.map(({ code, message, remedy }) => `${code}: ${message} ${remedy}`).join("\n");
