import { DurableObject } from "cloudflare:workers";
import { Lifecycle } from "agents/lifecycle";
import { type Failure, failureOf } from "#core/errors.ts";
import { log } from "#core/log.ts";
import { pacer } from "#core/pace.ts";
import { isFinal, isSettled, type TaskEvent, type TaskState, type TaskView } from "#core/schemas/task.ts";
import { capsOf, type Tenant } from "#core/tenants/settings.ts";
import { loadTenant } from "#core/tenants/tenant.ts";
import { Changes } from "../changes.ts";
import { SUSPENDED } from "../tenant/budget.ts";
import type { ObjectsEnv } from "./env.ts";
import { indexTask, LISTENERS } from "./listeners.ts";
import { backoffMs } from "./machine/failures.ts";
import { openSteps } from "./machine/plan.ts";
import type { Change, Event, NewTask, Task } from "./machine/state.ts";
import { newTask, transition } from "./machine/transition.ts";
import { viewOf } from "./machine/view.ts";
import { perform } from "./perform.ts";
import { TaskStore } from "./store.ts";

/** Work that a crash loses is picked up again within this time. */
const WATCHDOG_MS = 10_000;
const QUEUE_CHECK_MS = 60_000;
/** Cloudflare counts Worker invocations per request, so a long run of steps is spread over alarms. */
const CALLS_PER_ALARM = 16;
/** Events other than a task coming to rest are delivered in batches, and mere progress in longer ones. */
const BATCH_MS = { news: 1000, progress: 10_000 };
const MAX_DELIVERY_TRIES = 24;
const TENANT_CACHE_MS = 2000;
const ANSWER_WAIT_MS = 60_000;
/** Longer than any one call or pause between tries. */
const STALLED_MS = 20 * 60_000;

const pace = pacer(25);

/** `resting` needs nothing more unless a person acts. */
export type Health = "resting" | "busy" | "stalled" | "undelivered";

interface Chore {
  name: string;
  dueAt: number;
  run(): Promise<void>;
}

/** Loads, decides by `transition`, saves and dispatches. All that is in memory here can be lost at any moment. */
export class TaskObject extends DurableObject<ObjectsEnv> {
  readonly lifecycle = Lifecycle.install(this);
  readonly #store = new TaskStore(this.ctx.storage);
  readonly #running = new Map<string, Promise<void>>();
  /** Chores that threw, by when they may run again. */
  readonly #resting = new Map<string, number>();
  readonly #changes = new Changes();
  #erasure = new AbortController();
  #wakes = 0;
  #armedAt: number | undefined;
  #calls = 0;
  #tenant: { value: Promise<Tenant>; at: number } | undefined;

