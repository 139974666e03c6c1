import type { Command } from "commander";
import type { Reindexed } from "#core/library/schemas.ts";
import { plural } from "#core/text.ts";
import type { Api } from "../api.ts";
import { type ConnectOptions, connect, connectOptions } from "../connect.ts";

async function* everyTenant(api: Api): AsyncGenerator<string> {
  for (let cursor: string | null = ""; cursor !== null; ) {
    const page: { tenants: { id: string }[]; cursor: string | null } = await api.call(
      "GET",
      `/admin/tenants?cursor=${cursor}`,
    );
    yield* page.tenants.map(({ id }) => id);
    cursor = page.cursor;
  }
}

async function reindex(options: ConnectOptions): Promise<void> {
  const api = await connect(options);
  for await (const id of options.tenant ? [options.tenant] : everyTenant(api)) {
    let total = 0;
    let cursor: string | undefined;
    do {
      const page = await api.call<Reindexed>("POST", `/t/${encodeURIComponent(id)}/librarian/reindex`, { cursor });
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
