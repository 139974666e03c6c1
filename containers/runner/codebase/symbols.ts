import { AgentikasError } from "#core/errors.ts";
import { type Definition, definitionsOf, isVerbatim, splitName, symbolsWhere } from "../graph/definitions.ts";
import { graphOf, qualified } from "../graph/graph.ts";
import { languageIn } from "../graph/languages.ts";
import { factsOfFew } from "../graph/store.ts";
import { excerpt } from "./files.ts";
import { ANSWER_CHARS, fitting, listing } from "./listing.ts";
import { fileAt, readLines, type Tree } from "./tree.ts";

export const located = ({ path, symbol }: Definition): string =>
  `${path}:${symbol.start}-${symbol.end} ${symbol.kind} ${qualified(symbol)}`;

export async function outline(tree: Tree, { path }: { path: string }): Promise<string> {
  const entry = fileAt(tree, path);
  if (!languageIn(entry.path)) throw new AgentikasError("unknown-language", `${path} has no outline. Use read_file.`);
  const [lines, facts] = await Promise.all([readLines(tree, entry), factsOfFew(tree, [entry])]);
  const { symbols = [], code } = facts.get(entry.path) ?? {};
  if (!code) return `[${entry.path} is minified or too large to outline. Use search.]`;
  const open: number[] = [];
  const firsts = symbols.filter(({ line }, at) => line !== symbols[at - 1]?.line);
  const rows = firsts.map(({ start, line, end }) => {
    while ((open.at(-1) ?? Infinity) < end) open.pop();
    const signature = (lines[line - 1] ?? "")
      .trim()
      .replace(/\s*[{:]$/, "")
      .slice(0, 120);
    return `${" ".repeat(open.push(end) - 1)}${start}-${end} ${signature}`;
  });
  return `[${entry.path}: ${lines.length} lines; exact, from its syntax]\n${listing(rows, "Use find_symbol.")}`;
}

/** A line to say so, when `Owner.name` was asked for and only others have the name. One of them may be inherited. */
export function ofOthers(written: string, definitions: Definition[]): string[] {
  const { name, owner } = splitName(written);
  const isOthers = ({ symbol }: Definition): boolean =>
    symbol.owner !== undefined && symbol.owner !== owner && !isVerbatim(written.trim(), symbol);
  if (!owner || definitions.length === 0 || !definitions.every(isOthers)) return [];
  const names = [...new Set(definitions.map(({ symbol }) => qualified(symbol)))];
  return [`[${owner} defines no ${name} of its own. This is about ${names.slice(0, 5).join(", ")} instead.]`];
}

export async function findSymbol(tree: Tree, { name }: { name: string }): Promise<string> {
  const graph = await graphOf(tree);
  const remedy = "Give more of the name, such as Class.method.";
  const exact = definitionsOf(graph, name);
  if (exact.length > 0)
    return [...ofOthers(name, exact), "[Definitions, matched by name]", listing(exact.map(located), remedy)].join("\n");
  const part = splitName(name).name.toLowerCase();
  const similar = symbolsWhere(graph, (symbol) => symbol.kind !== "impl" && symbol.name.toLowerCase().includes(part));
  if (similar.length === 0) return `No definition is named ${name}. It may come from a dependency; try search.`;
  return `[None is named ${name}. Matched by part of the name:]\n${listing(similar.map(located), remedy, 2000)}`;
}

/** Overloads and a declaration beside its code are read together; more than this is a choice for the asker. */
const MAX_READ = 3;

export async function readSymbol(tree: Tree, { name, path }: { name: string; path?: string }): Promise<string> {
  const definitions = definitionsOf(await graphOf(tree), name, path);
  if (definitions.length === 0)
    return `${path ? `${path} does not define ${name}.\n` : ""}${await findSymbol(tree, { name })}`;
  const bodies = await Promise.all(
    definitions.slice(0, MAX_READ).map(async ({ path, symbol }) => {
      const lines = await readLines(tree, fileAt(tree, path));
      return excerpt(path, lines, symbol.start, Math.min(symbol.end, lines.length));
    }),
  );
  const shown = [bodies[0], ...fitting(bodies, ANSWER_CHARS / 2).slice(1)];
  const others = listing(definitions.slice(shown.length).map(located), "Give a path.", 600);
  const rest = others ? ["[Also defined at]", others] : [];
  return [...ofOthers(name, definitions), "[Matched by name]", ...shown, ...rest].join("\n");
}
