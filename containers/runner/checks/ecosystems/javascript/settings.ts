import { isDeepStrictEqual } from "node:util";
import { parseDocument } from "yaml";
import type { Settings } from "../../ecosystem.ts";
import { lockfileRule } from "../../lockfiles.ts";
import { isAside, json, type Table, table } from "../../source.ts";
import { dependenciesOf, scriptsOf } from "./manifest.ts";
import { expandScript } from "./scripts.ts";

const SETTING_FIELDS =
  "jest vitest mocha ava tap nyc c8 tsd tstyche eslintConfig eslintIgnore standard xo prettier babel pnpm packageManager installConfig".split(
    " ",
  );
const CHECKING_SCRIPT = /^(pre|post)?(test|lint|type-?check|check.types|types|typescript|tsc|install|prepare|build)$/;
const CHECKING_TOOL =
  /^(vitest|jest.*|mocha|tape|ava|tap|chai|expect|nyc|c8|typescript|tsx|tsd|eslint|standard|@(vitest|jest|biomejs)\/.*)$/;
/** Anything but a version, a tag or a workspace can put any code under a trusted name. */
const isRegistrySpec = (spec: string) => /^((workspace|catalog):[^@/]*|[^:/]*)$/.test(spec) && !/^\.|\.tgz$/.test(spec);

const leaves = (value: unknown, key = ""): [string, string][] =>
  typeof value === "string"
    ? [[key, value]]
    : Object.entries(table(value)).flatMap(([name, inner]) => leaves(inner, name));

function packageChanges(before: Table, after: Table, isNew: boolean, commands: string[]): string[] {
  const found: string[] = [];
  const [old, now] = [scriptsOf(before), scriptsOf(after)];
  // Commands that could not be taken apart still call scripts by name.
  const called = commands
    .filter((command) => /\b(npm|pnpm|yarn)\b/.test(command))
    .flatMap((command) => command.split(/[^\w:.-]+/));
  const isRun = (name: string) =>
    CHECKING_SCRIPT.test(name) || called.includes(name) || (name.startsWith("test:") && name in old);
  // A new package may bring its own tests, but not code that runs on install.
  for (const name of new Set([...Object.keys(old), ...Object.keys(now)])) {
    if (!isRun(name) || (isNew && !/install|prepare/.test(name))) continue;
    const runs = (scripts: typeof old) => expandScript(scripts, name, ".").map(({ command, dir }) => [command, dir]);
    if (old[name] !== now[name] || !isDeepStrictEqual(runs(old), runs(now)))
      found.push(`changes what the script "${name}" runs`);
  }
  const withoutOverrides = (manifest: Table, field: string) =>
    field === "pnpm" ? { ...table(manifest.pnpm), overrides: undefined } : manifest[field];
  for (const field of isNew ? [] : SETTING_FIELDS) {
    if (!isDeepStrictEqual(withoutOverrides(before, field), withoutOverrides(after, field)))
      found.push(`changes "${field}"`);
  }
  const specs = (manifest: Table) =>
    [manifest.dependencies, manifest.devDependencies, manifest.optionalDependencies, manifest.peerDependencies]
      .concat(manifest.overrides, manifest.resolutions, table(manifest.pnpm).overrides)
      .flatMap((group) => leaves(group));
  const known = specs(before).map(String);
  for (const [name, spec] of specs(after)) {
    if (!isRegistrySpec(spec) && !known.includes(String([name, spec])))
      found.push(`takes ${name} from "${spec}" instead of the registry`);
  }
  for (const name of Object.keys(dependenciesOf(before))) {
    if (CHECKING_TOOL.test(name) && after.name !== undefined && !(name in dependenciesOf(after)))
      found.push(`removes ${name}`);
  }
  if (after.name !== before.name && CHECKING_TOOL.test(String(after.name))) found.push(`poses as ${after.name}`);
  return found;
}

/** What decides which files are checked and how strictly. The rest, such as `paths` or `lib`, honest changes need. */
function tsconfigLoosening(before: Table, after: Table): string[] {
  const [old, now] = [table(before.compilerOptions), table(after.compilerOptions)];
  const stricterWhenOn = /^(strict|no(?!Emit|Check|Lib|Resolve)|exactOptional|useUnknown|alwaysStrict|checkJs|allowJs)/;
  const looserWhenOn = /^(noCheck|noResolve|skipLibCheck|suppress|allowUn)/;
  const loosened = Object.keys({ ...old, ...now }).filter(
    (option) =>
      old[option] !== now[option] &&
      (stricterWhenOn.test(option) ? !now[option] : looserWhenOn.test(option) && now[option]),
  );
  const items = (config: Table, key: string) => [config[key] ?? []].flat().map((item) => JSON.stringify(item));
  const lost = (from: Table, to: Table, key: string) => items(from, key).some((item) => !items(to, key).includes(item));
  const narrowed = [
    ...["include", "files", "references"].filter((key) => lost(before, after, key)),
    ...["include", "files"].filter((key) => after[key] && !before.include && !before.files),
    ...(lost(after, before, "exclude") ? ["exclude"] : []),
    ...(isDeepStrictEqual(before.extends, after.extends) ? [] : ["extends"]),
  ];
  return [...loosened, ...narrowed].map((key) => `loosens "${key}"`);
}

export const SETTINGS: Settings[] = [
  {
    files: ["**/package.json"],
    judge: ({ path, before, after, base, commands }) =>
      isAside(path) && !base.has(path) ? [] : packageChanges(json(before), json(after), !base.has(path), commands),
  },
  {
    files: ["**/{tsconfig,jsconfig}*.json"],
    judge: ({ path, before, after, base }) => (base.has(path) ? tsconfigLoosening(json(before), json(after)) : []),
  },
  {
    files: ["**/pnpm-workspace.yaml"],
    parts(text) {
      const { catalog, catalogs, overrides, packages: _, ...settings } = table(parseDocument(text).toJS());
      return {
        settings,
        sources: leaves({ catalog, catalogs, overrides }).filter(([, spec]) => !isRegistrySpec(spec)),
      };
    },
  },
  lockfileRule(
    ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock"],
    ["package.json", "pnpm-workspace.yaml"],
  ),
  {
    files: [
      "**/{vitest,jest,ava,nyc,c8,.c8,babel,eslint,prettier,xo,tstyche,playwright,karma}.{config,conf,workspace,projects,setup}.*",
      "**/{vitest,jest}.*.config.*",
      "**/{.mocharc,.nycrc,.c8rc,.taprc,.babelrc,.swcrc,.eslintrc,.prettierrc,.oxlintrc,.jshintrc,.stylelintrc}{,.*}",
      "**/{.eslintignore,.prettierignore,biome.json,biome.jsonc,eslint-suppressions.json,mocha.opts,tstyche.json,setupTests.*}",
      "**/{.npmrc,.yarnrc,.yarnrc.yml,.pnpmfile.cjs,node.config.json}",
      "**/{node_modules,.yarn}/**",
      "patches/*.patch",
    ],
  },
  {
    // Vitest reads this file too. What follows `test` is its part, but a plugin can rewrite any test.
    files: ["**/vite.config.*"],
    parts: (text) => ({
      test: /\btest\b["']?\s*[:,(].*/s.exec(text)?.[0],
      hooks: text.match(/\b(transform|load|config)\s*[(:].*/gs),
    }),
  },
];
