import type * as z from "zod";
import type { RecordsEnv } from "../env.ts";
import { AgentikasError } from "../errors.ts";
import { BacklogItem, Lesson, MemoryEntry } from "./schemas.ts";

export type LibraryEnv = Pick<RecordsEnv, "RECORDS">;

/** Columns that hold a list, as JSON. */
const LISTS = ["evidence_artifacts", "tags", "files", "noticed_in"];

const stored = (value: unknown): unknown => (Array.isArray(value) ? JSON.stringify(value) : value);

/** A table of what people read and decide on. Every statement is within one tenant. */
export class Shelf<Item extends { id: string; created_at: number }> {
  readonly #table: string;
  readonly #noun: string;
  readonly #schema: z.ZodType<Item>;

  constructor(table: string, noun: string, schema: z.ZodType<Item>) {
    this.#table = table;
    this.#noun = noun;
    this.#schema = schema;
  }

  parse({ results }: { results: unknown[] }): Item[] {
    return (results as Record<string, unknown>[]).map((row) => {
      const lists = LISTS.filter((name) => name in row).map((name) => [name, JSON.parse(String(row[name]))]);
      return this.#schema.parse({ ...row, ...Object.fromEntries(lists) });
    });
  }

  /** The items that equal `filter`, newest first, from the position `before` on. */
  select(
    env: LibraryEnv,
    tenant: string,
    filter: Partial<Item>,
    limit: number,
    before: [createdAt: number, id: string] = [Number.MAX_SAFE_INTEGER, ""],
  ): D1PreparedStatement {
    const tests = Object.entries({ ...filter, tenant }).filter(([, value]) => value !== undefined);
    return env.RECORDS.prepare(
      `SELECT * FROM ${this.#table} WHERE ${tests.map(([name]) => `${name} = ?`).join(" AND ")}
       AND (created_at, id) < (?, ?) ORDER BY created_at DESC, id DESC LIMIT ?`,
    ).bind(...tests.map(([, value]) => value), ...before, limit);
  }

  async list(...query: Parameters<Shelf<Item>["select"]>): Promise<Item[]> {
    return this.parse(await this.select(...query).all());
  }

  async get(env: LibraryEnv, tenant: string, id: string): Promise<Item> {
    const [item] = await this.list(env, tenant, { id } as Partial<Item>, 1);
    if (!item) throw new AgentikasError("not-found", `There is no ${this.#noun} "${id}".`);
    return item;
  }

  /** Does nothing where the id is taken, so that a step can be repeated. */
  insert(env: LibraryEnv, tenant: string, item: Item, more: Record<string, string> = {}): D1PreparedStatement {
    const row = { ...item, ...more, tenant };
    const names = Object.keys(row);
    return env.RECORDS.prepare(
      `INSERT OR IGNORE INTO ${this.#table} (${names.join(", ")}) VALUES (${names.map(() => "?").join(", ")})`,
    ).bind(...Object.values(row).map(stored));
  }

  /** Changes the items that equal `filter`. */
  update(env: LibraryEnv, tenant: string, filter: Partial<Item>, changes: Partial<Item>): D1PreparedStatement {
    const where = { ...filter, tenant };
    const equal = (row: object): string[] => Object.keys(row).map((name) => `${name} = ?`);
    return env.RECORDS.prepare(
      `UPDATE ${this.#table} SET ${equal(changes).join(", ")} WHERE ${equal(where).join(" AND ")}`,
    ).bind(...Object.values(changes).map(stored), ...Object.values(where));
  }

  remove(env: LibraryEnv, tenant: string, id: string): D1PreparedStatement {
    return env.RECORDS.prepare(`DELETE FROM ${this.#table} WHERE tenant = ? AND id = ?`).bind(tenant, id);
  }
}

export const LESSONS = new Shelf("lessons", "lesson", Lesson);
export const MEMORY = new Shelf("memory", "memory entry", MemoryEntry);
export const BACKLOG = new Shelf("backlog", "backlog item", BacklogItem);
