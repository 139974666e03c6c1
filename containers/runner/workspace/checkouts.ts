import { linkSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { GitMirror } from "../git/mirror.ts";
import { writeCommit } from "../git/objects.ts";
import { allFolders, foldersOf, MODE } from "../git/paths.ts";
import { emptyGitDir } from "../git/repository.ts";
import { runGit } from "../git/run-git.ts";
import { type Changes, differences } from "../git/trees.ts";
import { clearWay, handOverAll, makeFolder, placeFile, run } from "./files.ts";

/** Past this many changed files, a tree gets a checkout of its own. */
const MAX_DIFFERENCES = 600;

/** A folder with all of the tree's files. Those that a near checkout has too are hard links to it. */
export function checkoutOf(mirror: GitMirror, tree: string): Promise<string> {
  const { store, gitDir } = mirror.repository;
  return store.ensure("checkouts", tree, mirror.signal, async (draft) => {
    const near = await nearCheckout(mirror, tree);
    if (near) {
      await run("cp", ["-al", near.path, draft]);
      await writeChanges(mirror, draft, tree, near.changes, () => {});
      return;
    }
    mkdirSync(draft);
    await runGit(gitDir, ["read-tree", "--reset", "-u", tree], {
      env: { GIT_INDEX_FILE: `${draft}.index`, GIT_WORK_TREE: draft },
      config: [["checkout.workers", "0"]],
    });
    await handOverAll(draft);
  });
}

/** The folders, lowest first, that show `tree` as a git checkout when an overlay stacks them. */
export async function stackOf(mirror: GitMirror, tree: string): Promise<string[]> {
  const { store, bases } = mirror.repository;
  let near = await nearCheckout(mirror, tree);
  if (!near) {
    await checkoutOf(mirror, bases.get(tree) ?? tree);
    near = await nearCheckout(mirror, tree);
  }
  if (!near || near.tree === tree) return Promise.all([checkoutOf(mirror, tree), historyOf(mirror, tree)]);
  const { changes, tree: base } = near;
  const delta = store.ensure("deltas", `${base}-${tree}`, mirror.signal, async (draft) => {
    const whiteout = `${draft}.whiteout`;
    if ([...changes.values()].includes(null)) await run("mknod", [whiteout, "c", "0", "0"]);
    await writeHistory(mirror, makeFolder(draft), tree, base);
    await writeChanges(mirror, draft, tree, changes, (path) => linkSync(whiteout, path));
  });
  return Promise.all([near.path, historyOf(mirror, base), delta]);
}

/** A folder with only a `.git`, whose one commit is `tree`. */
export function historyOf(mirror: GitMirror, tree: string): Promise<string> {
  return mirror.repository.store.ensure("histories", tree, mirror.signal, (draft) =>
    writeHistory(mirror, makeFolder(draft), tree),
  );
}

/** The mirror itself is never shown to confined code, since it holds other tasks' patches. */
async function writeHistory(mirror: GitMirror, folder: string, tree: string, base?: string): Promise<void> {
  const { gitDir } = mirror.repository;
  const dotGit = join(folder, ".git");
  const commitOf = (dir: string, id: string): string =>
    writeCommit(dir, { tree: id, parents: [], message: "Workspace", at: new Date("2020-01-01") });
  emptyGitDir(dotGit, tree.length, false);
  writeFileSync(join(dotGit, "refs/heads/main"), `${commitOf(dotGit, tree)}\n`);
  await Promise.all([
    runGit(gitDir, ["read-tree", tree], { env: { GIT_INDEX_FILE: join(dotGit, "index") } }),
    runGit(gitDir, ["pack-objects", "--revs", "--quiet", "--window=0", join(dotGit, "objects/pack/pack")], {
      input: base ? `${tree}\n^${base}\n` : `${tree}\n`,
    }),
  ]);
  await handOverAll(dotGit);
}

interface Near {
  tree: string;
  path: string;
  changes: Changes;
}

/** Only commits' trees serve as a base for others, so that nothing of one task's patch lies under another's. */
async function nearCheckout(mirror: GitMirror, tree: string): Promise<Near | undefined> {
  const { store, bases } = mirror.repository;
  const own = bases.get(tree) ?? tree;
  for (const candidate of new Set([own, mirror.repository.lastCheckout])) {
    const path = candidate && store.find("checkouts", candidate);
    if (!path) continue;
    const changes = differences(await mirror.entries(candidate), await mirror.entries(tree));
    // A name that is not UTF-8 cannot be written back from its text, so that is left to git.
    if (changes.size > MAX_DIFFERENCES || [...changes.keys()].some((name) => name.includes("\ufffd"))) continue;
    if (bases.get(candidate) === candidate) mirror.repository.lastCheckout = candidate;
    return { tree: candidate, path, changes };
  }
  return undefined;
}

async function writeChanges(
  mirror: GitMirror,
  root: string,
  tree: string,
  changes: Changes,
  markDeleted: (path: string) => void,
): Promise<void> {
  const entries = await mirror.entries(tree);
  for (const [path, entry] of changes) {
    if (entry) continue;
    // Git has no empty folders, so the highest one that is gone goes whole.
    const gone = [...foldersOf(path), path].find((part) => !allFolders(entries).has(part));
    if (gone && !entries.has(gone)) markDeleted(clearWay(root, gone));
  }
  for (const [path, entry] of changes) {
    if (!entry) continue;
    const [content = ""] = entry.mode === MODE.submodule ? [] : await mirror.readBlobs([entry.blob]);
    placeFile(root, path, content, entry.mode);
  }
}
