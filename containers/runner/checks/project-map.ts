import { posix } from "node:path";
import { isLockfile } from "#core/policy/paths.ts";

const BUDGET_CHARS = 1000;
const NAMES_PER_FOLDER = 12;

interface Folder {
  path: string;
  files: string[];
  folders: Map<string, Folder>;
  total: number;
}

function treeOf(paths: string[]): Folder {
  const folder = (path: string): Folder => ({ path, files: [], folders: new Map(), total: 0 });
  const root = folder("");
  for (const path of paths) {
    const parts = path.split("/");
    let at = root;
    for (const part of parts.slice(0, -1)) {
      const next = at.folders.get(part) ?? folder(`${at.path}${part}/`);
      at.folders.set(part, next);
      at = next;
      at.total++;
    }
    at.files.push(posix.basename(path));
  }
  return root;
}

function lineOf({ path, files, folders }: Folder, opened: Set<Folder>, most: number): string {
  const closed = [...folders].filter(([, folder]) => !opened.has(folder)).sort(([, a], [, b]) => b.total - a.total);
  const some = (names: string[], count: number) => [
    ...names.slice(0, count),
    ...(names.length > count ? [`+${names.length - count}`] : []),
  ];
  const names = [
    ...some(
      closed.map(([name, { total }]) => `${name}/(${total})`),
      most * 2,
    ),
    ...some(files, most),
  ];
  return names.length > 0 ? `${path || "./"}: ${names.join(" ")}\n` : "";
}

const weight = ({ path, total }: Folder) => total / 4 ** path.split("/").length;

/** One line per folder. Large folders near the top are opened first, for as long as the budget lasts. */
export function projectMap(paths: string[]): string {
  const root = treeOf(paths.filter((path) => !/(^|\/)\./.test(path) && !isLockfile(path)));
  const render = (opened: Set<Folder>, most: number) =>
    [...opened]
      .sort((a, b) => (a.path < b.path ? -1 : 1))
      .map((folder) => lineOf(folder, opened, most))
      .join("")
      .trimEnd();

  const opened = new Set([root]);
  const waiting = [...root.folders.values()];
  for (let tries = 0; waiting.length > 0 && tries < 100; tries++) {
    const next = waiting.sort((a, b) => weight(a) - weight(b)).pop() as Folder;
    opened.add(next);
    if (render(opened, NAMES_PER_FOLDER).length > BUDGET_CHARS) opened.delete(next);
    // A long row of like folders, such as one per language, says enough by its names.
    else if (next.folders.size <= NAMES_PER_FOLDER) waiting.push(...next.folders.values());
  }
  const whole = render(opened, Number.POSITIVE_INFINITY);
  return whole.length <= BUDGET_CHARS ? whole : render(opened, NAMES_PER_FOLDER);
}
