import { posix } from "node:path";
import { parse, TomlError } from "smol-toml";
import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import type { Source } from "./source.ts";

export const CONFIG_FILE = "agentikas.toml";

const Text = z.string("needs a text in quotes").trim().min(1, "must not be empty");
const Texts = z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(Text));
const Path = Text.transform((path) => posix.join(path, ".")).refine(
  (path) => !/^(\/|\.\.(\/|$))/.test(path),
  "must be a path inside the repository",
);
const Seconds = z.number("must be a number of seconds").positive().max(7200);

/** A mistyped key is the commonest mistake, so the message lists the right ones. */
const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `unknown key "${issue.keys[0]}" (the keys here are ${Object.keys(shape).join(", ")})`
        : undefined,
  });

const Service = z.preprocess(
  (value) => (typeof value === "string" ? { name: value } : value),
  section({ name: Text, command: Text.optional(), port: z.int().min(1024).max(65535).optional() }).refine(
    ({ name, command, port }) => (command ? port !== undefined : name === "redis" || name === "postgres"),
    'must be "redis" or "postgres", or have both a `command` and a `port`',
  ),
);
export type Service = z.infer<typeof Service>;

const Config = section({
  install: Texts.default([]),
  setup: Texts.default([]),
  services: z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(Service)).default([]),
  protected: Texts.default([]),
  env: z
    .record(z.string().regex(/^[A-Za-z_]\w*$/), z.union([z.string(), z.number(), z.boolean()]).transform(String))
    .default({}),
  deadlines: section({
    install: Seconds.default(900),
    test: Seconds.default(900),
    check: Seconds.default(300),
    hang: Seconds.default(30),
  }).prefault({}),
  tests: z
    .array(
      section({ command: Text, dir: Path.default("."), junit: Path.optional() }),
      "write each one under [[tests]], with two brackets",
    )
    .optional(),
  checks: z
    .array(
      section({ name: Text, command: Text, dir: Path.default(".") }),
      "write each one under [[checks]], with two brackets",
    )
    .optional(),
  personas: z.record(z.string(), Texts).default({}),
});
export type Config = z.infer<typeof Config>;

export const DEFAULT_CONFIG: Config = Config.parse({});

const mistake = (what: string) => new AgentikasError("bad-config", `${CONFIG_FILE}: ${what}`);

export function parseConfig(text: string): Config {
  if (text.includes("\0")) throw mistake("this is not UTF-8 text. Save it as UTF-8.");
  let data: unknown;
  try {
    data = parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw mistake(`line ${error.line}: ${error.message.trim()}`);
  }
  const parsed = Config.safeParse(data);
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.map(({ path, message }) => [z.core.toDotPath(path), message].filter(Boolean));
  throw mistake(issues.map((issue) => issue.join(": ")).join("; "));
}

export async function readConfig(source: Source): Promise<Config> {
  const config = parseConfig(await source.text(CONFIG_FILE));
  for (const { dir } of [...(config.tests ?? []), ...(config.checks ?? [])]) {
    if (source.under(dir).length === 0) throw mistake(`the folder "${dir}" does not exist.`);
  }
  // TOML puts a key that follows a [table] into that table, where these two would accept it without a word.
  for (const key of ["install", "setup", "services", "protected"]) {
    if (key in config.env || key in config.personas) throw mistake(`move \`${key}\` above the first [table].`);
  }
  return config;
}
