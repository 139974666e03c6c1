import { Command } from "commander";
import { AgentikasError } from "#core/errors.ts";
import { addLibraryCommands } from "./commands/library.ts";
import { addOperationsCommands } from "./commands/operations.ts";
import { plain } from "./terminal.ts";

const program = new Command("agentikas").description("Turns a request into a branch with proof.").showHelpAfterError();

program
  .command("start")
  .description("run the whole system on this machine until interrupted")
  .action(async () => (await import("./commands/start.ts")).start());

addOperationsCommands(program);
addLibraryCommands(program);

try {
  await program.parseAsync();
  process.exit();
} catch (error) {
  console.error(error instanceof AgentikasError ? plain(error.message) : error);
  process.exit(2);
}
