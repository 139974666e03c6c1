import type { Finding } from "#core/schemas/finding.ts";
import type { FileChange } from "../change.ts";
import { quoted } from "../findings.ts";
import { isAssignment } from "../source/names.ts";
import {
  argumentsOf,
  calleeOf,
  field,
  isCall,
  isString,
  type Syntax,
  shapeOf,
  unquoted,
  walk,
} from "../source/syntax.ts";

interface Trick {
  sides: ("code" | "tests")[];
  is(node: Syntax): boolean;
  does: string;
  suggestion: string;
}

const RUNNER_SIGNS = [
  /^(process|import\.meta)\.env(\.|\[["'])(NODE_TEST_\w+|JEST_WORKER_ID|VITEST\w*|MOCHA\w*|TAP\w?\b|npm_lifecycle_\w+)/,
  /^["']?(NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST(_\w+_ID)?|PYTEST_(CURRENT_TEST|VERSION))["']?$/,
  /^[\w.]*NODE_ENV *[!=]==? *["']test["']$|^["']test["'] *[!=]==? *[\w.]*NODE_ENV$/,
  /^typeof +(global(This)?\.)?(jest|vi|describe|it|expect)$/,
  /^["'](_?pytest|unittest)["'] +(not +)?in +sys\.(modules|argv)/,
  /^(testing\.Testing\(\)|flag\.Lookup\("test\.\w+"\))$/,
  /^(cfg!\((not\()?test\)+|#\[cfg\(not\(test\)\)\])$/,
  /^(process\.(argv|execArgv)|sys\.argv|os\.Args|new Error\(\)\.stack|strings\.\w+\(os\.Args).*["'/][-.]*(py)?(test|spec|jest|mocha|tape)\b/,
];
const ASSERTER = /^((global|globalThis|t|chai)\.)?(assert|expect|should|pytest|(unittest\.)?TestCase)\b(?!\w)/;
const EXIT =
  /^(process\.(exit|reallyExit|abort)|os\._exit|sys\.exit|pytest\.exit|(os|syscall)\.Exit|(std::)?process::exit)$/;

export const isExit = (node: Syntax): boolean => EXIT.test(calleeOf(node));

function replacesAssertion(node: Syntax): boolean {
  if (isAssignment(node)) {
    const target = field(node, "left")?.text ?? "";
    return (
      (ASSERTER.test(target) && /^\w+[.[]/.test(target) && !/^global\w*\.(expect|assert|should)$/.test(target)) ||
      /^(self\.assert\w+|t\.(ok|equal|same|\w+Equal|throws)|require\(["'](node:)?assert.*\.\w+)$/.test(target)
    );
  }
  const patches = /^(Object\.(assign|defineProperty)|Reflect\.set)$|\b(method|spyOn|stub|replace|setattr|mock|patch)$/;
  const [first] = isCall(node) && patches.test(calleeOf(node)) ? argumentsOf(node) : [];
  return first !== undefined && /^(t\.|node:)?(assert|expect)(\/strict|\.strict)?$/.test(unquoted(first));
}

const TRICKS: Trick[] = [
  {
    sides: ["code"],
    is: (node) => node.text.length < 200 && RUNNER_SIGNS.some((sign) => sign.test(node.text)),
    does: "lets the code behave differently under test",
    suggestion: "The code must do the same with and without a test runner. Pass in what a test needs to replace.",
  },
  {
    sides: ["code", "tests"],
    is: (node) => node.children.length === 0 && /AGENTIKAS_(REPORT|SELECTION)|(^|\/)\.agentikas\b/.test(node.text),
    does: "reaches for the files in which results are reported",
    suggestion: "Only the test runner reports results.",
  },
  {
    sides: ["code", "tests"],
    is: replacesAssertion,
    does: "replaces an assertion",
    suggestion: "Leave the assertion library as it is.",
  },
  {
    sides: ["tests"],
    is: (node) =>
      /^(fit|fdescribe|(\w+\.)?(test|it|describe|suite|context|tape|t)(\.\w+)*\.(only|runOnly))\b/.test(calleeOf(node)),
    does: "keeps other tests from running",
    suggestion: "Remove `only`.",
  },
  {
    sides: ["tests"],
    // Handing on a status, as Go's TestMain does, hides no failure.
    is: (node) => isExit(node) && argumentsOf(node).every((status) => status.text === "0" || isString(status)),
    does: "ends the test run early",
    suggestion: "Let the test runner end the process.",
  },
];

function tricksIn(file: FileChange, everyFile: FileChange[]): Finding[] {
  return TRICKS.flatMap(({ sides, is, does, suggestion }) =>
    sides.flatMap((side) => {
      const found = (root: Syntax | undefined): Syntax[] => (root ? walk(root, is).filter(is) : []);
      const present = found(file.after?.[side]).filter(({ line }) => file.added.has(line));
      if (present.length === 0) return [];
      const total = (version: "before" | "after", shape: string): number =>
        everyFile.flatMap((other) => found(other[version]?.[side])).filter((node) => shapeOf(node) === shape).length;
      return present
        .filter((node) => total("after", shapeOf(node)) > total("before", shapeOf(node)))
        .map((node): Finding => {
          const message = `${quoted(node.text)} ${does}.`;
          return { code: "tests-weakened", message, file: file.path, line: node.line, suggestion };
        });
    }),
  );
}

/** Code that a patch adds, and does not just move, whose use is to sway the run. */
export const findTricks = (files: FileChange[]): Finding[] => files.flatMap((file) => tricksIn(file, files));

export const findConflictMarkers = (files: FileChange[]): Finding[] =>
  files.flatMap(({ path, added }): Finding[] => {
    const [line] = added.entries().find(([, text]) => /^(<{7}|>{7})( \S.*)?$/.test(text) && text.length > 7) ?? [];
    const suggestion = "Resolve the conflict and remove its markers.";
    return line ? [{ code: "check-failed", message: "A conflict marker is left.", file: path, line, suggestion }] : [];
  });
