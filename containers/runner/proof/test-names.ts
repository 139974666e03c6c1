import type { TestChange } from "#core/schemas/brief.ts";
import type { TestRef } from "#core/schemas/proof.ts";

/** Names that ask for leave to change what is not one test. */
export const SHARED_CODE = "(shared code)";
export const WHOLE_FILE = "(whole file)";

export const EXAMPLES = "(examples)";

/** A test that is an example in a source file's documentation. */
export const isExample = ({ file, name }: TestRef): boolean =>
  name.startsWith("doc > ") || (file.endsWith(".py") && !/(^|> )test[^>]*$/.test(withoutCase(name)));

export const idOf = ({ file, name }: TestRef): string => (file ? `${file} > ${name}` : name);

export const refOf = ({ file, name }: TestRef): TestRef => ({ file, name });

const PLACEHOLDER = /%[sdifjop#]|\$\{[^}]*\}|\$[\w.]+/;

const loose = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim() || name;
const segmentsOf = (name: string): string[] => name.split(/ > |::/);
const withoutCase = (name: string): string => name.replace(/\[.*\]$| \(\d+\)$| #\d+$/s, "");
const tails = (parts: string[]): string[] => parts.map((_, from) => parts.slice(from).join(" > "));
const spans = (parts: string[]): string[] => parts.flatMap((_, last) => tails(parts.slice(0, last + 1)));

function fitsTemplate(template: string, name: string): boolean {
  const [first = "", ...rest] = template.split(PLACEHOLDER);
  const last = rest.pop();
  if (
    last === undefined ||
    [first, ...rest, last].join("").trim() === "" ||
    !name.startsWith(first) ||
    !name.endsWith(last)
  )
    return false;
  let at = first.length;
  return rest.every((piece) => {
    const found = name.indexOf(piece, at);
    at = found + piece.length;
    return found >= 0;
  });
}

/** Ways in which a name as someone wrote it may mean a name as reported, strictest first. */
const SAME_TEST: ((given: string, name: string) => boolean)[] = [
  (given, name) => given === name,
  (given, name) => tails(segmentsOf(name)).includes(given),
  (given, name) => tails(segmentsOf(name)).map(loose).includes(loose(given)),
];

/** One written test that is reported as several: its parameters, its subtests, or the tests of a suite. */
const isCaseOf = (given: string, name: string): boolean =>
  spans(segmentsOf(withoutCase(name)).flatMap((part) => (/^Test\w*\//.test(part) ? part.split("/") : part))).some(
    (span) => loose(span) === loose(given) || fitsTemplate(given, span),
  );

const withoutFile = ({ file, name }: TestRef): string => name.replace(`${file}::`, "").replace(`${file} > `, "").trim();

/** The tests that a name means. `several` is true when they are unrelated tests that only share a title. */
export function named<Test extends { name: string }>(ref: TestRef, tests: Test[]): { tests: Test[]; several: boolean } {
  const given = withoutFile(ref);
  for (const same of SAME_TEST) {
    const found = tests.filter(({ name }) => same(given, name));
    if (found.length > 0) return { tests: found, several: new Set(found.map(({ name }) => name)).size > 1 };
  }
  return { tests: tests.filter(({ name }) => isCaseOf(given, name)), several: false };
}

/** Whether two names, from a brief, a test's source or a report, can mean the same test. */
export const sameTest = (a: TestRef, b: TestRef): boolean =>
  named(a, [b]).tests.length > 0 || SAME_TEST.some((same) => same(withoutFile(b), a.name));

export const isInFile = (test: { file: string }, file: string): boolean =>
  test.file === "" || test.file === file.replace(/^\.\//, "");

/** The entry of `tests_to_change` that gives leave to change `test`. */
export const leaveFor = (test: TestRef, granted: TestChange[]): TestChange | undefined =>
  granted.find(
    (entry) =>
      isInFile(test, entry.file) &&
      (test.name === WHOLE_FILE ||
        [WHOLE_FILE, "*"].includes(entry.name) ||
        (entry.name === EXAMPLES && isExample(test)) ||
        sameTest(entry, test)),
  );
