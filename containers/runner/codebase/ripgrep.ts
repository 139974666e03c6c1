import { execFile } from "node:child_process";
import { rgPath } from "@vscode/ripgrep";
import { AgentikasError } from "#core/errors.ts";
import { LIMITS } from "#core/limits.ts";
import type { Tree } from "./tree.ts";

const DEADLINE_MS = 30_000;

// The checkout holds only tracked files, so ignore files could only hide some. Links are not followed by default.
const ALWAYS = ["--no-config", "--no-ignore", "--hidden", "--no-messages", `--max-filesize=${LIMITS.fileBytes}`];

export interface Matches {
  files: { path: string; lines: string[] }[];
  /** Whether the search was stopped at `maxBytes` of output. */
  cut: boolean;
}

/** Users' text goes in `options` only as `--name=value`, so that it can never be read as an option or a path. */
export async function ripgrep(tree: Tree, options: string[], maxBytes: number): Promise<Matches> {
  if (options.some((option) => option.includes("\0"))) {
    throw new AgentikasError("invalid-pattern", "A search cannot hold a NUL character. Leave it out.");
  }
  const cwd = await tree.job.mirror.checkout(tree.id);
  const settings = { cwd, env: {}, maxBuffer: maxBytes, timeout: DEADLINE_MS, signal: tree.job.signal };
  return new Promise((resolve, reject) => {
    execFile(
      rgPath,
      [...ALWAYS, "--heading", "--null", ...options, "--", "."],
      settings,
      (error, output, complaint) => {
        const cut = error?.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER";
        if (error?.code === 2 && complaint) return reject(new AgentikasError("invalid-pattern", complaint.trim()));
        if (error?.killed && !cut)
          return reject(new AgentikasError("over-limit", "The search took too long. Narrow it."));
        if (error && !cut && typeof error.code !== "number") return reject(error);
        const whole = output.slice(0, output.lastIndexOf("\n")).replace(/\r$/, "");
        const files = whole.split(/\r?\n\r?\n/).flatMap((block) => {
          const [path = "", lines] = block.split("\0");
          return lines ? [{ path: path.slice("./".length), lines: lines.split(/\r?\n/) }] : [];
        });
        resolve({ files, cut });
      },
    );
  });
}
