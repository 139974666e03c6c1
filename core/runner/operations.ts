import * as z from "zod";
import { DevelopmentBrief } from "../schemas/brief.ts";
import { RepoFacts } from "../schemas/facts.ts";
import { Finding } from "../schemas/finding.ts";
import { Edit, Patch, TestClaim } from "../schemas/patch.ts";
import { Proof, TestRef } from "../schemas/proof.ts";
import { Flow } from "../schemas/triage.ts";
import { CODEBASE_OPERATIONS } from "./codebase-operations.ts";
import { At, Commit, operation } from "./job.ts";

/** Everything that a runner can be asked to do. */
export const OPERATIONS = {
  ...CODEBASE_OPERATIONS,

  /** Fetches, and gives the head of `branch`, by default the repository's default branch. */
  resolve: operation(
    "read",
    z.object({ branch: z.string().optional() }),
    z.object({ commit: Commit, branch: z.string() }),
  ),

  facts: operation("read", z.object({ commit: Commit }), RepoFacts),

  stat: operation(
    "read",
    At.extend({ paths: z.array(z.string()) }),
    z.object({ kinds: z.array(z.enum(["file", "directory", "link", "submodule", "missing", "invalid"])) }),
  ),

  /** Applies `edits` on top of `patch`. With any `errors`, none of them is applied. */
  stage: operation(
    "read",
    At.extend({ edits: z.array(Edit) }),
    z.object({ patch: Patch, errors: z.array(z.string()) }),
  ),

  /** Three-way merge of patches that were each made against `commit`. */
  combine: operation(
    "read",
    z.object({ commit: Commit, patches: z.array(Patch) }),
    z.object({ patch: Patch, conflicts: z.array(z.string()) }),
  ),

  /** Merges `head`, with `patch` on top of it, into `commit`, as a patch against `commit`. Conflicting files carry markers. */
  merge: operation(
    "read",
    z.object({ commit: Commit, head: Commit, patch: Patch.optional() }),
    z.object({ patch: Patch, conflicts: z.array(z.string()) }),
  ),

  /** Installs and runs every check on the base, once per commit. */
  baseline: operation(
    "execute",
    z.object({ commit: Commit }),
    z.object({
      passed: z.number(),
      failed: z.number(),
      not_run: z.number(),
      /** What a developer should know before starting, in a few lines: which checks and tests are already broken. */
      notes: z.string(),
      /** Why nothing can be proven, with the remedy: the install failed, or no test was collected. */
      obstacle: z.object({ code: z.enum(["install-failed", "no-tests"]), message: z.string() }).optional(),
    }),
  ),

  /** A shell command in a throw-away copy. With `keep`, what it wrote to files that git would track joins the patch. */
  run: operation(
    "execute",
    At.extend({ command: z.string(), keep: z.boolean().default(false) }),
    z.object({ exit_code: z.number().nullable(), output: z.string(), patch: Patch.optional() }),
  ),

  prove: operation(
    "execute",
    z.object({
      commit: Commit,
      patch: Patch,
      flow: Flow,
      /** Its `tests_to_change` holds only what the Tech Lead or a person has granted. */
      brief: DevelopmentBrief,
      tests: z.array(TestClaim),
    }),
    z.object({
      proof: Proof,
      /** Not empty exactly when the verdict is `refused`. */
      findings: z.array(Finding),
      /** Old tests that the patch changes, or that fail with it, and that `tests_to_change` does not list. */
      needs_leave: z.array(TestRef),
      /** What was tested: the given patch plus the lockfiles that the package manager updated. */
      patch: Patch,
      log: z.string(),
    }),
  ),

  /**
   * Commits `patch` on `commit` and pushes it to `branch`, never by force. The commit's parents are `parents`, by
   * default `commit` alone. A branch that already ends in this tree is a success; one that moved is `branch-moved`.
   */
  publish: operation(
    "publish",
    z.object({
      commit: Commit,
      patch: Patch,
      tested_tree: z.string(),
      branch: z.string(),
      message: z.string(),
      parents: z.array(Commit).optional(),
    }),
    z.object({ commit: Commit }),
  ),
};

export type Operation = keyof typeof OPERATIONS;
/** What a caller sends, what a handler receives, and what it returns. */
export type RequestOf<Name extends Operation> = z.input<(typeof OPERATIONS)[Name]["input"]>;
export type InputOf<Name extends Operation> = z.output<(typeof OPERATIONS)[Name]["input"]>;
export type OutputOf<Name extends Operation> = z.output<(typeof OPERATIONS)[Name]["output"]>;
