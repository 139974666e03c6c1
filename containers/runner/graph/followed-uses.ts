// The compiler's search ends at a destructuring, and misses most of what goes through `exports` and `require`. The
// checker does know what each name there means, so the trail is taken up from where the search left it.
import type { Node } from "typescript/ast";
import type { Symbol as Meaning } from "typescript/async";
import { carrierOf, isWholeModule } from "./carriers.ts";
import type { Definition } from "./definitions.ts";
import type { Graph } from "./graph.ts";
import { reachable } from "./links.ts";
import {
  identityOf,
  isDeclaredAt,
  type Mention,
  mentionsAt,
  mentionsIn,
  nodeAt,
  nodeOf,
  withMeanings,
} from "./mentions.ts";
import type { Compiled } from "./program.ts";
import { mayHave } from "./sketch.ts";
import type { Question } from "./uses.ts";

/** A name for the symbol, and whether other files can see it. */
interface Lead {
  word: string;
  mention: Mention;
  isShared: boolean;
}

/** The symbol that an import, a destructured variable or a shorthand property has its value from. */
async function sourceOf({ project }: Compiled, meaning: Meaning): Promise<Meaning | undefined> {
  const [{ SymbolFlags }, ast] = await Promise.all([import("typescript/async"), import("typescript/ast")]);
  const { checker } = project;
  if (meaning.flags & SymbolFlags.Alias) return checker.getAliasedSymbol(meaning);
  const [declaration] = meaning.declarations;
  const kinds = [ast.SyntaxKind.ShorthandPropertyAssignment, ast.SyntaxKind.BindingElement];
  const node = declaration && kinds.includes(declaration.kind) ? await nodeOf(project, declaration) : undefined;
  if (!node || !ast.isBindingElement(node)) return node && checker.getShorthandAssignmentValueSymbol(node);
  const key = node.propertyName ?? node.name;
  if (!key || node.dotDotDotToken || !ast.isObjectBindingPattern(node.parent)) return undefined;
  return checker.getPropertyOfType(await checker.getTypeAtLocation(node.parent), key.getText());
}

/** Where other files `require` this one. */
function requiresOf(compiled: Compiled, graph: Graph, required: string): Mention[] {
  return [...(compiled.importers.get(required) ?? [])].flatMap((path) => {
    const calls = [...(compiled.texts.get(path) ?? "").matchAll(/\brequire\(["']([^"'\n]+)/g)];
    const offsets = calls.filter(([, specifier]) => graph.resolve(specifier ?? "", path).includes(required));
    return mentionsAt(
      compiled,
      path,
      offsets.map(({ index }) => index),
    );
  });
}

/** What is called or looked into hands nothing on, which spares most files the fetching of their syntax tree. */
function isConsumed({ texts }: Compiled, { path, offset }: Mention): boolean {
  const text = texts.get(path) ?? "";
  return (
    /^(?!require\()[\w$]+[(.<]/.test(text.slice(offset, offset + 200)) && !text.startsWith("function ", offset - 9)
  );
}

/** `uses`, and those of every name that the symbol is handed on as. `defined` have meanings. */
export async function followedUses(
  compiled: Compiled,
  { graph, name, definitions }: Question,
  defined: Mention[],
  uses: Mention[],
): Promise<Mention[]> {
  const ast = await import("typescript/ast");
  const placeOf = ({ path, offset }: Mention): string => `${offset} ${path}`;
  const found = new Map(uses.map((use) => [placeOf(use), use]));
  const declared = new Set<string>();
  const candidates = new Map<string, Mention[]>();
  const sources = new Map<Meaning, Promise<Meaning | undefined>>();

  function declare(mentions: Mention[]): void {
    for (const { meaning } of mentions) for (const one of meaning?.declarations ?? []) declared.add(identityOf(one));
  }

  async function isCarried({ meaning }: Mention): Promise<boolean> {
    const seen = new Set<Meaning>();
    for (let next = meaning; next && !seen.has(next); next = await sources.get(next)) {
      if (isDeclaredAt(declared, next)) return true;
      if (!sources.has(next)) sources.set(next, sourceOf(compiled, next));
      seen.add(next);
    }
    return false;
  }

  function candidatesFor({ word, mention, isShared }: Lead): Mention[] {
    const mayHaveWord = mayHave(word);
    return (isShared ? [...reachable(compiled.importers, [mention.path]).keys()] : [mention.path]).flatMap((path) => {
      const key = `${word} ${path}`;
      if (candidates.has(key) || !mayHaveWord(graph.files.get(path)?.sketch ?? "")) return [];
      const mentions = mentionsIn(compiled, word, path);
      candidates.set(key, mentions);
      return mentions;
    });
  }

  async function trailAt(use: Mention): Promise<{ leads: Lead[]; requires: Mention[] }> {
    const named = isConsumed(compiled, use) ? undefined : (use.node ?? (await nodeAt(compiled.project, use)));
    const node: Node | undefined = named?.getText() === "require" ? named.parent : named;
    // The search has followed the imports and exports that it found.
    const isDone = use.node && ast.isImportOrExportSpecifier(use.node.parent);
    const carrier = node && !isDone ? carrierOf(ast, node) : undefined;
    const requires = node && isWholeModule(ast, node) ? requiresOf(compiled, graph, use.path) : [];
    if (!carrier) return { leads: [], requires };
    const [word, isShared] = [carrier.name.getText(), carrier.kind !== "variable"];
    const mentions = mentionsAt(compiled, use.path, [carrier.name.getStart()]);
    return { leads: mentions.map((mention) => ({ word, mention, isShared })), requires };
  }

  declare(defined);
  const mayBeExported = ({ path, symbol }: Definition): boolean => {
    const { code = "", symbols = [] } = graph.files.get(path) ?? {};
    return /\bexports\b/.test(code) && !symbols.some(({ name, kind }) => kind === "class" && name === symbol.owner);
  };
  let leads = definitions.some(mayBeExported)
    ? defined.map((mention) => ({ word: name, mention, isShared: true }))
    : [];
  for (let fresh = [...found.values()]; fresh.length + leads.length > 0; leads = []) {
    const trails = await Promise.all(fresh.map(trailAt));
    leads.push(...trails.flatMap((trail) => trail.leads));
    const starts = leads.map(({ mention }) => mention);
    await withMeanings(compiled, [...starts, ...leads.flatMap(candidatesFor)]);
    declare(starts);

    const open = [...candidates.values()].flat().filter((mention) => !found.has(placeOf(mention)));
    // Inside a comment, the checker can answer for the token that follows.
    const verdicts = await Promise.all(
      open.map(async (mention) => (await isCarried(mention)) && nodeAt(compiled.project, mention)),
    );
    const required = trails.flatMap(({ requires }) => requires).filter((mention) => !found.has(placeOf(mention)));
    fresh = [...open.filter((_, at) => verdicts[at]), ...required];
    for (const use of fresh) found.set(placeOf(use), use);
  }
  return [...found.values()];
}
