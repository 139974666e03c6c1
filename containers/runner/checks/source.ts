import { posix } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { sha256 } from "#core/hash.ts";
import { matcher } from "#core/policy/paths.ts";
import { type Mirror, type TreeEntry, WORK_DIR } from "../context.ts";
import { MODE } from "../git/paths.ts";

/** One tree, for reading without running anything. Paths are relative to its root, which is the folder ".". */
export interface Source {
  tree: string;
  paths: string[];
  blob(path: string): string | undefined;
  has(path: string): boolean;
  /** Empty for a missing file. */
  text(path: string): Promise<string>;
  texts(paths: string[]): Promise<string[]>;
  /** Files of this name, those nearest the root first. */
  named(name: string): string[];
  under(dir: string): string[];
}

type Entries = ReadonlyMap<string, TreeEntry>;
const sortedPaths = new WeakMap<Entries, string[]>();

function pathsOf(entries: Entries): string[] {
  const known = sortedPaths.get(entries);
  if (known) return known;
  const files = [...entries.values()].filter(({ mode }) => mode !== MODE.submodule);
  const paths = files.map(({ path }) => path).sort();
  sortedPaths.set(entries, paths);
  return paths;
}

/** Where `text` would stand among sorted `paths`. A folder's files lie between "dir/" and "dir0". */
function firstFrom(paths: string[], text: string): number {
  let [low, high] = [0, paths.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (String(paths[middle]) < text) low = middle + 1;
    else high = middle;
  }
  return low;
}

export async function openSource(mirror: Mirror, tree: string): Promise<Source> {
  const entries = await mirror.entries(tree);
  const paths = pathsOf(entries);
  const known = new Map<string, string>();
  const blob = (path: string) => entries.get(path)?.blob;
  const texts = async (wanted: string[]) => {
    const missing = [...new Set(wanted.flatMap((path) => blob(path) ?? []))].filter((id) => !known.has(id));
    const contents = missing.length > 0 ? await mirror.readBlobs(missing) : [];
    for (const [index, id] of missing.entries()) known.set(id, new TextDecoder().decode(contents[index]));
    return wanted.map((path) => known.get(blob(path) ?? "") ?? "");
  };
  return {
    tree,
    paths,
    blob,
    texts,
    has: (path) => entries.has(path),
    text: async (path) => (await texts([path]))[0] ?? "",
    named(name) {
      const ending = `/${name}`;
      return paths.filter((path) => path === name || path.endsWith(ending)).sort((a, b) => a.length - b.length);
    },
    under: (dir) => (dir === "." ? paths : paths.slice(firstFrom(paths, `${dir}/`), firstFrom(paths, `${dir}0`))),
  };
}

export const changedPaths = (before: Source, after: Source): string[] => [
  ...before.paths.filter((path) => before.blob(path) !== after.blob(path)),
  ...after.paths.filter((path) => !before.has(path)),
];

export const isInside = (dir: string, path: string): boolean =>
  dir === "." || path === dir || path.startsWith(`${dir}/`);

export const relativeTo = (dir: string, path: string): string => (dir === "." ? path : path.slice(dir.length + 1));

/** A path that a tool printed in `dir`, as a path of the tree. */
export const treePath = (dir: string, path: string): string =>
  posix.relative(WORK_DIR, posix.resolve(WORK_DIR, dir, path)) || ".";

/** A manifest in such a folder belongs to a sample or a copy, not to the project. */
export const isAside = matcher([
  "**/{node_modules,vendor,third_party,fixture,fixtures,__fixtures__,testdata,test,tests,__tests__,.venv,venv}",
  "**/{example,examples,sample,samples,demo,demos,template,templates,bench,benches,benchmark,benchmarks,fuzz,doc,docs}",
]);

export const digest = (value: unknown): string => sha256(JSON.stringify(value)).slice(0, 32);

export type Table = Record<string, unknown>;

/** The table at `keys`, empty if there is none: manifests hold anything, and a wrong shape is for their tool to report. */
export function table(value: unknown, ...keys: string[]): Table {
  const found = keys.reduce((parent, key) => (parent as Table | undefined)?.[key], value);
  return typeof found === "object" && found !== null && !Array.isArray(found) ? (found as Table) : {};
}

export const strings = (value: unknown): string[] => [value].flat().filter((item) => typeof item === "string");

export const json = (text: string): Table => table(parseJsonc(text));

export function toml(text: string): Table {
  try {
    return parseToml(text);
  } catch {
    return {};
  }
}
