import { assignedName, isDeclaration, namesIn } from "../source/names.ts";
import { assertionsIn, isSuite } from "../source/outline.ts";
import { ancestors, calleeOf, isFunction, type Syntax, walk } from "../source/syntax.ts";
import type { Insertion } from "./extension.ts";

const JUMP = /^(return|break|continue|goto)_(statement|expression)$/;
const SKIP = /(^|\.)(skip|todo|xfail|skipTest|importorskip|Skip(f|Now)?)$/;
const FINISH = /^(done|\w+\.end)$/;
const STAND_IN = /(^|\.)(mock|doMock|spyOn|stub\w*|patch|setattr|setitem|mock[A-Z]\w+|extend|addEqualityTesters)(\.|$)/;
const HOOK_CALL =
  /^((test|t|tap)\.)?(before|after)(Each|All)?$|^(setup|teardown|process\.(on|once)|\w+\.retr(ies|yTimes))$/;
const HOOK_DEFINITION =
  /^(@[\w.]*fixture\([^)]*autouse|(async )?def (pytest_(?!addoption)|setUp|tearDown|setup_|teardown_)|func (TestMain|init)\(|(pytestmark|collect_ignore\w*|__test__)\b)/;

/** What runs when the statement does, which leaves out the bodies of the functions that it defines. */
const executed = (statement: Syntax): Syntax[] => walk(statement, isFunction);

function boundBy(statement: Syntax): string[] {
  const opensScope = (node: Syntax): boolean =>
    isFunction(node) || /^(statement_block|class_\w+|for_\w+)$/.test(node.type);
  const declared = walk(statement, opensScope).flatMap((node) =>
    opensScope(node) ? node.children.filter(({ field }) => field === "name") : [node],
  );
  return declared.filter(isDeclaration).map(({ text }) => text);
}

const writtenBy = (statement: Syntax): string[] => executed(statement).flatMap((node) => assignedName(node) ?? []);

const isDeclaredIn = (scope: Syntax, name: string): boolean =>
  walk(scope).some((node) => node.text === name && isDeclaration(node));

/** Whether `scope` uses a name that it gets from outside. */
export const isFreeIn = (scope: Syntax, name: string): boolean =>
  namesIn(scope).has(name) && !isDeclaredIn(scope, name);

export const switchesOff = (node: Syntax): boolean => JUMP.test(node.type) || SKIP.test(calleeOf(node));

/** How a statement added to an old test can keep its old assertions from doing their work. */
export function harmInTest({ node, into, before }: Insertion): string | undefined {
  const steps = executed(node);
  if (steps.some((step) => SKIP.test(calleeOf(step)))) return "skips it";
  const isNested = ancestors(into).some(({ type }) => /^(if|for|while|try|with)_/.test(type));
  const isAhead = before.length > 0 || isNested;
  if (isAhead && steps.some((step) => JUMP.test(step.type))) return "ends it early";
  if (node.type === "function_declaration" && boundBy(node).some((name) => isFreeIn(into, name))) {
    return "hides a name that it uses";
  }
  if (!isNested && !before.some((later) => assertionsIn(later).length > 0)) return undefined;
  if (steps.some((step) => FINISH.test(calleeOf(step)))) return "ends it early";
  if (steps.some((step) => STAND_IN.test(calleeOf(step)))) return "replaces what it tests";
  const isRead = (name: string): boolean => {
    const next = before.find((later) => namesIn(later).has(name));
    return (
      next !== undefined && !new RegExp(`^${RegExp.escape(name)} *=[^=]`).test(next.text) && !isDeclaredIn(next, name)
    );
  };
  return [...boundBy(node), ...writtenBy(node)].some(isRead) ? "overwrites a name that it uses" : undefined;
}

export const isHook = (node: Syntax): boolean =>
  HOOK_DEFINITION.test(node.text) || executed(node).some((step) => HOOK_CALL.test(calleeOf(step)));

/** How a statement added beside old tests, or to a helper, can reach into them. */
export function harmInSharedCode(insertion: Insertion): string | undefined {
  const { node, into } = insertion;
  const redefines = boundBy(node).some(
    (name) => name !== "_" && (isFreeIn(into, name) || into.children.some((old) => boundBy(old).includes(name))),
  );
  if (redefines && !/^func \(|^impl\b/.test(node.text)) return "redefines a name that they use";
  if (isSuite(node)) return undefined;
  if (isHook(node)) return "adds a hook around them";
  const steps = executed(node);
  if (steps.some(switchesOff) || node.text.startsWith("//go:build")) return "can keep them from running";
  if (steps.some((step) => STAND_IN.test(calleeOf(step)))) return "replaces what they test";
  const used = namesIn(into);
  const own = new Set(["module", "exports", ...boundBy(node)]);
  return writtenBy(node).some((name) => !own.has(name) && used.has(name))
    ? "overwrites a name that they use"
    : undefined;
}