  /** Starts the task, unless it exists. Gives its request as stored, or why the tenant has no room for it. */
  async start(start: NewTask, tenant: Tenant, reply: string): Promise<{ request: string; refusal?: Failure }> {
    await this.lifecycle.start();
    if (this.#store.task) return { request: this.#task().request };
    if (tenant.policy.suspended)
      return { request: start.request, refusal: { code: "forbidden", message: SUSPENDED, retry: false } };
    const { slot, refusal } = await this.env.TENANTS.getByName(start.tenant).admit(
      start.tenant,
      start.id,
      capsOf(tenant),
      "new",
    );
    if (refusal) return { request: start.request, refusal };
    if (!this.#store.task) {
      const now = Date.now();
      const happenings: Change["happenings"] = start.errand
        ? []
        : [
            { type: "message", author: "person", text: start.request },
            { type: "message", author: "agentikas", text: reply },
          ];
      this.#store.save({ task: { ...newTask(start, now), seq: happenings.length }, now, happenings, records: [] });
      this.#tenant = { value: Promise.resolve(tenant), at: now };
      this.#apply({ type: "slot", slot });
      await Promise.all([this.#drive(), indexTask(this.env, this.#task()).run()]);
    }
    return { request: this.#task().request };
  }

  /** A task at rest is shown only once its artifacts and its row in the list are there too. */
  async view(): Promise<TaskView | undefined> {
    if (!this.#store.task) return undefined;
    if (isSettled(this.#task().state)) await this.#running.get("records");
    return this.#store.task && viewOf(this.#store.task);
  }

  /** The events after `seq`, waiting up to `waitMs` for one. */
  async events(seq: number, waitMs: number): Promise<{ events: TaskEvent[]; state: TaskState } | undefined> {
    const deadline = Date.now() + waitMs;
    while (this.#store.task && this.#task().seq <= seq && Date.now() < deadline) {
      await this.#changes.next(deadline - Date.now());
    }
    return this.#store.task && { events: this.#store.eventsAfter(seq), state: this.#task().state };
  }

  /** A person's words: an answer, an approval, a correction, a question or a cancellation. */
  async say(text: string, idempotencyKey?: string): Promise<string | undefined> {
    if (!this.#store.task) return undefined;
    await this.lifecycle.start();
    const given = idempotencyKey && this.#store.replyTo(idempotencyKey);
    if (given) return given;
    this.#tenant = undefined;
    const { task, reply } = this.#apply({ type: "message", text });
    const pending = "I am looking into that. The answer will appear in the task's events.";
    if (idempotencyKey) this.#store.keepReply(idempotencyKey, reply ?? pending);
    await this.#drive();
    return reply ?? (await this.#answerAfter(task.seq)) ?? pending;
  }

  async cancel(): Promise<string | undefined> {
    if (!this.#store.task) return undefined;
    await this.lifecycle.start();
    const { reply } = this.#apply({ type: "cancel" });
    await this.#drive();
    return reply;
  }

  /** Picks up whatever is due: a slot has come free, or the health sweep is asking. */
  async wake(): Promise<Health> {
    if (!this.#store.task) return "resting";
    await this.lifecycle.start();
    const health = this.#health(this.#task());
    this.#wakes++;
    this.#resting.clear();
    this.#armedAt = undefined;
    await this.#drive();
    return health;
  }

  wantsSlot(): boolean {
    return Boolean(this.#store.task && !isSettled(this.#store.task.state));
  }

  /** Forgets the task for good. What is in flight finds nothing to report to. */
  async erase(): Promise<void> {
    this.#store.forget();
    this.#erasure.abort();
    this.#changes.announce();
    await Promise.race([Promise.all(this.#running.values()), scheduler.wait(5000)]);
    await this.ctx.storage.deleteAll();
    this.#erasure = new AbortController();
    this.#armedAt = undefined;
    this.#tenant = undefined;
    this.#resting.clear();
  }

  /** The job only wakes the object; `onAlarm` follows it. */
  onJob(): void {}

  async onAlarm(): Promise<void> {
    this.#armedAt = undefined;
    this.#calls = 0;
    await this.#drive();
  }

  #task(): Task {
    if (!this.#store.task) throw new Error("The task was deleted.");
    return this.#store.task;
  }

  #apply(event: Event): Change {
    const change = transition(this.#task(), event, Date.now());
    this.#store.save(change);
    // One dead channel must not hold this news back from the others.
    if (change.happenings.some(({ type }) => type === "state"))
      this.#store.setCursor("notifier", { ...this.#store.cursor("notifier"), tries: 0, not_before: 0 });
    this.#changes.announce();
    return change;
  }

  #health(task: Task): Health {
    const quiet = Date.now() - task.updated_at > STALLED_MS;
    if (Object.keys(LISTENERS).some((name) => this.#store.cursor(name).tries > 0)) return "undelivered";
    if (!this.#chores(task).length) return isSettled(task.state) ? "resting" : "stalled";
    return quiet && task.slot !== "queued" ? "stalled" : "busy";
  }

  async #answerAfter(seq: number): Promise<string | undefined> {
    const deadline = Date.now() + ANSWER_WAIT_MS;
    for (let seen = seq; Date.now() < deadline; ) {
      const { events = [] } = (await this.events(seen, deadline - Date.now())) ?? {};
      for (const event of events) if (event.type === "message" && event.author === "agentikas") return event.text;
      if (!events.length) break;
      seen += events.length;
    }
    return undefined;
  }

  #loadTenant(): Promise<Tenant> {
    if (!this.#tenant || Date.now() - this.#tenant.at > TENANT_CACHE_MS) {
      this.#tenant = { value: loadTenant(this.env, this.#task().tenant), at: Date.now() };
    }
    return this.#tenant.value;
  }

  /** A task holds one of its tenant's slots only while it can work. */
  async #keepSlot(): Promise<void> {
    const { tenant, id, state, waits } = this.#task();
    const slots = this.env.TENANTS.getByName(tenant);
    if (!isSettled(state)) {
      const wakes = this.#wakes;
      const { slot } = await slots.admit(tenant, id, capsOf(await this.#loadTenant()), "accepted");
      // News of a free slot can overtake this answer.
      if (slot === "queued" && wakes === this.#wakes) this.#resting.set("slot", Date.now() + QUEUE_CHECK_MS);
      this.#apply({ type: "slot", slot });
      return;
    }
    await slots.release(tenant, id);
    this.#apply({ type: "slot", slot: "none" });
    if (isFinal(state) ? state !== "completed" : waits[0]?.reason === "cap")
      await this.env.SANDBOX.cancel({ tenant, task: id });
  }

  /** A listener that fails is tried again, and never fails the task. */
  async #deliver(name: keyof typeof LISTENERS): Promise<void> {
    const { seq, tries } = this.#store.cursor(name);
    const events = this.#store.eventsAfter(seq);
    const delivered = { seq: seq + events.length, tries: 0, not_before: 0 };
    let notices: string[];
    try {
      notices = await LISTENERS[name](this.env, this.#task(), events, this.#store);
      this.#store.setCursor(name, delivered);
    } catch (error) {
      const { message, retry, retry_after_ms } = failureOf(error);
      const again = name === "records" || (retry && tries < MAX_DELIVERY_TRIES);
      const not_before = Date.now() + (retry_after_ms ?? backoffMs(tries + 1, this.#task().id));
      this.#store.setCursor(name, again ? { seq, tries: tries + 1, not_before } : delivered);
      notices =
        name === "notifier" && this.#task().notices.length < 20
          ? [`Not delivered${again ? " yet" : ""}: ${message}`]
          : [];
    }
    for (const text of notices) this.#apply({ type: "notice", text });
  }

  #chores(task: Task): Chore[] {
    const driver = {
      env: this.env,
      erased: this.#erasure.signal,
      task: () => this.#task(),
      tenant: () => this.#loadTenant(),
      apply: (event: Event) => this.#apply(event).task,
    };
    const deliveries = (Object.keys(LISTENERS) as (keyof typeof LISTENERS)[]).flatMap((name) => {
      const { seq, not_before } = this.#store.cursor(name);
      const pending = this.#store.eventsAfter(seq);
      const [first] = pending;
      const isNews = ({ type }: TaskEvent): boolean => type === "state" || type === "message";
      const batchEnd = (first?.at ?? 0) + BATCH_MS[pending.some(isNews) ? "news" : "progress"];
      const dueAt = Math.max(not_before, isSettled(task.state) ? 0 : batchEnd);
      return first ? [{ name, dueAt, run: () => this.#deliver(name) }] : [];
    });
    return [
      ...deliveries,
      ...(task.slot === (isSettled(task.state) ? "none" : "held")
        ? []
        : [{ name: "slot", dueAt: 0, run: () => this.#keepSlot() }]),
      ...openSteps(task).map(({ id, not_before = 0 }) => ({
        name: `step ${id}`,
        dueAt: not_before,
        run: () => perform(driver, id),
      })),
    ];
  }

  /** Starts every chore that is due, and arms the alarm for the rest and for the loss of those. */
  async #drive(): Promise<void> {
    const { task } = this.#store;
    if (!task) return;
    const now = Date.now();
    if (isSettled(task.state)) this.#resting.delete("slot");
    let next = Infinity;
    for (const { name, dueAt, run } of this.#chores(task)) {
      if (this.#running.has(name)) continue;
      const due = Math.max(dueAt, this.#resting.get(name) ?? 0);
      if (due > now || (this.#calls >= CALLS_PER_ALARM && name !== "records")) {
        next = Math.min(next, Math.max(due, now));
        continue;
      }
      if (name !== "records") this.#calls++;
      // A reader of a task at rest waits for its records.
      const finished = (name === "records" ? Promise.resolve() : pace(task.id))
        .then(run)
        .catch((error: unknown) => {
          log("chore-failed", { tenant: task.tenant, task: task.id, chore: name, error: failureOf(error).message });
          this.#resting.set(name, Date.now() + WATCHDOG_MS);
        })
        .then(() => {
          this.#running.delete(name);
          void this.#drive();
        });
      this.#running.set(name, finished);
    }
    if (this.#running.size) next = Math.min(next, now + WATCHDOG_MS);
    if (next >= (this.#armedAt ?? Infinity)) return;
    this.#armedAt = next;
    await this.lifecycle.jobs.push({ id: "drive", fn: "drive", time: next });
  }
}
