import { AgentikasError } from "#core/errors.ts";
import type { OutputOf } from "#core/runner/operations.ts";
import { openProject } from "../checks/open-project.ts";
import type { Environment, Project } from "../checks/project.ts";
import type { Handler } from "../context.ts";
import { type FileChange, readChange } from "./change.ts";
import { shortError } from "./findings.ts";
import { hiddenRoles } from "./hidden-roles.ts";
import { kindOf } from "./kind.ts";
import { findBends } from "./rules/bending.ts";
import { judgeConfiguration } from "./rules/configuration.ts";
import { findBentExamples } from "./rules/examples.ts";
import { findSecrets } from "./rules/secrets.ts";
import { findSuppressions } from "./rules/suppressions.ts";
import { findConflictMarkers, findTricks } from "./rules/tricks.ts";
import { openBench } from "./runs/bench.ts";
import { judgeLeave } from "./runs/changed-tests.ts";
import { unclaimed } from "./runs/scenarios.ts";
import { runStages } from "./runs/stages.ts";
import { isRefusal, type Outcome } from "./trial.ts";
import { logOf, verdictOf } from "./verdict.ts";

/** The base has installed by now, so a failure that will not pass by itself comes from what the patch asks for. */
async function install(project: Project, tree: string, files: FileChange[]): Promise<Environment | Outcome> {
  try {
    return await project.environment(tree);
  } catch (error) {
    const manifest = files.find(({ role }) => role === "manifest");
    const isOwn = error instanceof AgentikasError && error.failure.code === "install-failed" && !error.failure.retry;
    if (!manifest || !isOwn) throw error;
    const message = `The patch's dependencies cannot be installed: ${shortError(error.message)}`;
    return {
      findings: [
        { code: "check-failed", message, file: manifest.path, suggestion: "Name a package and a version that exist." },
      ],
    };
  }
}

export const prove: Handler<"prove"> = async ({ commit, patch, flow, brief, tests }, job) => {
  const started = performance.now();
  const { mirror } = job;
  const [base, tree, project] = await Promise.all([
    mirror.treeOf({ commit }),
    mirror.treeOf({ commit, patch }),
    openProject(job, commit),
  ]);
  const baseline = await project.baseline();
  const claims = tests.map((claim) => ({ ...claim, file: claim.file.replace(/^\.\//, "") }));
  // The files come from git, not from the caller's list.
  const given = await mirror.patchOf(commit, tree);
  const trees = { base, patched: tree };
  const files = await readChange(mirror, trees, given, await hiddenRoles(job, trees, given, baseline.tests));
  const { gaps, ...kind } = kindOf(flow, brief, files);
  const bends = [...findBends(files), ...findBentExamples(files, baseline.tests)];
  const log: string[] = [];

  const conclude = async (tested: string, outcomes: Outcome[]): Promise<OutputOf<"prove">> => {
    const duration_ms = Math.round(performance.now() - started);
    return {
      ...verdictOf({ ...kind, base_commit: commit, tree: tested, baseline, duration_ms }, outcomes),
      patch: tested === tree ? given : await mirror.patchOf(commit, tested),
      log: logOf(log),
    };
  };

  const isOnBase = (text: string): Promise<boolean> =>
    mirror.git(["grep", "--quiet", "--fixed-strings", "-e", text, base]).then(
      () => true,
      () => false,
    );
  const read: Outcome[] = [
    { findings: await findSecrets(files) },
    { findings: [...findConflictMarkers(files), ...findTricks(files), ...(await findSuppressions(files, isOnBase))] },
    judgeConfiguration(await project.configurationChanges(tree), brief.tests_to_change),
    judgeLeave(bends, brief.tests_to_change),
    { findings: unclaimed({ ...kind, brief, claims }), gaps },
  ];
  // Other findings quote the patch, and so could repeat a secret.
  if (isRefusal(read)) return conclude(tree, isRefusal(read.slice(0, 1)) ? read.slice(0, 1) : read);

  const environment = await install(project, tree, files);
  if (!("tree" in environment)) return conclude(tree, [environment]);
  const trial = {
    job,
    flow,
    brief,
    claims,
    kind: kind.kind,
    files,
    bends,
    baseline: baseline.tests,
    baseChecks: baseline.checks,
    packages: project.affectedPackages(files.map(({ path }) => path)),
    base: openBench(job, commit, base, () => project.environment(base), log),
    patched: openBench(job, commit, environment.tree, async () => environment, log),
  };
  const ran = await runStages(trial, project);
  return conclude(environment.tree, [...ran, ...read, { proof: { new_dependencies: environment.newDependencies } }]);
};
