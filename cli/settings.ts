import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseEnv } from "node:util";
import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import { AGENTS, modeVariable } from "#core/steps/contract.ts";
import { Mode } from "#core/steps/turn.ts";
import { ROOT } from "./paths.ts";

const Url = z.url({ protocol: /^https?$/, error: "Give a URL that starts with http:// or https://." });
const AnyCaseMode = z.string().toLowerCase().pipe(Mode).optional();

/** What the gateway is told about models. */
const ModelSettings = z.object({
  AGENTIKAS_MODE: AnyCaseMode,
  ...Object.fromEntries(AGENTS.map((agent) => [modeVariable(agent), AnyCaseMode])),
  ANTHROPIC_API_KEY: z.string().optional(),
  ANTHROPIC_BASE_URL: Url.optional(),
  LOCAL_LLM_URL: Url.optional(),
  LOCAL_LLM_MODEL: z.string().optional(),
  LOCAL_LLM_API_KEY: z.string().optional(),
  LOCAL_LLM_CONTEXT: z
    .string()
    .regex(/^[1-9]\d*$/, "Give a number of tokens, such as 32768.")
    .optional(),
});

const LauncherSettings = z.object({
  PORT: z.coerce.number({ error: "Give a port number." }).int().min(0).max(65535).default(8787),
  AGENTIKAS_HOME: z.string().default(join(homedir(), ".agentikas")),
  AGENTIKAS_SKILLS: z.string().default(join(ROOT, "skills")),
  AGENTIKAS_ADMIN_TOKEN: z.string().regex(/^\S+$/, "A token has no spaces.").optional(),
  AGENTIKAS_SECRET_KEY: z.string().optional(),
  AGENTIKAS_PUBLIC_URL: Url.optional(),
});

export interface Settings {
  port: number;
  home: string;
  skillsDir: string;
  adminToken: string;
  /** Encrypts tenants' secrets, so it must outlive them. */
  secretKey: string;
  /** What the environment names, for `deploy`, which does not send this machine's own. */
  given: { admin_token?: string; secret_key?: string };
  publicUrl?: string;
  models: Record<string, string | undefined>;
}

/** Made on first use, and kept where only its owner can read it. */
export function keptSecret(home: string, name: string): string {
  const path = join(home, name);
  if (!existsSync(path)) writeFileSync(path, randomBytes(32).toString("base64url"), { mode: 0o600 });
  return readFileSync(path, "utf8").trim();
}

const folderOf = (path: string): string => resolve(path.replace(/^~(?=\/|$)/, homedir()));

/** A `.env` that git tracks is repository content, so it cannot say where keys are sent or what is run. */
const WHERE_KEYS_GO =
  /^(PORT|AGENTIKAS_(HOME|SKILLS|ADMIN_TOKEN|SECRET_KEY|PUBLIC_URL)|ANTHROPIC_BASE_URL|LOCAL_LLM_URL)$/;

function readDotEnv(): Record<string, string | undefined> {
  if (!existsSync(".env")) return {};
  const tracked = spawnSync("git", ["-c", "core.fsmonitor=", "ls-files", "--error-unmatch", ".env"]).status === 0;
  const values = parseEnv(new TextDecoder().decode(readFileSync(".env")));
  return Object.fromEntries(Object.entries(values).filter(([name]) => !(tracked && WHERE_KEYS_GO.test(name))));
}

/** The environment over `.env` in the current folder. An empty value is an unset one. */
export function loadSettings(overrides: Record<string, string> = {}): Settings {
  const given = [readDotEnv(), process.env, overrides].flatMap((source) => Object.entries(source));
  const values = Object.fromEntries(given.map(([name, value]) => [name, value?.trim()]).filter(([, value]) => value));
  const { data, error } = LauncherSettings.extend(ModelSettings.shape).safeParse(values);
  if (!data)
    throw new AgentikasError(
      "bad-setting",
      error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("\n"),
    );
  const home = folderOf(data.AGENTIKAS_HOME);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  return {
    port: data.PORT,
    home,
    skillsDir: folderOf(data.AGENTIKAS_SKILLS),
    adminToken: data.AGENTIKAS_ADMIN_TOKEN ?? keptSecret(home, "admin-token"),
    secretKey: keptSecret(home, "secret-key"),
    given: { admin_token: data.AGENTIKAS_ADMIN_TOKEN, secret_key: data.AGENTIKAS_SECRET_KEY },
    publicUrl: data.AGENTIKAS_PUBLIC_URL,
    models: ModelSettings.parse(values),
  };
}
