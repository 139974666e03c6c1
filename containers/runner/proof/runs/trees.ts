import { changesCode, changesTests, type FileChange } from "../change.ts";
import { holdsInlineTests, withTestsOf } from "../source/inline-tests.ts";
import type { Trial } from "../trial.ts";
import type { Bench } from "./bench.ts";

type Content = Buffer | null;

async function treeWith(
  { job, patched }: Trial,
  files: FileChange[],
  contentOf: (file: FileChange) => Promise<Content>,
): Promise<string> {
  if (files.length === 0) return patched.tree;
  const contents = await Promise.all(files.map(async (file) => [file.path, await contentOf(file)] as const));
  return job.mirror.withFiles(patched.tree, new Map(contents));
}

/** Where the change is the dependencies themselves, "before" has to mean the old ones. */
const revertsDependencies = ({ flow, files }: Trial): boolean => flow === "upgrade" || !files.some(changesCode);

/** The patch's tests without its code. Docs stay, so that a test which reads them is not red for it. */
export async function withoutCode(trial: Trial): Promise<{ bench: Bench; tree: string }> {
  const { files, base, patched, job } = trial;
  const reverts = revertsDependencies(trial) && files.some(({ role }) => role === "manifest");
  const contentOf = async ({ path, role, before, after }: FileChange): Promise<Content> =>
    holdsInlineTests(path) && role === "code" && before && after
      ? Buffer.from(await withTestsOf(path, before.text, after.text))
      : (before?.bytes ?? null);
  const code = files.filter(({ role }) => role === "code" || role === "style");
  if (!reverts) return { bench: patched, tree: await treeWith(trial, code, contentOf) };

  const tests = await Promise.all(
    files
      .filter(changesTests)
      .map(
        async (file) =>
          [file.path, file.role === "test" ? (file.after?.bytes ?? null) : await contentOf(file)] as const,
      ),
  );
  return { bench: base, tree: await job.mirror.withFiles(base.tree, new Map(tests)) };
}

/** The patch's code with the base's tests, helpers, fixtures and snapshots. */
export const withOldTests = (trial: Trial): Promise<string> =>
  treeWith(trial, trial.files.filter(changesTests), async ({ path, role, before, after }) => {
    if (role === "test") return before?.bytes ?? null;
    return after ? Buffer.from(await withTestsOf(path, after.text, before?.text ?? "")) : null;
  });
