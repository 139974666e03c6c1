import type { Symbol as Meaning } from "typescript/async";
import { type Compiled, ROOT } from "./program.ts";
import type { Places } from "./uses.ts";
import { linesAt, offsetsOf } from "./words.ts";

/** A place where a name stands, and what the checker takes it for, once it has been asked. */
export interface Mention {
  path: string;
  line: number;
  offset: number;
  meaning?: Meaning;
}

export function placesOf(found: Mention[]): Places {
  const byPath = Map.groupBy(found, ({ path }) => path);
  return new Map(
    byPath.entries().map(([path, at]) => [path, [...new Set(at.map(({ line }) => line))].sort((a, b) => a - b)]),
  );
}

/** `offsets` ascend. */
export function mentionsAt({ texts }: Compiled, path: string, offsets: number[]): Mention[] {
  return linesAt(offsets, texts.get(path) ?? "").map((line, at) => ({ path, line, offset: offsets[at] ?? 0 }));
}

/** Comments and strings are included, since JSDoc and `object["name"]` refer to things too. */
export function mentionsIn(compiled: Compiled, name: string, path: string): Mention[] {
  return mentionsAt(compiled, path, offsetsOf(name, compiled.texts.get(path) ?? ""));
}

/** Those on the lines where the name stands in code. */
export const inCode = (mentions: Mention[], named: Places): Mention[] =>
  mentions.filter(({ path, line }) => named.get(path)?.includes(line));

/** Fills in the meanings of `mentions`. */
export async function withMeanings({ project }: Compiled, mentions: Mention[]): Promise<Mention[]> {
  const inFiles = Array.from(
    Map.groupBy(mentions, ({ path }) => path),
    async ([path, inFile]) => {
      const meanings = await project.checker.getSymbolAtPosition(
        `${ROOT}/${path}`,
        inFile.map(({ offset }) => offset),
      );
      for (const [at, mention] of inFile.entries()) mention.meaning = meanings[at];
    },
  );
  await Promise.all(inFiles);
  return mentions;
}
