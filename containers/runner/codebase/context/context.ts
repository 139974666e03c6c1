import { basename, dirname } from "node:path/posix";
import { LIMITS } from "#core/limits.ts";
import { ancestors } from "../../graph/imports/layout.ts";
import { cleanPath, type Tree } from "../tree.ts";
import {
  allThatFit,
  bySubject,
  type Choice,
  chooseSources,
  chooseTests,
  companions,
  defines,
  open,
  subjectsIn,
} from "./choose.ts";
import { BYTES_PER_TOKEN, grant, tokensIn, type Wish, whole } from "./excerpt.ts";
import { callerWishes, changedNames, indexWishes } from "./followers.ts";
import { type Candidate, prior, type Ranking, type Role, rankFiles } from "./rank.ts";
import { type Focus, type Request, readRequest } from "./request.ts";
import {
  borrowedWishes,
  manifestWishes,
  mentionWishes,
  passageWishes,
  sourceWishes,
  testWishes,
  typeWishes,
} from "./wishes.ts";

const DEFAULT_TOKENS = 7000;
const MAX_TOKENS = 100_000;
const MAX_NAMED = 30;
/** A name that more source files than this hold is too common for its uses to be worth showing. */
const MAX_MENTIONS = 6;
/** A repository whose code takes no more than this part of the budget is shown whole. */
const SMALL_SHARE = 0.4;
/** Milder than for tests and prose, since a change to a class can reach code that never names it. */
const OFF_SUBJECT_SOURCE = 0.7;

interface Question {
  query: string;
  paths?: string[];
  budget_tokens?: number;
}

/** The files in `paths`, then those that the request's text names without ambiguity. */
function namedFiles({ candidates }: Ranking, paths: string[], request: Request, query: string): Candidate[] {
  const byName = Map.groupBy(candidates, ({ entry }) => basename(entry.path));
  const ending = (path: string): Candidate[] =>
    (byName.get(basename(path)) ?? []).filter(
      ({ entry }) => `/${entry.path}`.endsWith(`/${path}`) || path.endsWith(`/${entry.path}`),
    );
  const exactly = (path: string): Candidate[] => ending(path).filter(({ entry }) => entry.path === path);
  const mentioned = request.files.map((word) => (exactly(word)[0] ? exactly(word) : ending(word)));
  const changelog = /\bchangelog\b/i.test(query)
    ? candidates.filter(({ entry }) => /^change(log|s)\b/i.test(entry.path))
    : [];
  const found = [...paths.flatMap(exactly), ...mentioned.filter(({ length }) => length === 1).flat(), ...changelog];
  return [...new Set(found)].slice(0, MAX_NAMED);
}

const WISHES: Record<Role, (choice: Choice, focus: Focus, priority: number) => Wish[]> = {
  source: ({ page }, focus, priority) => sourceWishes(page, focus, priority, "named"),
  test: ({ page }, focus, priority) => testWishes(page, focus, priority + 0.5, 2),
  types: ({ page }, focus, priority) => typeWishes(page, focus, priority + 1),
  "type-test": ({ page }, focus, priority) => testWishes(page, focus, priority + 3, 1),
  doc: ({ page }, focus, priority) =>
    /^change/i.test(basename(page.path))
      ? [{ page, priority, ranges: [[1, Math.min(20, page.lines.length)]] }]
      : passageWishes(page, focus, priority + 1.5, 3),
  manifest: ({ page }, focus, priority) => manifestWishes(page, focus, priority),
};

/** The tests, types, prose and manifest that a change to `lead` brings with it, unless the asker named them. */
async function besides(
  tree: Tree,
  ranking: Ranking,
  request: Request,
  lead: Choice,
  named: Choice[],
  focus: Focus,
): Promise<Wish[]> {
  const { path } = lead.page;
  const { wants } = request;
  const lacks = (role: Role): boolean => !named.some((file) => file.role === role);
  const index = ({ role, page }: Choice, priority: number): Wish[] =>
    request.adds && role === "doc" && prior(page.path, role) === 1
      ? indexWishes(page, lead.page, focus, priority + 2)
      : [];
  const best = async (role: Role, priority: number, fits = (_path: string) => true): Promise<Wish[]> => {
    const files = lacks(role)
      ? companions(ranking, role, path, focus.subjects).filter(({ entry }) => fits(entry.path))
      : [];
    return (await open(tree, files.slice(0, 1))).flatMap((choice) => [
      ...WISHES[role](choice, focus, priority),
      ...index(choice, priority),
    ]);
  };
  const tests = async (): Promise<Wish[]> => {
    const inline = lead.page.symbols.some(({ kind }) => kind === "test") ? testWishes(lead.page, focus, 1, 1) : [];
    const [first, second] = lacks("test") ? await chooseTests(tree, ranking, path, focus.subjects) : [];
    if (!first) return inline;
    const rival = second && second.score >= first.score * 0.75 ? testWishes(second.page, focus, 7, 1) : [];
    return [...inline, ...WISHES.test(first, focus, inline.length > 0 ? 5 : 0), ...rival];
  };
  const isUntyped = /\.([cm]?js|py)$/.test(path);
  const nearestManifest = ancestors(path).find((folder) =>
    ranking.candidates.some(({ role, entry }) => role === "manifest" && dirname(entry.path) === folder),
  );
  const groups = await Promise.all([
    wants.tests ? tests() : [],
    wants.types && isUntyped ? best("types", 0) : [],
    wants.types === "asked" ? best("type-test", 0) : [],
    wants.docs ? best("doc", wants.docs === "asked" ? 0 : 4, (file) => prior(file, "doc") === 1) : [],
    wants.dependencies ? best("manifest", 0.5, (file) => dirname(file) === nearestManifest) : [],
  ]);
  return [...groups.flat(), ...named.flatMap((choice) => index(choice, 0))];
}

