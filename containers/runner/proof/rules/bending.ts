import { diffArrays } from "diff";
import type { TestRef } from "#core/schemas/proof.ts";
import { changesTests, type FileChange, type Version } from "../change.ts";
import { quoted } from "../findings.ts";
import { bindingsOf, isDeclaration, isImport, namesIn } from "../source/names.ts";
import { assertionsIn, isSuite, testsIn, type WrittenTest } from "../source/outline.ts";
import { ancestors, field, isFunction, type Syntax, shapeOf, walk } from "../source/syntax.ts";
import { SHARED_CODE, WHOLE_FILE } from "../test-names.ts";
import { type Extension, extension, type Insertion } from "./extension.ts";
import { harmInSharedCode, harmInTest, isFreeIn, isHook, switchesOff } from "./insertions.ts";

/** A change to the base's tests that is more than an addition. It needs leave. */
export interface Bend extends TestRef {
  what: string;
  line?: number;
  /** For one test: its two versions. There is no `now` when it is gone. */
  old?: Syntax;
  now?: Syntax;
  /** Whether what the test demands may have changed, as opposed to how it sets things up. */
  changesExpectation?: boolean;
}

function describe(
  result: Extension,
  harmOf: (insertion: Insertion) => string | undefined,
): Pick<Bend, "what" | "line"> | undefined {
  if (result.lost) return { what: `${quoted(result.lost.text)} was changed or removed`, line: result.lost.line };
  for (const insertion of result.inserted) {
    const harm = harmOf(insertion);
    if (harm) return { what: `${quoted(insertion.node.text)} ${harm}`, line: insertion.node.line };
  }
  return undefined;
}

/** Each assertion with the conditions that it stands under, so that wrapping one counts as changing it. */
const assertionsOf = (test: Syntax): string[] =>
  assertionsIn(test).map((assertion) => {
    const around = ancestors(assertion).filter(({ start }) => start > test.start);
    const guards = around.map((node) =>
      node.type.startsWith("if_") ? shapeOf(field(node, "condition") ?? node) : node.type,
    );
    return [shapeOf(assertion), ...guards].join(" ");
  });

const expectedValuesOf = (test: Syntax): string[] =>
  walk(test)
    .filter((node) => /^(expected|want)/i.test(node.text) && isDeclaration(node))
    .map((name) => shapeOf(ancestors(name).find(({ type }) => type !== "expression_list") as Syntax));

const demandsOf = (test: Syntax): string[] => [...assertionsOf(test), ...expectedValuesOf(test)];

function changesExpectation(old: Syntax, now: Syntax): boolean {
  const [before, after] = [demandsOf(old), demandsOf(now)];
  const switches = (test: Syntax): number => walk(test).filter(switchesOff).length;
  return before.length === 0 || before.some((demand) => !after.includes(demand)) || switches(now) > switches(old);
}

function bentTests(file: string, olds: WrittenTest[], news: WrittenTest[], isTest: (node: Syntax) => boolean): Bend[] {
  const leeway = { ignores: isTest, mayGo: () => false, growsObjects: false };
  return olds.flatMap(({ name, id, node: old }): Bend[] => {
    // In Python, of two functions with one name only the last is left.
    const isReplaceable = file.endsWith(".py");
    const twin = isReplaceable ? news.findLast((test) => test.name === name) : news.find((test) => test.id === id);
    if (isReplaceable && olds.findLast((test) => test.name === name)?.node !== old) return [];
    if (!twin) return [{ file, name, old, what: "it was removed or renamed" }];
    const damageTo = (test: WrittenTest) => describe(extension(old, test.node, leeway), harmInTest);
    const damage = damageTo(twin);
    // A new test may take an old one's title and stand before it.
    if (!damage || (!isReplaceable && news.some((test) => test.name === name && !damageTo(test)))) return [];
    const expectation = changesExpectation(old, twin.node) || !damage.what.endsWith("removed");
    return [{ file, name, old, now: twin.node, ...damage, changesExpectation: expectation }];
  });
}

