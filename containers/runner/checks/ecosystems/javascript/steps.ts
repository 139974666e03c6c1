import type { Check, Step, Suite } from "../../ecosystem.ts";
import { PROBES_DIR } from "../../probes.ts";
import { commandSuite } from "../../suites/command.ts";
import { type Surroundings, suiteOf } from "./runners.ts";
import { FAN_OUT, type Invocation, programOf, textOf } from "./scripts.ts";

export interface Traits extends Omit<Surroundings, "after"> {
  /** Whether a bare `tsc` writes files that tests may load. */
  tscEmits: boolean;
}

const LINTERS =
  /^(eslint|(semi|ts-)?standard|xo|biome|oxlint|prettier|stylelint|jshint|markdownlint.*|knip|publint|eclint)$/;
const TYPE_CHECKERS = /^(tsc|tsgo|vue-tsc|svelte-check|tsd|tstyche|attw|flow)$/;
const OTHER_RUNNERS = /^(ava|tap|borp|uvu|jasmine|karma|lab|playwright|cypress|qunit|bun|deno|brittle)$/;
const NEEDS_NETWORK =
  /^(aud|snyk|audit-ci|better-npm-audit|nsp|codecov|coveralls|(npm|pnpm|yarn)\b.* (audit|outdated))\b/;
const IDLE = /^(echo|true|exit|:|husky|lefthook|simple-git-hooks|patch-package|not-in-publish|safe-publish-latest)$/;

const TSC_MEMORY = `${PROBES_DIR}/types.tsbuildinfo`;

export const fansOut = ({ words }: Invocation): boolean =>
  /^(turbo|lerna|nx|wsrun|lage|rush)$/.test(programOf(words[0])) ||
  (/^(npm|pnpm|yarn)$/.test(programOf(words[0])) && words.some(({ value }) => FAN_OUT.test(value)));

export const isIdle = ({ words, command }: Invocation): boolean =>
  IDLE.test(programOf(words[0])) || /\b(husky|lefthook|simple-git-hooks|core\.hooksPath|in-publish)\b/.test(command);

/** `tsc --watch` and its like would never end. */
const once = (command: string) => command.replace(/ (--watch(All)?|-w)(?= |$)/g, "");

export function checkOf(invocation: Invocation, builds: Step[]): Check {
  const { dir, words, script } = invocation;
  const program = programOf(words[0]);
  const command = TYPE_CHECKERS.test(program) ? once(invocation.command) : invocation.command;
  if (NEEDS_NETWORK.test(textOf(words))) return { name: "audit", command, dir, notRun: "it needs the network" };
  const name = TYPE_CHECKERS.test(program) ? "types" : LINTERS.test(program) ? "lint" : script;
  // With --fix a linter would pass code that the repository's own CI, or a reader, still finds wrong.
  const strict = LINTERS.test(program) ? command.replace(/ --fix(?= |$)/, "") : command;
  const parsable = program === "biome" ? `${strict} --reporter=github --max-diagnostics=none` : strict;
  if (program !== "tsc" || /\s(-b|--build)\b/.test(command)) return { name, command, dir, builds, script: parsable };
  // Errors numbered in the 5000s are about options: this tsc, or this project, cannot be checked incrementally.
  const incremental = `out=$(${command} --pretty false --incremental --tsBuildInfoFile ${TSC_MEMORY} 2>&1); code=$?`;
  const fallback = `case "$out" in *"error TS5"???:*) ${command};; *) printf '%s\\n' "$out"; exit $code;; esac`;
  return { name, command, dir, builds, script: `${incremental}; ${fallback}`, memory: TSC_MEMORY };
}

/** Sorts what a test script runs into suites, the builds that they need first, and checks. */
export function sortSteps(invocations: Invocation[], traits: Traits): { suites: Suite[]; checks: Check[] } {
  const steps = invocations.filter((invocation) => !isIdle(invocation));
  const isReport = ({ words }: Invocation) => /^(nyc|c8) (report|check-coverage)\b/.test(textOf(words));
  const after = steps.find((step) => isReport(step) && step.command.includes("check-coverage"))?.command;
  const isSuite = (step: Invocation) => OTHER_RUNNERS.test(programOf(step.words[0])) || !!suiteOf(step, traits);
  const lastSuite = steps.findLastIndex((step) => isSuite(step));
  const suites: Suite[] = [];
  const checks: Check[] = [];
  let { builds } = traits;

  for (const [index, step] of steps.entries()) {
    const { command, dir, words, script } = step;
    const program = programOf(words[0]);
    const suite = suiteOf(step, { ...traits, builds, after });
    const checksOnly = LINTERS.test(program) || TYPE_CHECKERS.test(program) || /lint|type|format/.test(script);
    const compiles =
      program === "tsc" && !/--noEmit/i.test(command) && (traits.tscEmits || /\s(-b|--build|--outDir)/.test(command));
    const prepares = script.startsWith("pre") || /build|compile|clean|generate/.test(script) || index < lastSuite;

    if (suite) {
      suites.push(suite);
      // Only Node's own parent process can enforce these, and it cannot be watched file by file.
      if (/--test-coverage-(lines|branches|functions)/.test(command))
        checks.push({ name: "coverage", command, dir, builds });
    } else if (isReport(step)) {
    } else if (NEEDS_NETWORK.test(textOf(words)) || (checksOnly && !compiles && !isSuite(step))) {
      checks.push(checkOf(step, builds));
    } else if (compiles || (prepares && !isSuite(step))) {
      checks.push(checkOf(step, builds));
      builds = [...builds, { command: once(command), dir }];
    } else {
      const asTap = program === "ava" ? " --tap" : program === "tap" ? " --reporter=tap" : "";
      suites.push(commandSuite({ command: once(command) + asTap, dir, builds }));
    }
  }
  return { suites, checks };
}
