import {
  ancestors,
  argumentsOf,
  calleeOf,
  field,
  isCall,
  isFunction,
  isName,
  type Syntax,
  unquoted,
  walk,
} from "./syntax.ts";

export interface WrittenTest {
  /** Suites and title, joined as in a report. */
  name: string;
  /** The name, told apart from earlier tests of that name. */
  id: string;
  node: Syntax;
}

const SUITE = /^([xf]?(describe|context)|suite|\w+\.(describe|suite))\b/;
const TEST = /^([xf]?(it|test)|specify|tape|tap|\w+\.(test|it))(\.|\(|`|$)/;
const ASSERTION =
  /(^|\.)(assert\w*|expect(Type\w*|Error|Assignable|NotAssignable)?|should|raises|warns)\b|^require\.[A-Z]|^(ok|fail|throws|rejects|doesNot(Throw|Reject|Match)|\w*[eE]qual)$|^(panic|unreachable|debug_assert\w*)$|^(?:[a-z]?t|t\d|tb)\.(?!(plan|end|test|teardown|comment|mock|diagnostic|before|after|timeout|skip|todo|context|pass\b|log|Run|Log|Helper|Parallel|Cleanup|Skip|Temp|Set|Name|Context))\w/;

/** The title that this node gives to a test or a suite, in any of the languages. */
function titleOf(node: Syntax): { title: string; suite: boolean } | undefined {
  if (node.type === "expression_statement" || node.type === "await_expression") {
    const inner = node.children.at(-1);
    return inner && titleOf(inner);
  }
  if (node.type === "call_expression") {
    const [callee, [first, ...rest]] = [calleeOf(node), argumentsOf(node)];
    if (!first || isFunction(first) || rest.length === 0) return undefined;
    const suite = SUITE.test(callee);
    return suite || TEST.test(callee) ? { title: unquoted(first), suite } : undefined;
  }
  const item = node.type === "decorated_definition" ? (node.children.at(-1) as Syntax) : node;
  const title = field(item, "name")?.text ?? "";
  if (item.type === "class_definition" || item.type === "mod_item") return { title, suite: true };
  const isTest =
    (item.type === "function_definition" && title.startsWith("test") && !/^@[\w.]*fixture/.test(node.text)) ||
    (item.type === "function_item" && node.children.some(({ text }) => /^#\[(\w+::)*(rs)?test(_case)?\b/.test(text))) ||
    (/^(function|method)_declaration$/.test(item.type) &&
      field(item, "parameters")?.type === "parameter_list" &&
      /^(Test(?!Main$)|Example|Fuzz|Benchmark)/.test(title));
  return isTest ? { title, suite: false } : undefined;
}

export const isSuite = (node: Syntax): boolean => titleOf(node)?.suite === true;

export function testsIn(root: Syntax): WrittenTest[] {
  const tests: WrittenTest[] = [];
  const seen = new Map<string, number>();
  const visit = (node: Syntax, suites: string[]): void => {
    const titled = titleOf(node);
    const path = titled ? [...suites, titled.title] : suites;
    if (titled && !titled.suite) {
      const name = path.join(" > ");
      seen.set(name, (seen.get(name) ?? 0) + 1);
      tests.push({ name, id: `${name}\0${seen.get(name)}`, node });
    }
    // The statement, its `await` and its call all carry the one title.
    let inner = node;
    while (titled && /^(expression_statement|await_expression|decorated_definition)$/.test(inner.type)) {
      inner = inner.children.at(-1) as Syntax;
    }
    for (const child of inner.children) visit(child, path);
  };
  visit(root, []);
  return tests;
}

export const isAssertion = (node: Syntax): boolean =>
  node.type === "assert_statement" || (isCall(node) && ASSERTION.test(calleeOf(node)));

export const assertionsIn = (node: Syntax): Syntax[] => walk(node, isAssertion).filter(isAssertion);

export const isInAssertion = (node: Syntax): boolean => ancestors(node).some(isAssertion);

/** Whether a test can fail other than by crashing: it asserts on something, throws, or calls a helper that may. */
export function canFail(test: Syntax, helpers: ReadonlySet<string>): boolean {
  const body = walk(test).slice(2);
  const hasSubject = (assertion: Syntax): boolean =>
    assertion.type === "assert_statement"
      ? walk(assertion).some(isName)
      : /fail|error|fatal|panic|unreachable|should/i.test(calleeOf(assertion)) ||
        walk(assertion).some((call) => isCall(call) && argumentsOf(call).some((given) => walk(given).some(isName)));
  return body.some(
    (node) =>
      (isAssertion(node) && hasSubject(node)) ||
      /^(throw_statement|raise_statement|try_expression)$/.test(node.type) ||
      /^(should|should_panic|plan|unwrap)$/.test(node.text) ||
      (isCall(node) &&
        !isAssertion(node) &&
        (calleeOf(node)
          .split(/\W+/)
          .some((name) => helpers.has(name)) ||
          /check|verify|assert|expect/i.test(calleeOf(node)) ||
          argumentsOf(node).some(({ text }) => /^(t|done)$/.test(text)))),
  );
}
