// Gitea's API follows GitHub's closely. What is the same on both is here.
import * as z from "zod";
import { allowing, type Client } from "./client.ts";
import type { Check, Forge, Pull, Review } from "./forge.ts";

const LOG_TAIL_CHARS = 2_000_000;

export const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? "");

const Side = z.object({ ref: z.string(), sha: z.string(), repo: z.object({ id: z.number() }).nullish() });

export const PullReply = z
  .object({
    number: z.number(),
    html_url: z.string(),
    title: z.string(),
    body: Text,
    state: z.enum(["open", "closed"]),
    merged_at: z.string().nullish(),
    draft: z.boolean().default(false),
    mergeable: z.boolean().nullish(),
    head: Side,
    base: Side,
  })
  .transform(
    ({ html_url, state, merged_at, mergeable, head, base, ...rest }): Pull => ({
      ...rest,
      url: html_url,
      state: merged_at ? "merged" : state,
      mergeable: mergeable === true,
      fork: head.repo?.id !== base.repo?.id,
      head: { branch: head.ref, commit: head.sha },
      base_branch: base.ref,
    }),
  );

const REVIEW_STATES: Record<string, Review["state"]> = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changes",
  REQUEST_CHANGES: "changes",
  COMMENTED: "comment",
  COMMENT: "comment",
  DISMISSED: "dismissed",
};

const Reviews = z.array(
  z.object({
    id: z.number(),
    user: z.object({ login: z.string() }).nullish(),
    state: z.string(),
    dismissed: z.boolean().optional(),
    body: Text,
    commit_id: Text,
    submitted_at: Text,
  }),
);

const LineComments = z.array(z.object({ id: z.number(), path: z.string(), diff_hunk: Text, body: Text }));
const Comment = z.object({ id: z.number(), body: Text });

const Status = z.object({
  context: z.string(),
  state: z.string().optional(),
  status: z.string().optional(),
  description: Text,
  target_url: Text,
});
const Statuses = z.object({ statuses: z.array(Status).nullish() }).transform(({ statuses }) => statuses ?? []);
const STATUS_STATES: Record<string, Check["state"]> = { pending: "pending", failure: "failed", error: "failed" };

export async function statusesOf(client: Client, ref: string): Promise<(Check & { link: string })[]> {
  const statuses = await client.list(Statuses, "GET {repository}/commits/{ref}/status", { ref });
  return statuses.map(({ context, state, status, description, target_url }) => ({
    name: context,
    state: STATUS_STATES[state ?? status ?? ""] ?? "passed",
    summary: description,
    link: target_url,
  }));
}

/** A log can be larger than a Worker's memory. */
export async function tailOf(body: ReadableStream): Promise<string> {
  let tail = "";
  for await (const text of body.pipeThrough(new TextDecoderStream())) {
    tail += text;
    if (tail.length > 2 * LOG_TAIL_CHARS) tail = tail.slice(-LOG_TAIL_CHARS);
  }
  return tail;
}

type Shared = "canWrite" | "comments" | "comment" | "editComment" | "pull" | "reviews" | "lineComments";

export const sharedApi = (client: Client): Pick<Forge, Shared> => ({
  async canWrite(username) {
    const reply = await client
      .read(z.object({ permission: z.string() }), "GET {repository}/collaborators/{username}/permission", { username })
      .catch(allowing(404));
    // A repository that the credential cannot see is a 404 too, and that is no verdict on the person.
    if (!reply) await client.send("GET {repository}");
    return ["write", "admin", "owner"].includes(reply?.permission ?? "");
  },
  comments: (number) => client.list(z.array(Comment), "GET {repository}/issues/{number}/comments", { number }),
  comment: async (number, body) =>
    (await client.read(Comment, "POST {repository}/issues/{number}/comments", { number, body })).id,
  editComment: async (id, body) => void (await client.send("PATCH {repository}/issues/comments/{id}", { id, body })),
  pull: (number) => client.read(PullReply, "GET {repository}/pulls/{number}", { number }),
  async reviews(number) {
    const reviews = await client.list(Reviews, "GET {repository}/pulls/{number}/reviews", { number });
    return reviews.flatMap(({ id, user, state: said, dismissed, body, commit_id, submitted_at }) => {
      const state = dismissed ? "dismissed" : REVIEW_STATES[said];
      return state && user
        ? { id, author: user.login, state, body, commit: commit_id, at: Date.parse(submitted_at) }
        : [];
    });
  },
  async lineComments(number, id) {
    const comments = await client.list(LineComments, "GET {repository}/pulls/{number}/reviews/{id}/comments", {
      number,
      id,
    });
    return comments.map(({ diff_hunk, ...rest }) => ({ ...rest, hunk: diff_hunk }));
  },
});

export async function rightsOf(client: Client): Promise<{ admin?: boolean; push?: boolean }> {
  const Rights = z.object({ admin: z.boolean(), push: z.boolean() });
  return (await client.read(z.object({ permissions: Rights.optional() }), "GET {repository}")).permissions ?? {};
}
