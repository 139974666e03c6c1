import { basename, dirname } from "node:path/posix";
import { type Layout, under } from "./layout.ts";

const bareName = (path: string): string => basename(path).split(".")[0] ?? "";

/** Files and their folders, by their names without extensions. */
const byName = ({ paths }: Layout): Map<string, string[]> =>
  Map.groupBy(new Set(paths.values().flatMap((path) => [path, dirname(path)])), bareName);

/**
 * For `alias/rest` with an unknown alias, the places that end in `rest`, each still to be resolved as a module.
 * First come those in a folder named like the alias, then those in `src`, then the shallow ones.
 */
export function guesser(layout: Layout): (specifier: string) => string[] {
  let namesakes: Map<string, string[]> | undefined;
  return (specifier) => {
    const [, alias, rest] = /^[@~$#]*([^/]*)\/(.+)$/.exec(specifier) ?? [];
    if (!rest) return [];
    namesakes ??= byName(layout);
    const isIn = (folder: string | undefined, place: string): number => Number(place.endsWith(`/${folder}/${rest}`));
    return (namesakes.get(bareName(rest)) ?? [])
      .map((path) => `/${under(dirname(path), basename(rest))}`)
      .filter((place) => place.endsWith(`/${rest}`))
      .sort((a, b) => isIn(alias, b) - isIn(alias, a) || isIn("src", b) - isIn("src", a) || a.length - b.length)
      .map((place) => place.slice(1));
  };
}
