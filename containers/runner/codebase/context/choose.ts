import { basename, dirname, extname } from "node:path/posix";
import type { FileFacts } from "../../graph/extract.ts";
import { holdsTests } from "../../graph/graph.ts";
import { ancestors } from "../../graph/imports/layout.ts";
import { resolverFor } from "../../graph/resolve.ts";
import { factsOfFew } from "../../graph/store.ts";
import { languageOf } from "../../syntax/parse.ts";
import { isMachineText } from "../machine-made.ts";
import { isBinary, linesOf, readTexts, type Tree } from "../tree.ts";
import { concentration, OFF_SUBJECT, sectionsOf } from "./blocks.ts";
import type { Page } from "./excerpt.ts";
import { type Candidate, isProduct, prior, type Ranking, type Role } from "./rank.ts";
import type { Term } from "./request.ts";

/** A candidate that has been read and parsed. */
export interface Choice extends Candidate {
  page: Page;
  facts?: FileFacts;
}

const SHORTLIST = 12;
/** A file past this size takes longer to parse than the rest of the answer, and is shown by paragraphs. */
const MAX_PARSED_BYTES = 300_000;

export async function open(tree: Tree, candidates: Candidate[]): Promise<Choice[]> {
  const entries = candidates.map(({ entry }) => entry);
  const code = entries.filter(({ path, size }) => languageOf(path) && size <= MAX_PARSED_BYTES);
  const [texts, parsed] = await Promise.all([readTexts(tree, entries), factsOfFew(tree, code)]);
  return candidates.flatMap((candidate, at) => {
    const text = texts[at] ?? "";
    if (isBinary(text) || (candidate.role !== "doc" && isMachineText(text))) return [];
    const { path } = candidate.entry;
    const lines = linesOf(text);
    const facts = parsed.get(path);
    const symbols = candidate.role === "doc" ? sectionsOf(lines) : (facts?.symbols ?? []);
    return { ...candidate, facts, page: { path, lines, symbols } };
  });
}

function rescored<Item extends Candidate>(items: Item[], score: (item: Item) => number): Item[] {
  return items.map((item) => ({ ...item, score: score(item) })).sort((a, b) => b.score - a.score);
}

const inRole = ({ candidates }: Ranking, role: Role): Candidate[] => candidates.filter((file) => file.role === role);

export const defines = ({ symbols }: Page, { identifier }: Term): boolean =>
  symbols.some(({ name, kind }) => name === identifier && kind !== "impl" && kind !== "test" && kind !== "field");

/** Source files, best first. The likeliest by their words are read, and judged again by their best symbols. */
export async function chooseSources(tree: Tree, ranking: Ranking, folders: string[]): Promise<Choice[]> {
  const entries = (await resolverFor(tree))(".", "index.js");
  // Test titles are written in a request's words, and a test is named after its code.
  const tested = inRole(ranking, "test")
    .slice(0, 2)
    .filter(({ score }) => score > 0)
    .map(({ entry }) => entry.path);
  const isTested = (path: string): boolean => tested.some((test) => subjectOf(test) === subjectOf(path));
  const byPlace = rescored(inRole(ranking, "source"), ({ entry: { path }, score }) => {
    if (folders.some((folder) => path.startsWith(`${folder}/`))) return score * 2 + 0.02;
    return entries.includes(path) ? score * 1.2 + 0.01 : score;
  });
  const shortlist = await open(tree, byPlace.filter(({ score }) => score > 0).slice(0, SHORTLIST));
  const places = new Map(
    shortlist.map(({ page, terms, role, inPath }) => [
      page,
      (concentration(page, terms, ranking.weights) + inPath) * prior(page.path, role),
    ]),
  );
  const [bestFile, bestPlace] = [shortlist[0]?.score || 1, Math.max(...places.values()) || 1];
  return rescored(
    shortlist,
    ({ page, score, terms }) =>
      score / bestFile +
      (places.get(page) ?? 0) / bestPlace +
      (isTested(page.path) ? 0.25 : 0) +
      ([...terms].some((term) => defines(page, term)) ? 0.3 : 0),
  );
}

