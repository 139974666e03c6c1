/** Something to look for. `source` is a regex that means the same to ripgrep and to JavaScript. */
export interface Term {
  source: string;
  pattern: RegExp;
  weight: number;
  /** Set when the request wrote it as code. */
  identifier?: string;
  /** Set for two words in a row: matches a name that is made of just these. */
  wholeName?: RegExp;
}

/** What the lines to show are chosen by. */
export interface Focus {
  weights: Map<Term, number>;
  /** The classes and types of the repository that the request names exactly. */
  subjects: Term[];
  budget: number;
}

export interface Request {
  terms: Term[];
  /** Words that look like paths or file names. */
  files: string[];
  /** Whether it adds to the interface. */
  adds: boolean;
  /** What the request calls for besides code. `implied`: it adds to the interface but does not say so. */
  wants: { tests: boolean; types?: "asked" | "implied"; docs?: "asked" | "implied"; dependencies: boolean };
}

const MAX_WORDS = 40;
const MAX_IDENTIFIERS = 24;

const FILLER = new Set(
  `a about add after again all also always an and any anything are as at be because been before being both bug but by can
  cannot change could currently do does doesn don each either else every everything example fix for from get give given has
  have how if in inside instead into is isn it its just let like make may more most must need new no not nothing now of on
  once one only or other our out over please same set should so some something still such support than that the their them
  then there these they this those through to too two under until up update us use used using want was way we were what when
  where whether which while who why will with without work would you your readme doc docs documentation test tests
  true false function const return feat chore refactor correct correctly previously actually fixed fixes issue`.split(
    /\s+/,
  ),
);

/** Crude on purpose: a stem is matched as the start of a word, so it only has to be short enough. */
function stem(word: string): string {
  if (/..[^aeiou](y|ies|ied)$/.test(word)) return word.replace(/(y|ies|ied)$/, "[yi]");
  const cut = word.replace(/(ing|ions?|ed|es|(?<!s)s|e)$/, "").replace(/([bdgmnprt])\1$/, "$1");
  return cut.length >= 4 ? cut : word.replace(/(?<=\w{3})(?<!s)s$/, "");
}

const wordsIn = (text: string): string[] =>
  text
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .match(/\p{L}[\p{L}\d]*/gu) ?? [];

function term(source: string, weight: number, identifier?: string): Term {
  return { source, pattern: new RegExp(source, "gu"), weight, identifier };
}

/** A word wherever one can start: in prose, in snake_case or in camelCase. A short one must also end there. */
function wordTerm(word: string, weight: number): Term {
  const capital = word.replace(/^./u, (letter) => letter.toUpperCase());
  if (word.length > 3) return term(`(?i:${word})`, weight);
  return term(`(?:(?:\\b|_)(?i:${word})|${capital}|${word.toUpperCase()})s?(?:\\b|_|[A-Z])`, weight);
}

const isTelling = (word: string): boolean => word.length > 1 && word.length < 40 && !FILLER.has(word);

function identifiersIn(query: string): string[] {
  const quoted = [...query.matchAll(/`([^`\n]+)`/g)].flatMap(([, code]) => code?.match(/[A-Za-z_]\w*(?:-\w+)*/g) ?? []);
  const shaped =
    query.match(
      /\b[A-Za-z_]\w*(?=\()|\b[A-Za-z]\w*?(?:[a-z\d][A-Z]|_[A-Za-z\d])\w*|(?<=--)[a-z][\w-]+|\b[A-Za-z]+(?:-\w+){2,}/g,
    ) ?? [];
  // LRUCache, __missing__, "the Parser class" and "the cached decorator".
  const others =
    query.match(
      /\b[A-Z]{2,}[a-z]{2}\w*|\b_+[A-Za-z]\w*|(?<=\b[Tt]he )\w+(?= (?:class|struct|trait|interface|function|method|decorator)\b)/g,
    ) ?? [];
  const members = query.match(/(?<=[a-z]{2}\.|::)[A-Za-z_]\w{3,}|\b[A-Z][a-z]\w+(?=\.\w|::)/g) ?? [];
  return [
    ...new Set([...quoted, ...shaped, ...members, ...others.filter((name) => !FILLER.has(name.toLowerCase()))]),
  ].filter((name) => name.length > 1 && name.length < 80);
}

function termsOf(query: string): Term[] {
  const identifiers = identifiersIn(query).slice(0, MAX_IDENTIFIERS);
  const counts = Map.groupBy(wordsIn(query).filter(isTelling), stem);
  const words = [...counts].slice(0, MAX_WORDS).map(([word, { length }]) => wordTerm(word, 1 + Math.log(length) / 2));
  // "key generator" is how a person says `keyGenerator`.
  const pairs = query.split(/[^\p{L}\d\s-]/u).flatMap((phrase) =>
    wordsIn(phrase).flatMap((word, at, all) => {
      const next = all[at + 1] ?? "";
      return isTelling(word) && isTelling(next) ? `(?i:${word}[_/-]?${stem(next)})` : [];
    }),
  );
  return [
    ...identifiers.map((name) => term(`\\b${name}\\b`, 2.5, name)),
    ...[...new Set(pairs)]
      .slice(0, MAX_WORDS)
      .map((source) => ({ ...term(source, 1.5), wholeName: new RegExp(`^_*${source}[a-z]{0,3}$`, "u") })),
    ...words,
  ];
}

export function readRequest(query: string): Request {
  const isQuestion = /^\s*(how|what|why|where|which|when|who|does|is|are)\b[\s\S]*\?\s*$/i.test(query);
  const adds = !isQuestion && /\b(add|new|export|expose|introduce|rename|accept|deprecate)\b/i.test(query);
  const need = (asked: RegExp): "asked" | "implied" | undefined =>
    asked.test(query) ? "asked" : adds ? "implied" : undefined;
  return {
    terms: termsOf(query),
    files: query
      .split(/[\s`'"(),:;]+/)
      .map((word) => word.replace(/^\.\/|\.+$/g, ""))
      .filter((word) => /\w[./]\w/.test(word)),
    adds,
    wants: {
      tests: !isQuestion || /\btest/i.test(query),
      types: need(/\b(types|typings?|type (definitions?|declarations?|stubs?)|typescript)\b|\.d\.ts|\.pyi/i),
      docs: need(/\b(readme|docs?|document(ation|ed)?)\b/i),
      dependencies: /\b(packages?|dependenc(y|ies)|librar(y|ies)|crates?|upgrade|bump|install|CVE)\b/i.test(query),
    },
  };
}

export const countIn = (text: string, { pattern }: Term): number => text.match(pattern)?.length ?? 0;

/** How much it says that something holds a term which `holders` of `total` hold. */
export const rarity = (holders: number, total: number): number =>
  Math.log(1 + (total - holders + 0.5) / (holders + 0.5));

/** BM25's curve: repeats count for less and less, and for less in a long text. */
export const saturated = (count: number, relativeLength: number): number =>
  (count * 2.2) / (count + 1.2 * (0.35 + 0.65 * relativeLength));
