import * as z from "zod";
import { AgentikasError } from "#core/errors.ts";
import type { RunnerDoor } from "#core/runner/client.ts";
import { type At, Commit, Scope } from "#core/runner/job.ts";
import { Patch } from "#core/schemas/patch.ts";

export interface Env {
  READER: RunnerDoor;
  ARTIFACTS: R2Bucket;
}

/** The one tree that a URL's tools can see. No tool's arguments can change it. */
export const Pin = Scope.extend({
  tenant: z.string().regex(/^[^/]+$/),
  repo: z.string().min(1),
  commit: Commit,
  /** The key of an artifact whose `patch` field goes on top of the commit. */
  patch: z.string().optional(),
}).refine(({ tenant, patch }) => patch === undefined || patch.startsWith(`${tenant}/`), {
  message: "The patch must be an artifact of this tenant.",
  path: ["patch"],
});
export type Pin = z.infer<typeof Pin>;

const Staged = z.object({ patch: Patch });

export async function pinnedTree(env: Env, { commit, patch: key }: Pin): Promise<At> {
  if (key === undefined) return { commit };
  const artifact = await env.ARTIFACTS.get(key);
  const staged = Staged.safeParse(await artifact?.json().catch(() => undefined));
  if (!staged.success) throw new AgentikasError("not-found", `No artifact ${key} holds a patch. Check the key.`);
  return { commit, patch: staged.data.patch };
}
