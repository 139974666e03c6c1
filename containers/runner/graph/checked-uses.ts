import { type Definition, symbolsWhere } from "./definitions.ts";
import { followedUses } from "./followed-uses.ts";
import { packageNameIn } from "./imports/javascript.ts";
import { reachable } from "./links.ts";
import { inCode, type Mention, mentionOf, mentionsIn, placesOf, withMeanings } from "./mentions.ts";
import { originsOf, plainUses } from "./plain-uses.ts";
import type { Compiled } from "./program.ts";
import { MAX_SEARCHES, searchedUses } from "./searched-uses.ts";
import type { Question, Uses } from "./uses.ts";
import { isAccess } from "./words.ts";

interface Answer {
  uses: Mention[];
  /** Mentions in code that the checker can neither confirm nor rule out. */
  untyped: Mention[];
}

/** Those without a meaning, and the variables that a pattern takes from a value without a type. */
async function untypedAmong({ project, texts }: Compiled, mentions: Mention[]): Promise<Mention[]> {
  const { SymbolFlags, TypeFlags } = await import("typescript/async");
  const taken = mentions.flatMap(({ path, offset, meaning }) => {
    const text = texts.get(path) ?? "";
    return meaning && meaning.flags & SymbolFlags.Variable && text[offset - 1] !== "." && isAccess(offset, text)
      ? meaning
      : [];
  });
  const types = taken.length > 0 ? await project.checker.getTypeOfSymbol(taken) : [];
  const untyped = new Set(taken.filter((_, at) => (types[at]?.flags ?? 0) & TypeFlags.Any));
  return mentions.filter(({ meaning }) => !meaning || untyped.has(meaning));
}

/**
 * A member always needs the search, so meanwhile the checker is asked only about what that cannot find: the name
 * as it is taken from a value without a type.
 */
async function ofMember(compiled: Compiled, question: Question, defined: Mention[]): Promise<Answer> {
  const asked = question.named.then(async ({ accesses }) => {
    const mentions = [...accesses.keys()].flatMap((path) => mentionsIn(compiled, question.name, path));
    const candidates = mentions.filter(({ path, offset }) => isAccess(offset, compiled.texts.get(path) ?? ""));
    return untypedAmong(compiled, await withMeanings(compiled, inCode(candidates, accesses)));
  });
  const [found, untyped] = await Promise.all([searchedUses(compiled, question, defined), asked]);
  // What becomes of a field's value is no use of the field.
  const isData = question.definitions.every(({ symbol }) => symbol.kind === "field");
  const uses = isData ? found : await followedUses(compiled, question, defined, found);
  return { uses, untyped };
}

/** Whether the import that begins at or after this mention names a file of the tree, and no dependency. */
function isOwnImport({ texts }: Compiled, { graph }: Question, { path, offset }: Mention): boolean {
  const specifier = /(?:\bfrom\s*|\brequire\()["']([^"'\n]+)/.exec(texts.get(path)?.slice(offset) ?? "")?.[1] ?? "";
  const manifest = `${packageNameIn(specifier)}/package.json`;
  return specifier.startsWith(".") || [specifier, manifest].some((name) => graph.resolve(name, path).length > 0);
}

async function ofOther(compiled: Compiled, question: Question, defined: Mention[]): Promise<Answer> {
  const reach = reachable(compiled.importers, placesOf(defined).keys());
  const named = (await question.named).all;
  const paths = [...new Set([...named.keys(), ...reach.keys()])];
  const mentions = paths.flatMap((path) => mentionsIn(compiled, question.name, path));
  await withMeanings(compiled, mentions);
  const isDeclared = defined.some(({ path }) => compiled.texts.get(path)?.includes("declare module"));
  const isNear = ({ path, meaning }: Mention): boolean =>
    isDeclared || reach.has(path) || defined.some((at) => at.meaning === meaning);
  const origins = await originsOf(compiled, [...defined, ...mentions]);
  const near = new Map(origins.entries().filter(([mention]) => isNear(mention)));
  const uses =
    (await plainUses(compiled, { name: question.name, named }, defined, near)) ??
    (await followedUses(compiled, question, defined, await searchedUses(compiled, question, defined)));

  // Imported from a module whose exports the checker cannot tell: a loop makes them, or a build that has not run.
  const lost = Map.groupBy(
    mentions.filter((mention) => origins.get(mention)?.declarations.length === 0),
    ({ meaning }) => meaning,
  );
  const own = [...lost.values()].filter(([first]) => first && isOwnImport(compiled, question, first));
  return { uses, untyped: inCode([...(await untypedAmong(compiled, mentions)), ...own.flat()], named) };
}

/** The search for a constructor finds `super()` and `new this()`, but follows its class only through ES imports. */
async function ofConstructor(compiled: Compiled, question: Question, defined: Mention[]): Promise<Answer | undefined> {
  const definitions = question.definitions.flatMap(({ path, symbol: { owner, line } }) =>
    symbolsWhere(question.graph, ({ name, start, end }) => name === owner && start <= line && line <= end, path),
  );
  const [found, ofClass] = await Promise.all([
    searchedUses(compiled, question, defined),
    answerTo(compiled, {
      ...question,
      definitions: [...new Map(definitions.map((one) => [one.symbol, one])).values()],
    }),
  ]);
  const constructs = ({ path, offset }: Mention): boolean =>
    /\b(new|extends)\s+\(?[\w$.]*$/.test(compiled.texts.get(path)?.slice(Math.max(0, offset - 100), offset) ?? "");
  return (
    ofClass && { uses: [...found, ...ofClass.uses.filter(constructs)], untyped: ofClass.untyped.filter(constructs) }
  );
}

const isMember = ({ symbol }: Definition): boolean => symbol.kind === "method" || symbol.kind === "field";

async function answerTo(compiled: Compiled, question: Question): Promise<Answer | undefined> {
  const { name, definitions } = question;
  if (definitions.length > MAX_SEARCHES) return undefined;
  const found = await Promise.all(definitions.map((definition) => mentionOf(compiled, definition)));
  const defined = found.filter((mention) => mention !== undefined);
  if (defined.length < definitions.length) return undefined;
  await withMeanings(compiled, defined);
  if (definitions.some(({ symbol }) => symbol.name !== name && symbol.name === "constructor"))
    return ofConstructor(compiled, question, defined);
  return (definitions.every(isMember) ? ofMember : ofOther)(compiled, question, defined);
}

/** Undefined when there are too many definitions, or one that the compiler does not have. */
export async function checkedUses(compiled: Compiled, question: Question): Promise<Uses | undefined> {
  const answer = await answerTo(compiled, question);
  if (!answer) return undefined;
  const exact = placesOf(answer.uses);
  const untyped = answer.untyped.filter(({ path, line }) => !exact.get(path)?.includes(line));
  const unread = (await question.named).all.entries().filter(([path]) => !compiled.texts.has(path));
  return { exact, byName: new Map([...placesOf(untyped), ...unread]) };
}
