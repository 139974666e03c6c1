import { DurableObject } from "cloudflare:workers";
import type { Failure } from "#core/errors.ts";
import type { Caps } from "#core/tenants/settings.ts";
import { Changes } from "../changes.ts";
import { type ObjectsEnv, taskObject } from "../task/env.ts";
import { type Balance, decideGrant, type Grant, type Reservation, SUSPENDED, thisMonth } from "./budget.ts";

/** No call outlives an alarm, so a reservation this old was lost in a crash. */
const RESERVATION_MS = 20 * 60_000;

/** How long a call waits here for others to give the budget back, before its task asks again. */
const BUDGET_WAIT_MS = 60_000;
/** A call is remembered as settled for as long as its task might repeat it. */
const SETTLED_MS = 90 * 24 * 60 * 60_000;
/** A task is stored just after it is given its slot. */
const NEW_SLOT_MS = 60_000;
const MINUTE_MS = 60_000;

/** One tenant's admission and budget. Being one object, it decides for one task at a time. */
export class TenantObject extends DurableObject<ObjectsEnv> {
  readonly #sql = this.ctx.storage.sql;
  readonly #settlements = new Changes();
  /** An idle object forgets this, but then the tenant is not sending much. */
  #minute = { used: 0, until: 0 };
  #erasures = 0;

  constructor(ctx: DurableObjectState, env: ObjectsEnv) {
    super(ctx, env);
    this.#createTables();
  }

  #createTables(): void {
    this.#sql.exec(`
      CREATE TABLE IF NOT EXISTS slots (position INTEGER PRIMARY KEY, task TEXT UNIQUE NOT NULL, held INTEGER NOT NULL, at INTEGER NOT NULL);
      CREATE TABLE IF NOT EXISTS reservations (call TEXT PRIMARY KEY, account TEXT NOT NULL, usd REAL NOT NULL, at INTEGER NOT NULL);
      CREATE TABLE IF NOT EXISTS settled (call TEXT PRIMARY KEY, at INTEGER NOT NULL);
      CREATE INDEX IF NOT EXISTS settled_by_age ON settled (at);
      CREATE TABLE IF NOT EXISTS spent (pot TEXT PRIMARY KEY, usd REAL NOT NULL, runner_ms INTEGER NOT NULL);`);
  }

  /** First come, first served. Only a `new` task can be turned away. */
  admit(
    tenant: string,
    task: string,
    caps: Caps,
    kind: "new" | "accepted",
  ): { slot: "held" | "queued"; refusal?: Failure } {
    if (this.ctx.storage.kv.get("closed"))
      return { slot: "queued", refusal: { code: "forbidden", message: SUSPENDED, retry: false } };
    const { count } = this.#sql
      .exec<{ count: number }>("SELECT count(*) AS count FROM slots WHERE task != ?", task)
      .one();
    if (kind === "new" && count >= caps.running_tasks + caps.queued_tasks) {
      const message = `${count} tasks are running or queued, which is the tenant's cap. Send this again when one has ended.`;
      return { slot: "queued", refusal: { code: "queue-full", message, retry: true } };
    }
    this.#sql.exec("INSERT OR IGNORE INTO slots (task, held, at) VALUES (?, 0, ?)", task, Date.now());
    this.ctx.storage.kv.put("running_tasks", caps.running_tasks);
    this.#fill(tenant, task);
    return { slot: this.#sql.exec("SELECT held FROM slots WHERE task = ?", task).one().held ? "held" : "queued" };
  }

  /** A raised cap starts queued tasks at once. A lowered one stops none that is running. */
  resize(tenant: string, runningTasks: number): void {
    this.ctx.storage.kv.put("running_tasks", runningTasks);
    this.#fill(tenant);
  }

  release(tenant: string, task: string): void {
    this.#sql.exec("DELETE FROM slots WHERE task = ?", task);
    this.#fill(tenant, task);
  }

  /** Counts up to `wanted` requests against this minute's rate. */
  lease(wanted: number, perMinute: number): { granted: number; until: number } {
    if (this.#minute.until <= Date.now()) this.#minute = { used: 0, until: Date.now() + MINUTE_MS };
    const granted = Math.max(0, Math.min(wanted, perMinute - this.#minute.used));
    this.#minute.used += granted;
    return { granted, until: this.#minute.until };
  }

  async reserve(reservation: Reservation, caps: Caps): Promise<Grant> {
    const deadline = Date.now() + BUDGET_WAIT_MS;
    for (const erasures = this.#erasures; erasures === this.#erasures; ) {
      const grant = this.#tryToReserve(reservation, caps);
      if (grant.refusal?.code !== "budget-busy" || Date.now() >= deadline) return grant;
      await this.#settlements.next(deadline - Date.now());
    }
    throw new Error("The tenant was deleted.");
  }

  #tryToReserve(reservation: Reservation, caps: Caps): Grant {
    const { call, account } = reservation;
    this.#sql.exec("DELETE FROM reservations WHERE call = ? OR at < ?", call, Date.now() - RESERVATION_MS);
    const grant = decideGrant(reservation, this.balance(account), caps);
    if (grant.usd) this.#sql.exec("INSERT INTO reservations VALUES (?, ?, ?, ?)", call, account, grant.usd, Date.now());
    return grant;
  }

  settle({ call, account, usd, runner_ms }: { call: string; account: string; usd: number; runner_ms: number }): void {
    this.#sql.exec("DELETE FROM reservations WHERE call = ?", call);
    this.#settlements.announce();
    if (!(usd || runner_ms)) return;
    if (!this.#sql.exec("INSERT OR IGNORE INTO settled VALUES (?, ?)", call, Date.now()).rowsWritten) return;
    for (const pot of [account, `month ${thisMonth()}`]) {
      this.#sql.exec(
        "INSERT INTO spent VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET usd = usd + ?2, runner_ms = runner_ms + ?3",
        ...[pot, usd, runner_ms],
      );
    }
  }

  balance(account: string, inMonth = thisMonth()): Balance {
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
    const month = spent(`month ${inMonth}`);
    return {
      task: { spent: spent(account).usd, reserved: reserved.task },
      month: { spent: month.usd, reserved: inMonth === thisMonth() ? reserved.month : 0, runner_ms: month.runner_ms },
    };
  }

  /** Frees the slots of tasks that a crash left without giving theirs back. Gives how many. */
  async tidy(tenant: string): Promise<number> {
    this.#sql.exec("DELETE FROM settled WHERE at < ?", Date.now() - SETTLED_MS);
    const held = this.#sql.exec<{ task: string }>(
      "SELECT task FROM slots WHERE held AND at < ?",
      Date.now() - NEW_SLOT_MS,
    );
    let freed = 0;
    for (const { task } of held.toArray()) {
      if (await taskObject(this.env, tenant, task).wantsSlot()) continue;
      this.release(tenant, task);
      freed++;
    }
    return freed;
  }

  /** Admits no more tasks, and gives those that are running or queued. */
  close(): string[] {
    this.ctx.storage.kv.put("closed", true);
    return [...this.#sql.exec<{ task: string }>("SELECT task FROM slots")].map(({ task }) => task);
  }

  async erase(): Promise<void> {
    // A call that is still waiting for the budget must not be given the next tenant's.
    this.#erasures++;
    this.#settlements.announce();
    await this.ctx.storage.deleteAll();
    this.#createTables();
    this.#minute = { used: 0, until: 0 };
  }

  /** Gives free slots to the longest queued. One whose wake-up is lost asks again by itself. */
  #fill(tenant: string, asking?: string): void {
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
