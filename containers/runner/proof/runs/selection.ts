import { dirname } from "node:path/posix";
import { testsReaching } from "../../graph/reach.ts";
import { changesTests, type FileChange } from "../change.ts";
import { holdsInlineTests } from "../source/inline-tests.ts";
import { testsIn } from "../source/outline.ts";
import type { Trial } from "../trial.ts";
import { breakageOf } from "./bench.ts";

/** Which test files run when. */
export interface Plan {
  /** Those that the patch changes or names. They run with its code and without. */
  own: string[];
  /** Old ones that import what changed. */
  near: string[];
  /** Old ones that the patch's changes to tests could sway. They run as the base has them; all, if undefined. */
  swayed: string[] | undefined;
  /** Those that import what changed, whether they can run or not. */
  reaching: string[];
}

const sorted = (files: string[]): string[] => [...new Set(files)].sort();

/** Go and Rust build and run a package's tests together. */
const runsByPackage = (path: string): boolean => /\.(go|rs)$/.test(path);

export async function planRuns({ job, files, claims, baseline, patched, brief }: Trial): Promise<Plan> {
  const passing = new Set(baseline.tests.filter(({ status }) => status === "passed").map(({ file }) => file));
  const entries = await job.mirror.entries(patched.tree);
  const changed = files.filter(changesTests);
  const holdsTests = ({ path, before, after }: FileChange): boolean =>
    passing.has(path) || [before, after].some((version) => version?.tests && testsIn(version.tests).length > 0);
  const support = changed.filter((file) => !holdsTests(file) && !/\.(test-d|tst)\./.test(file.path));
  const paths = files.filter(({ role }) => role !== "doc").map(({ path }) => path);
  const reaching = paths.length > 0 ? await testsReaching(job, patched.tree, paths) : [];

  const named = [...claims, ...brief.tests_to_change].map(({ file }) => file);
  const own = sorted([...changed.map(({ path }) => path), ...named].filter((path) => entries.has(path)));
  // A file that hangs on the base waits for the full run, which knows where to stop it.
  const near = sorted(
    reaching.filter((path) => passing.has(path) && !own.includes(path) && !breakageOf(baseline, path)),
  );
  const together = own.some(runsByPackage) ? near.filter(runsByPackage) : [];

  // Nothing says which tests read a fixture or a snapshot, or load a hook.
  const swaysAll = support.some(({ path, before }) => before || /conftest\.py$|__mocks__\//.test(path));
  const folders = changed.filter(({ path }) => path.endsWith(".go")).map(({ path }) => dirname(path));
  const isSwayed = (path: string): boolean =>
    changed.some((file) => file.path === path && (!holdsInlineTests(path) || file.before?.tests?.children.length)) ||
    (path.endsWith(".go") && folders.includes(dirname(path)));
  const isUnplaced = passing.has("") && changed.some(({ before }) => before);
  return {
    own: sorted([...own, ...together]),
    near: near.filter((path) => !together.includes(path)),
    swayed:
      swaysAll || isUnplaced || (baseline.opaque.length > 0 && changed.some(({ before }) => before))
        ? undefined
        : sorted([...passing].filter(isSwayed)),
    reaching,
  };
}
