import { open, rm } from "node:fs/promises";
import { AgentikasError } from "#core/errors.ts";
import type { ExportPage, SweepReport, TenantPage } from "#core/schemas/operations.ts";
import { Caps, type TenantPolicy } from "#core/tenants/settings.ts";
import { dollars } from "#core/text.ts";
import type { Api } from "../api.ts";
import { connect, connectTenant } from "../connect.ts";
import { confirm } from "../terminal.ts";
import { type Options, print, table } from "./output.ts";

interface Shown {
  caps: Partial<Caps>;
  caps_in_force: Caps;
  policy: TenantPolicy;
}

const adminPath = (id: string): string => `/admin/tenants/${encodeURIComponent(id)}`;
const capsAmong = (options: object): object =>
  Object.fromEntries(Object.entries(options).filter(([name]) => name in Caps.shape));

async function* pages<Page extends { cursor: string | null }>(api: Api, path: string): AsyncGenerator<Page> {
  for (let query: string | null = ""; query !== null; ) {
    const page: Page = await api.call<Page>("GET", path + query);
    yield page;
    query = page.cursor && `?cursor=${encodeURIComponent(page.cursor)}`;
  }
}

export async function list(options: Options): Promise<void> {
  const all = await Array.fromAsync(pages<TenantPage>(await connect(options), "/admin/tenants"));
  const tenants = all.flatMap((page) => page.tenants);
  const rows = tenants.map(({ id, usd, caps, active_tasks, deleting, suspended }) => [
    ...[id, dollars(usd), dollars(caps.month_usd), active_tasks],
    deleting ? "being deleted" : suspended ? "suspended" : "active",
  ]);
  print(options, tenants, table([["TENANT", "THIS MONTH", "CAP", "TASKS", "STATUS"], ...rows]));
}

export async function create(id: string, options: Options): Promise<void> {
  const created = await (await connect(options)).call<{ api_key: string }>("POST", "/admin/tenants", { id });
  console.error(`Created ${id}. Its key is shown only this once.`);
  print(options, created, created.api_key);
}

export async function set(id: string, options: Options & { operatorModels?: boolean }): Promise<void> {
  const api = await connect(options);
  const { policy } = await api.call<Shown>("GET", `/t/${encodeURIComponent(id)}/settings`);
  const body = { ceilings: { ...policy.ceilings, ...capsAmong(options) }, operator_models: options.operatorModels };
  const shown = await api.call<Shown>("PATCH", adminPath(id), body);
  const rows = [...Object.entries(shown.caps_in_force), ["operator_models", String(shown.policy.operator_models)]];
  print(options, shown, table(rows));
}

export async function ownCaps(options: Options): Promise<void> {
  const { api, tenant } = await connectTenant(options);
  const path = `/t/${tenant}/settings`;
  let shown = await api.call<Shown>("GET", path);
  const changes = capsAmong(options);
  if (Object.keys(changes).length)
    shown = await api.call<Shown>("PATCH", path, { caps: { ...shown.caps, ...changes } });
  const rows = Caps.keyof().options.map((name) => {
    const held = (shown.caps[name] ?? 0) > shown.caps_in_force[name];
    return [name, shown.caps_in_force[name], held ? "(the ceiling; `agentikas tenants set` raises it)" : ""];
  });
  print(options, shown.caps_in_force, table(rows));
}

export const suspension =
  (suspended: boolean) =>
  async (id: string, options: Options): Promise<void> => {
    const shown = await (await connect(options)).call("PATCH", adminPath(id), { suspended });
    print(options, shown, suspended ? `Suspended ${id}.` : `${id} is active. Its held tasks go on at "resume".`);
  };

export async function exportTo(id: string, path: string, options: Options): Promise<void> {
  const api = await connect(options);
  await using file = await open(path, "wx", 0o600).catch(({ code }: NodeJS.ErrnoException) => {
    const cause = code === "EEXIST" ? "exists already" : `cannot be written (${code})`;
    throw new AgentikasError("bad-path", `${path} ${cause}. Name another file.`);
  });
  let count = 0;
  try {
    for await (const { items } of pages<ExportPage>(api, `/t/${encodeURIComponent(id)}/export`)) {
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
