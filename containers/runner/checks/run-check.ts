import { randomUUID } from "node:crypto";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { diagnosticsOf } from "./diagnostics.ts";
import type { Check } from "./ecosystem.ts";
import type { CheckRun, Selection } from "./project.ts";
import type { Placed } from "./repository.ts";
import { digest } from "./source.ts";
import { shorten } from "./text.ts";
import type { Workbench } from "./workbench.ts";

export const CHECK_LOG_CHARS = 20_000;

export async function runCheck(
  workbench: Workbench,
  check: Placed<Check>,
  tree: string,
  selection: Selection,
): Promise<CheckRun> {
  const { name, command, dir, notRun, memory, root } = check;
  if (notRun) return { name, command, passed: false, errors: [], notRun, log: "" };
  const { job, repository } = workbench;
  const kept = join(job.cacheDir, `check-${digest([dir, command])}`);
  const deadlineMs = selection.deadlineMs ?? repository.config.deadlines.check * 1000;

  return workbench.use<CheckRun>(
    tree,
    { ...check, deadlineMs, signal: selection.signal },
    async ({ run, workspace }, { failure }) => {
      if (failure) return { name, command, passed: false, errors: [], log: failure };
      if (memory) await workspace.write(memory, await readFile(kept).catch(() => ""));
      const { exitCode, timedOut, output } = await run(check.script ?? command, dir, { services: !root });
      // Only from a base: what a patch's run leaves behind must never reach another run.
      const learnt = memory && tree === repository.base.tree && (await workspace.read(memory));
      if (learnt) {
        const draft = `${kept}.${randomUUID()}`;
        await writeFile(draft, learnt);
        await rename(draft, kept);
      }
      return {
        name,
        command,
        passed: exitCode === 0,
        errors: exitCode ? diagnosticsOf(output, root && check.pathsFromRoot ? root.dir : dir) : [],
        log: shorten(output, CHECK_LOG_CHARS) + (timedOut ? "\nIt passed its deadline." : ""),
      };
    },
    ({ passed, errors, log }) => (passed || errors.length > 0 ? "" : log),
  );
}
