import type { RepoFacts } from "#core/schemas/facts.ts";
import type { Proof } from "#core/schemas/proof.ts";

export interface TestResult {
  /** Relative to the repository's root. Empty where the runner cannot say. */
  file: string;
  /** Suites and title joined by " > ", the same from run to run. Repeated names in a file are numbered. */
  name: string;
  /** `not-run`: it hung, its file did not load, or a service was missing. */
  status: "passed" | "failed" | "skipped" | "not-run";
  /** The failure, or why it did not run. */
  message?: string;
}

export interface TestRun {
  tests: TestResult[];
  /** Files or package folders that did not compile, load or finish, so that their tests may be missing from `tests`. */
  broken: { file: string; kind: "load" | "hang" | "crash" | "service"; message: string }[];
  /** Suites that gave no report, only an exit code. */
  opaque: { command: string; passed: boolean }[];
  log: string;
  durationMs: number;
}

export interface CheckRun {
  /** Such as "lint" or "types", with the package where there are several. */
  name: string;
  command: string;
  passed: boolean;
  /** Empty for a failed check whose output could not be read. */
  errors: { file: string; line?: number; message: string }[];
  /** Why it was left out, such as an audit that needs the network. It then has not `passed`. */
  notRun?: string;
  log: string;
}

export interface Selection {
  /** Package folders; all of them by default. */
  packages?: string[];
  /** Only these test files, as nearly as their runner allows. */
  files?: string[];
  /** All but these test files. */
  except?: string[];
  /** Only the checks with these names. */
  checks?: string[];
  deadlineMs?: number;
  signal?: AbortSignal;
}

/** Installed dependencies. Any tree with the same manifests can be checked in it, each run in a fresh workspace. */
export interface Environment {
  /** The tree that was asked for, plus the lockfiles that the package manager updated. */
  tree: string;
  newDependencies: Proof["new_dependencies"];
  test(tree: string, selection?: Selection): Promise<TestRun>;
  /** Types, lint and the other steps of the repository's test script that are not tests. */
  check(tree: string, selection?: Selection): Promise<CheckRun[]>;
}

/** A repository as its base commit describes it. No command ever comes from a patch. */
export interface Project {
  facts: RepoFacts;
  /** The packages that hold these paths, and those that depend on them. */
  affectedPackages(paths: string[]): string[];
  /** Each way in which `tree` changes what the checks run or accept: scripts, runner and linter settings, hooks. */
  configurationChanges(tree: string): Promise<{ file: string; what: string }[]>;
  /** Throws `install-failed`. */
  environment(tree: string): Promise<Environment>;
  /** Every test and check on the base, cached by commit. */
  baseline(): Promise<{ tests: TestRun; checks: CheckRun[] }>;
}
