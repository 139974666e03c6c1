import { basename } from "node:path/posix";
import type { TestRef } from "#core/schemas/proof.ts";
import { changesCode, type FileChange } from "../change.ts";
import { bindingsOf, isAssignment, isDeclaration, isImport, namesIn } from "../source/names.ts";
import { canFail, testsIn } from "../source/outline.ts";
import {
  ancestors,
  argumentsOf,
  calleeOf,
  isCall,
  isFunction,
  isString,
  type Syntax,
  unquoted,
  walk,
} from "../source/syntax.ts";
import { sameTest } from "../test-names.ts";

const READS_FILES =
  /(^|[.:])(readFile(Sync)?|exists(Sync)?|l?stat(Sync)?|access(Sync)?|open|read_text|read_bytes|isfile|is_file|ReadFile|Stat|Open|read_to_string|include_str|include_bytes)$/;

function writtenAs(files: FileChange[], test: TestRef): { node: Syntax; root: Syntax } | undefined {
  const root = files.find(({ path }) => path === test.file)?.after?.tests;
  const found = root ? testsIn(root).filter(({ name }) => sameTest({ file: test.file, name }, test)) : [];
  return root && found[0] && { node: found[0].node, root };
}

/** Whether a test looks at the text of the changed code, or for its file, and so is red whatever that code does. */
export function readsSource(files: FileChange[], test: TestRef): boolean {
  const written = writtenAs(files, test);
  if (!written) return false;
  const used = namesIn(written.node);
  const feeders = written.root.children.filter((statement) => {
    const declared = walk(statement).find(isDeclaration);
    return declared && used.has(declared.text) && testsIn(statement).length === 0;
  });
  const nodes = [written.node, ...feeders].flatMap((node) => walk(node));
  const code = files.filter((file) => changesCode(file) && file.after?.source);
  const functions = new Set(
    code.flatMap(({ after }) =>
      walk(after?.code as Syntax)
        .filter(
          (node) =>
            node.field === "name" && (isFunction(node.parent as Syntax) || node.parent?.children.some(isFunction)),
        )
        .map(({ text }) => text),
    ),
  );
  const namesFile = (node: Syntax): boolean =>
    node.text === "__file__"
      ? node.field === "attribute"
      : isString(node) && code.some(({ path }) => basename(unquoted(node)) === basename(path));
  const isLoaded = (node: Syntax): boolean =>
    /^(require|import)$/.test(node.parent?.parent ? calleeOf(node.parent.parent) : "") || node.field === "source";
  const printsFunction = (call: Syntax): boolean => {
    const subject = calleeOf(call) === "String" ? `${argumentsOf(call)[0]?.text}.toString` : calleeOf(call);
    return functions.has(/([\w$]+)\.toString$/.exec(subject)?.[1] ?? "") || /(^|\.)getsource$/.test(subject);
  };
  const calls = nodes.filter(isCall);
  const runsCode = calls.some((call) => functions.has(/[\w$]*$/.exec(calleeOf(call))?.[0] ?? ""));
  const opensFile =
    calls.some((call) => READS_FILES.test(calleeOf(call))) && nodes.some((node) => namesFile(node) && !isLoaded(node));
  // A test that runs the code may well read some other `index.js`.
  const isExact = (node: Syntax): boolean =>
    isString(node) && code.some(({ path }) => unquoted(node).replace(/^(\.*\/)+/, "") === path);
  const opensExactly = calls.some(
    (call) =>
      READS_FILES.test(calleeOf(call)) &&
      argumentsOf(call).some(
        (given) => isExact(given) || (given.type === "new_expression" && walk(given).some(isExact)),
      ),
  );
  return calls.some(printsFunction) || opensExactly || (opensFile && !runsCode);
}

export function assertsNothing(files: FileChange[], test: TestRef): boolean {
  const written = writtenAs(files, test);
  if (!written || /^func (Example|Fuzz)/.test(written.node.text)) return false;
  // A test whose body is a function from elsewhere cannot be read here.
  if (!walk(written.node).some(isFunction)) return false;
  const helpers = walk(written.root).filter(
    (node) => node.field === "name" && (isFunction(node.parent as Syntax) || node.parent?.children.some(isFunction)),
  );
  const nodes = walk(written.root);
  const aliases = nodes.filter(
    (node) =>
      isDeclaration(node) &&
      /assert|expect|chai|helper|util/i.test(
        ancestors(node).find((outer) => isAssignment(outer) || outer.type === "variable_declarator")?.text ?? "",
      ),
  );
  const imported = nodes
    .filter(isImport)
    .flatMap(bindingsOf)
    .filter(({ from }) => /assert|chai|helper|util|support|common|conftest/i.test(from));
  const names = [...helpers, ...aliases].map(({ text }) => text).concat(imported.map(({ name }) => name));
  return !canFail(written.node, new Set(names));
}
