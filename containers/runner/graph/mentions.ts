import type { Node, SourceFile } from "typescript/ast";
import type { Symbol as Meaning, NodeHandle, Project } from "typescript/async";
import type { Definition } from "./definitions.ts";
import { type Compiled, ROOT } from "./program.ts";
import type { Places } from "./uses.ts";
import { linesAt, offsetsOf } from "./words.ts";

/** A place where a name stands, and what the checker takes it for, once it has been asked. */
export interface Mention {
  path: string;
  line: number;
  offset: number;
  meaning?: Meaning;
  /** If a search has given it. */
  node?: Node;
}

/** The same in every program. */
export const identityOf = ({ path, index }: NodeHandle): string => `${index} ${path}`;

export const isDeclaredAt = (declared: ReadonlySet<string>, { declarations }: Meaning): boolean =>
  declarations.some((declaration) => declared.has(identityOf(declaration)));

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

const sources = new WeakMap<Project, Map<string, Promise<SourceFile | undefined>>>();

/** The compiler's client keeps a syntax tree once it has it, but fetches it anew for each who asks before then. */
function syntaxOf(project: Project, file: string): Promise<SourceFile | undefined> {
  const known = sources.get(project) ?? new Map<string, Promise<SourceFile | undefined>>();
  const source = known.get(file) ?? project.program.getSourceFile(file);
  sources.set(project, known.set(file, source));
  return source;
}

export async function nodeOf(project: Project, handle: NodeHandle): Promise<Node | undefined> {
  await syntaxOf(project, handle.path);
  return handle.resolve(project);
}

/** The name that stands there, or the constructor. Other keywords, like comments, are no nodes that the compiler knows. */
export async function nodeAt(project: Project, { path, offset }: Mention): Promise<Node | undefined> {
  const ast = await import("typescript/ast");
  const source = await syntaxOf(project, `${ROOT}/${path}`);
  const node = source && ast.getTouchingPropertyName(source, offset);
  if (!node || node.getStart() > offset) return undefined;
  if (node.kind === ast.SyntaxKind.ConstructorKeyword) return node.parent;
  return ast.isPropertyName(node) ? node : undefined;
}

const depthOf = (node: Node | undefined): number => (node ? 1 + depthOf(node.parent) : 0);

/**
 * Where the name of a definition stands. Its line can have the name again, in a decorator, a comment, a parameter or
 * the body, but those lie deeper in the syntax tree, if they are in it at all.
 */
export async function mentionOf(compiled: Compiled, { path, symbol }: Definition): Promise<Mention | undefined> {
  const onLine = mentionsIn(compiled, symbol.name, path).filter(({ line }) => line === symbol.line);
  if (onLine.length < 2) return onLine[0];
  const ranked: { mention: Mention; depth: number }[] = [];
  for (const mention of onLine) {
    const node = await nodeAt(compiled.project, mention);
    if (node) ranked.push({ mention, depth: depthOf(node) });
  }
  return ranked.sort((a, b) => a.depth - b.depth)[0]?.mention;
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
