import type { Node } from "typescript/ast";
import type { NodeHandle, Project, ReferencedSymbolEntry } from "typescript/async";
import { carrierOf } from "./carriers.ts";
import {
  identityOf,
  inCode,
  isDeclaredAt,
  type Mention,
  mentionsAt,
  mentionsIn,
  nodeAt,
  nodeOf,
  withMeanings,
} from "./mentions.ts";
import { type Compiled, ROOT } from "./program.ts";
import type { Question } from "./uses.ts";

/** Each definition can cost the compiler one search. */
export const MAX_SEARCHES = 20;

/** What a search found in each file of the tree, once each. */
function hitsOf({ texts }: Compiled, groups: ReferencedSymbolEntry[]): [string, NodeHandle[]][] {
  // A keyword among them, such as `constructor` itself, has no index and cannot be looked up.
  const handles = groups.flatMap(({ references }) => references).filter(({ index }) => index > 0);
  const distinct = new Map(handles.map((handle) => [identityOf(handle), handle])).values();
  return [...Map.groupBy(distinct, ({ path }) => path.slice(ROOT.length + 1))].filter(([path]) => texts.has(path));
}

/** The mentions that the checker takes for a member with one of these declarations. */
async function takenForMembers(compiled: Compiled, mentions: Mention[], declared: Set<string>): Promise<Mention[]> {
  const { SymbolFlags } = await import("typescript/async");
  return (await withMeanings(compiled, mentions)).filter(
    ({ meaning }) => meaning && meaning.flags & SymbolFlags.ClassMember && isDeclaredAt(declared, meaning),
  );
}

/** One search serves all overloads. A type and a value of one name also share a meaning, but need a search each. */
async function withoutOverloads(defined: Mention[]): Promise<Iterable<Mention>> {
  const { SymbolFlags } = await import("typescript/async");
  const isValue = ({ meaning }: Mention): unknown =>
    meaning && !(meaning.flags & (SymbolFlags.Type | SymbolFlags.Namespace));
  return new Map(defined.map((mention) => [isValue(mention) ? mention.meaning : mention, mention])).values();
}

async function searchIn(
  project: Project,
  compiled: Compiled,
  { name, named }: Question,
  defined: Mention[],
): Promise<Mention[]> {
  const ast = await import("typescript/ast");
  const starts = new Set<Node>();
  for (const mention of await withoutOverloads(defined)) {
    const node = await nodeAt(project, mention);
    if (node) starts.add(node);
  }

  /** A hit has no position until its file's whole syntax tree is fetched, which costs more than the search. */
  async function locate(path: string, hits: NodeHandle[], declared: Set<string>): Promise<Mention[]> {
    const members = await takenForMembers(
      compiled,
      inCode(mentionsIn(compiled, name, path), (await named).all),
      declared,
    );
    if (members.length === hits.length) return members;

    const nodes = (await Promise.all(hits.map((hit) => nodeOf(project, hit)))).flatMap((node) => node ?? []);
    nodes.sort((a, b) => a.pos - b.pos);
    // A property that hands it on, as in `{ parse }`, may be used through an interface that its object implements.
    for (const carrier of nodes.map((node) => carrierOf(ast, node))) {
      const isProperty = carrier?.kind === "property" && carrier.name.getText() === name;
      if (isProperty && starts.size < MAX_SEARCHES) starts.add(carrier.name);
    }
    const offsets = nodes.map((node) => node.getStart());
    return mentionsAt(compiled, path, offsets).map((mention, at) => ({ ...mention, node: nodes[at] }));
  }

  const found: Mention[][] = [];
  for (const start of starts) {
    const groups = await project.languageService.getReferencedSymbolsForNode(start, start.getStart());
    const declared = new Set(groups.flatMap(({ symbol }) => symbol?.declarations ?? []).map(identityOf));
    found.push(...(await Promise.all(hitsOf(compiled, groups).map(([path, hits]) => locate(path, hits, declared)))));
  }
  return found.flat();
}

/** The compiler's own search, which follows other names, inheritance and objects' shapes. `defined` have meanings. */
export async function searchedUses(compiled: Compiled, question: Question, defined: Mention[]): Promise<Mention[]> {
  const island = await compiled.islandOf(defined.map(({ path }) => path));
  const found = island && (await searchIn(island.project, compiled, question, defined));
  // What others can see too, such as an interface that the member implements, can be used anywhere.
  if (found?.every(({ path }) => island?.hidden.has(path))) return found;
  return searchIn(compiled.project, compiled, question, defined);
}
