import type { JobContext } from "../context.ts";
import { configurationChanges } from "./configuration-changes.ts";
import { openEnvironment } from "./environment.ts";
import { factsOf } from "./facts.ts";
import type { Project } from "./project.ts";
import { affectedPackages, describeRepository } from "./repository.ts";
import { openSource } from "./source.ts";
import { toolStamp } from "./tools.ts";

export async function openProject(job: JobContext, commit: string): Promise<Project> {
  const repository = await describeRepository(job, commit);
  const { tree: base } = repository.base;

  let known: ReturnType<Project["baseline"]> | undefined;
  const measure = () =>
    job.cached(
      `baseline-${commit}-${toolStamp(["node", ...repository.roots.flatMap(({ tools }) => tools)])}`,
      async (job) => {
        const environment = await openEnvironment(job, repository, base);
        const [tests, checks] = await Promise.all([environment.test(base), environment.check(base)]);
        return { tests, checks };
      },
    );

  const baseline = () => {
    known ??= measure();
    return known;
  };

  return {
    facts: await factsOf(job, commit, repository),
    baseline,
    affectedPackages: (paths) => affectedPackages(repository, paths),
    configurationChanges: async (tree) => configurationChanges(repository, await openSource(job.mirror, tree)),
    environment: (tree) => openEnvironment(job, repository, tree, baseline),
  };
}
