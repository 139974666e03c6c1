import * as z from "zod";
import { Commit } from "../runner/job.ts";
import { OPERATIONS } from "../runner/operations.ts";
import { DevelopmentBrief } from "../schemas/brief.ts";
import { Finding } from "../schemas/finding.ts";
import { Proof, TestRef } from "../schemas/proof.ts";
import { CriterionAnswer, LedgerEntry, Resolution, ReviewFinding } from "../schemas/reports.ts";
import { Flow } from "../schemas/triage.ts";
import { contract, PatchRef } from "./contract.ts";
import { Assignment, BriefRules, Personas } from "./planning.ts";

export const BUILDING = {
  baseline: contract({
    agent: "qa-tester",
    uses: "runner",
    description: "Installs the repository and runs its checks on the base.",
    input: z.object({ commit: Commit }),
    output: OPERATIONS.baseline.output,
  }),
  develop: contract({
    agent: "feature-developer",
    uses: "model",
    description: "Writes the patch, tests first, and for a solo task the brief too.",
    input: Assignment.extend({
      brief: DevelopmentBrief.optional(),
      /** Present while the developer may write or replace the brief. */
      rules: BriefRules.optional(),
      /** What a new conversation starts with staged. */
      patches: z.array(PatchRef),
      personas: Personas,
      /** For one part of a split task: the only files that can be written. */
      writable: z.array(z.string()).optional(),
    }),
    output: z.union([z.object({ patch: PatchRef }), z.object({ returned: z.string(), staged: PatchRef.optional() })]),
  }),
  verify: contract({
    agent: "qa-tester",
    uses: "runner",
    description: "Holds a patch to its brief and computes the proof.",
    input: z.object({
      commit: Commit,
      flow: Flow,
      brief: DevelopmentBrief,
      /** More than one are combined first. */
      patches: z.array(PatchRef).min(1),
      forbidden_patterns: z.array(z.string()),
      /** The same patch in the same round is not run again. */
      round: z.number(),
    }),
    output: z.object({
      /** Absent when the patch was refused without a run. */
      proof: Proof.optional(),
      findings: z.array(Finding),
      needs_leave: z.array(TestRef),
      submitted: PatchRef,
      /** With the lockfiles that the package manager updated. */
      tested: PatchRef,
    }),
  }),
  review: contract({
    agent: "qa-tester",
    uses: "model",
    description: "Reviews a proven patch through one lens, or re-checks the fixes.",
    input: Assignment.extend({
      brief: DevelopmentBrief,
      patch: PatchRef,
      /** Another lens gives the evidence for criteria that are met. */
      terse: z.boolean().default(false),
      recheck: z.array(LedgerEntry).optional(),
    }),
    output: z.object({
      findings: z.array(ReviewFinding),
      criteria: z.array(CriterionAnswer).default([]),
      resolutions: z.array(Resolution).default([]),
    }),
  }),
};
