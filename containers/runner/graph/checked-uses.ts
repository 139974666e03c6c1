import type { Node } from "typescript/ast";
import type { Symbol as Meaning } from "typescript/async";
import { type Compiled, ROOT } from "./compiler.ts";
import type { Definition } from "./definitions.ts";
import { dependents, type Graph } from "./graph.ts";
import type { Places, Uses } from "./uses.ts";
import { linesAt, offsetsOf } from "./words.ts";

interface Question {
  graph: Graph;
  name: string;
  definitions: Definition[];
  /** Where the name stands in code, in files of any language. */
  named: Places;
}

/** A place where the name stands, and what the checker takes it for, once it has been asked. */
interface Mention {
  path: string;
  line: number;
  offset: number;
  meaning?: Meaning;
}

/** Each definition can cost the compiler one search. */
const MAX_SEARCHES = 20;

function placesOf(found: { path: string; line: number }[]): Places {
  const byPath = Map.groupBy(found, ({ path }) => path);
  return new Map(
    byPath.entries().map(([path, at]) => [path, [...new Set(at.map(({ line }) => line))].sort((a, b) => a - b)]),
  );
}

/** Comments and strings are included, since JSDoc and `object["name"]` refer to things too. */
function mentionsIn({ texts }: Compiled, name: string, path: string): Mention[] {
  const text = texts.get(path) ?? "";
  const offsets = offsetsOf(name, text);
  return linesAt(offsets, text).map((line, at) => ({ path, line, offset: offsets[at] ?? 0 }));
}

async function addMeanings({ project }: Compiled, mentions: Mention[]): Promise<void> {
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
}

