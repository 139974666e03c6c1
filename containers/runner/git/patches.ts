import { AgentikasError } from "#core/errors.ts";
import { LIMITS } from "#core/limits.ts";
import type { ChangedFile, Patch } from "#core/schemas/patch.ts";
import { runGit, tryGit } from "./run-git.ts";

const DIFF = ["diff-tree", "-r", "-z", "--raw", "--numstat", "-p", "--binary", "--full-index", "--no-renames"];
const STATUS: Record<string, ChangedFile["status"]> = { A: "added", D: "deleted" };

export async function diffTrees(gitDir: string, base: string, tree: string): Promise<Patch> {
  if (base === tree) return { tree, diff_base64: "", files: [] };
  const output = await runGit(gitDir, [...DIFF, "--end-of-options", base, tree], {
    config: [["core.quotePath", "false"]],
  });
  // The raw rows, then the counts, each ended by NUL; then one more NUL and the diff.
  const split = output.indexOf("\0\0");
  const fields = split < 0 ? [] : output.toString("utf8", 0, split).split("\0");
  const diff = output.subarray(split + 2);
  const count = fields.length / 3;
  if (diff.length > LIMITS.patchBytes || count > LIMITS.patchFiles) {
    throw new AgentikasError(
      "over-limit",
      `The change is ${diff.length} bytes in ${count} files, and the limit is ${LIMITS.patchBytes} bytes in ${LIMITS.patchFiles} files. Split it, or leave out generated files.`,
    );
  }
  const files = fields.slice(2 * count).map((row, index): ChangedFile => {
    const [added, removed] = row.split("\t");
    return {
      path: fields[2 * index + 1] ?? "",
      status: STATUS[fields[2 * index]?.at(-1) ?? ""] ?? "modified",
      added: Number(added) || 0,
      removed: Number(removed) || 0,
      binary: added === "-",
    };
  });
  return { tree, diff_base64: diff.toString("base64"), files };
}

/** The tree that the patch's diff gives on `base`, which must be the one that the patch names. */
export async function applyPatch(gitDir: string, base: string, patch: Patch, indexFile: string): Promise<string> {
  let tree = base;
  if (patch.diff_base64) {
    const env = { GIT_INDEX_FILE: indexFile };
    const input = Buffer.from(patch.diff_base64, "base64");
    await runGit(gitDir, ["read-tree", base], { env });
    const { code, stderr } = await tryGit(gitDir, ["apply", "--cached", "--whitespace=nowarn"], { env, input });
    if (code !== 0) {
      throw new AgentikasError("patch-invalid", `The patch was not made against this commit: ${stderr.trim()}`);
    }
    tree = (await runGit(gitDir, ["write-tree"], { env })).toString().trim();
  }
  if (tree === patch.tree) return tree;
  throw new AgentikasError("patch-invalid", `The patch gives the tree ${tree} on this commit, not ${patch.tree}.`);
}
