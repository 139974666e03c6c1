import * as z from "zod";
import { Commit } from "../runner/job.ts";
import { DevelopmentBrief, TestChange } from "../schemas/brief.ts";
import { RepoFacts } from "../schemas/facts.ts";
import { DecisionMemo, ExplorerReport, Research } from "../schemas/reports.ts";
import { Flow, Triage } from "../schemas/triage.ts";
import { Routing } from "../team/personas.ts";
import { contract, PatchRef } from "./contract.ts";
import { SkillRef } from "./turn.ts";

/** `background` is what earlier steps found, already quoted for a model: the map, research, lessons. */
export const Assignment = z.object({ request: z.string(), commit: Commit, background: z.string() });

/** What a brief is checked against, besides the tree. */
export const BriefRules = z.object({ flow: Flow, operations: z.boolean() });

export const Personas = z.object({
  routing: Routing,
  /** Set where the work is one persona's already; otherwise its files decide. */
  chosen: z.string().optional(),
  profiles: z.record(z.string(), z.object({ skill: SkillRef, memory: z.string() })),
});
export type Personas = z.infer<typeof Personas>;

export const PLANNING = {
  map: contract({
    agent: "project-mapper",
    uses: "nothing",
    description: "Pins the commit and states the facts about it.",
    input: z.object({
      branch: z.string().optional(),
      /** Work to bring onto that commit: another branch, or a patch on an older commit. */
      bring: z.union([z.object({ branch: z.string() }), z.object({ commit: Commit, patch: PatchRef })]).optional(),
    }),
    output: z.object({
      branch: z.string(),
      facts: RepoFacts,
      /** Absent when there are conventions and no summary of them is kept. */
      conventions: z.string().optional(),
      brought: z.object({ head: Commit, patch: PatchRef, conflicts: z.array(z.string()) }).optional(),
    }),
  }),
  conventions: contract({
    agent: "project-mapper",
    uses: "model",
    description: "Summarises a repository's written conventions.",
    input: RepoFacts.pick({ commit: true, convention_files: true }),
    output: z.object({ conventions: z.string().max(1200) }),
  }),
  triage: contract({
    agent: "project-explorer",
    uses: "model",
    description: "Sorts a request by flow and size, or asks what it means.",
    input: Assignment,
    output: Triage,
  }),
  research: contract({
    agent: "investigator",
    uses: "model",
    description: "Finds patterns, libraries, pitfalls and edge cases, without seeing source.",
    input: z.object({ request: z.string(), stack_summary: z.string() }),
    output: Research,
  }),
  brief: contract({
    agent: "project-explorer",
    uses: "model",
    description: "Plans a change as a brief that fits the real tree.",
    input: Assignment.extend({ rules: BriefRules, previous: DevelopmentBrief.optional(), routing: Routing.optional() }),
    output: z.object({}),
  }),
  leave: contract({
    agent: "project-explorer",
    uses: "model",
    description: "Rules on a developer's wish to change old tests.",
    input: Assignment.extend({ asked: z.array(TestChange) }),
    output: z.object({ granted: z.array(TestChange), note: z.string() }),
  }),
  answer: contract({
    agent: "project-explorer",
    uses: "model",
    description: "Answers a question about the code or a task.",
    input: Assignment.extend({ personas: Personas.optional(), patch_key: z.string().optional() }),
    output: z.object({ answer: z.string() }),
  }),
  explore: contract({
    agent: "project-explorer",
    uses: "model",
    description: "Reads widely for a costlier model, and reports briefly.",
    input: Assignment,
    output: ExplorerReport,
  }),
  decide: contract({
    agent: "project-explorer",
    uses: "model",
    description: "Settles an architectural question or conflicting findings.",
    input: Assignment.extend({ patch_key: z.string().optional() }),
    output: DecisionMemo,
  }),
};