/** What a developer would open before making this change, verbatim and within the budget. */
export async function context(tree: Tree, question: Question): Promise<{ text: string; paths: string[] }> {
  const query = question.query.slice(0, LIMITS.messageChars);
  const paths = (question.paths ?? []).map(cleanPath);
  const budget = Math.min(question.budget_tokens ?? DEFAULT_TOKENS, MAX_TOKENS);
  const request = readRequest(query);
  const ranking = await rankFiles(tree, request.terms);

  const named = await open(tree, namedFiles(ranking, paths, request, query));
  const sources = await chooseSources(tree, ranking, paths);
  const subjects = subjectsIn(sources, request.terms);
  const ranked = bySubject(sources, subjects, OFF_SUBJECT_SOURCE);
  const focus: Focus = { weights: ranking.weights, subjects, budget };
  const isNamed = ({ page }: Choice): boolean => named.some((file) => file.page.path === page.path);
  const given = named.filter(({ role }) => role === "source");
  const bar = (ranked[0]?.score ?? 0) * (given.length > 0 ? 0.9 : 0.7);
  const found = ranked
    .filter((file) => file.score >= bar)
    .slice(0, 3)
    .filter((file) => !isNamed(file));
  const [lead, ...others] = [...given, ...found];
  const rest = ranked.filter((file) => !isNamed(file) && !found.includes(file));

  const changing = request.terms.filter(
    (term) =>
      [...given, ...found].some(({ page }) => defines(page, term)) &&
      ranking.candidates.filter(({ role, terms }) => role === "source" && terms.has(term)).length <= MAX_MENTIONS,
  );
  const leading = lead ? sourceWishes(lead.page, focus, 0, "lead") : [];
  const called = lead ? changedNames(lead.page, request.terms) : new Set<string>();
  const small = allThatFit(
    ranking,
    lead?.page.path ?? "",
    request.wants.tests ? ["test"] : [],
    budget * SMALL_SHARE * BYTES_PER_TOKEN,
  );
  const wishes = [
    ...leading,
    ...others.flatMap((file, at) =>
      isNamed(file) ? WISHES.source(file, focus, 0.2) : sourceWishes(file.page, focus, 1.5 + at / 2, "related"),
    ),
    ...rest.filter(({ score }) => score >= bar / 2).flatMap(({ page }) => mentionWishes(page, changing, 4)),
    ...callerWishes(
      [...given, ...found].map(({ page }) => page),
      called,
      2.5,
    ),
    ...borrowedWishes(
      leading.filter(({ priority }) => priority < 2),
      rest.map(({ page }) => page).filter(({ path }) => prior(path, "source") === 1),
      focus,
      4.5,
    ),
    ...named.filter(({ role }) => role !== "source").flatMap((file) => WISHES[file.role](file, focus, 0)),
    ...(lead ? await besides(tree, ranking, request, lead, named, focus) : []),
    ...(await open(tree, small))
      .filter(({ page }) => page.lines.length > 0)
      .map(({ page }) => ({ page, ranges: [whole(page)], priority: 6 })),
  ];

  const runnersUp = [...named, ...found, ...rest.filter(({ score }) => score >= bar * 0.7).slice(0, 4)];
  const footer = (files: Choice[]): string => `=== Not shown: ${files.map(({ page }) => page.path).join(", ")}`;
  const shown = grant(wishes, budget - tokensIn(footer(runnersUp)));
  const left = runnersUp.filter(({ page }) => !shown.has(page.path));
  const text = [...shown.values(), ...(left.length > 0 ? [footer(left)] : [])].join("\n");
  return {
    text: text || "Nothing matches the request. List folders or search.",
    paths: [...shown.keys()],
  };
}
