import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, openAsBlob, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import * as z from "zod";
import { run } from "../workspace/files.ts";
import { IMAGE, OUTBOUND } from "./image.ts";

// An outbound handler takes at most 100 MiB at once.
const PART_BYTES = Number(process.env.RUNNER_PART_BYTES) || 64 << 20;
// An overlay marks a replaced folder with an extended attribute.
const TAR = ["--zstd", "--numeric-owner", "--xattrs", "--xattrs-include=user.*"];

/** Written last, and naming the parts of one upload, so that two instances at once cannot mix theirs. */
const Manifest = z.object({ parts: z.array(z.string()) });

function request(key: string, init: RequestInit): Promise<Response> {
  const headers = { authorization: OUTBOUND?.authorization ?? "" };
  return fetch(new URL(`/cache/${IMAGE?.id}/${key}`, OUTBOUND?.url), { ...init, headers });
}

/** Puts the entry that an earlier instance kept at `draft`. Any failure is only a miss. */
export async function restoreEntry(key: string, draft: string, signal: AbortSignal): Promise<boolean> {
  async function* bytesOf(parts: string[]): AsyncGenerator<Uint8Array> {
    for (const part of parts) {
      const { ok, body } = await request(part, { signal });
      if (!ok || !body) throw new Error(`${part} has left the cache.`);
      yield* body;
    }
  }
  try {
    const { parts } = Manifest.parse(await (await request(key, { signal })).json());
    const folder = `${draft}.restored`;
    mkdirSync(folder);
    const tar = spawn("tar", [...TAR, "-xpf", "-", "-C", folder], { stdio: ["pipe", "ignore", "ignore"] });
    const [ended, sent] = await Promise.allSettled([once(tar, "close"), pipeline(bytesOf(parts), tar.stdin)]);
    if (sent.status === "rejected" || ended.status === "rejected" || ended.value[0] !== 0) return false;
    renameSync(join(folder, basename(draft)), draft);
    return true;
  } catch {
    return false;
  }
}

/** Keeps `draft` for later instances. The outbound handler accepts this only from one that has run no patch. */
export async function keepEntry(key: string, draft: string, signal: AbortSignal): Promise<void> {
  if (process.env.RUNNER_KEEPS_CACHE !== "1") return;
  const put = async (name: string, body: Blob | string): Promise<void> => {
    const { ok, status } = await request(name, { method: "PUT", body, signal });
    if (!ok) throw new Error(`status ${status}`);
  };
  try {
    await run("tar", [...TAR, "-cf", `${draft}.tar`, "-C", dirname(draft), basename(draft)], { signal });
    const archive = await openAsBlob(`${draft}.tar`);
    const upload = randomUUID();
    const parts = Array.from({ length: Math.ceil(archive.size / PART_BYTES) }, (_, at) => `${key}.${upload}.${at}`);
    for (const [at, part] of parts.entries()) await put(part, archive.slice(at * PART_BYTES, (at + 1) * PART_BYTES));
    await put(key, JSON.stringify({ parts }));
  } catch (error) {
    console.error(`runner: ${key} was not kept for later instances: ${error}`);
  }
}
