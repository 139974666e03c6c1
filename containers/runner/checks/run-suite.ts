import type { Suite, SuiteResult } from "./ecosystem.ts";
import { hangOfCommand, hangsOf, withKnownHangs } from "./known-hangs.ts";
import type { Selection, TestRun } from "./project.ts";
import type { Placed } from "./repository.ts";
import { isInside } from "./source.ts";
import type { Workbench } from "./workbench.ts";

export interface SuiteOrder extends Selection {
  /** Whether to measure coverage and hold it to its threshold. */
  gate?: boolean;
  onBase?: TestRun;
}

function complaints({ tests = [], broken = [], opaque = [], log }: SuiteResult): string {
  const messages = [...tests, ...broken].map(({ message }) => message ?? "");
  return messages.join("\n") + (opaque.some(({ passed }) => !passed) ? log : "");
}

export async function runSuite(
  workbench: Workbench,
  suite: Placed<Suite>,
  tree: string,
  order: SuiteOrder,
): Promise<SuiteResult> {
  const { base, config } = workbench.repository;
  const { except = [], gate = false, onBase, signal, deadlineMs = config.deadlines.test * 1000 } = order;
  const only = order.files?.filter((file) => isInside(suite.dir, file) && suite.owns(file));
  if (only?.length === 0) return { log: "" };
  // A package may get its first test from a patch.
  const paths = suite.empty ? (await workbench.job.mirror.entries(tree)).keys() : undefined;
  if (paths && !paths.some((file) => isInside(suite.dir, file) && suite.owns(file))) return { log: "" };
  const hopeless = onBase && !suite.runner && hangOfCommand(onBase, suite);
  if (hopeless) return { broken: [hopeless], log: "" };

  return workbench.use<SuiteResult>(
    tree,
    { ...suite, deadlineMs, signal },
    async (session, { log, failure }) => {
      if (failure) return { broken: [{ file: suite.dir, kind: "load", message: failure }], log: failure };
      // A file that was asked for by name, or that the patch changes, gets its full time again.
      const asOnBase = (file: string) => base.has(file) && session.source.blob(file) === base.blob(file);
      const hangs = onBase && !only ? hangsOf(onBase, suite, (file) => asOnBase(file) && !except.includes(file)) : [];
      const ran = await suite.run(session, { only, except, hangs, gate });
      // A file that does not load after a failed build is best explained by that build.
      const broken = ran.broken?.map((entry) =>
        entry.kind === "load" ? { ...entry, message: log + entry.message } : entry,
      );
      const result = { ...ran, broken, log: `$ ${suite.command}\n${log}${ran.log}` };
      return onBase ? withKnownHangs(result, hangs, onBase) : result;
    },
    complaints,
  );
}
