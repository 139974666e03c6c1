import { AgentikasError } from "#core/errors.ts";
import { isLockfile } from "#core/policy/paths.ts";
import { listing } from "./listing.ts";
import { ripgrep } from "./ripgrep.ts";
import { cleanPath, type Tree } from "./tree.ts";

const OUTPUT_BYTES = 256 * 1024;
const LINES_PER_FILE = 20;
const FORMAT = ["--line-number", "--smart-case", "--crlf", "--sort=path", "--max-columns=200", "--max-columns-preview"];

function globOptions(given: string | undefined): string[] {
  const glob = cleanPath(given ?? "");
  // A folder's name covers what is in it.
  return glob === "" ? [] : [`--glob=${glob}`, ...(/[*?{[!]/.test(glob) ? [] : [`--glob=${glob}/**`])];
}

export async function search(tree: Tree, { pattern, glob }: { pattern: string; glob?: string }): Promise<string> {
  const options = [...FORMAT, ...globOptions(glob), `--regexp=${pattern}`];
  const notes: string[] = [];
  const { files, cut } = await ripgrep(tree, options, OUTPUT_BYTES).catch((error: unknown) => {
    if (!(error instanceof AgentikasError && error.message.includes("regex parse error"))) throw error;
    notes.push("[Not a valid regex, so it was searched as plain text.]");
    return ripgrep(tree, ["--fixed-strings", ...options], OUTPUT_BYTES);
  });
  if (cut) notes.push("[Too many matches; later files were not searched.]");

  const lines = files.flatMap(({ path, lines }) => {
    const shown = lines.slice(0, files.length === 1 ? Infinity : isLockfile(path) ? 0 : LINES_PER_FILE);
    const left = lines.length - shown.length;
    return [path, ...shown, ...(left > 0 ? [`[${left} more; give this file as the glob]`] : [])];
  });
  return [...notes, listing(lines, "Narrow the pattern or the glob.") || "No match."].join("\n");
}
