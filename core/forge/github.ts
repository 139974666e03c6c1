import * as z from "zod";
import { isPublicUrl } from "../tenants/addresses.ts";
import type { ForgeSettings } from "../tenants/repo-settings.ts";
import { paragraphs } from "../text.ts";
import { allowing, type Client, clientOf, ForgeError } from "./client.ts";
import type { Check, Forge, NewPull, Pull } from "./forge.ts";
import { forgetToken, missingPermissions, type Purpose, tokenFor } from "./github-app.ts";
import { PullReply, rightsOf, sharedApi, statusesOf, Text, tailOf } from "./shared-api.ts";

const LOG_TIMEOUT_MS = 20_000;

const CheckRuns = z
  .object({
    check_runs: z.array(
      z.object({
        id: z.number(),
        name: z.string(),
        conclusion: z.string().nullable(),
        output: z.object({ title: Text, summary: Text, text: Text }),
        app: z.object({ slug: z.string().optional() }).nullish(),
      }),
    ),
  })
  .transform(({ check_runs }) => check_runs);

const CONCLUSIONS: Record<string, Check["state"]> = {
  success: "passed",
  neutral: "passed",
  skipped: "passed",
  failure: "failed",
  timed_out: "failed",
};

function clientFor(settings: ForgeSettings, purpose: Purpose): Client {
  const authorization = async (): Promise<string> => `Bearer ${await tokenFor(settings, purpose)}`;
  return clientOf(settings, authorization, () => forgetToken(settings, purpose));
}

export function github(settings: ForgeSettings, trusted: boolean): Forge {
  const client = clientFor(settings, "api");

  async function openPull(pull: NewPull): Promise<Pull> {
    const { branch, base_branch, ...rest } = pull;
    try {
      return await client.read(PullReply, "POST {repository}/pulls", { ...rest, head: branch, base: base_branch });
    } catch (error) {
      if (!(error instanceof ForgeError) || error.status !== 422) throw error;
      const head = `${settings.repository.split("/")[0]}:${branch}`;
      const [existing] = await client.read(z.array(PullReply), "GET {repository}/pulls", { head, state: "open" });
      if (existing) return existing;
      if (pull.draft && /draft/i.test(error.message)) return openPull({ ...pull, draft: false });
      throw error;
    }
  }

  /** The log is behind a redirect to another host, which must not get the token. */
  async function jobLog(job_id: number): Promise<string> {
    const reply = await client
      .send("GET {repository}/actions/jobs/{job_id}/logs", { job_id })
      .catch(allowing(403, 404, 410));
    const location = String(reply?.headers.location ?? "");
    if (!location || !(trusted || isPublicUrl(location))) return "";
    const { ok, body } = await fetch(location, { redirect: "manual", signal: AbortSignal.timeout(LOG_TIMEOUT_MS) });
    return ok && body ? tailOf(body) : "";
  }

  return {
    ...sharedApi(client),
    openPull,
    // GitHub's webhook names the label that was added.
    labelling: async (thread, _label, _login, at) => `${thread} ${at}`,
    // Its REST API cannot turn a pull request back into a draft.
    retitle: async (number, title) => void (await client.send("PATCH {repository}/pulls/{number}", { number, title })),
    async merge(number, sha, merge_method) {
      await clientFor(settings, "merge").send("PUT {repository}/pulls/{number}/merge", { number, sha, merge_method });
    },
    async headOf(branch) {
      const Branch = z.object({ commit: z.object({ sha: z.string() }) });
      return (await client.read(Branch, "GET {repository}/branches/{branch}", { branch })).commit.sha;
    },
    async checks(ref) {
      const [statuses, runs] = await Promise.all([
        statusesOf(client, ref),
        client.list(CheckRuns, "GET {repository}/commits/{ref}/check-runs", { ref }),
      ]);
      return [
        ...statuses,
        ...runs.map(
          ({ id, name, conclusion, output, app }): Check => ({
            name,
            state: conclusion ? (CONCLUSIONS[conclusion] ?? "stopped") : "pending",
            summary: paragraphs(output.title, output.summary, output.text),
            log: app?.slug === "github-actions" ? () => jobLog(id) : undefined,
          }),
        ),
      ];
    },
    async shortcomings() {
      if (settings.app) return missingPermissions(settings);
      return (await rightsOf(client)).push ? [] : ["The token's account cannot push. Give it write access."];
    },
  };
}
