import { posix } from "node:path";
import { anyOf } from "#core/policy/paths.ts";
import type { Step, Suite } from "../../ecosystem.ts";
import { PROBES_DIR } from "../../probes.ts";
import type { Session } from "../../session.ts";
import { isInside, relativeTo } from "../../source.ts";
import { type Narrowing, runAllAtOnce } from "../../suites/all-at-once.ts";
import { runFileByFile } from "../../suites/file-by-file.ts";
import { quote } from "../../text.ts";
import { type Invocation, programOf, textOf, type Word } from "./scripts.ts";

export interface Surroundings {
  builds: Step[];
  /** The text of the package's settings for runners and coverage tools. */
  settings: string;
  usesTape: boolean;
  /** A later step that checks the coverage which this one collects. */
  after?: string;
}

const SCRIPT_FILE = /\.([cm]?[jt]sx?|coffee|vue|svelte)$/;
const EXTENSIONS = "{js,cjs,mjs,ts,cts,mts}";
const NODE_DEFAULTS = [`**/{test,test-*,*[._-]test}.${EXTENSIONS}`, `**/test/**/*.${EXTENSIONS}`];
const NODE_VALUE_FLAGS =
  /^(-r|--require|--import|--(experimental-)?loader|-C|--conditions|--env-file.*|--tsconfig|--test-(?!only|force|update).*|-i|--ignore(-pattern)?)$/;

/** Drops flags: `bare` ones alone, `valued` ones with their value, whether it follows a space or an equals sign. */
function without(words: Word[], bare: RegExp, valued?: RegExp): Word[] {
  return words.filter(({ value }, index) => {
    const flag = value.replace(/=.*/s, "");
    return !bare.test(flag) && !valued?.test(flag) && !valued?.test(words[index - 1]?.value ?? "");
  });
}

const isOperand = ({ value }: Word, index: number, words: Word[]) =>
  !value.startsWith("-") && !NODE_VALUE_FLAGS.test(words[index - 1]?.value ?? "");

