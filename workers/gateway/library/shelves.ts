import type * as z from "zod";
import type { Shelf } from "#core/library/records.ts";
import { type Call, type Page, pageOf, positionOf } from "../route.ts";

/** One page of a shelf. What the query has besides its position is the filter. */
export async function pageFrom<Item extends { id: string; created_at: number }>(
  shelf: Shelf<Item>,
  { env, tenant, query: { cursor, limit, ...filter } }: Call<unknown, z.infer<typeof Page>>,
  name: string,
): Promise<object> {
  const page = pageOf(await shelf.list(env, tenant.id, filter as Partial<Item>, limit + 1, positionOf(cursor)), limit);
  return { [name]: page.rows, cursor: page.cursor };
}
