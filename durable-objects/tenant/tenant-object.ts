import { DurableObject } from "cloudflare:workers";
import type { Failure } from "#core/errors.ts";
import type { Caps } from "#core/tenants/tenant.ts";
import { type ObjectsEnv, taskObject } from "../task/env.ts";
import { type Balance, decideGrant, type Grant, type Reservation } from "./budget.ts";

/** No call outlives an alarm, so a reservation this old was lost in a crash. */
const RESERVATION_MS = 20 * 60_000;

const thisMonth = (): string => `month ${new Date().toISOString().slice(0, 7)}`;

/** One tenant's admission and budget. Being one object, it decides for one task at a time. */
export class TenantObject extends DurableObject<ObjectsEnv> {
  readonly #sql = this.ctx.storage.sql;

  constructor(ctx: DurableObjectState, env: ObjectsEnv) {
    super(ctx, env);
    this.#sql.exec(`
      CREATE TABLE IF NOT EXISTS slots (position INTEGER PRIMARY KEY, task TEXT UNIQUE NOT NULL, held INTEGER NOT NULL);
      CREATE TABLE IF NOT EXISTS reservations (call TEXT PRIMARY KEY, account TEXT NOT NULL, usd REAL NOT NULL, at INTEGER NOT NULL);
      CREATE TABLE IF NOT EXISTS settled (call TEXT PRIMARY KEY);
      CREATE TABLE IF NOT EXISTS spent (pot TEXT PRIMARY KEY, usd REAL NOT NULL, runner_ms INTEGER NOT NULL);`);
  }

  /** First come, first served. Only a `new` task can be turned away. */
  admit(
    tenant: string,
    task: string,
    caps: Caps,
    kind: "new" | "accepted",
  ): { slot: "held" | "queued"; refusal?: Failure } {
    const { count } = this.#sql
      .exec<{ count: number }>("SELECT count(*) AS count FROM slots WHERE task != ?", task)
      .one();
    if (kind === "new" && count >= caps.running_tasks + caps.queued_tasks) {
      const message = `${count} tasks are running or queued, which is the tenant's cap. Send this again when one has ended.`;
      return { slot: "queued", refusal: { code: "queue-full", message, retry: true } };
    }
    this.#sql.exec("INSERT OR IGNORE INTO slots (task, held) VALUES (?, 0)", task);
    this.ctx.storage.kv.put("running_tasks", caps.running_tasks);
    this.#fill(tenant, task);
    return { slot: this.#sql.exec("SELECT held FROM slots WHERE task = ?", task).one().held ? "held" : "queued" };
  }

  release(tenant: string, task: string): void {
    this.#sql.exec("DELETE FROM slots WHERE task = ?", task);
    this.#fill(tenant, task);
  }

  reserve(reservation: Reservation, caps: Caps): Grant {
    const { call, account } = reservation;
    this.#sql.exec("DELETE FROM reservations WHERE call = ? OR at < ?", call, Date.now() - RESERVATION_MS);
    const grant = decideGrant(reservation, this.balance(account), caps);
    if (grant.usd) this.#sql.exec("INSERT INTO reservations VALUES (?, ?, ?, ?)", call, account, grant.usd, Date.now());
    return grant;
  }

  settle({ call, account, usd, runner_ms }: { call: string; account: string; usd: number; runner_ms: number }): void {
    this.#sql.exec("DELETE FROM reservations WHERE call = ?", call);
    if (!(usd || runner_ms) || !this.#sql.exec("INSERT OR IGNORE INTO settled VALUES (?)", call).rowsWritten) return;
    for (const pot of [account, thisMonth()]) {
      this.#sql.exec(
        "INSERT INTO spent VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET usd = usd + ?2, runner_ms = runner_ms + ?3",
        ...[pot, usd, runner_ms],
      );
    }
  }

  balance(account: string): Balance {
    const spent = (pot: string): { usd: number; runner_ms: number } =>
      this.#sql
        .exec<{ usd: number; runner_ms: number }>(
          "SELECT total(usd) AS usd, total(runner_ms) AS runner_ms FROM spent WHERE pot = ?",
          pot,
        )
        .one();
    const reserved = this.#sql
      .exec<{ task: number; month: number }>(
        "SELECT total(usd) FILTER (WHERE account = ?) AS task, total(usd) AS month FROM reservations",
        account,
      )
      .one();
    const month = spent(thisMonth());
    return {
      task: { spent: spent(account).usd, reserved: reserved.task },
      month: { spent: month.usd, reserved: reserved.month, runner_ms: month.runner_ms },
    };
  }

  /** Gives free slots to the longest queued. One whose wake-up is lost asks again by itself. */
  #fill(tenant: string, asking: string): void {
    const admitted = this.#sql.exec<{ task: string }>(
      `UPDATE slots SET held = 1 WHERE position IN (
         SELECT position FROM slots WHERE NOT held ORDER BY position LIMIT max(0, ? - (SELECT count(*) FROM slots WHERE held))
       ) RETURNING task`,
      this.ctx.storage.kv.get<number>("running_tasks") ?? 0,
    );
    for (const { task } of admitted.toArray()) {
      if (task !== asking) this.ctx.waitUntil(taskObject(this.env, tenant, task).wake());
    }
  }
}
