import { basename } from "node:path/posix";
import { isTestPath } from "#core/policy/paths.ts";
import type { Patch } from "#core/schemas/patch.ts";
import type { TestRun } from "../checks/project.ts";
import { openTree } from "../codebase/tree.ts";
import type { JobContext } from "../context.ts";
import { dependents, graphOf } from "../graph/graph.ts";
import type { Role } from "./change.ts";
import { holdsInlineTests } from "./source/inline-tests.ts";
import { isExample } from "./test-names.ts";

/** These may borrow a test's helpers without making them part of the product. */
const TOOLING = /(^|[/._-])(config|conf|setup|bench\w*|examples?|scripts?|tools?|stories|e2e|test\w*)([/._-]|$)/i;

/**
 * Files that are not what their paths suggest: tests that the runner collects under other names, and code that the
 * product imports from a folder such as `src/spec`. An old file is judged on the base, so a patch cannot recast it.
 */
export async function hiddenRoles(
  job: JobContext,
  trees: { base: string; patched: string },
  patch: Patch,
  baseline: TestRun,
): Promise<Map<string, Role>> {
  const collected = new Set(baseline.tests.filter((test) => !isExample(test)).map(({ file }) => file));
  const roles = new Map<string, Role>();
  for (const { path, status } of patch.files) {
    if (collected.has(path)) {
      if (isTestPath(path) || holdsInlineTests(path)) continue;
      // A module that others import is code, even if it carries tests of its own.
      if (!(await graphOf(await openTree(job, trees.base))).importers.has(path)) roles.set(path, "test");
    } else if (isTestPath(path) && !isTestPath(basename(path))) {
      const graph = await graphOf(await openTree(job, status === "added" ? trees.patched : trees.base));
      const users = dependents(graph, [path]).keys();
      if (users.some((user) => !isTestPath(user) && !TOOLING.test(user) && !holdsInlineTests(user)))
        roles.set(path, "code");
    }
  }
  return roles;
}
