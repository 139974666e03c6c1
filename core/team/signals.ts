import { isOperationsPath } from "../policy/approval.ts";
import type { RepoFacts } from "../schemas/facts.ts";
import type { Triage } from "../schemas/triage.ts";
import type { Shape } from "./schema.ts";

export interface Decision {
  shape: Shape;
  reasons: string[];
}

/** An operations file that the request names and the map bears out. The map leaves out dot files, so those count as written. */
function operationsFileIn(request: string, { project_map }: RepoFacts): string | undefined {
  const names = new Set(project_map.split(/\s+/));
  const folders = new Set([...names].flatMap((name) => /^([^/:]+)[/:]/.exec(name)?.[1] ?? []));
  return request
    .split(/[^\w./-]+/)
    .map((word) => word.replace(/^\.\/|\.+$/g, ""))
    .filter((word) => word && isOperationsPath(word))
    .find((path) => path.startsWith(".") || names.has(path) || folders.has(/^(.+?)\//.exec(path)?.[1] ?? ""));
}

/** Coordination costs money and time, so a team needs two concerns that can be separated, or a request for one. */
export function decideShape(triage: Triage, request: string, facts: RepoFacts): Decision {
  if (triage.flow === "question") return { shape: "question", reasons: ["A question changes nothing."] };
  const named = operationsFileIn(request, facts);
  const reasons = [
    (triage.runtime || named) && `It spans code and a runtime environment${named ? ` (${named})` : ""}.`,
    (["large", "architectural"].includes(triage.size) || triage.flow === "security") &&
      `It is ${triage.flow === "security" ? "security" : triage.size} work, which needs an independent review.`,
    triage.operations && "It carries operations risk.",
    triage.team && "A team was asked for.",
  ].filter((reason) => typeof reason === "string");
  if (triage.team || reasons.length >= 2) return { shape: "team", reasons };
  return { shape: "solo", reasons: [...reasons, "Fewer than two signals call for a team."] };
}
