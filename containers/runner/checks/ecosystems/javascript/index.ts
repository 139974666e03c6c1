import { posix } from "node:path";
import picomatch from "picomatch/posix.js";
import { parseDocument } from "yaml";
import { WORK_DIR } from "../../../context.ts";
import type { Ecosystem, Package, Root, Step, Suite } from "../../ecosystem.ts";
import { isAside, isInside, json, relativeTo, type Source, strings, type Table, table } from "../../source.ts";
import { quote } from "../../text.ts";
import { installer, managerOf, TOOLS_BIN } from "./install.ts";
import { dependenciesOf, linkedFrom, scriptsOf } from "./manifest.ts";
import { expandCommand, expandScript } from "./scripts.ts";
import { SETTINGS } from "./settings.ts";
import { checkOf, fansOut, isIdle, sortSteps, type Traits } from "./steps.ts";

type Manifests = Map<string, Table>;

const RUNNER_SETTINGS = /^(\.nycrc.*|\.mocharc.*|nyc\.config\..*|\.?c8(rc|\.config).*|(jest|vitest|vite)\.config\..*)$/;
/** Scripts that check without testing. Of each group, the first that exists is taken. */
const CHECK_SCRIPTS = [
  ["lint"],
  ["typecheck", "type-check", "check-types", "check:types", "test:types", "types", "typescript", "tsc"],
];

async function workspaceGlobs(source: Source, dir: string, manifest: Table): Promise<string[]> {
  const pnpm = parseDocument(await source.text(posix.join(dir, "pnpm-workspace.yaml"))).toJS();
  return [manifest.workspaces, table(manifest.workspaces).packages, table(pnpm).packages].flatMap(strings);
}

function membersOf(dir: string, globs: string[], manifests: Manifests): string[] {
  const clean = (glob: string) => posix.join(glob.replace(/^!/, ""), ".");
  const ignore = globs.filter((glob) => glob.startsWith("!")).map(clean);
  const matches = picomatch(globs.filter((glob) => !glob.startsWith("!")).map(clean), { ignore });
  return [...manifests.keys()].filter(
    (other) => other !== dir && isInside(dir, other) && matches(relativeTo(dir, other)),
  );
}

/** What npm would have run in the package itself on install. It depends on the source, so no layer may keep it. */
function lifecycleBuilds(manifest: Table, dir: string): Step[] {
  const scripts = scriptsOf(manifest);
  return [...expandScript(scripts, "postinstall", dir), ...expandScript(scripts, "prepare", dir)]
    .filter((step) => !isIdle(step))
    .map(({ command, dir }) => ({ command, dir }));
}

