import type { TaskEvent } from "#core/schemas/task.ts";
import { FORMAT } from "#core/storage/artifacts.ts";
import type { Change, Task } from "./machine/state.ts";

export interface Cursor {
  /** The last event delivered. */
  seq: number;
  tries: number;
  not_before: number;
}

/** A stored value holds 2 MB, which a task with long messages and tool results can pass. */
const PIECE_CHARS = 500_000;

const numbered = (prefix: string, seq: number): string => `${prefix}:${String(seq).padStart(9, "0")}`;

/** A task's rows in its object's SQLite. Writes with no `await` between them are committed together. */
export class TaskStore {
  readonly #kv: SyncKvStorage;
  #task: Task | undefined;
  #pieces: number;

  constructor(storage: DurableObjectStorage) {
    this.#kv = storage.kv;
    const pieces = [...this.#kv.list<string>({ prefix: "task:" })].map(([, piece]) => piece);
    this.#pieces = pieces.length;
    this.#task = pieces.length ? JSON.parse(pieces.join("")) : undefined;
    if (this.#task && this.#task.format > FORMAT)
      throw new Error(`The task is stored in format ${this.#task.format}. Deploy the newer version that wrote it.`);
  }

  get task(): Task | undefined {
    return this.#task;
  }

  save({ task, happenings, records, now }: Change): void {
    const text = JSON.stringify(task);
    const pieces = Math.ceil(text.length / PIECE_CHARS);
    for (let at = 0; at < pieces; at++)
      this.#kv.put(numbered("task", at), text.slice(at * PIECE_CHARS, (at + 1) * PIECE_CHARS));
    for (let at = pieces; at < this.#pieces; at++) this.#kv.delete(numbered("task", at));
    this.#pieces = pieces;
    for (const [index, happening] of happenings.entries()) {
      const seq = task.seq - happenings.length + index + 1;
      this.#kv.put(numbered("event", seq), { ...happening, seq, at: now });
    }
    for (const [index, record] of records.entries()) this.#kv.put(`${numbered("record", task.seq)}:${index}`, record);
    this.#task = task;
  }

  eventsAfter(seq: number, limit = 200): TaskEvent[] {
    if (seq >= (this.#task?.seq ?? 0)) return [];
    return [...this.#kv.list<TaskEvent>({ prefix: "event:", startAfter: numbered("event", seq), limit })].map(
      ([, event]) => event,
    );
  }

  /** Artifacts of the machine's own that are not in R2 yet, by a name that is unique in the task. */
  records(): [string, Change["records"][number]][] {
    return [...this.#kv.list<Change["records"][number]>({ prefix: "record:" })];
  }

  dropRecord(name: string): void {
    this.#kv.delete(name);
  }

  cursor(listener: string): Cursor {
    return this.#kv.get<Cursor>(`cursor:${listener}`) ?? { seq: 0, tries: 0, not_before: 0 };
  }

  setCursor(listener: string, cursor: Cursor): void {
    this.#kv.put(`cursor:${listener}`, cursor);
  }

  /** The reply that was given under an idempotency key. */
  replyTo(key: string): string | undefined {
    return this.#kv.get<string>(`reply:${key}`);
  }

  keepReply(key: string, reply: string): void {
    this.#kv.put(`reply:${key}`, reply);
  }

  forget(): void {
    this.#task = undefined;
  }
}
