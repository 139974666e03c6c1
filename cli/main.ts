import { Command } from "commander";
import { AgentikasError } from "#core/errors.ts";
import { addLibraryCommands } from "./commands/library.ts";
import { addOperationsCommands } from "./commands/operations.ts";
import { plain } from "./terminal.ts";

const program = new Command("agentikas")
  .description("Turns a request into a branch with proof.")
  .showHelpAfterError()
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2));

program
  .command("start")
  .description("run the whole system on this machine until interrupted")
  .action(async () => (await import("./commands/start.ts")).start());

program
  .command("run")
  .description("turn a request into a branch of this repository")
  .argument("<request>", "what to change or ask; with --task, your reply")
  .option("--repo <path-or-url>", "another repository than the one you are in")
  .option("--task <id>", "go on with a task that waits for you")
  .option("--json", "print the task as JSON")
  .addHelpText(
    "after",
    "\nExit codes: 0 proven or answered, 1 failed, 2 could not start, 3 waits for a person, 4 canceled, 5 pushed unproven.",
  )
  .action(async (request, options) => (await import("./commands/run.ts")).run(request, options));

program
  .command("demo")
  .description("run the bundled sample, with recorded model answers")
  .action(async () => (await import("./commands/demo.ts")).demo());

program
  .command("doctor")
  .description("say what the team needs and this machine lacks")
  .action(async () => (await import("./commands/doctor.ts")).doctor());

program
  .command("validate")
  .description("check a team.yaml, and print the plans that are derived from it")
  .argument("[path]", "the file or its folder; by default the one in force")
  .action(async (path) => (await import("./commands/validate.ts")).validate(path));

program
  .command("eval")
  .description("run tasks with hidden tests, and report the resolve rate, cost and time")
  .argument("[list]", "a YAML or JSON list of tasks; by default the starter list")
  .option("--only <name...>", "run only these tasks")
  .option("--tier <tier=model...>", "use another model for a tier")
  .option("--minutes <n>", "give a task up after this long", "30")
  .option("--json", "print the results as JSON")
  .addHelpText("after", "\nExit codes: 0 every task was judged, 1 some could not be, 2 could not start.")
  .action(async (list, options) => (await import("./commands/eval.ts")).evaluate(list, options));

addOperationsCommands(program);
addLibraryCommands(program);

try {
  await program.parseAsync();
  // A pipe takes its output later than a file or a terminal does.
  process.stdout.write("", () => process.exit());
} catch (error) {
  console.error(error instanceof AgentikasError ? plain(error.message) : error);
  process.exit(2);
}
