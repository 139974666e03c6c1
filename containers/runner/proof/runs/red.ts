import { basename, dirname, parse } from "node:path/posix";
import type { Observed, TestRef } from "#core/schemas/proof.ts";
import type { TestResult, TestRun } from "../../checks/project.ts";
import type { FileChange } from "../change.ts";
import { shortError } from "../findings.ts";
import { isAssignment, isDeclaration } from "../source/names.ts";
import { isName, type Syntax, walk } from "../source/syntax.ts";
import { idOf } from "../test-names.ts";
import type { Trial } from "../trial.ts";
import { breakageOf, resultsOf } from "./bench.ts";

export const isRed = (observed: Observed): boolean => observed === "failed" || observed === "did-not-load";

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_$]+/gu) ?? [];

const isDefined = (node: Syntax): boolean =>
  isDeclaration(node) ||
  (isName(node) && (node.field === "key" || node.type === "shorthand_property_identifier")) ||
  (node.field === "property" && node.parent?.field === "left" && isAssignment(node.parent.parent as Syntax));

function addedNames({ path, role, before, after, added }: FileChange): string[] {
  if (role !== "code" || !after) return [];
  const { name } = parse(path);
  const module = before
    ? []
    : [name, basename(dirname(path))].slice(0, /^(index|mod|lib|__init__)$/.test(name) || path.endsWith(".go") ? 2 : 1);
  const defined = after.code ? walk(after.code).filter((node) => added.has(node.line) && isDefined(node)) : [];
  const words = after.code ? defined.map(({ text }) => text) : wordsOf([...added.values()].join("\n"));
  return [...module.flatMap(wordsOf), ...words];
}

/** Whether an error names something that the patch adds and that its tests use. */
export function namesAddition({ files }: Trial, message: string): boolean {
  const tests = files.filter(({ after, role }) => role === "test" || after?.tests);
  const used = new Set(tests.flatMap(({ after }) => wordsOf(after?.text ?? "")));
  // The name of `discount.test.js` in an error says nothing about `discount`.
  const bare = tests
    .filter(({ role }) => role === "test")
    .reduce((text, { path }) => text.replaceAll(path, "").replaceAll(basename(path), ""), message);
  const said = new Set(wordsOf(bare.replace(/^\s*at .*/gm, "")));
  return files.flatMap(addedNames).some((name) => said.has(name) && used.has(name));
}

export interface OnBase {
  observed: Observed;
  error: string;
}

function observeOne(trial: Trial, red: TestRun, green: TestRun, test: TestRef, file: string): OnBase {
  const results = resultsOf(red);
  const hasResult = (other: TestRef) => !["not-run", undefined].includes(results.get(idOf(other))?.status);
  const result = results.get(idOf(test));
  if (result?.status === "passed" || result?.status === "failed") {
    return { observed: result.status, error: result.message ?? "" };
  }
  if (result?.status === "skipped") return { observed: "not-run", error: "It is skipped there." };
  // A Rust module that the patch adds is no part of the base's crate.
  if (trial.files.some(({ path, role, before }) => path === file && role === "code" && !before)) {
    return { observed: "did-not-load", error: "" };
  }
  const breakage = breakageOf(red, test.file);
  const error = breakage?.message ?? result?.message ?? "";
  if (!breakage || breakage.kind === "service") return { observed: "not-run", error };
  const siblings = green.tests.filter((other) => other.file === test.file && other.status !== "skipped");
  // A file that did not load can still have results: Rust's doc tests are compiled apart from its test module.
  const neverStarted = breakage.kind === "load" || (breakage.kind === "crash" && !siblings.some(hasResult));
  if (neverStarted && namesAddition(trial, error)) {
    return { observed: "did-not-load", error };
  }
  // The run stopped in the first test without a result, unless the file stops there whatever the patch does.
  const stoppedHere =
    breakage.kind !== "load" &&
    !breakageOf(green, test.file) &&
    !red.tests.some((other) => other.file === test.file && other.status === "failed") &&
    siblings.find((other) => !hasResult(other))?.name === test.name;
  return { observed: stoppedHere ? "failed" : "not-run", error };
}

/** What became of one written test, which may be reported as several cases, without the patch's code. */
export function observeOnBase(trial: Trial, red: TestRun, green: TestRun, cases: TestResult[], file: string): OnBase {
  const seen = cases.map((test) => observeOne(trial, red, green, test, file));
  const first = (observed: Observed) => seen.find((one) => one.observed === observed);
  return first("failed") ?? first("did-not-load") ?? first("passed") ?? seen[0] ?? { observed: "not-run", error: "" };
}

export function observeWithPatch(cases: TestResult[]): Observed {
  const has = (status: TestResult["status"]): boolean => cases.some((test) => test.status === status);
  if (has("failed")) return "failed";
  return has("passed") && !has("not-run") ? "passed" : "not-run";
}

export const whyNotRed = ({ observed, error }: OnBase): string =>
  observed === "passed"
    ? "passes without the patch's code"
    : `did not run without the patch's code, for a reason that names nothing the patch adds: ${shortError(error)}`;
