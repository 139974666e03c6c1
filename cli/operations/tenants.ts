import { open, rm } from "node:fs/promises";
import { AgentikasError } from "#core/errors.ts";
import type { ExportPage, SweepReport, TenantPage, TenantView } from "#core/schemas/operations.ts";
import type { PolicyChanges } from "#core/tenants/settings.ts";
import { dollars, plural } from "#core/text.ts";
import { SUSPENDED } from "../../durable-objects/tenant/budget.ts";
import { connect, tenantId } from "../connect.ts";
import { confirm } from "../terminal.ts";
import { capRows, capsAmong } from "./caps.ts";
import { type Options, print, table } from "./output.ts";
import { heldTasks, resumeEach } from "./tasks.ts";

type PolicyOptions = Options & { operatorModels?: boolean };

const adminPath = (id: string): string => `/admin/tenants/${tenantId(id)}`;

const policyAmong = (options: PolicyOptions): PolicyChanges => ({
  ceilings: capsAmong(options),
  operator_models: options.operatorModels,
});

export async function list(options: Options & { month?: string }): Promise<void> {
  const api = await connect(options);
  const pages = await Array.fromAsync(api.pages<TenantPage>("/admin/tenants", { month: options.month }));
  const tenants = pages.flatMap((page) => page.tenants);
  const rows = tenants.map(({ id, usd, caps, runner_minutes, active_tasks, operator_models, deleting, suspended }) => [
    ...[id, dollars(usd), dollars(caps.month_usd), `${runner_minutes.toFixed(1)} of ${caps.runner_minutes}`],
    ...[active_tasks, operator_models ? "yes" : "no"],
    deleting ? "being deleted" : suspended ? "suspended" : "active",
  ]);
  const spent = options.month ?? "THIS MONTH";
  const head = ["TENANT", spent, "CAP", "RUNNER MINUTES", "ACTIVE TASKS", "OPERATOR'S MODELS", "STATUS"];
  print(options, tenants, table([head, ...rows]));
}

export async function create(id: string, options: PolicyOptions): Promise<void> {
  const api = await connect(options);
  const created = await api.call<{ api_key: string }>("POST", "/admin/tenants", { id, ...policyAmong(options) });
  console.error(`Created ${id}. Its key is shown only this once.`);
  print(options, created, created.api_key);
}

export async function set(id: string, options: PolicyOptions): Promise<void> {
  const shown = await (await connect(options)).call<TenantView>("PATCH", adminPath(id), policyAmong(options));
  print(options, shown, table([...capRows(shown), ["operator_models", String(shown.policy.operator_models), ""]]));
}

export async function suspend(id: string, options: Options): Promise<void> {
  print(options, await (await connect(options)).call("PATCH", adminPath(id), { suspended: true }), `Suspended ${id}.`);
}

export async function resume(id: string, options: Options): Promise<void> {
  const api = await connect(options);
  const shown = await api.call("PATCH", adminPath(id), { suspended: false });
  // A task at a cap of its own is the tenant's to resume.
  const held = (await heldTasks(api, `/t/${id}`)).filter(({ question }) => question?.includes(SUSPENDED));
  await resumeEach(api, `/t/${id}`, held);
  print(options, shown, `${id} is active. Resumed ${plural(held.length, "task")} that the suspension held.`);
}

export async function exportTo(id: string, path: string, options: Options): Promise<void> {
  const api = await connect(options);
  await using file = await open(path, "wx", 0o600).catch(({ code }: NodeJS.ErrnoException) => {
    const cause = code === "EEXIST" ? "exists already" : `cannot be written (${code})`;
    throw new AgentikasError("bad-path", `${path} ${cause}. Name another file.`);
  });
  let count = 0;
  try {
    for await (const { items } of api.pages<ExportPage>(`/t/${tenantId(id)}/export`)) {
      await file.appendFile(items.map((item) => `${JSON.stringify(item)}\n`).join(""));
      count += items.length;
    }
  } catch (error) {
    // Half an export must not pass for a whole one.
    await rm(path);
    throw error;
  }
  console.log(`Wrote ${count} lines to ${path}.`);
}

export async function remove(id: string, options: Options & { yes?: boolean }): Promise<void> {
  const api = await connect(options);
  // A wrong id is refused before the question.
  await api.call("GET", `/t/${tenantId(id)}/settings`);
  if (!options.yes && !(await confirm(`Delete ${id}, with all its tasks, artifacts and lessons, for good?`)))
    throw new AgentikasError("not-confirmed", "Nothing was deleted. Give --yes to delete without being asked.");
  while (!(await api.call<{ done: boolean }>("DELETE", adminPath(id))).done) console.error("Deleting...");
  console.log(`Deleted ${id}.`);
}

export async function sweep(options: Options): Promise<void> {
  const report = await (await connect(options)).call<SweepReport>("POST", "/admin/sweep");
  const named = (value: unknown): string =>
    Array.isArray(value)
      ? value.map(({ tenant, task }) => `${tenant}/${task}`).join(" ") || "none"
      : JSON.stringify(value);
  print(options, report, table(Object.entries(report).map(([name, value]) => [name, named(value)])));
}
