import { type ChildProcessByStdio, spawn } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { dirname, join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { deflateSync } from "node:zlib";
import { LRUCache } from "lru-cache";
import { gitEnvironment } from "./run-git.ts";

export interface GitObject {
  id: string;
  type: string;
  content: Buffer;
}

const IDLE_MS = 30_000;
const recent = new LRUCache<string, GitObject>({
  maxSize: 64 << 20,
  sizeCalculation: ({ content }) => content.length + 256,
});

export function objectId(type: string, content: Buffer, idLength: number): string {
  return createHash(idLength === 64 ? "sha256" : "sha1")
    .update(`${type} ${content.length}\0`)
    .update(content)
    .digest("hex");
}

/** Stores a loose object. Starting git for it would cost a hundred times as much. */
export function writeObject(gitDir: string, type: string, content: Buffer, idLength: number): string {
  const id = objectId(type, content, idLength);
  const file = join(gitDir, "objects", id.slice(0, 2), id.slice(2));
  if (existsSync(file)) return id;
  const draft = join(dirname(file), `tmp_obj_${randomUUID()}`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(draft, deflateSync(Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]), { level: 1 }));
  renameSync(draft, file);
  return id;
}

export function writeCommit(
  gitDir: string,
  { tree, parents, message, at }: { tree: string; parents: string[]; message: string; at: Date },
): string {
  const signature = `Agentikas <agentikas@localhost> ${Math.floor(at.getTime() / 1000)} +0000`;
  const headers = [`tree ${tree}`, ...parents.map((id) => `parent ${id}`), `author ${signature}`];
  const body = `${headers.join("\n")}\ncommitter ${signature}\n\n${message.replaceAll("\0", "").trim()}\n`;
  return writeObject(gitDir, "commit", Buffer.from(body), tree.length);
}

/** Reads objects through one `git cat-file --batch`, which lives for as long as it is in use. */
export class ObjectReader {
  readonly #gitDir: string;
  readonly #namespace = randomUUID();
  #child?: ChildProcessByStdio<Writable, Readable, null>;
  #waiting: PromiseWithResolvers<GitObject | undefined>[] = [];
  #idle?: NodeJS.Timeout;

  constructor(gitDir: string) {
    this.#gitDir = gitDir;
  }

  async read(id: string): Promise<GitObject | undefined> {
    if (!/^[0-9a-f]{40,64}$/.test(id)) return undefined;
    const known = recent.get(this.#namespace + id);
    if (known) return known;
    clearTimeout(this.#idle);
    this.#child ??= this.#start();
    const answer = Promise.withResolvers<GitObject | undefined>();
    this.#waiting.push(answer);
    (this.#child.stdout as Socket).ref();
    // Ids that are asked for together go in one write.
    const { stdin } = this.#child;
    stdin.cork();
    stdin.write(`${id}\n`);
    process.nextTick(() => stdin.uncork());
    const object = await answer.promise;
    if (object) recent.set(this.#namespace + id, object);
    return object;
  }

  close(): void {
    clearTimeout(this.#idle);
    this.#child?.stdin.end();
    this.#child = undefined;
  }

  #start(): ChildProcessByStdio<Writable, Readable, null> {
    const env = gitEnvironment(this.#gitDir);
    const child = spawn("git", ["cat-file", "--batch"], { cwd: "/", env, stdio: ["pipe", "pipe", "ignore"] });
    const waiting: PromiseWithResolvers<GitObject | undefined>[] = [];
    this.#waiting = waiting;
    const answers = new BatchParser((object) => {
      waiting.shift()?.resolve(object);
      if (waiting.length > 0 || this.#child !== child) return;
      (child.stdout as Socket).unref();
      this.#idle = setTimeout(() => this.close(), IDLE_MS).unref();
    });
    const ended = (cause?: unknown): void => {
      if (this.#child === child) this.#child = undefined;
      for (const answer of waiting.splice(0)) answer.reject(new Error("git cat-file ended early.", { cause }));
    };
    child.on("error", ended).unref();
    child.stdout.on("data", (chunk: Buffer) => answers.push(chunk)).on("close", () => ended());
    (child.stdin.on("error", () => {}) as Socket).unref();
    return child;
  }
}

/** Each answer is `<id> missing\n`, or `<id> <type> <size>\n<content>\n`. */
class BatchParser {
  readonly #emit: (object: GitObject | undefined) => void;
  #chunks: Buffer[] = [];
  #length = 0;
  #needed = 0;

  constructor(emit: (object: GitObject | undefined) => void) {
    this.#emit = emit;
  }

  push(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#length += chunk.length;
    if (this.#length < this.#needed) return;
    let rest = Buffer.concat(this.#chunks);
    this.#needed = 0;
    for (let end = rest.indexOf(10); end >= 0; end = rest.indexOf(10)) {
      const [id = "", type = "", size] = rest.toString("latin1", 0, end).split(" ");
      const total = size === undefined ? end + 1 : end + Number(size) + 2;
      if (rest.length < total) {
        this.#needed = total;
        break;
      }
      this.#emit(
        size === undefined ? undefined : { id, type, content: Buffer.from(rest.subarray(end + 1, total - 1)) },
      );
      rest = rest.subarray(total);
    }
    this.#chunks = [rest];
    this.#length = rest.length;
  }
}
