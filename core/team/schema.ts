import * as z from "zod";
import { Flow, Size } from "../schemas/triage.ts";

export const MemberRole = z.enum([
  "map",
  "triage",
  "answer",
  "research",
  "brief",
  "develop",
  "verify",
  "review",
  "ledger",
  "publish",
  "explore",
  "decide",
  "reflect",
]);
export type MemberRole = z.infer<typeof MemberRole>;

export const Permission = z.enum(["read", "web", "stage", "execute", "operations", "publish"]);
export type Permission = z.infer<typeof Permission>;

export const Member = z.strictObject({
  role: MemberRole,
  /** A name in the roster, or `ladder` for one picked by the task's size. Members with no model have none. */
  seat: z.string().optional(),
  skills: z.array(z.string()).default([]),
  skills_by_flow: z.partialRecord(Flow, z.array(z.string())).default({}),
  scope: z.string(),
  non_goals: z.array(z.string()).default([]),
  tools: z.array(z.string()).default([]),
  permissions: z.array(Permission).default([]),
  inputs: z.array(z.string()).default([]),
  outputs: z.array(z.string()).default([]),
});
export type Member = z.infer<typeof Member>;

const Names = z.union([z.string().transform((name) => [name]), z.array(z.string())]);

/** As written: either end may be a list. */
const Edges = z.strictObject({
  from: Names,
  to: Names,
  kind: z.enum(["handoff", "delegates", "review", "aggregates", "escalates"]),
  carries: z.array(z.string()).default([]),
  parallel: z.boolean().default(false),
  /** How often the edge may be taken in one task. */
  max: z.int().positive().optional(),
  /** A person approves the brief: as the repository's `approval` setting says, or always. */
  approval: z.enum(["policy", "always"]).optional(),
});
export type Edge = Omit<z.infer<typeof Edges>, "from" | "to"> & { from: string; to: string };

const Graph = z
  .array(Edges)
  .transform((list): Edge[] =>
    list.flatMap((edges) => edges.from.flatMap((from) => edges.to.map((to) => ({ ...edges, from, to })))),
  );

/** Dollars per million tokens. Past `long.over` prompt tokens, the whole call costs `long.times` as much. */
export const Price = z.strictObject({
  input: z.number().nonnegative(),
  cache_write: z.number().nonnegative(),
  cache_read: z.number().nonnegative(),
  output: z.number().nonnegative(),
  long: z.strictObject({ over: z.number(), times: z.number() }).optional(),
});
export type Price = z.infer<typeof Price>;

export const Team = z.strictObject({
  tiers: z.record(z.string(), z.string()),
  /** By the longest prefix of the model's id. */
  prices: z.record(z.string(), Price).refine((prices) => "default" in prices, 'Add a "default" price.'),
  roster: z.record(z.string(), z.string()),
  ladder: z.array(z.string()).min(1),
  start: z.record(Size, z.string()),
  solo_max_files: z.int().positive(),
  personas: z.record(z.string(), z.strictObject({ skill: z.string(), paths: z.array(z.string()).default([]) })),
  default_persona: z.string(),
  members: z.record(z.string().regex(/^[a-z][a-z0-9-]*$/), Member),
  graphs: z.strictObject({ question: Graph, solo: Graph, team: Graph }),
});
export type Team = z.infer<typeof Team>;
export type Shape = keyof Team["graphs"];

/** Edges that order the work. The others are taken only when something calls for them. */
export const isForward = (edge: Edge): boolean => edge.kind !== "escalates" && edge.kind !== "delegates";
