import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isTestPath, matcher } from "#core/policy/paths.ts";
import { CONFIG_FILE } from "./config.ts";
import type { Settings, Step } from "./ecosystem.ts";
import { ECOSYSTEMS } from "./ecosystems/index.ts";
import type { Repository } from "./repository.ts";
import { changedPaths, type Source } from "./source.ts";

const RULES = [{ files: [CONFIG_FILE] }, ...ECOSYSTEMS.flatMap(({ settings }) => settings)].map((rule: Settings) => ({
  ...rule,
  applies: matcher(rule.files),
}));

function stepsOf({ suites, checks, config }: Repository): Step[] {
  const steps = [...suites, ...checks].flatMap((item) => [item, ...(item.builds ?? [])]);
  return [...steps, ...[...config.setup, ...config.install].map((command) => ({ command, dir: "." }))];
}

/** Files that a command itself consists of: the script that it runs, or the settings that a flag names. */
function commandFiles(steps: Step[]): string[] {
  const named =
    /(?:(?:^|[;&|(] *)(?:\w+=\S* )*(?:(?:node|tsx|sh|bash|python3?|ruby) )?| (?:-c|-r|-f|--config|--require|--import|--loader|--file|--ignore-path)[ =])["']?([\w./-]+)/g;
  const files = steps.flatMap(({ command, dir }) => {
    const paths = [...command.matchAll(named)].map(([, path]) => (path === "make" ? "Makefile" : String(path)));
    // A test file that is also the command's entry point is held to the rules for tests.
    const isEntry = (path: string) => isTestPath(path) && !path.endsWith(".sh") && /^\S+ \S+$/.test(command);
    return paths.filter((path) => !isEntry(posix.join(dir, path))).map((path) => posix.join(dir, path));
  });
  return files.flatMap((file) => [file, `${file}.js`]);
}

export async function configurationChanges(
  repository: Repository,
  patched: Source,
): Promise<{ file: string; what: string }[]> {
  const { base } = repository;
  const steps = stepsOf(repository);
  const commands = steps.map(({ command }) => command);
  const partOfCommand = new Set([
    ...commandFiles(steps),
    ...repository.suites.flatMap(({ preloads = [] }) => preloads),
  ]);
  const changes: { file: string; what: string }[] = [];
  for (const path of changedPaths(base, patched)) {
    const rules = RULES.filter(({ applies }) => applies(path));
    const found =
      rules.length === 0 && partOfCommand.has(path)
        ? ["changes a file that a check command runs or reads its settings from"]
        : [];
    for (const { parts, judge } of rules) {
      const [before, after] = [await base.text(path), await patched.text(path)];
      if (judge) found.push(...judge({ path, before, after, base, patched, commands }));
      if (parts) {
        const [old, now] = [parts(before, path), parts(after, path)];
        const names = Object.keys({ ...old, ...now }).filter((name) => !isDeepStrictEqual(old[name], now[name]));
        found.push(...names.map((name) => `changes ${name}`));
      }
      const verb = !base.has(path) ? "adds" : patched.has(path) ? "changes" : "removes";
      if (!judge && !parts) found.push(`${verb} settings that decide what the checks run or accept`);
    }
    if (found.length > 0) changes.push({ file: path, what: [...new Set(found)].join("; ") });
  }
  return changes;
}
