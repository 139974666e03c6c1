import * as z from "zod";
import { TestChange } from "./brief.ts";
import { TestClaim } from "./patch.ts";

export const TestRef = z.object({ file: z.string(), name: z.string() });
export type TestRef = z.infer<typeof TestRef>;

/** `did-not-load` is a compile or import error that names something the patch adds. */
export const Observed = z.enum(["passed", "failed", "did-not-load", "not-run"]);
export type Observed = z.infer<typeof Observed>;

export const Mutant = z.object({ file: z.string(), line: z.number(), original: z.string(), replacement: z.string() });
export type Mutant = z.infer<typeof Mutant>;

/** What real runs showed about one tree. Lists of tests are cut to their first 50; the counts are whole. */
export const Proof = z.object({
  /** `unproven`: nothing was found wrong, but `gaps` is not empty. */
  verdict: z.enum(["proven", "unproven", "refused"]),
  /** Each thing that could not be established, as a sentence for the person who decides. */
  gaps: z.array(z.string()),
  not_run: z.object({
    count: z.number(),
    tests: z.array(TestRef.extend({ reason: z.string(), reaches_change: z.boolean() })),
  }),
  changed_tests: z.array(TestChange.extend({ on_base: Observed, with_patch: Observed })),
  kind: z.enum(["behaviour", "no-behaviour"]),
  kind_reason: z.string(),
  base_commit: z.string(),
  tree: z.string(),
  baseline: z.object({ passed: z.number(), failed: z.number(), skipped: z.number(), old_failures: z.array(TestRef) }),
  scenarios: z.array(TestClaim.extend({ on_base: Observed, with_patch: Observed })),
  /** Of the tests that passed on the base in `packages`, how many there are and how many pass with the patch. */
  regression: z.object({
    expected: z.number(),
    passed: z.number(),
    flaky: z.array(TestRef),
    packages: z.array(z.string()),
  }),
  checks: z.array(
    z.object({
      name: z.string(),
      command: z.string(),
      status: z.enum(["passed", "failed", "failed-as-before", "not-run"]),
      new_errors: z.number(),
      old_errors: z.number(),
    }),
  ),
  mutants: z.object({ ran: z.number(), caught: z.number(), survivors: z.array(Mutant), note: z.string().optional() }),
  new_dependencies: z.array(z.object({ name: z.string(), version: z.string(), manifest: z.string() })),
  duration_ms: z.number(),
});
export type Proof = z.infer<typeof Proof>;