/** The files that the operands come to, as the shell and then the runner would expand them. */
async function filesOf(session: Session, dir: string, operands: Word[], built: boolean): Promise<string[]> {
  const found = built && (await session.run("find . -name node_modules -prune -o -type f -print", dir));
  const paths = found
    ? found.output.split("\n").map((path) => path.slice(2))
    : session.source.under(dir).map((path) => relativeTo(dir, path));
  const candidates = paths.filter((path) => SCRIPT_FILE.test(path) && !/(^|\/)node_modules\/|\.d\.[cm]?ts$/.test(path));
  const matching = (globs: string | string[], noglobstar = false) => {
    return candidates.filter(anyOf([globs].flat(), { noglobstar }));
  };
  const expand = ({ text, value }: Word) => {
    const glob = posix.join(value, ".");
    const byShell = /['"]/.test(text) ? [] : matching(glob, true);
    const files = byShell.length > 0 ? byShell : matching([glob, `${glob}.js`]);
    return files.length > 0 ? files : matching(NODE_DEFAULTS).filter((path) => isInside(glob, path));
  };
  const files = operands.length > 0 ? operands.flatMap(expand) : matching(NODE_DEFAULTS);
  return [...new Set(files)].map((file) => posix.join(dir, file));
}

interface Runner {
  name: string;
  probes: string[];
  /** The command for one file, for a runner that is quick to start. */
  each?(file: string): string;
  operands?: Word[];
  concurrency?: number;
  /** The command for all of them. */
  all?(narrowing: Narrowing): string;
  gated?: boolean;
}

function runnerOf(words: Word[], dir: string, { settings, usesTape }: Surroundings): Runner | undefined {
  const probe = (name: string) => `${PROBES_DIR}/${name}`;
  const viaNode = /^(node|tsx|ts-node|babel-node)$/.test(programOf(words[0]));
  const entry = viaNode ? words.findIndex((word, index) => index > 0 && isOperand(word, index, words)) : 0;
  const asNode = viaNode && !/node_modules\//.test(words[entry]?.value ?? "");
  const launch = textOf(words.slice(0, asNode ? 1 : entry + 1));
  const args = words.slice(asNode ? 1 : entry + 1);
  const program = asNode ? "node" : programOf(words[entry]);
  const operands = args.filter(isOperand);
  const flags = args.filter((word) => !operands.includes(word));
  const has = (flag: RegExp) => args.some(({ value }) => flag.test(value));
  // The shell would expand a variable or a substitution into files that cannot be known from here.
  const literal = !operands.some(({ text }) => /[$`]/.test(text));
  const measured = has(/^--(coverage|collectCoverage)/) || /collectCoverage\W+true|enabled\W+true/.test(settings);
  const gated = measured && /threshold/i.test(settings + textOf(args));

  if (program === "node" && has(/^--test$/) && literal) {
    const kept = without(
      flags,
      /^--(test|watch|experimental-test-coverage)$/,
      /^--test-(reporter|coverage|concurrency)/,
    );
    const hooks = `--require ${probe("node-test.cjs")} --test-reporter=${probe("node-test.cjs")}`;
    return {
      name: "node:test",
      probes: ["node-test.cjs"],
      operands,
      concurrency: Number(/--test-concurrency[= ](\d+)/.exec(textOf(args))?.[1]) || undefined,
      each: (file) => `${launch} ${hooks} ${textOf(kept)} ${quote(`./${file}`)}`,
    };
  }
  const plainTape = program === "node" && usesTape && operands.length === 1 && /test/.test(textOf(operands));
  if ((program === "tape" || plainTape) && literal && operands.length > 0) {
    // Tape runs its files one after another, so they may share a port or a folder.
    const each = (file: string) => `${launch} ${textOf(flags)} -r ${probe("tape.cjs")} ${quote(`./${file}`)}`;
    return { name: "tape", probes: ["tape.cjs"], operands, each, concurrency: 1 };
  }
  if (program === "vitest") {
    const kept = without(
      args,
      /^(run|watch|dev|-w|--watch|--run|--ui|-u|--update)$/,
      /^--(reporter|outputFile.*|bail)$/,
    );
    const all = ({ only, skip, gate }: Narrowing) => {
      const options = !gate ? [textOf(without(kept, /^--coverage$/)), "--coverage.enabled=false"] : [textOf(kept)];
      const excluded = skip.map(
        (file) => `--exclude ${quote(`**/${relativeTo(dir, file).replace(/[^\w/.-]/g, "\\$&")}`)}`,
      );
      const filters = (only ?? []).map((file) => quote(relativeTo(dir, file)));
      const reporters = `--reporter=${probe("vitest.mjs")} --reporter=dot --passWithNoTests --bail=0`;
      return [launch, "run", ...filters, ...options, ...excluded, reporters].join(" ");
    };
    return { name: "vitest", probes: ["vitest.mjs"], all, gated };
  }
  if (program === "jest" || (/^(react-scripts|craco)$/.test(program) && has(/^test$/))) {
    const dropped = /^(--watch|--watchAll|-b|--bail|-u|--updateSnapshot|-o|--onlyChanged|--coverage|--json|--ci)$/;
    const kept = textOf(without(args, dropped, /^--(reporters|outputFile)$/));
    const all = ({ gate }: Narrowing) =>
      `${launch} ${kept} --coverage=${gated && gate === true} --ci --bail=0 --forceExit --passWithNoTests ` +
      `--no-watchman --filter=${probe("jest-filter.cjs")} --reporters=default --reporters=${probe("jest.cjs")}`;
    return { name: "jest", probes: ["jest.cjs", "jest-filter.cjs"], all, gated };
  }
  if (/^_?mocha$/.test(program)) {
    const kept = textOf(
      without(args, /^(-w|--watch|-b|--bail|-p|--parallel)$/, /^(-R|--reporter|-O|--reporter-options?)$/),
    );
    const hooks = `--require ${probe("mocha.cjs")} --reporter ${probe("mocha.cjs")}`;
    return {
      name: "mocha",
      probes: ["mocha.cjs"],
      all: () => `${launch} ${kept} ${hooks} --no-bail --no-parallel --exit`,
    };
  }
  return undefined;
}

function preloadsIn(settings: string, dir: string): string[] {
  const lists =
    settings.match(
      /\b(setupFiles\w*|globalSetup|testEnvironment|testRunner|require|file)["']?\s*:\s*(\[[^\]]*|\S+)/g,
    ) ?? [];
  return lists.flatMap((list) => list.match(/[\w./-]+\.[cm]?[jt]sx?\b/g) ?? []).map((path) => posix.join(dir, path));
}

/** The suite that an invocation runs, if its runner is one that can report test by test. */
export function suiteOf(invocation: Invocation, surroundings: Surroundings): Suite | undefined {
  const { dir, command, words, prefix, coverage } = invocation;
  const runner = runnerOf(words, dir, surroundings);
  if (!runner) return undefined;
  const { builds, settings, after } = surroundings;
  const tool = coverage && textOf(coverage);
  const toolGates = tool !== undefined && (after !== undefined || /check-?coverage|--100|"100"/i.test(tool + settings));
  // nyc can also be what loads a compiler.
  const toolLoads = tool !== undefined && /^nyc/.test(tool) && /\b(require|extends)\b| -i /.test(tool + settings);
  const prefixed = (script: string) => [...prefix, script].join(" ");

  return {
    runner: runner.name,
    command,
    dir,
    builds,
    preloads: preloadsIn(settings, dir),
    gated: toolGates || runner.gated,
    owns: (file) => SCRIPT_FILE.test(file),
    async run(session, request) {
      const gating = toolGates && request.gate;
      const shared = {
        dir,
        probes: ["events.cjs", ...runner.probes],
        wrapper: tool && (gating || toolLoads) ? prefixed(tool) : undefined,
        after: gating ? after : undefined,
      };
      const { each, all, operands = [], concurrency } = runner;
      if (all) return runAllAtOnce(session, request, { ...shared, script: (narrowing) => prefixed(all(narrowing)) });
      const files = await filesOf(session, dir, operands, builds.length > 0);
      // Where tests are compiled first, the file that was asked for is not the file that runs.
      const compiled = request.only && files.some((file) => !session.source.has(file));
      return runFileByFile(session, compiled ? { ...request, only: undefined } : request, {
        ...shared,
        files,
        concurrency,
        script: (file) => prefixed(String(each?.(file))),
      });
    },
  };
}
