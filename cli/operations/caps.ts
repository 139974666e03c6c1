import { type Command, InvalidArgumentError, Option } from "commander";
import type { TenantView } from "#core/schemas/operations.ts";
import { Caps } from "#core/tenants/settings.ts";
import { connectTenant } from "../connect.ts";
import { type Options, print, table } from "./output.ts";

const CAPS: Record<keyof Caps, string> = {
  task_usd: "dollars for one task",
  month_usd: "dollars in a month",
  running_tasks: "tasks that run at once",
  queued_tasks: "tasks that wait for their turn",
  requests_per_minute: "requests a minute",
  runner_minutes: "runner minutes in a month",
};

function amount(text: string): number | "default" {
  if (text === "default") return text;
  if (/^\$?\d+(\.\d+)?$/.test(text.trim())) return Number(text.replace("$", ""));
  throw new InvalidArgumentError('Give a number, such as 1000 or 0.5, or "default".');
}

/** One option per cap, whose value commander stores under the cap's own name. */
export function capOptions(command: Command): Command {
  for (const name of Caps.keyof().options) {
    const option = new Option(`--${name.replaceAll("_", "-")} <number>`, `${CAPS[name]}, or "default"`);
    command.addOption(Object.assign(option.argParser(amount), { attributeName: () => name }));
  }
  return command;
}

/** The caps that the options name, with `null` for each that goes back to its default. */
export const capsAmong = (options: object): Record<string, number | null> =>
  Object.fromEntries(
    Object.entries(options).flatMap(([name, value]) =>
      name in CAPS ? [[name, value === "default" ? null : value]] : [],
    ),
  );

/** Each cap in force. Where the tenant has set one too, says which of the two binds. */
export const capRows = ({ caps, caps_in_force }: TenantView): (string | number)[][] =>
  Caps.keyof().options.map((name) => {
    const note =
      caps[name] === caps_in_force[name]
        ? "(the tenant's own; `agentikas caps` changes it)"
        : "(the ceiling; `agentikas tenants set` raises it)";
    return [name, caps_in_force[name], name in caps ? note : ""];
  });

export async function ownCaps(options: Options): Promise<void> {
  const { api, base } = await connectTenant(options);
  const caps = capsAmong(options);
  const shown = Object.keys(caps).length
    ? await api.call<TenantView>("PATCH", `${base}/settings`, { caps })
    : await api.call<TenantView>("GET", `${base}/settings`);
  print(options, shown.caps_in_force, table(capRows(shown)));
}