/** A workspace whose entry point is not in git has to be built before another can import it. */
function entryBuilds(source: Source, manifest: Table, dir: string): Step[] {
  const entries = JSON.stringify([manifest.main, manifest.exports]).match(/(?<=")[^"*]+\.[cm]?js(?=")/g) ?? [];
  if (entries.every((entry) => source.has(posix.join(dir, entry)))) return [];
  return expandScript(scriptsOf(manifest), "build", dir).map(({ command, dir }) => ({ command, dir }));
}

function defaultTestCommand(manifest: Table, files: string[]): string {
  const runner = ["vitest", "jest", "mocha"].find((name) => name in dependenciesOf(manifest));
  return runner ?? (files.some((file) => /\.test\.[cm]?js$/.test(file)) ? "node --test" : "");
}

/** A runner left to its defaults takes only files with "test" or "spec" in their path. */
function findsNothing(source: Source, manifest: Table, { runner, command, dir, builds = [] }: Suite): boolean {
  const byDefault = runner !== "" && /^\S+( run| --[\w-]+)*$/.test(command) && !manifest.jest && !manifest.mocha;
  return (
    byDefault && builds.length === 0 && !source.under(dir).some((path) => /test|spec|jest|mocha|vite\./i.test(path))
  );
}

async function describeRoot(source: Source, dir: string, members: string[], manifests: Manifests): Promise<Root> {
  const dirs = [dir, ...members];
  const manifestAt = (folder: string) => table(manifests.get(folder));
  const byName = new Map(members.map((member) => [manifestAt(member).name, member]));
  const needs = (folder: string) =>
    folder === dir
      ? members
      : Object.keys(dependenciesOf(manifestAt(folder))).flatMap((name) => byName.get(name) ?? []);
  const inBuildOrder = (folder: string, seen = new Set([folder])): string[] =>
    needs(folder).flatMap((other) => (seen.has(other) ? [] : [...inBuildOrder(other, seen.add(other)), other]));

  async function traitsOf(folder: string): Promise<Traits> {
    const manifest = manifestAt(folder);
    const files = source.under(folder);
    const settingFiles = files.filter((path) => RUNNER_SETTINGS.test(relativeTo(folder, path)));
    const [tsconfig = "", ...texts] = await source.texts([posix.join(folder, "tsconfig.json"), ...settingFiles]);
    const { noEmit, outDir } = table(json(tsconfig), "compilerOptions");
    return {
      builds: [
        ...inBuildOrder(folder).flatMap((other) => entryBuilds(source, manifestAt(other), other)),
        ...lifecycleBuilds(manifest, folder),
      ],
      settings: JSON.stringify([manifest.nyc, manifest.c8, manifest.jest, manifest.mocha]) + texts.join("\n"),
      usesTape: "tape" in dependenciesOf(manifest),
      tscEmits: !noEmit && (outDir !== undefined || files.some((path) => /(?<!\.d|-d|\.tst)\.[cm]?tsx?$/.test(path))),
    };
  }
  const traits = new Map(await Promise.all(dirs.map(async (folder) => [folder, await traitsOf(folder)] as const)));

  const handOvers = expandScript(scriptsOf(manifestAt(dir)), "test", dir).filter(fansOut);
  const handedScripts = handOvers
    .flatMap(({ words }) => words.map(({ value }) => value))
    .filter((word) => word.startsWith("test"));

  function packageAt(folder: string): Package {
    const manifest = manifestAt(folder);
    const scripts = scriptsOf(manifest);
    const own = traits.get(folder) as Traits;
    const isLeaf = folder !== dir || members.length === 0;
    const name = (folder !== dir && handedScripts.find((script) => script in scripts)) || "test";
    const steps =
      scripts[name] && !scripts[name].includes("no test specified")
        ? expandScript(scripts, name, folder)
        : expandCommand({}, isLeaf ? defaultTestCommand(manifest, source.under(folder)) : "", folder);
    const { suites, checks } = sortSteps(
      steps.filter((step) => isLeaf || !fansOut(step)),
      own,
    );
    for (const group of CHECK_SCRIPTS) {
      for (const step of expandScript(scripts, group.find((name) => name in scripts) ?? "", folder)) {
        const check = checkOf(step, own.builds);
        const wanted = !isIdle(step) && (isLeaf || !fansOut(step));
        if (wanted && !checks.some(({ command }) => command === check.command)) checks.push(check);
      }
    }
    return {
      dir: folder,
      dependsOn: [...needs(folder), ...linkedFrom(folder, manifest)],
      suites: suites.map((suite) => ({ ...suite, empty: findsNothing(source, manifest, suite) })),
      checks,
    };
  }

  const packages = dirs.map(packageAt);
  // A runner at the root that does not hand over to the workspaces runs their tests itself.
  if (handOvers.length === 0 && packages[0]?.suites.some(({ runner }) => /vitest|jest/.test(runner))) {
    for (const member of packages.slice(1)) member.suites = [];
  }

  const manager = await managerOf(source, dir, manifestAt(dir));
  const hasDependencies = members.length > 0 || Object.keys(dependenciesOf(manifestAt(dir))).length > 0;
  return {
    dir,
    stack: [
      source.under(dir).some((path) => /(?<!\.d|-d|\.tst)\.tsx?$/.test(path) && !isAside(path))
        ? "TypeScript"
        : "JavaScript",
      manager.name,
    ],
    uses: dirs
      .flatMap((folder) => Object.keys(table(manifestAt(folder).dependencies)))
      .filter((name) => !byName.has(name)),
    tools: hasDependencies ? ["npm"] : [],
    packages,
    activate(folder) {
      const bins = [...new Set([folder, dir])].map((at) => posix.join(WORK_DIR, at, "node_modules/.bin"));
      return `export PATH=${quote([...bins, TOOLS_BIN].join(":"))}:"$PATH" npm_config_update_notifier=false`;
    },
    ...installer(dir, manager, async (tree) => {
      const all = await manifestsOf(tree);
      const workspaces = membersOf(dir, await workspaceGlobs(tree, dir, table(all.get(dir))), all);
      return new Map([dir, ...workspaces].map((folder) => [folder, table(all.get(folder))]));
    }),
    understand(command, folder) {
      const own = traits.get(folder);
      const sorted = own && sortSteps(expandCommand(scriptsOf(manifestAt(folder)), command, folder), own);
      return sorted?.checks.length === 0 && sorted.suites.some(({ runner }) => runner) ? sorted.suites : undefined;
    },
  };
}

async function manifestsOf(source: Source): Promise<Manifests> {
  const paths = source.named("package.json").filter((path) => !path.includes("node_modules/"));
  const texts = await source.texts(paths);
  return new Map(paths.map((path, index) => [posix.dirname(path), json(texts[index] ?? "")]));
}

export const javascript: Ecosystem = {
  async detect(source) {
    const manifests = await manifestsOf(source);
    const taken = new Set<string>();
    const roots: Root[] = [];
    for (const [dir, manifest] of manifests) {
      if (taken.has(dir) || isAside(dir)) continue;
      const members = membersOf(dir, await workspaceGlobs(source, dir, manifest), manifests);
      for (const member of members) taken.add(member);
      const root = await describeRoot(source, dir, members, manifests);
      if (dir === "." || root.packages.some(({ suites }) => suites.length > 0)) roots.push(root);
    }
    return roots;
  },
  settings: SETTINGS,
  dependencies: { files: ["**/package.json"], of: (text) => dependenciesOf(json(text)) },
};
