import { isTestPath, matcher } from "#core/policy/paths.ts";
import type { RepoFacts } from "#core/schemas/facts.ts";
import type { JobContext } from "../context.ts";
import { CONFIG_FILE } from "./config.ts";
import { projectMap } from "./project-map.ts";
import { describeRepository, type Repository } from "./repository.ts";
import { serviceTools } from "./services.ts";
import { listed, shorten } from "./text.ts";
import { isInstalled } from "./tools.ts";

const GUIDANCE_CHARS = 4000;
const MOST_CHECKS = 12;

export const NO_TESTS_REMEDY = `Add a test and a command that runs it, or name the command under [[tests]] in ${CONFIG_FILE}.`;

const statesConventions = matcher([
  "{,.github/,docs/}{CONTRIBUTING,CONVENTIONS,ARCHITECTURE,STYLE,STYLEGUIDE,DEVELOPMENT,HACKING}.{md,rst,txt}",
  "{.cursorrules,.github/copilot-instructions.md}",
]);

async function describe({ commit, base, config, mistake, roots, suites, checks }: Repository) {
  const distinct = (items: string[]) => [...new Set(items)].filter(Boolean);
  const uses = distinct(roots.flatMap((root) => root.uses));
  const summary = [
    ...distinct(roots.map(({ stack }) => stack.join("; "))),
    distinct(suites.map(({ runner }) => runner)).join(", "),
    uses.length > 0 ? `uses ${listed(uses, 8)}` : "",
  ];
  const commands = [...suites.map((suite) => ({ ...suite, name: "test" })), ...checks.filter(({ notRun }) => !notRun)];
  const guides = await base.texts(["AGENTS.md", "CLAUDE.md"]);
  const obstacles: RepoFacts["obstacles"] = [];
  if (mistake) obstacles.push({ code: "bad-config", message: mistake.message });
  else if (suites.every(({ empty }) => empty)) {
    const cause = base.paths.some(isTestPath)
      ? "There are test files, but no command that runs them was found."
      : "No tests were found.";
    obstacles.push({ code: "no-tests", message: `${cause} ${NO_TESTS_REMEDY}` });
  }

  const facts: RepoFacts = {
    commit,
    stack_summary: summary.filter(Boolean).join("; ") || "No known language manifest",
    project_map: projectMap(base.paths),
    file_count: base.paths.length,
    checks: commands
      .slice(0, MOST_CHECKS)
      .map(({ name, command, dir }) => ({ name, command: dir === "." ? command : `cd ${dir} && ${command}` })),
    // One of the two is often only a link to the other, or a line that points at it.
    guidance: shorten(guides.sort((a, b) => b.length - a.length)[0] ?? "", GUIDANCE_CHARS, 0.9),
    convention_files: base.paths.filter(statesConventions).map((path) => ({ path, blob: String(base.blob(path)) })),
    protected_paths: config.protected,
    personas: config.personas,
    obstacles,
  };
  const tested = roots.filter((root) => suites.some((suite) => !suite.root || (suite.root === root && !suite.empty)));
  return { facts, tools: distinct([...tested.flatMap(({ tools }) => tools), ...serviceTools(config.services)]) };
}

export async function factsOf(job: JobContext, commit: string, known?: Repository): Promise<RepoFacts> {
  const { facts, tools } = await job.cached(`facts-${commit}`, async (job) =>
    describe(known ?? (await describeRepository(job, commit))),
  );
  // Not cached, so that installing the tool is all the remedy that it takes.
  const missing = tools.filter((tool) => !isInstalled(tool));
  const obstacles = missing.map((tool) => ({
    code: "missing-tool" as const,
    message: `This repository's tests need \`${tool}\`, which the runner's machine lacks. Install it there, on the PATH.`,
  }));
  return { ...facts, obstacles: [...facts.obstacles, ...obstacles] };
}
