const COMMON = new Set(
  `a about add added adds after all also an and are as at be because been before but by can could did do does for from
  had has have here how i if in instead into is it its js just make may more must need needs never new no not now of on one only
  or our please py should so src than that the their them then there these they this to too ts use used uses using was way
  we were what when where which while who why will with would written you your`.split(/\s+/),
);

/** Enough of any text to tell what it is about. */
const READ_CHARS = 2000;

/** The words that carry meaning, in order, with `camelCase` taken apart. */
export const wordsOf = (text: string): string[] =>
  (
    text
      .slice(0, READ_CHARS)
      .normalize("NFC")
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  ).filter((word) => !COMMON.has(word));

/** Makes "stores", "stored" and "storing" one word. */
const stem = (word: string): string => word.replace(/(?<=.{3})(?:ing|ed|es|(?<!s)s|e)$/, "");

export const stemsOf = (text: string): Set<string> => new Set(wordsOf(text).map(stem));

/** From 0 to 1: the share of their words that two texts have in common. */
export function similarity(a: string, b: string): number {
  const [first, second] = [stemsOf(a), stemsOf(b)];
  const all = first.union(second).size;
  return all ? first.intersection(second).size / all : Number(a.trim() === b.trim());
}

/** Each pair of neighbouring words, in either order, so that two wordings of one point tend to share one. */
export function phrasesOf(text: string): string[] {
  const stems = wordsOf(text).map(stem);
  return stems.length < 2 ? stems : stems.slice(1).map((word, index) => [stems[index], word].sort().join(" "));
}

const PATH = /[\w@.-]+(?:\/[\w@.-]*\w)+|\b[\w-]{2,}\.[a-z]{1,5}\b/g;

export const pathsIn = (text: string): string[] => [...new Set(text.slice(0, READ_CHARS).match(PATH))];

/** A path as people type or paste it. */
export const tidyPath = (path: string): string =>
  path
    .normalize("NFC")
    .replaceAll("\\", "/")
    .replace(/^\.?\/|\/$|(:\d+)+$/g, "");
