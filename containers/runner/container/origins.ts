import { existsSync, rmSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Hono } from "hono";
import * as z from "zod";
import { Commit } from "#core/runner/job.ts";
import { emptyGitDir } from "../git/repository.ts";
import { runGit } from "../git/run-git.ts";
import { digest, makeScratch } from "../jobs/store.ts";

/** A local repository's branches, for its stand-in in a container to take on. */
export const OriginState = z.object({
  head: z.object({ branch: z.string().optional(), commit: Commit.optional() }),
  branches: z.array(z.tuple([z.string().regex(/^\S+$/), Commit])),
  /** The content of git's `shallow` file, which a bundle cannot carry. */
  shallow: z.string(),
});
export type OriginState = z.infer<typeof OriginState>;

export const originsFolder = (home: string, { tenant, repo }: { tenant: string; repo?: string }): string =>
  join(home, "origins", digest(tenant), repo === undefined ? "" : digest(repo));

async function refsOf(gitDir: string): Promise<Map<string, string>> {
  if (!existsSync(gitDir)) return new Map();
  const rows = String(await runGit(gitDir, ["for-each-ref", "--format=%(refname) %(objectname)"])).matchAll(
    /(\S+) (\S+)/g,
  );
  return new Map([...rows].map(([, ref = "", commit = ""]) => [ref, commit]));
}

/** Bare stand-ins for repositories on a machine that this runner cannot see. Commits come and go as bundles. */
export function originRoutes(home: string): Hono {
  return new Hono()
    .get("/:tenant/:repo", async (c) => {
      const url = originsFolder(home, c.req.param());
      return c.json({ url, commits: [...new Set((await refsOf(url)).values())] });
    })
    .post("/:tenant/:repo", async (c) => {
      const gitDir = originsFolder(home, c.req.param());
      const form = await c.req.formData();
      const { head, branches, shallow } = OriginState.parse(JSON.parse(String(form.get("state"))));
      if (!existsSync(gitDir)) emptyGitDir(gitDir, (head.commit ?? branches[0]?.[1])?.length ?? 40, true);
      if (shallow) writeFileSync(join(gitDir, "shallow"), shallow);
      else rmSync(join(gitDir, "shallow"), { force: true });
      const bundle = form.get("bundle");
      if (bundle instanceof Blob) {
        await using scratch = makeScratch(home);
        await writeFile(join(scratch.path, "bundle"), bundle.stream());
        await runGit(gitDir, ["bundle", "unbundle", join(scratch.path, "bundle")]);
      }

      const wanted = new Map(branches.map(([name, commit]) => [`refs/heads/${name}`, commit]));
      if (head.commit) wanted.set("refs/head", head.commit);
      // Deletions go first and apart, since `a` must be gone before `a/b` can be made.
      const stale = [...(await refsOf(gitDir)).keys()].filter((ref) => !wanted.has(ref));
      for (const lines of [
        stale.map((ref) => `delete ${ref}\n`),
        [...wanted].map(([ref, id]) => `update ${ref} ${id}\n`),
      ]) {
        await runGit(gitDir, ["update-ref", "--stdin"], { input: lines.join("") });
      }
      const detached = head.branch === undefined && head.commit;
      writeFileSync(join(gitDir, "HEAD"), `${detached || `ref: refs/heads/${head.branch ?? "-"}`}\n`);
      return c.json({});
    })
    .post("/:tenant/:repo/bundle", async (c) => {
      const gitDir = originsFolder(home, c.req.param());
      const { commit } = z.object({ commit: Commit }).parse(await c.req.json());
      await runGit(gitDir, ["update-ref", "refs/published", commit]);
      const input = `refs/published\n${String(await runGit(gitDir, ["rev-parse", `${commit}^@`])).replace(/^(?=.)/gm, "^")}`;
      return c.body(new Uint8Array(await runGit(gitDir, ["bundle", "create", "--quiet", "-", "--stdin"], { input })));
    });
}
