import { type Command, Option } from "commander";
import { KeyRole } from "#core/schemas/operations.ts";
import { TaskState } from "#core/schemas/task.ts";
import { connectOptions, tenantOptions } from "../connect.ts";
import { capOptions, ownCaps } from "../operations/caps.ts";
import * as keys from "../operations/keys.ts";
import { modelOptions, models } from "../operations/models.ts";
import * as tasks from "../operations/tasks.ts";
import * as tenants from "../operations/tenants.ts";
import { showUsage } from "../operations/usage.ts";

const printing = (command: Command): Command => command.option("--json", "print JSON");

const own = (parent: Command, usage: string, description: string): Command =>
  printing(tenantOptions(parent.command(usage).description(description)));

const monthOption = (command: Command): Command => command.option("--month <YYYY-MM>", "another month than this one");

const policyOptions = (command: Command): Command =>
  capOptions(command)
    .option("--operator-models", "let it use the installation's model key and server")
    .option("--no-operator-models", "make it bring its own");

function addTenantCommands(group: Command): void {
  const admin = (usage: string, description: string): Command =>
    printing(connectOptions(group.command(usage).description(description)));
  monthOption(admin("list", "every tenant, with a month's spending")).action(tenants.list);
  policyOptions(admin("create <id>", "create a tenant, and print its first key")).action(tenants.create);
  policyOptions(admin("set <id>", "show or set a tenant's ceilings")).action(tenants.set);
  admin("suspend <id>", "refuse its keys, and hold its tasks").action(tenants.suspend);
  admin("resume <id>", "lift a suspension, and resume the tasks that it held").action(tenants.resume);
  connectOptions(group.command("export <id> <file>"))
    .description("write all its data but its secrets to a new file, as JSON lines")
    .action(tenants.exportTo);
  connectOptions(group.command("delete <id>"))
    .description("delete a tenant and all its data")
    .option("--yes", "do not ask first")
    .action(tenants.remove);
}

function addKeyCommands(group: Command): void {
  own(group, "list", "list the keys").action(keys.list);
  own(group, "create <name>", "create a key, and print it")
    .addOption(new Option("--role <role>", "what it may do").choices(KeyRole.options).default("read"))
    .action(keys.create);
  own(group, "rotate <id-or-key>", "replace a key, and print the new one").action(keys.rotate);
  own(group, "revoke <id-or-key>", "revoke a key").action(keys.revoke);
}

function addTaskCommands(group: Command): void {
  own(group, "list", "list the tasks, newest first")
    .addOption(new Option("--state <state>", "only those in this state").choices(TaskState.options))
    .option("--limit <number>", "how many, up to 500", "50")
    .action(tasks.list);
  own(group, "show <id>", "a task's result, or what it waits for").action(tasks.show);
  own(group, "resume [id...]", "go on with tasks that a cap or a failure holds")
    .option("--all", "every task that waits at a cap")
    .action(tasks.resume);
  own(group, "cancel <id>", "cancel a task").action(tasks.cancel);
}

export function addOperationsCommands(program: Command): void {
  program
    .command("deploy")
    .description("deploy to Cloudflare, or update the deployment")
    .option("--dry-run", "build and check every Worker, offline")
    .option("--keep-image", "leave the runner's deployed image as it is, which needs no Docker")
    .action(async (options) => (await import("../deploy/deploy.ts")).deploy(options));

  addTenantCommands(program.command("tenants").description("manage tenants (needs the admin token)"));
  addKeyCommands(program.command("keys").description("manage a tenant's keys"));
  addTaskCommands(program.command("tasks").description("list, resume and cancel a tenant's tasks"));

  monthOption(own(program, "usage", "a tenant's spending by day, model and agent")).action(showUsage);
  capOptions(own(program, "caps", "show a tenant's caps, or set its own under the admin's ceilings")).action(ownCaps);
  modelOptions(own(program, "models", "show or set a tenant's model keys, servers and tiers")).action(models);
  printing(connectOptions(program.command("sweep").description("run the health sweep now"))).action(tenants.sweep);
}