/** Whether the name at this place of `text` gets another there: `a as b`, `export default a`, `exports.b = a`. */
function isRenamed(text: string, from: number, to: number): boolean {
  const [before, after] = [text.slice(Math.max(0, from - 200), from), text.slice(to, to + 200)];
  const other = /^\s*as\s+([^\s,}]+)/.exec(after)?.[1];
  if (other && other !== text.slice(from, to)) return true;
  if (/\b(default\b|(export|import +[\w$]+) *=)[\w$.\s*]*$/.test(before)) return true;
  const isHandedOn = /^\s*:/.test(after) || (/[=:][\w$.\s"'()/-]*$/.test(before) && !/^\s*[(.<[]/.test(after));
  return isHandedOn && /\bexports\b|\brequire\(/.test(text);
}

/**
 * The mentions that mean what `defined` does, if no use of it can go by another name or through a property. Then these
 * are all its uses, at a fraction of the cost of a search, which first goes over every import of the program.
 */
async function plainUses(
  { project, texts }: Compiled,
  { name, named }: Question,
  defined: Mention[],
  mentions: Mention[],
): Promise<Mention[] | undefined> {
  const { SymbolFlags } = await import("typescript/async");
  const origins = new Map<Meaning | undefined, Promise<Meaning | undefined>>();
  for (const { meaning } of mentions) {
    if (origins.has(meaning)) continue;
    const isAlias = meaning && meaning.flags & SymbolFlags.Alias;
    origins.set(meaning, isAlias ? project.checker.getAliasedSymbol(meaning) : Promise.resolve(meaning));
  }
  const meant = await Promise.all(mentions.map(({ meaning }) => origins.get(meaning)));
  const wanted = new Set(defined.map((mention) => meant[mentions.indexOf(mention)]));
  // A member is also used through what it overrides or resembles, and a property or variable may hold a namesake.
  const isUnclear = (origin: Meaning | undefined): boolean => {
    if (!origin) return wanted.has(origin);
    const isVariable = origin.flags & SymbolFlags.Variable && (!wanted.has(origin) || origin.flags & SymbolFlags.Type);
    return Boolean(isVariable || origin.flags & SymbolFlags.ClassMember);
  };
  if (name === "constructor" || meant.some(isUnclear)) return undefined;

  const uses = mentions.filter((_, at) => wanted.has(meant[at]));
  // Inside a comment, the checker can answer for the token that follows.
  const isPlain = ({ path, line, offset }: Mention): boolean =>
    Boolean(named.get(path)?.includes(line)) && !isRenamed(texts.get(path) ?? "", offset, offset + name.length);
  return uses.every(isPlain) ? uses : undefined;
}

/** The compiler's own search, which follows other names, inheritance and the shapes of objects. */
async function searchedUses({ project, texts }: Compiled, name: string, defined: Mention[]): Promise<Places> {
  const ast = await import("typescript/ast");
  const starts = new Set<Node>();
  for (const { path, offset } of defined) {
    const source = await project.program.getSourceFile(`${ROOT}/${path}`);
    const node = source && ast.getTouchingPropertyName(source, offset);
    // A keyword is no node that the compiler knows.
    if (node) starts.add(node.kind === ast.SyntaxKind.ConstructorKeyword ? node.parent : node);
  }

  /** The property that hands `node` on, as in `{ parse: parse }` or `exports.parse = parse`. Its uses count too. */
  function handedOnAs(node: Node): Node | undefined {
    const { parent } = node;
    if (ast.isShorthandPropertyAssignment(parent)) return node;
    if (ast.isPropertyAssignment(parent) && parent.initializer === node) return parent.name;
    const assigned =
      ast.isBinaryExpression(parent) &&
      parent.right === node &&
      parent.operatorToken.kind === ast.SyntaxKind.EqualsToken;
    return assigned && ast.isPropertyAccessExpression(parent.left) ? parent.left.name : undefined;
  }

  const found: { path: string; offset: number }[] = [];
  for (const start of starts) {
    const groups = await project.languageService.getReferencedSymbolsForNode(start, start.getStart());
    // A keyword among them, such as `constructor` itself, has no index and cannot be looked up.
    const handles = groups.flatMap(({ references }) => references).filter(({ index }) => index > 0);
    // A handle fetches its whole file unless that has already arrived, so each file is fetched once, first.
    const paths = new Set(handles.map(({ path }) => path));
    await Promise.all([...paths].map((path) => project.program.getSourceFileByPath(path)));
    for (const node of await Promise.all(handles.map((handle) => handle.resolve(project)))) {
      const path = node?.getSourceFile().fileName.slice(ROOT.length + 1) ?? "";
      if (!node || !texts.has(path)) continue;
      found.push({ path, offset: node.getStart() });
      const property = handedOnAs(node);
      if (property?.getText() === name && starts.size < MAX_SEARCHES) starts.add(property);
    }
  }
  return placesOf(
    [...Map.groupBy(found, ({ path }) => path)].flatMap(([path, at]) => {
      const offsets = at.map(({ offset }) => offset).sort((a, b) => a - b);
      return linesAt(offsets, texts.get(path) ?? "").map((line) => ({ path, line }));
    }),
  );
}

/** Whether it stands as in `value.name`, the one way to use a member that leaves the checker without a meaning. */
function isAccess({ texts }: Compiled, { path, offset }: Mention): boolean {
  return /(?<!\.\.)\.\s*$/.test(texts.get(path)?.slice(Math.max(0, offset - 40), offset) ?? "");
}

/** Undefined when there are too many definitions, or one that the compiler does not have. */
export async function checkedUses(compiled: Compiled, question: Question): Promise<Uses | undefined> {
  const { graph, name, definitions, named } = question;
  if (definitions.length > MAX_SEARCHES) return undefined;
  const paths = definitions.map(({ path }) => path);
  const areMembers = definitions.every(({ symbol }) => symbol.kind === "method" || symbol.kind === "field");
  // Members always need the search, so the checker is asked only about what that cannot find.
  const reach = dependents(graph, areMembers ? [] : paths);
  const mentions = [...new Set([...named.keys(), ...reach.keys()])].flatMap((path) => mentionsIn(compiled, name, path));
  const defined = definitions.flatMap(
    ({ path, symbol }) => mentions.find((mention) => mention.path === path && mention.line === symbol.line) ?? [],
  );
  if (defined.length < definitions.length) return undefined;

  const inCode = mentions.filter(({ path, line }) => named.get(path)?.includes(line));
  const candidates = areMembers ? inCode.filter((mention) => isAccess(compiled, mention)) : inCode;
  await addMeanings(compiled, areMembers ? candidates : mentions);
  const near = mentions.filter(({ path, meaning }) => reach.has(path) || defined.some((at) => at.meaning === meaning));
  const plain = areMembers ? undefined : await plainUses(compiled, question, defined, near);
  const exact = plain ? placesOf(plain) : await searchedUses(compiled, name, defined);
  // On an untyped value the checker can neither confirm a use nor rule it out.
  const untyped = candidates.filter(({ path, line, meaning }) => !meaning && !exact.get(path)?.includes(line));
  return {
    exact,
    byName: new Map([...placesOf(untyped), ...named.entries().filter(([path]) => !compiled.texts.has(path))]),
  };
}
