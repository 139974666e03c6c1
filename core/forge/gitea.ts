import * as z from "zod";
import { AgentikasError } from "../errors.ts";
import type { ForgeSettings } from "../tenants/repo-settings.ts";
import { allowing, clientOf, ForgeError } from "./client.ts";
import type { Forge } from "./forge.ts";
import { PullReply, rightsOf, sharedApi, statusesOf, Text, tailOf } from "./shared-api.ts";

const LABEL_SLACK_MS = 3000;
const NEEDS_ADMIN = "Gitea tells only a repository's administrators who may write to it. Make the token's account one.";

const Timeline = z
  .array(
    z.object({
      id: z.number(),
      type: z.string(),
      body: Text,
      created_at: z.string(),
      user: z.object({ login: z.string() }).nullish(),
      label: z.object({ name: z.string() }).nullish(),
    }),
  )
  .nullable()
  .transform((entries) => entries ?? []);

const Jobs = z
  .object({ jobs: z.array(z.object({ id: z.number(), html_url: z.string() })) })
  .transform(({ jobs }) => jobs);

/** Gitea knows a draft by its title. */
const titled = (title: string, draft: boolean): string => (draft ? `WIP: ${title}` : title);

export function gitea(settings: ForgeSettings): Forge {
  const client = clientOf(settings, async () => `token ${settings.token}`);
  const shared = sharedApi(client);

  /** Only a repository's owners may list its jobs. */
  async function jobLog(link: string): Promise<string> {
    const jobs = await client
      .list(Jobs, "GET {repository}/actions/jobs", { status: "failure" })
      .catch(allowing(403, 404));
    const id = jobs?.find(({ html_url }) => html_url.endsWith(link))?.id;
    if (!id) return "";
    const request = { parseSuccessResponseBody: false };
    const reply = await client
      .send("GET {repository}/actions/jobs/{id}/logs", { id, request })
      .catch(allowing(403, 404));
    return reply ? tailOf(reply.data as ReadableStream) : "";
  }

  return {
    ...shared,
    async canWrite(login) {
      const verdict = await shared.canWrite(login).catch(allowing(403));
      if (verdict === undefined) throw new AgentikasError("forge-permission", NEEDS_ADMIN);
      return verdict;
    },
    // The webhook says only that the labels changed.
    async labelling(number, name, login, at) {
      const since = new Date(Date.parse(at) - LABEL_SLACK_MS).toISOString();
      const entries = await client.list(Timeline, "GET {repository}/issues/{number}/timeline", { number, since });
      const added = entries.findLast(
        ({ type, body, user, label, created_at }) =>
          type === "label" &&
          body === "1" &&
          label?.name.toLowerCase() === name &&
          user?.login === login &&
          Math.abs(Date.parse(created_at) - Date.parse(at)) <= LABEL_SLACK_MS,
      );
      return added && String(added.id);
    },
    async openPull({ title, body, branch, base_branch, draft }) {
      const wanted = { title: titled(title, draft), body, head: branch, base: base_branch };
      const created = await client.read(PullReply, "POST {repository}/pulls", wanted).catch(allowing(409));
      if (created) return created;
      const open = await client.list(z.array(PullReply), "GET {repository}/pulls", { state: "open" });
      const existing = open.find(({ head, fork }) => head.branch === branch && !fork);
      if (existing) return existing;
      throw new AgentikasError("forge-refused", `Gitea says that ${branch} has a pull request, but lists none.`, {
        retry: true,
      });
    },
    async retitle(number, title, draft) {
      await client.send("PATCH {repository}/pulls/{number}", { number, title: titled(title, draft) });
    },
    async merge(number, head_commit_id, Do) {
      await client
        .send("POST {repository}/pulls/{number}/merge", { number, head_commit_id, Do })
        .catch((error: unknown) => {
          // Its answer while it is still testing the merge.
          if (error instanceof ForgeError && /try again later/i.test(error.message)) error.failure.retry = true;
          throw error;
        });
    },
    async headOf(branch) {
      const Branch = z.object({ commit: z.object({ id: z.string() }) });
      return (await client.read(Branch, "GET {repository}/branches/{branch}", { branch })).commit.id;
    },
    checks: async (commit) =>
      (await statusesOf(client, commit)).map(({ name, state, summary, link }) => ({
        name: name.replace(/ \((push|pull_request\w*)\)$/, ""),
        state: summary === "Has been cancelled" ? "stopped" : state,
        summary,
        log: link.includes("/actions/runs/") ? () => jobLog(link) : undefined,
      })),
    shortcomings: async () => ((await rightsOf(client)).admin ? [] : [NEEDS_ADMIN]),
  };
}
