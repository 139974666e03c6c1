import { appendFileSync, renameSync, statSync } from "node:fs";

export type Log = (chunk: Buffer) => void;

const MAX_BYTES = 16 << 20;

/** Appends to `path`, which a full one leaves for `path.1`. So two files at most, and a crash's last words stay. */
export function openLog(path: string, maxBytes = MAX_BYTES): Log {
  let bytes = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  return (chunk) => {
    try {
      if (bytes && bytes + chunk.length > maxBytes) {
        bytes = 0;
        renameSync(path, `${path}.1`);
      }
      appendFileSync(path, chunk, { mode: 0o600 });
      bytes += chunk.length;
    } catch {
      // A full disk or a deleted log is no reason to end every task.
    }
  };
}
