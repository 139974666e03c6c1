import type { Symbol as Meaning } from "typescript/async";
import type { Mention } from "./mentions.ts";
import type { Compiled } from "./program.ts";
import type { Places } from "./uses.ts";

/** What each mention means in the end, past every import. */
export async function originsOf(
  { project }: Compiled,
  mentions: Mention[],
): Promise<Map<Mention, Meaning | undefined>> {
  const { SymbolFlags } = await import("typescript/async");
  const aliases = new Set(
    mentions.flatMap(({ meaning }) => (meaning && meaning.flags & SymbolFlags.Alias ? meaning : [])),
  );
  const targets = new Map<Meaning | undefined, Meaning>(
    await Promise.all(
      [...aliases].map(async (alias) => [alias, await project.checker.getAliasedSymbol(alias)] as const),
    ),
  );
  return new Map(mentions.map((mention) => [mention, targets.get(mention.meaning) ?? mention.meaning]));
}

/** Whether the name at this place of `text` gets another there: `a as b`, `export default a`, `exports.b = a`. */
function isRenamed(text: string, from: number, to: number): boolean {
  const [before, after] = [text.slice(Math.max(0, from - 200), from), text.slice(to, to + 200)];
  const other = /^\s*as\s+([^\s,}]+)/.exec(after)?.[1];
  if (other && other !== text.slice(from, to)) return true;
  if (/\b(default\b|(exports?|import +[\w$]+) *=)[\w$.\s*]*$/.test(before)) return true;
  if (/^\s*:/.test(after) && /[{,]\s*$/.test(before)) return true;
  return /[=:][\w$.\s"'()/-]*$/.test(before) && !/^\s*[(.<[]/.test(after) && /\bexports\b|\brequire\(/.test(text);
}

/**
 * The mentions that mean what `defined` does, if no use of it can go by another name or through a property. Then these
 * are all its uses, at a fraction of the cost of a search, which first goes over every import of the program.
 */
export async function plainUses(
  { texts }: Compiled,
  { name, named }: { name: string; named: Places },
  defined: Mention[],
  origins: Map<Mention, Meaning | undefined>,
): Promise<Mention[] | undefined> {
  const { SymbolFlags } = await import("typescript/async");
  const wanted = new Set(defined.map((mention) => origins.get(mention)));
  // A member is also used through what it overrides or resembles, and a property or variable may hold a namesake.
  const isUnclear = (origin: Meaning | undefined): boolean => {
    if (!origin) return wanted.has(origin);
    const isVariable = origin.flags & SymbolFlags.Variable && (!wanted.has(origin) || origin.flags & SymbolFlags.Type);
    return Boolean(isVariable || origin.flags & SymbolFlags.ClassMember);
  };
  if (name === "constructor" || origins.values().some(isUnclear)) return undefined;

  const uses = [...origins.keys().filter((mention) => wanted.has(origins.get(mention)))];
  // Inside a comment, the checker can answer for the token that follows.
  const isPlain = ({ path, line, offset }: Mention): boolean =>
    Boolean(named.get(path)?.includes(line)) && !isRenamed(texts.get(path) ?? "", offset, offset + name.length);
  return uses.every(isPlain) ? uses : undefined;
}
