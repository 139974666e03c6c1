import { posix } from "node:path";
import { type Source, table, toml } from "../../source.ts";
import { MANIFESTS, requirementsOf } from "./requirements.ts";

/** A package of the repository itself. */
export interface Neighbour {
  dir: string;
  name: string;
  /** Whether it is asked for by its path, in which case the installer finds it by itself. */
  isLinked: boolean;
}

/** The name that a requirement starts with, spelled as an index would. */
export const nameIn = (requirement: string): string =>
  requirement
    .replace(/[^\w.-].*/s, "")
    .replace(/[-_.]+/g, "-")
    .toLowerCase();

function packageName([project = "", setup = "", cfg = ""]: string[]): string {
  const pyproject = toml(project);
  const legacy = /\bname *= *["']([\w.-]+)["']/.exec(setup) ?? /^name *[=:] *([\w.-]+)/m.exec(cfg);
  return nameIn(
    String(table(pyproject, "project").name ?? table(pyproject, "tool", "poetry").name ?? legacy?.[1] ?? ""),
  );
}

/**
 * For each of `folders`, the others that it needs, directly or not. Left to an installer, these would come from the
 * index or be copied once from the base, and no test would see what a patch does to them.
 */
export async function neighboursAmong(source: Source, folders: string[]): Promise<Map<string, Neighbour[]>> {
  const all = await Promise.all(
    folders.map(async (dir) => {
      const { runtime, forTesting, foreseen } = await requirementsOf(source, dir);
      const asked = [...runtime, ...forTesting, ...foreseen];
      const manifests = await source.texts(MANIFESTS.map((name) => posix.join(dir, name)));
      const paths = [
        ...asked.flatMap((line) => /^(?:-e\s*)?(\.[^\s[]*)/.exec(line)?.[1] ?? []),
        ...Array.from(String(manifests[0]).matchAll(/[{,]\s*path *= *["'](.*?)["']/g), ([, path]) => String(path)),
      ];
      const places = paths.map((path) => posix.join(dir, path, ".").replace(/\/$/, ""));
      return { dir, name: packageName(manifests), names: asked.map(nameIn), places };
    }),
  );
  return new Map(
    all.map((own) => {
      const needed = new Set([own]);
      for (const { names, places } of needed) {
        for (const other of all) {
          const isNamed = other.name !== own.name && names.includes(other.name);
          if (other.name && (isNamed || places.includes(other.dir))) needed.add(other);
        }
      }
      const linked = [...needed].flatMap(({ places }) => places);
      return [own.dir, [...needed].slice(1).map(({ dir, name }) => ({ dir, name, isLinked: linked.includes(dir) }))];
    }),
  );
}
