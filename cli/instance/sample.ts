import { execFile } from "node:child_process";
import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { ROOT } from "../paths.ts";

/** Makes the bundled sample a bare repository at `path`, once. */
export async function makeSampleRepository(path: string): Promise<void> {
  if (existsSync(path)) return;
  const draft = `${path}.draft`;
  rmSync(draft, { recursive: true, force: true });
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...args: string[]): Promise<unknown> => promisify(execFile)("git", args, { env });
  const inSample = [`--git-dir=${draft}`, `--work-tree=${join(ROOT, "sample/repository")}`];
  await git("init", "--quiet", "--bare", "--initial-branch=main", draft);
  await git(...inSample, "add", "--all");
  await git(
    ...inSample,
    "-c",
    "user.name=Agentikas",
    "-c",
    "user.email=agentikas@localhost",
    "commit",
    "--quiet",
    "-m",
    "Add invoices",
  );
  renameSync(draft, path);
}
