import { posix } from "node:path";
import picomatch from "picomatch/posix.js";
import { type AndOr, type PipelineNode, parse } from "unbash";

/** `text` is as the script has it, quotes and all; `value` is what the program receives. */
export interface Word {
  text: string;
  value: string;
}

/** One program that a script runs, with whatever it runs under taken off. */
export interface Invocation {
  /** The package script that holds it. */
  script: string;
  dir: string;
  /** Assignments and launchers that must stay in front of it. */
  prefix: string[];
  coverage?: Word[];
  /** Empty where the shell code is more than a plain command. */
  words: Word[];
  /** The whole of it, ready to run. */
  command: string;
}

type Scripts = Record<string, string>;
type Context = Pick<Invocation, "script" | "dir" | "prefix" | "coverage"> & { callers: string[] };

const MANAGERS = /^(npm|pnpm|yarn|bun)$/;
const COVERAGE_TOOLS = /^(nyc|c8)$/;
const LAUNCHERS = /^(dotenv|dotenvx|env-cmd|xvfb-run|timeout|nice|time)$/;
const LAUNCHED = /^(npm|pnpm|yarn|npx|node|tsx|vitest|jest|_?mocha|tape|ava|tap|cross-env|nyc|c8)$/;
/** They only make output pretty, and would hide the exit code. */
const FORMATTERS = /^(snazzy|faucet|tee|cat|tap-.*|pino-pretty|colortape)$/;
export const FAN_OUT = /^(-r|--recursive|-ws|--ws|--workspaces?(=.*)?|-w|--filter(=.*)?|-F|workspaces?)$/;

export const programOf = (word?: Word): string => posix.basename(word?.value ?? "").replace(/\.[cm]?js$/, "");
export const textOf = (words: Word[]): string => words.map(({ text }) => text).join(" ");

/** What `npm run name` would run, in order, with its pre and post scripts. */
export const expandScript = (scripts: Scripts, name: string, dir: string): Invocation[] =>
  script(scripts, name, "", { script: name, dir, prefix: [], callers: [] });

export const expandCommand = (scripts: Scripts, command: string, dir: string): Invocation[] =>
  shell(scripts, command, { script: "test", dir, prefix: [], callers: [] });

function script(scripts: Scripts, name: string, extra: string, context: Context): Invocation[] {
  if (!Object.hasOwn(scripts, name) || context.callers.includes(name)) return [];
  return [`pre${name}`, name, `post${name}`].flatMap((part) => {
    const code = `${scripts[part] ?? ""} ${part === name ? extra : ""}`.trim();
    return shell(scripts, code, { ...context, script: part, callers: [...context.callers, name] });
  });
}

function shell(scripts: Scripts, code: string, outer: Context): Invocation[] {
  const context = { ...outer };
  const whole = (text: string): Invocation[] => {
    const assignments =
      context.prefix.length > 0 ? `${context.prefix.join(" ")} sh -c '${text.replaceAll("'", `'\\''`)}'` : text;
    return [{ ...context, words: [], command: assignments }];
  };

  function visit(node: PipelineNode | AndOr): Invocation[] {
    const text = code.slice(node.pos, node.end);
    if (node.type === "AndOr") return node.operators.includes("||") ? whole(text) : node.commands.flatMap(visit);
    if (node.type === "Pipeline") {
      const [first, ...rest] = node.commands;
      const decorative = rest.every((next) => next.type === "Command" && FORMATTERS.test(programOf(next.name)));
      return first && decorative && node.prefixes.length === 0 ? visit(first) : whole(text);
    }
    if (node.type !== "Command" || node.redirects.length > 0) return whole(text);
    const words = [...node.prefix, node.name, ...node.args].flatMap((part) => {
      if (!part) return [];
      const source = code.slice(part.pos, part.end);
      return [{ text: source, value: part.type === "Word" ? part.value : source }];
    });
    const [first, second] = words;
    if (first?.value === "cd" && second) context.dir = posix.join(context.dir, second.value, ".");
    else if (first?.value === "export" || !node.name) {
      context.prefix = [...context.prefix, ...words.slice(node.name ? 1 : 0).map((word) => word.text)];
    } else return command(context.dir === outer.dir ? scripts : {}, words, context);
    return [];
  }

  const parsed = parse(code);
  const tangled = parsed.errors?.length || parsed.commands.some(({ background }) => background);
  return tangled ? whole(code) : parsed.commands.flatMap((statement) => visit(statement.command));
}

function command(scripts: Scripts, words: Word[], context: Context): Invocation[] {
  const [first, ...args] = words;
  if (!first) return [];
  const program = programOf(first);
  const under = (change: Partial<Context>, rest: Word[]) => command(scripts, rest, { ...context, ...change });
  const launched = args.findIndex((word) => LAUNCHED.test(programOf(word)));

  if (/^\w+=/.test(first.text)) return under({ prefix: [...context.prefix, first.text] }, args);
  if (/^(cross-env|env|npx|exec)$/.test(program) && !args.some(({ value }) => /^(-p|--package|-c|-u)/.test(value))) {
    return under({}, args.slice(args.findIndex(({ value }) => !value.startsWith("-"))));
  }
  if (COVERAGE_TOOLS.test(program) && launched >= 0) {
    return under({ coverage: words.slice(0, launched + 1) }, args.slice(launched));
  }
  if (LAUNCHERS.test(program) && launched >= 0) {
    return under({ prefix: [...context.prefix, textOf(words.slice(0, launched + 1)), "env"] }, args.slice(launched));
  }
  if (/^(run-s|run-p|npm-run-all2?|concurrently)$/.test(program)) {
    return args.flatMap(({ value }, index) => {
      if (
        value.startsWith("-") ||
        /^(-n|--names|-c|--prefix-colors|--max-parallel)$/.test(args[index - 1]?.value ?? "")
      )
        return [];
      const pattern = program === "concurrently" ? /^(?:npm|pnpm|yarn):(.*)/.exec(value)?.[1] : value;
      if (!pattern) return shell(scripts, value, context);
      const matches = picomatch(pattern.replaceAll(":", "/"));
      const names = Object.keys(scripts).filter((name) => matches(name.replaceAll(":", "/")));
      return names.flatMap((name) => script(scripts, name, "", context));
    });
  }
  const ownArgs = args.slice(0, (args.findIndex(({ value }) => value === "--") + 1 || args.length + 1) - 1);
  if ((MANAGERS.test(program) && !ownArgs.some(({ value }) => FAN_OUT.test(value))) || args[0]?.value === "--run") {
    const plain = args.filter(({ value }) => !/^(run|run-script|--run|-s|--silent|--if-present|--)$/.test(value));
    const [name, ...extra] = plain;
    const target = name?.value === "t" ? "test" : (name?.value ?? "");
    if (Object.hasOwn(scripts, target)) return script(scripts, target, textOf(extra), context);
    if (args.some(({ value }) => value === "--if-present")) return [];
    if (target === "exec") return under({}, extra);
    if (program !== "npm" && /^(vitest|jest|mocha|tape|tsc|eslint|biome|c8|nyc)$/.test(target)) return under({}, plain);
  }
  const line = [...context.prefix, textOf([...(context.coverage ?? []), ...words])].join(" ");
  return [{ ...context, words, command: line }];
}
