import { isTestPath } from "#core/policy/paths.ts";
import { type Language, languageOf } from "../syntax/parse.ts";
import type { CodeSymbol, FileFacts } from "./extract.ts";

/** The languages whose tests are told by their names, and what such a symbol is outside a test file. */
const CONVENTIONS: Partial<Record<Language, { isTestFile(path: string): boolean; kind: CodeSymbol["kind"] }>> = {
  python: { isTestFile: isTestPath, kind: "function" },
  go: { isTestFile: (path) => path.endsWith("_test.go"), kind: "function" },
  php: { isTestFile: (path) => /Test(Case)?\.php$/.test(path) || isTestPath(path), kind: "method" },
};

const isTest = ({ kind }: CodeSymbol): boolean => kind === "test";

/** A name such as `test_connection` makes a test only in a test file, which the facts of a blob cannot know. */
export function factsAt(path: string, facts: FileFacts): FileFacts {
  const convention = CONVENTIONS[languageOf(path) as Language];
  if (!convention || !facts.symbols.some(isTest) || convention.isTestFile(path)) return facts;
  const { kind } = convention;
  return { ...facts, symbols: facts.symbols.map((symbol) => (isTest(symbol) ? { ...symbol, kind } : symbol)) };
}
