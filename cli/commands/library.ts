import type { Command } from "commander";
import type { Reindexed } from "#core/library/schemas.ts";
import type { TenantPage } from "#core/schemas/operations.ts";
import { plural } from "#core/text.ts";
import type { Api } from "../api.ts";
import { type ConnectOptions, connect, connectOptions, tenantId } from "../connect.ts";

async function* everyTenant(api: Api): AsyncGenerator<string> {
  for await (const { tenants } of api.pages<TenantPage>("/admin/tenants")) yield* tenants.map(({ id }) => id);
}

async function reindex(options: ConnectOptions): Promise<void> {
  const api = await connect(options);
  for await (const id of options.tenant === undefined ? everyTenant(api) : [tenantId(options.tenant)]) {
    let total = 0;
    let cursor: string | undefined;
    do {
      const page = await api.call<Reindexed>("POST", `/t/${id}/librarian/reindex`, { cursor });
      total += page.indexed;
      cursor = page.cursor ?? undefined;
    } while (cursor);
    console.log(`${id}: ${plural(total, "artifact")} indexed.`);
  }
}

export function addLibraryCommands(program: Command): void {
  connectOptions(program.command("reindex").description("rebuild the search index from the stored artifacts"))
    .option("--tenant <id>", "only this tenant (default: all)")
    .action(reindex);
}
