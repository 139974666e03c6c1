import type { Symbol as Meaning } from "typescript/async";
import type { Definition } from "./definitions.ts";
import { reachable } from "./links.ts";
import { inCode, type Mention, mentionOf, mentionsIn, placesOf, withMeanings } from "./mentions.ts";
import type { Compiled } from "./program.ts";
import { MAX_SEARCHES, searchedUses } from "./searched-uses.ts";
import type { Naming, Places, Uses } from "./uses.ts";
import { isAccess } from "./words.ts";

interface Question {
  name: string;
  definitions: Definition[];
  named: Promise<Naming>;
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
  { name, named }: { name: string; named: Places },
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
  const wanted = new Set(await Promise.all(defined.map(({ meaning }) => origins.get(meaning))));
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

/** The uses, and the mentions in code for which the checker's word is needed to rule them out. */
type Answer = [uses: Mention[], asked: Mention[]];

/**
 * A member always needs the search, so meanwhile the checker is asked only about what that cannot find: `value.name`
 * is the one way to use a member that leaves it without a meaning.
 */
function ofMember(compiled: Compiled, question: Question, defined: Mention[]): Promise<Answer> {
  const asked = question.named.then(({ accesses }) => {
    const mentions = [...accesses.keys()].flatMap((path) => mentionsIn(compiled, question.name, path));
    const candidates = mentions.filter(({ path, offset }) => isAccess(offset, compiled.texts.get(path) ?? ""));
    return withMeanings(compiled, inCode(candidates, accesses));
  });
  return Promise.all([searchedUses(compiled, question, defined), asked]);
}

async function ofOther(compiled: Compiled, question: Question, defined: Mention[]): Promise<Answer> {
  const reach = reachable(compiled.importers, placesOf(defined).keys());
  const named = (await question.named).all;
  const paths = [...new Set([...named.keys(), ...reach.keys()])];
  const mentions = paths.flatMap((path) => mentionsIn(compiled, question.name, path));
  await withMeanings(compiled, mentions);
  const near = mentions.filter(({ path, meaning }) => reach.has(path) || defined.some((at) => at.meaning === meaning));
  const plain = await plainUses(compiled, { name: question.name, named }, defined, near);
  return [plain ?? (await searchedUses(compiled, question, defined)), inCode(mentions, named)];
}

/** Undefined when there are too many definitions, or one that the compiler does not have. */
export async function checkedUses(compiled: Compiled, question: Question): Promise<Uses | undefined> {
  const { definitions } = question;
  if (definitions.length > MAX_SEARCHES) return undefined;
  const found = await Promise.all(definitions.map((definition) => mentionOf(compiled, definition)));
  const defined = found.filter((mention) => mention !== undefined);
  if (defined.length < definitions.length) return undefined;
  await withMeanings(compiled, defined);

  const areMembers = definitions.every(({ symbol }) => symbol.kind === "method" || symbol.kind === "field");
  const [uses, asked] = await (areMembers ? ofMember : ofOther)(compiled, question, defined);
  const exact = placesOf(uses);
  // On an untyped value the checker can neither confirm a use nor rule it out.
  const untyped = asked.filter(({ path, line, meaning }) => !meaning && !exact.get(path)?.includes(line));
  const unread = (await question.named).all.entries().filter(([path]) => !compiled.texts.has(path));
  return { exact, byName: new Map([...placesOf(untyped), ...unread]) };
}
