import { AgentikasError } from "#core/errors.ts";
import type { JobContext } from "../context.ts";
import { type Config, DEFAULT_CONFIG, readConfig } from "./config.ts";
import type { Check, Package, Root, Suite } from "./ecosystem.ts";
import { ECOSYSTEMS } from "./ecosystems/index.ts";
import { isInside, openSource, type Source } from "./source.ts";
import { commandSuite } from "./suites/command.ts";

/** A suite or check, with the package that it speaks for and the installation that it needs. */
export type Placed<Item> = Item & { package: string; root?: Root };

/** What the base commit says about how it is checked: its manifests, overruled by `agentikas.toml`. */
export interface Repository {
  commit: string;
  base: Source;
  config: Config;
  /** What is wrong with `agentikas.toml`, in which case `config` holds the defaults. */
  mistake?: AgentikasError;
  roots: Root[];
  suites: Placed<Suite>[];
  checks: Placed<Check>[];
}

export async function describeRepository({ mirror }: JobContext, commit: string): Promise<Repository> {
  const base = await openSource(mirror, await mirror.treeOf({ commit }));
  const roots = (await Promise.all(ECOSYSTEMS.map((ecosystem) => ecosystem.detect(base)))).flat();
  let config = DEFAULT_CONFIG;
  let mistake: AgentikasError | undefined;
  try {
    config = await readConfig(base);
  } catch (error) {
    if (!(error instanceof AgentikasError)) throw error;
    mistake = error;
  }

  const detected = <Item>(pick: (found: Package) => Item[]): Placed<Item>[] =>
    roots.flatMap((root) =>
      root.packages.flatMap((found) => pick(found).map((item) => ({ ...item, package: found.dir, root }))),
    );
  // A command of unknown reach speaks for the whole repository.
  const suites = config.tests?.flatMap((step): Placed<Suite>[] => {
    const understood = step.junit
      ? undefined
      : roots.map((root) => root.understand?.(step.command, step.dir)).find(Boolean);
    return (understood ?? [commandSuite(step)]).map((suite) => ({ ...suite, package: "." }));
  });
  const checks = config.checks?.map((check) => ({ ...check, package: "." }));
  return {
    commit,
    base,
    config,
    mistake,
    roots,
    suites: suites ?? detected(({ suites }) => suites),
    checks: withDistinctNames(checks ?? detected(({ checks }) => checks)),
  };
}

/** Checks are matched between runs by name. */
export function withDistinctNames<Item extends { name: string; package: string }>(items: Item[]): Item[] {
  const seen = new Map<string, number>();
  return items.map((item) => {
    const name = item.package === "." ? item.name : `${item.name} (${item.package})`;
    const count = (seen.get(name) ?? 0) + 1;
    seen.set(name, count);
    return { ...item, name: count > 1 ? `${name} #${count}` : name };
  });
}

export function affectedPackages({ roots, suites, checks }: Repository, paths: string[]): string[] {
  const packages = roots.flatMap((root) => root.packages);
  const affected = new Set<string>([...suites, ...checks].filter(({ root }) => !root).map((item) => item.package));
  for (const path of paths) {
    const holders = roots.flatMap((root) => {
      const [holder] = root.packages
        .filter(({ dir }) => isInside(dir, path))
        .sort((a, b) => b.dir.length - a.dir.length);
      // What lies in a root but in none of its members, such as a shared setting, may concern them all.
      return holder && holder.dir !== root.dir ? [holder] : isInside(root.dir, path) ? root.packages : [];
    });
    for (const { dir } of holders.length > 0 ? holders : packages) affected.add(dir);
  }
  for (const dir of affected) {
    for (const dependent of packages) if (dependent.dependsOn.includes(dir)) affected.add(dependent.dir);
  }
  return [...affected].sort();
}
