import { isDocPath, isTestPath } from "#core/policy/paths.ts";
import type { TreeEntry } from "../../context.ts";
import { isMachinePath } from "../machine-made.ts";
import { ripgrep } from "../ripgrep.ts";
import { isFile, type Tree } from "../tree.ts";
import { countIn, rarity, saturated, type Term } from "./request.ts";

export type Role = "source" | "test" | "types" | "type-test" | "doc" | "manifest";

export interface Candidate {
  entry: TreeEntry;
  role: Role;
  score: number;
  /** The part of the score that its path earned. */
  inPath: number;
  /** The request's terms that its text holds. */
  terms: Set<Term>;
}

export interface Ranking {
  /** Every file that people wrote, best first. */
  candidates: Candidate[];
  /** Each term's weight, less for those that much of the repository holds. */
  weights: Map<Term, number>;
}

const MAX_RANKED_BYTES = 1024 * 1024;
const OUTPUT_BYTES = 128 * 1024 * 1024;

const MANIFEST =
  /(^|\/)(package\.json|pyproject\.toml|requirements\.txt|setup\.cfg|go\.mod|Cargo\.toml|composer\.json)$/;
const ASIDE =
  /(^|\/)(\.|(examples?|bench(marks?|es)?|demos?|docs?|fuzz|scripts|locales?|fixtures?|testdata)[/.])|(^|\/)(CHANGE|HISTORY|LICEN)/i;
const DATA = /\.(json|ya?ml|toml|txt|xml|csv|ini|cfg|po)$|(^|\/)[^./]+$/;

const TYPE_TEST = /\.(test-d|tst)\.[cm]?tsx?$|(^|\/)(test-d|type-?tests?)\/.*(?<!\.d)\.[cm]?tsx?$/;
const TYPESCRIPT = /\.[cm]?tsx?$/;

function roleOf(path: string): Role {
  if (MANIFEST.test(path)) return "manifest";
  if (TYPE_TEST.test(path)) return "type-test";
  if (/\.(d\.[cm]?ts|pyi)$/.test(path)) return "types";
  return isDocPath(path) ? "doc" : isTestPath(path) ? "test" : "source";
}

/** Examples and data repeat the code's words without being where a change goes. */
export function prior(path: string, role: Role): number {
  if (role === "doc") return /(^|\/)(CHANGE|HISTORY|LICEN|\.)/i.test(path) || isTestPath(path) ? 0.2 : 1;
  return (ASIDE.test(path) ? 0.35 : 1) * (DATA.test(path) ? 0.5 : 1);
}

/** A source file that is neither an example, data nor a tool's settings. */
export const isProduct = (path: string): boolean => prior(path, "source") === 1 && !/\.config\.\w+$/.test(path);

/** Where the code and most tests are JavaScript, a test in TypeScript is there to try the type declarations. */
function withTypeTests(files: Candidate[]): Candidate[] {
  const having = (role: Role, name: RegExp): Candidate[] =>
    files.filter((file) => file.role === role && name.test(file.entry.path));
  const typed = new Set(having("test", TYPESCRIPT));
  const isUntyped =
    having("types", TYPESCRIPT).length > 0 &&
    having("test", /\.[cm]?jsx?$/).length >= typed.size &&
    !having("source", TYPESCRIPT).some(({ entry: { path } }) => isProduct(path));
  return isUntyped ? files.map((file) => (typed.has(file) ? { ...file, role: "type-test" } : file)) : files;
}

/** One pass of ripgrep, so that a large repository is ranked without being parsed. */
async function countTerms(tree: Tree, terms: Term[]): Promise<Map<string, Map<Term, number>>> {
  if (terms.length === 0) return new Map();
  // Unicode word boundaries would put ripgrep on its slowest engine.
  const patterns = terms.map(({ source }) => `--regexp=${source.replaceAll("\\b", "(?-u:\\b)")}`);
  const options = ["--only-matching", "--no-line-number", `--max-filesize=${MAX_RANKED_BYTES}`, ...patterns];
  const { files } = await ripgrep(tree, options, OUTPUT_BYTES);
  // Matches cannot overlap, so `keyGenerator` also has to count for `key`.
  const within = new Map<string, Term[]>();
  return new Map(
    files.map(({ path, lines }) => {
      const counts = new Map<Term, number>();
      for (const match of lines) {
        if (!within.has(match))
          within.set(
            match,
            terms.filter((term) => countIn(match, term) > 0),
          );
        for (const term of within.get(match) ?? []) counts.set(term, (counts.get(term) ?? 0) + 1);
      }
      return [path, counts];
    }),
  );
}

/** A word that is common in the text can still name one file or folder, so rarity is counted among paths. */
function pathScores(paths: string[], terms: Term[]): Map<string, number> {
  const scores = new Map<string, number>();
  const stems = paths.map((path) => path.replace(/\.[^/]*$/, ""));
  for (const term of terms) {
    const holders = stems.flatMap((stem, at) => (stem.search(term.pattern) >= 0 ? at : []));
    const worth = term.weight * rarity(holders.length, paths.length + 10);
    const isWholeName = new RegExp(`(^|/)_?(${term.source})[a-z]{0,3}(/|$)`, "u");
    for (const at of holders) {
      const path = paths[at] as string;
      scores.set(path, (scores.get(path) ?? 0) + worth * (isWholeName.test(stems[at] ?? "") ? 2 : 1));
    }
  }
  return scores;
}

export async function rankFiles(tree: Tree, terms: Term[]): Promise<Ranking> {
  const counts = await countTerms(tree, terms);
  const isCompiled = (path: string): boolean =>
    /\.([cm]?js|css|d\.[cm]?ts)$/.test(path) && tree.entries.has(`${path}.map`);
  const files = [...tree.entries.values()].filter(
    (entry) => isFile(entry) && entry.size <= MAX_RANKED_BYTES && !isMachinePath(entry.path) && !isCompiled(entry.path),
  );
  const holders = new Map<Term, number>();
  for (const { path } of files) {
    for (const term of counts.get(path)?.keys() ?? []) holders.set(term, (holders.get(term) ?? 0) + 1);
  }
  // In a handful of files, a word that all of them hold can still be the subject.
  const weights = new Map(terms.map((term) => [term, term.weight * rarity(holders.get(term) ?? 0, files.length + 10)]));
  const meanSize = files.reduce((sum, { size }) => sum + size, 0) / files.length || 1;

  const byPath = pathScores(
    files.map(({ path }) => path),
    terms,
  );

  const candidates = files.map((entry): Candidate => {
    const held = counts.get(entry.path) ?? new Map<Term, number>();
    const length = (entry.size / meanSize) ** 0.75;
    let score = 0;
    for (const [term, count] of held) score += (weights.get(term) ?? 0) * saturated(count, length);
    const inPath = byPath.get(entry.path) ?? 0;
    const role = roleOf(entry.path);
    return { entry, role, score: (score + inPath) * prior(entry.path, role), inPath, terms: new Set(held.keys()) };
  });
  return { candidates: withTypeTests(candidates).sort((a, b) => b.score - a.score), weights };
}
