// What each role's step really does. A team that asks for anything else would draw a graph that does not run.
import { CODEBASE_TOOLS } from "../runner/codebase-tools.ts";
import type { MemberRole, Permission } from "./schema.ts";

export const TOOL_PERMISSIONS: Record<string, Permission> = {
  ...Object.fromEntries(Object.keys(CODEBASE_TOOLS).map((name) => [name, "read"])),
  note_backlog: "read",
  web_search: "web",
  stage_edits: "stage",
  run_command: "execute",
};

/** The most that a role can be allowed; its Worker has no binding for more. The first ones it cannot do without. */
export const ROLE_PERMISSIONS: Partial<Record<MemberRole, { needs: Permission[]; may: Permission[] }>> = {
  research: { needs: [], may: ["web"] },
  develop: { needs: ["read", "stage"], may: ["execute", "operations"] },
  verify: { needs: ["execute"], may: ["read"] },
  publish: { needs: ["publish"], may: [] },
};

export const WITHOUT_MODEL: MemberRole[] = ["verify", "ledger", "publish"];
export const WITHOUT_TOOLS: MemberRole[] = [...WITHOUT_MODEL, "map", "triage", "reflect"];
export const BUILDING_ROLES: MemberRole[] = ["brief", "develop", "verify", "review", "ledger", "publish"];

/** What must be made somewhere before a role can work. No graph can publish without a proof. */
export const ROLE_FOLLOWS: Partial<Record<MemberRole, MemberRole>> = {
  triage: "map",
  answer: "triage",
  develop: "triage",
  verify: "develop",
  review: "verify",
  ledger: "review",
  publish: "verify",
};

type Ways = Record<string, { from: MemberRole[]; to: MemberRole }>;

/** By kind of edge and by artifact: who can send it, and who can deal with it. */
export const ON_DEMAND: Record<string, Ways> = {
  delegates: { question: { from: ["answer", "brief", "develop", "review", "decide"], to: "explore" } },
  escalates: {
    failures: { from: ["verify"], to: "develop" },
    impasse: { from: ["verify"], to: "brief" },
    "returned-brief": { from: ["develop"], to: "brief" },
    "test-change": { from: ["develop"], to: "brief" },
    findings: { from: ["ledger"], to: "develop" },
    "open-question": { from: ["answer", "brief", "develop", "ledger"], to: "decide" },
  },
};

/** The ids of steps that no member is named for. The mapper and the triage member have no step under their own name. */
export const STEP_NAMES = ["map", "conventions", "recall", "triage", "baseline"];