function bentImport(old: Syntax, now: Syntax): Pick<Bend, "what" | "line"> | undefined {
  const importsOf = (root: Syntax) => walk(root, isFunction).filter(isImport).flatMap(bindingsOf);
  const [before, after] = [importsOf(old), importsOf(now)];
  const used = namesIn(now);
  const lost = before.find(
    ({ name, from }) => !after.some((other) => other.from === from) && (name === "" || used.has(name)),
  );
  if (lost) return { what: `${quoted(lost.node.text)} was changed or removed`, line: lost.node.line };
  const hiding = after.find(
    ({ name, from, node }) =>
      !before.some((other) => other.from === from) &&
      node.parent === now &&
      (before.some((other) => name && other.name === name) ||
        (node.type !== "import_declaration" && isFreeIn(old, name))),
  );
  return hiding && { what: `${quoted(hiding.node.text)} redefines a name that they use`, line: hiding.node.line };
}

function bentSource(file: string, old: Syntax, now: Syntax): Bend[] {
  const [olds, news] = [testsIn(old), testsIn(now)];
  const nodes = new Set([...olds, ...news].map(({ node }) => node));
  const isTest = (node: Syntax): boolean => nodes.has(node);
  const used = namesIn(now);
  const survives = new Set(olds.filter(({ id }) => news.some((test) => test.id === id)).map(({ node }) => node));
  // What only removed tests needed may go with them. In a helper, other files may be the users.
  const mayGo = (node: Syntax): boolean => {
    const inside = walk(node);
    if (inside.some(isTest)) return !inside.some((inner) => survives.has(inner));
    const declared = inside.find(isDeclaration);
    return (
      olds.length > 0 &&
      declared !== undefined &&
      !isHook(node) &&
      !isSuite(node) &&
      !used.has(declared.text) &&
      node.type !== "expression_statement"
    );
  };
  const ignores = (node: Syntax): boolean => isTest(node) || isImport(node);
  const shared =
    bentImport(old, now) ?? describe(extension(old, now, { ignores, mayGo, growsObjects: true }), harmInSharedCode);
  const tests = bentTests(file, olds, news, isTest);
  return shared ? [...tests, { file, name: olds.length > 0 ? SHARED_CODE : WHOLE_FILE, ...shared }] : tests;
}

/** Fixtures and snapshots may gain lines. */
function bentData(file: string, before: Version, after: Version): Bend[] {
  if (before.text === "" || before.bytes.includes(0)) return [{ file, name: WHOLE_FILE, what: "it was changed" }];
  const linesOf = ({ text }: Version): string[] => text.trimEnd().split(/,?\r?\n/);
  const lost = diffArrays(linesOf(before), linesOf(after)).find(({ removed }) => removed);
  return lost ? [{ file, name: WHOLE_FILE, what: `${quoted(lost.value.join(" "))} was changed or removed` }] : [];
}

/** A new file is an addition, unless the runner wraps old tests in it without being asked. */
function bentByNewFile({ path, after }: FileChange): Bend[] {
  const hook = /(^|\/)conftest\.py$|_test\.go$/.test(path) && after?.tests?.children.find(isHook);
  return hook
    ? [{ file: path, name: WHOLE_FILE, what: `${quoted(hook.text)} adds a hook around them`, line: hook.line }]
    : [];
}

export function findBends(files: FileChange[]): Bend[] {
  return files.filter(changesTests).flatMap((change): Bend[] => {
    const { path: file, before, after } = change;
    if (!before) return bentByNewFile(change);
    if (after)
      return before.tests && after.tests ? bentSource(file, before.tests, after.tests) : bentData(file, before, after);
    const gone = before.tests ? testsIn(before.tests) : [];
    if (gone.length === 0) return [{ file, name: WHOLE_FILE, what: "it was deleted" }];
    return gone.map(({ name, node }) => ({ file, name, old: node, what: "its file was deleted" }));
  });
}
