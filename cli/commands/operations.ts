import { type Command, InvalidArgumentError, Option } from "commander";
import { KeyRole } from "#core/schemas/operations.ts";
import { Caps } from "#core/tenants/settings.ts";
import { connectOptions, tenantOptions } from "../connect.ts";
import * as keys from "../operations/keys.ts";
import * as tenants from "../operations/tenants.ts";
import { showUsage } from "../operations/usage.ts";

const CAPS: Record<keyof Caps, string> = {
  task_usd: "dollars for one task",
  month_usd: "dollars in a month",
  running_tasks: "tasks that run at once",
  queued_tasks: "tasks that wait for their turn",
  requests_per_minute: "requests a minute",
  runner_minutes: "runner minutes in a month",
};

function amount(text: string): number {
  if (/^\$?\d+(\.\d+)?$/.test(text.trim())) return Number(text.replace("$", ""));
  throw new InvalidArgumentError("Give a number, such as 25 or 0.5.");
}

/** One option per cap, whose value commander stores under the cap's own name. */
function capOptions(command: Command): Command {
  for (const name of Caps.keyof().options) {
    const option = new Option(`--${name.replaceAll("_", "-")} <number>`, CAPS[name]).argParser(amount);
    command.addOption(Object.assign(option, { attributeName: () => name }));
  }
  return command;
}

const printing = (command: Command): Command => command.option("--json", "print JSON");

function addTenantCommands(group: Command): void {
  const admin = (usage: string, description: string): Command =>
    printing(connectOptions(group.command(usage).description(description)));
  admin("list", "every tenant, with this month's spending").action(tenants.list);
  admin("create <id>", "create a tenant, and print its first key").action(tenants.create);
  capOptions(admin("set <id>", "set a tenant's ceilings"))
    .option("--operator-models", "let it use the installation's model key and server")
    .option("--no-operator-models", "make it bring its own")
    .action(tenants.set);
  admin("suspend <id>", "refuse its keys, and hold its tasks").action(tenants.suspension(true));
  admin("resume <id>", "lift a suspension").action(tenants.suspension(false));
  connectOptions(group.command("export <id> <file>"))
    .description("write all its data but its secrets to a new file, as JSON lines")
    .action(tenants.exportTo);
  connectOptions(group.command("delete <id>"))
    .description("delete a tenant and all its data")
    .option("--yes", "do not ask first")
    .action(tenants.remove);
}

export function addOperationsCommands(program: Command): void {
  const own = (parent: Command, usage: string, description: string): Command =>
    printing(tenantOptions(parent.command(usage).description(description)));

  program
    .command("deploy")
    .description("deploy to Cloudflare, or update the deployment")
    .option("--dry-run", "build and check every Worker, offline")
    .option("--keep-image", "leave the runner's deployed image as it is, which needs no Docker")
    .action(async (options) => (await import("../deploy/deploy.ts")).deploy(options));

  addTenantCommands(program.command("tenants").description("manage tenants (needs the admin token)"));

  const group = program.command("keys").description("manage a tenant's keys");
  own(group, "list", "list the keys").action(keys.list);
  own(group, "create <name>", "create a key, and print it")
    .addOption(new Option("--role <role>", "what it may do").choices(KeyRole.options).default("read"))
    .action(keys.create);
  own(group, "rotate <id>", "replace a key, and print the new one").action(keys.rotate);
  own(group, "revoke <id>", "revoke a key").action(keys.revoke);

  own(program, "usage", "a tenant's spending by day, model and agent")
    .option("--month <YYYY-MM>", "another month than this one")
    .action(showUsage);
  capOptions(own(program, "caps", "show a tenant's caps, or set its own under the admin's ceilings")).action(
    tenants.ownCaps,
  );
  printing(connectOptions(program.command("sweep").description("run the health sweep now"))).action(tenants.sweep);
}
