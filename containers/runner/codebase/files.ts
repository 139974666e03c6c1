import { AgentikasError } from "#core/errors.ts";
import { MODE } from "../git/paths.ts";
import { ANSWER_CHARS, fitting, listing } from "./listing.ts";
import { cleanPath, fileAt, notFound, readLines, readTexts, type Tree } from "./tree.ts";

export async function listDirectory(tree: Tree, { path = "" }: { path?: string }): Promise<string> {
  const folder = cleanPath(path);
  if (tree.entries.has(folder)) throw new AgentikasError("not-a-folder", `${folder} is not a folder. Use read_file.`);
  const prefix = folder === "" ? "" : `${folder}/`;
  const inside = [...tree.entries.values().filter((entry) => entry.path.startsWith(prefix))];
  if (inside.length === 0 && folder !== "") throw notFound(tree, folder);

  const { "": own = [], ...folders } = Object.groupBy(inside, (entry) =>
    entry.path.slice(prefix.length, entry.path.indexOf("/", prefix.length) + 1),
  );
  const links = own.filter((entry) => entry.mode === MODE.link);
  const targets = await readTexts(tree, links);
  const files = own.map((entry) => {
    const name = entry.path.slice(prefix.length);
    if (entry.mode === MODE.link) return `${name} -> ${targets[links.indexOf(entry)]}`;
    return entry.mode === MODE.submodule ? `${name} (submodule)` : name;
  });
  const lines = [...Object.entries(folders).map(([name, held]) => `${name} (${held?.length})`), ...files];
  return listing(lines, "Search with a glob to find the rest.", ANSWER_CHARS) || "The repository is empty.";
}

/** Lines carry no numbers, so that they can be copied into an edit as they stand. */
export function excerpt(path: string, lines: string[], first: number, last: number): string {
  const shown = fitting(lines.slice(first - 1, last));
  if (shown.length === 0) shown.push(`${lines[first - 1]?.slice(0, ANSWER_CHARS)}[the rest of this line is cut]`);
  const end = first + shown.length - 1;
  const rest = end < last ? [`[Continue with read_file, start_line ${end + 1}.]`] : [];
  return [`[${path}: lines ${first}-${end} of ${lines.length}]`, ...shown, ...rest].join("\n");
}

export async function readFile(
  tree: Tree,
  { path, start_line = 1, end_line = Infinity }: { path: string; start_line?: number; end_line?: number },
): Promise<string> {
  const entry = fileAt(tree, path);
  const lines = await readLines(tree, entry);
  if (lines.length === 0) return `[${entry.path} is empty]`;
  const first = Math.max(1, Math.floor(start_line));
  const last = Math.min(lines.length, Math.floor(end_line));
  if (first > last) {
    throw new AgentikasError(
      "invalid-range",
      `${entry.path} has lines 1-${lines.length}. Ask for a range within them.`,
    );
  }
  return excerpt(entry.path, lines, first, last);
}
