import * as z from "zod";
import { isOurs } from "#core/forge/comments.ts";
import type { Review } from "#core/forge/forge.ts";
import { Text } from "#core/forge/shared-api.ts";
import { LABEL, mayMention } from "./words.ts";

/** An issue or a pull request, as it read when the forge sent the event. */
export interface Subject {
  title: string;
  body: string;
  is_pull: boolean;
}

interface Act {
  actor: string;
  subject: Subject;
}

/** A person's act holds only signed content, so the same act is the same event under any delivery id. */
export type Said =
  | (Act & { kind: "label"; at: string })
  | (Act & { kind: "opened" })
  | (Act & { kind: "comment"; id: number; text: string })
  /** GitHub names the review. Gitea gives only its time and words. */
  | (Act & {
      kind: "review";
      id?: number;
      state?: Review["state"];
      text?: string;
      at?: string;
      line?: { id: number; body: string };
    });

/** Something about a pull request of ours may have changed. What it was is read from the forge. */
export interface Look {
  kind: "look";
  base_moved?: boolean;
}

export type ForgeEvent = Said | Look;

export interface Delivery {
  said?: { thread: number; event: Said };
  /** Which of our pull requests to look at. */
  look?: { by: "number" | "head" | "base_branch"; value: string | number };
}

const Named = z.object({ name: z.string() });
const Thread = z.object({
  number: z.number(),
  title: z.string(),
  body: Text,
  updated_at: Text,
  labels: z.array(Named).nullish(),
  pull_request: z.unknown().optional(),
});
const OnCommit = z.object({ head_sha: z.string() }).optional();

/** The fields of GitHub's and Gitea's webhooks that are read. */
export const Payload = z.object({
  action: z.string().optional(),
  repository: z.object({ full_name: z.string() }).nullish(),
  sender: z.object({ login: z.string(), id: z.number(), type: z.string().optional() }).nullish(),
  issue: Thread.nullish(),
  pull_request: Thread.nullish(),
  label: Named.nullish(),
  comment: z.object({ id: z.number(), body: Text, pull_request_review_id: z.number().nullish() }).nullish(),
  review: z.object({ id: z.number().optional(), state: Text, body: Text, type: Text, content: Text }).nullish(),
  check_run: OnCommit,
  check_suite: OnCommit,
  workflow_run: OnCommit,
  sha: z.string().optional(),
  state: z.string().optional(),
  ref: z.string().optional(),
});
export type Payload = z.infer<typeof Payload>;

export const EVENTS =
  /^(issues|issue_comment|pull_request(_(review|review_comment|comment|approved|rejected))?|push|status|check_run|check_suite|workflow_run)$/;

const PULL_CHANGES = ["closed", "reopened", "synchronize", "synchronized", "ready_for_review", "edited", "dismissed"];

const GITEA_REVIEWS: Record<string, Review["state"]> = {
  pull_request_review_approved: "approved",
  pull_request_review_rejected: "changes",
  pull_request_review_comment: "comment",
};

function saidIn({ action, sender, issue, pull_request, label, comment, review }: Payload): Delivery["said"] {
  const thread = issue ?? pull_request;
  // Gitea's own actors have negative ids.
  if (!thread || !sender || sender.type === "Bot" || sender.login.endsWith("[bot]") || sender.id < 0) return undefined;
  const { title, body, updated_at: at } = thread;
  const act = { actor: sender.login, subject: { title, body, is_pull: Boolean(pull_request ?? issue?.pull_request) } };
  const event = ((): Said | false | undefined | null => {
    if (action === "opened") return mayMention(`${title} ${body}`) && !isOurs(body) && { kind: "opened", ...act };
    if (action === "labeled" || action === "label_updated") {
      const labels = label ? [label] : thread.labels;
      return issue && labels?.some(({ name }) => name.toLowerCase() === LABEL) && { kind: "label", ...act, at };
    }
    if (action === "created" && comment && !isOurs(comment.body)) {
      const { id, body: text, pull_request_review_id } = comment;
      if (issue) return { kind: "comment", ...act, id, text };
      return mayMention(text) && { kind: "review", ...act, id: pull_request_review_id ?? 0, line: { id, body: text } };
    }
    if (action === "reviewed" && review)
      return { kind: "review", ...act, state: GITEA_REVIEWS[review.type], text: review.content, at };
    if (action !== "submitted" || !review) return undefined;
    const matters = review.state.toLowerCase() === "changes_requested" || mayMention(review.body);
    return matters && { kind: "review", ...act, id: review.id, text: review.body };
  })();
  return event ? { thread: thread.number, event } : undefined;
}

function lookFor(payload: Payload): Delivery["look"] {
  const { action = "", pull_request, comment, review, sha, state, ref } = payload;
  const checked = payload.check_run ?? payload.check_suite ?? payload.workflow_run;
  if (checked) return action === "completed" ? { by: "head", value: checked.head_sha } : undefined;
  if (sha && state) return state === "pending" ? undefined : { by: "head", value: sha };
  if (ref?.startsWith("refs/heads/")) return { by: "base_branch", value: ref.slice("refs/heads/".length) };
  const changed = PULL_CHANGES.includes(action) || /approved/i.test(`${review?.state}${review?.type}`);
  return pull_request && !comment && changed ? { by: "number", value: pull_request.number } : undefined;
}

/** Goes by the payload's shape, because the header that names the event is not signed. */
export const readDelivery = (payload: Payload): Delivery => ({ said: saidIn(payload), look: lookFor(payload) });
