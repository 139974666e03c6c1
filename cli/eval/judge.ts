import { AgentikasError, failureOf } from "#core/errors.ts";
import { isTestPath } from "#core/policy/paths.ts";
import { Access } from "#core/runner/job.ts";
import { headline } from "#core/text.ts";
import { openProject } from "../../containers/runner/checks/open-project.ts";
import type { TestRun } from "../../containers/runner/checks/project.ts";
import type { Mirror } from "../../containers/runner/context.ts";
import { createJob } from "../../containers/runner/jobs/job-context.ts";
import type { Repositories } from "../../containers/runner/jobs/repositories.ts";
import { collectBranch, type Fixture } from "./fixture.ts";

export interface Judge {
  /** The hidden tests that pass on the solution. */
  expected: string[];
  /** Those of them that do not pass on this branch of the origin. */
  missedBy(branch: string): Promise<string[]>;
}

/** The test files that differ, as the solution has them. Null is one that it removed. */
async function hiddenFiles(mirror: Mirror, base: string, solution: string): Promise<Map<string, Buffer | null>> {
  const [before, after] = await Promise.all([mirror.entries(base), mirror.entries(solution)]);
  const paths = [...new Set([...before.keys(), ...after.keys()])].filter(
    (path) => isTestPath(path) && before.get(path)?.blob !== after.get(path)?.blob,
  );
  const files = new Map<string, Buffer | null>();
  for (const path of paths) files.set(path, (await mirror.read(solution, path)) ?? null);
  return files;
}

/** A suite that gives only an exit code counts as one test. */
const passedIn = ({ tests, opaque }: TestRun): string[] => [
  ...tests.filter(({ status }) => status === "passed").map(({ file, name }) => `${file}: ${name}`),
  ...opaque.filter(({ passed }) => passed).map(({ command }) => command),
];

const unfit = (why: string): AgentikasError => new AgentikasError("unfit-task", why);

/**
 * Runs the hidden tests on the solution and on the base, confined like all repository code. Throws `unfit-task` if they
 * cannot tell the two apart, so that no model is paid for a task that cannot be judged.
 */
export async function openJudge(fixture: Fixture, caches: Repositories, signal: AbortSignal): Promise<Judge> {
  const scope = { tenant: "eval", repo: "judge", task: "judge" };
  const access = Access.parse({ url: fixture.reference, trusted: true });
  const job = createJob(caches.open(scope, access), scope, access, signal);
  const { mirror } = job;
  const hidden = await hiddenFiles(
    mirror,
    await mirror.treeOf({ commit: fixture.base }),
    await mirror.treeOf({ commit: fixture.solution }),
  );
  const files = [...hidden].flatMap(([path, content]) => (content ? [path] : []));
  if (!files.length) throw unfit("The solution adds or changes no test file.");

  // The commands are the base's, so no result can choose how it is tested.
  const project = await openProject(job, fixture.base);
  async function testsOn(commit: string): Promise<TestRun> {
    const environment = await project.environment(await mirror.withFiles(await mirror.treeOf({ commit }), hidden));
    return environment.test(environment.tree, { files });
  }

  const reference = await testsOn(fixture.solution);
  const expected = passedIn(reference);
  const why = [...reference.broken, ...reference.tests].find(({ message }) => message)?.message ?? "";
  if (!expected.length) throw unfit(`No test of ${files.join(", ")} passes on the solution. ${headline(why, 300)}`);
  async function missedOn(commit: string): Promise<string[]> {
    const passed = new Set(passedIn(await testsOn(commit)));
    return expected.filter((test) => !passed.has(test));
  }
  if (!(await missedOn(fixture.base)).length) throw unfit("The hidden tests pass on the base already.");

  return {
    expected,
    missedBy: async (branch) =>
      missedOn(await collectBranch(fixture, branch)).catch((error: unknown) => {
        // The base and the solution installed, so this is the branch's doing.
        if (failureOf(error).code === "install-failed") return expected;
        throw error;
      }),
  };
}
