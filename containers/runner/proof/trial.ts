import type { InputOf } from "#core/runner/operations.ts";
import type { Finding } from "#core/schemas/finding.ts";
import type { Proof, TestRef } from "#core/schemas/proof.ts";
import type { CheckRun, TestRun } from "../checks/project.ts";
import type { JobContext } from "../context.ts";
import type { FileChange } from "./change.ts";
import type { Bend } from "./rules/bending.ts";
import type { Bench } from "./runs/bench.ts";

/** One patch on trial: what every part of the proof works from. */
export interface Trial extends Pick<InputOf<"prove">, "flow" | "brief"> {
  job: JobContext;
  claims: InputOf<"prove">["tests"];
  kind: Proof["kind"];
  files: FileChange[];
  /** All of them granted, or the trial would not have begun. */
  bends: Bend[];
  baseline: TestRun;
  baseChecks: CheckRun[];
  packages: string[];
  /** The base with its own dependencies, and the patch with its own. */
  base: Bench;
  patched: Bench;
}

/** What one part of the proof established, and what it holds against the patch. */
export interface Outcome {
  proof?: Partial<Proof>;
  findings?: Finding[];
  gaps?: string[];
  needs_leave?: TestRef[];
}

export const isRefusal = (outcomes: Outcome[]): boolean => outcomes.some(({ findings }) => findings?.length);