/** The classes and types in `sources` that the request names exactly. An error is named as an outcome, not as a place. */
export function subjectsIn(sources: Choice[], terms: Term[]): Term[] {
  const classes = sources
    .filter(({ page }) => isProduct(page.path))
    .flatMap(({ page }) => page.symbols.filter(({ kind }) => kind === "class" || kind === "type"))
    .filter(({ name }) => !/(Error|Exception)$/.test(name));
  return terms.filter(({ identifier }) => classes.some(({ name }) => name === identifier));
}

const mentions = ({ terms }: Candidate, subjects: Term[]): boolean => subjects.some((term) => terms.has(term));

/** Puts files that only share words with the request behind those that name one of its `subjects`. */
export function bySubject<File extends Candidate>(files: File[], subjects: Term[], factor = OFF_SUBJECT): File[] {
  return rescored(files, (file) => file.score * (subjects.length === 0 || mentions(file, subjects) ? 1 : factor));
}

/** `parser` for parser.ts, parser/index.ts, test_parser.py, parser_test.go and ParserTest.php. */
function subjectOf(path: string): string {
  const name = basename(path)
    .replace(/\..*|^test_|_test\b|Test\b/g, "")
    .toLowerCase();
  return /^(index|mod|__init__)$/.test(name) ? basename(dirname(path)) : name.replace(/^_|s$/g, "");
}

/** From 0 to 1: how much of the way to `to` is shared by `path`. */
function nearness(path: string, to: string): number {
  const folders = ancestors(to);
  return ancestors(path).filter((folder) => folders.includes(folder)).length / folders.length;
}

/** Files in `role` that go with `lead`: by the request's words, by lying near it and by sharing its name. */
export function companions(ranking: Ranking, role: Role, lead: string, subjects: Term[]): Candidate[] {
  const files = bySubject(inRole(ranking, role), subjects);
  const best = files[0]?.score || 1;
  const subject = subjectOf(lead);
  return rescored(files, (file) => {
    const { path } = file.entry;
    // As test_lru.py is after LRUCache.
    const isNamedAfter = (term: Term): boolean =>
      file.terms.has(term) && Boolean(term.identifier?.toLowerCase().includes(subjectOf(path).replace(/[_-]/g, "")));
    const named =
      subjectOf(path) === subject ||
      (role === "doc" && /^readme/i.test(basename(path)) && ancestors(lead).includes(dirname(path)));
    return (
      (file.score / best + (subjects.some(isNamedAfter) ? 1 : named ? 0.4 : 0) + 0.05) *
      (0.5 + nearness(path, lead) / 2)
    );
  });
}

export async function chooseTests(tree: Tree, ranking: Ranking, lead: string, subjects: Term[]): Promise<Choice[]> {
  const resolve = await resolverFor(tree);
  const sameLanguage = (path: string): boolean =>
    extname(path) === extname(lead) || (/\.[cm]?[jt]sx?$/.test(path) && /\.[cm]?[jt]sx?$/.test(lead));
  const code = companions(ranking, "test", lead, subjects).filter(
    ({ entry: { path } }) => sameLanguage(path) || (!languageOf(lead) && languageOf(path)),
  );
  const shortlist = await open(tree, code.slice(0, SHORTLIST / 2));
  return rescored(shortlist, ({ page, facts, score }) => {
    const imports = facts?.imports.some((specifier) => resolve(specifier, page.path).includes(lead));
    const declares = page.symbols.some(({ kind }) => kind === "test");
    const runs = !facts || declares ? 1 : holdsTests(page.path, facts) ? 0.5 : 0;
    return score * runs * (imports ? 1.3 : 1) * (sameLanguage(page.path) ? 1 : 0.3);
  }).filter(({ score }) => score > 0);
}

/** All of the product's code if it fits in `bytes`, and then all files of each role in `more` while they still do. */
export function allThatFit(ranking: Ranking, lead: string, more: Role[], bytes: number): Candidate[] {
  const isCode = (path: string): boolean =>
    Boolean(languageOf(path)) || extname(path) === extname(lead) || /\.(html|css|vue|svelte|sql)$/.test(path);
  let taken: Candidate[] = [];
  for (const role of ["source", ...more] as const) {
    const files = inRole(ranking, role).filter(({ entry: { path } }) => isCode(path) && isProduct(path));
    if ([...taken, ...files].reduce((sum, { entry }) => sum + entry.size, 0) > bytes) break;
    taken = [...taken, ...files];
  }
  return taken;
}
