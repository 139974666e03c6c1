import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { getCACertificates } from "node:tls";
import { parse, stringify } from "smol-toml";
import * as z from "zod";
import { run } from "../../workspace/files.ts";
import { findProgram, hostPath } from "../toolchains.ts";

/** What the host's package managers are set to use, without any credential. */
export interface PackageSettings {
  /** Makes the same managers use the same registries inside. Every URL in it names an allowed host. */
  env: Record<string, string>;
  /** Cargo reads source replacement from a file only. */
  cargoConfig: string;
  certificates: string[];
  /** For hosts that name their proxy only in a package manager's settings. */
  proxy?: string;
}

const withoutLogins = (text: string): string => text.replace(/:\/\/[^/\s"]*@/g, "://");
const contentOf = (file: string | undefined): string => (file && existsSync(file) ? readFileSync(file, "utf8") : "");

/** Asked from the root folder, so that no project's own settings join in. */
async function ask(name: string, ...args: string[]): Promise<string> {
  const program = findProgram(name);
  if (!program) return "";
  const env = { ...process.env, PATH: hostPath().join(":"), COREPACK_ENABLE_NETWORK: "0", GOTOOLCHAIN: "local" };
  const { stdout } = await run(program, args, { cwd: "/", env, timeout: 30_000 }).catch(() => ({ stdout: "" }));
  return stdout.trim();
}

const textsOf = (json: string): Record<string, string | undefined> =>
  z.record(z.string(), z.string().optional().catch(undefined)).parse(JSON.parse(json || "{}"));

let asked: Promise<PackageSettings> | undefined;

export function packageSettings(): Promise<PackageSettings> {
  asked ??= read();
  return asked;
}

async function read(): Promise<PackageSettings> {
  const [npm, go, pipList, yarn, pnpm] = await Promise.all([
    ask("npm", "config", "list", "--json").then(textsOf),
    ask("go", "env", "-json", "GOPROXY", "GOSUMDB", "GOPRIVATE", "GONOPROXY", "GONOSUMDB").then(textsOf),
    ask("python3", "-m", "pip", "config", "list"),
    ask("yarn", "config", "get", "registry"),
    ask("pnpm", "config", "get", "registry"),
  ]);
  const pip = (key: string): string | undefined =>
    [":env:", "install", "global"]
      .map((section) => new RegExp(`^${section}\\.${key}='(.*)'$`, "m").exec(pipList)?.[1]?.replaceAll("\\n", " "))
      .find(Boolean);
  const url = (text: string): string | undefined => (URL.canParse(text) ? text : undefined);
  const scopes = Object.entries(npm).filter(([key]) => /^@.*:registry$/.test(key));
  const env = {
    ...Object.fromEntries(scopes.map(([key, value]) => [`npm_config_${key}`, value])),
    npm_config_registry: npm.registry,
    pnpm_config_registry: url(pnpm) ?? npm.registry,
    YARN_REGISTRY: url(yarn),
    YARN_NPM_REGISTRY_SERVER: npm.registry,
    COREPACK_NPM_REGISTRY: (process.env.COREPACK_NPM_REGISTRY ?? npm.registry)?.replace(/\/$/, ""),
    PIP_INDEX_URL: pip("index-url"),
    PIP_EXTRA_INDEX_URL: pip("extra-index-url"),
    PIP_TRUSTED_HOST: pip("trusted-host"),
    UV_DEFAULT_INDEX: process.env.UV_DEFAULT_INDEX ?? process.env.UV_INDEX_URL ?? uvIndex() ?? pip("index-url"),
    UV_INDEX: process.env.UV_INDEX,
    ...go,
  };
  const named = ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CARGO_HTTP_CAINFO"].map((name) => process.env[name]);
  const bundles = [...new Set([...named, npm.cafile, pip("cert")])].map(contentOf).join("\n");
  const pems = [...getCACertificates("default"), ...getCACertificates("system"), bundles].join("\n");
  return {
    env: Object.fromEntries(
      Object.entries(env).flatMap(([key, value]) => (value ? [[key, withoutLogins(value)]] : [])),
    ),
    cargoConfig: withoutLogins(cargoSources()),
    certificates: [...new Set(pems.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g))],
    proxy: npm["https-proxy"] ?? npm.proxy ?? pip("proxy"),
  };
}

const UvSettings = z.object({
  "index-url": z.string().optional(),
  index: z.array(z.object({ url: z.string(), default: z.boolean().optional() })).default([]),
});

function uvIndex(): string | undefined {
  const file = join(process.env.XDG_CONFIG_HOME ?? join(homedir(), ".config"), "uv/uv.toml");
  const settings = UvSettings.parse(parse(contentOf(file)));
  return settings.index.find((index) => index.default)?.url ?? settings["index-url"];
}

/** Parsing drops every key that is not named here, tokens among them. */
const CargoSources = z.object({
  source: z
    .record(z.string(), z.object({ registry: z.string().optional(), "replace-with": z.string().optional() }))
    .optional(),
  registries: z.record(z.string(), z.object({ index: z.string().optional() })).optional(),
});

function cargoSources(): string {
  const file = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "config.toml");
  return stringify(CargoSources.parse(parse(contentOf(file)))).trim();
}
