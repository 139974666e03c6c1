import { appendFileSync, renameSync, statSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";

export type Log = (chunk: Buffer) => void;

const MAX_BYTES = 16 << 20;

function eventOf(line: string): object {
  try {
    if (line.startsWith('{"event":')) return JSON.parse(line);
  } catch {
    // A line that was cut between two chunks is kept as text.
  }
  return { event: "output", text: line };
}

/** One JSON object a line, with the time. What wrangler or Node prints becomes the text of an `output` event. */
export const asJsonLines =
  (log: Log): Log =>
  (chunk) => {
    const at = new Date().toISOString();
    const lines = stripVTControlCharacters(String(chunk))
      .split("\n")
      .filter((line) => line.trim());
    log(Buffer.from(lines.map((line) => `${JSON.stringify({ at, ...eventOf(line) })}\n`).join("")));
  };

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
