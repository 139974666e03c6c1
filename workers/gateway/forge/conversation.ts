import type { Review } from "#core/forge/forge.ts";
import { quote } from "#core/forge/inert.ts";
import { LIMITS } from "#core/limits.ts";
import { isFinal, type TaskView } from "#core/schemas/task.ts";
import { paragraphs, tagged } from "#core/text.ts";
import { isQuestion, means } from "../../../durable-objects/task/machine/intent.ts";
import { sayToTask } from "../tasks.ts";
import type { Said, Subject } from "./events.ts";
import { followUp } from "./follow-up.ts";
import { keyOf, markDone, ownPull, reply, standing, startIn, type Thread, wasDone } from "./threads.ts";
import { look, mendConflict } from "./upkeep.ts";
import { LABEL, mentions, ownWords, visible } from "./words.ts";

const HUNK_LINES = 6;
/** Long enough for the task to have taken a question. The notifier posts the answer. */
const ASK_MS = 3000;

interface Words {
  key: string;
  /** As a task that exists takes them, and with what they quote, for a new one. Empty where the issue says it all. */
  own: string;
  whole: string;
  /** `reply` can only answer a waiting task, and `pull` only concerns a pull request of ours. */
  to: "us" | "reply" | "pull";
}

function findReview(reviews: Review[], { id, actor, state, at = "" }: Said & { kind: "review" }): Review | undefined {
  const distance = (review: Review): number => Math.abs(review.at - Date.parse(at));
  return reviews
    .filter((review) => review.author === actor && (id ? review.id === id : review.state === state))
    .sort((a, b) => distance(a) - distance(b) || b.id - a.id)[0];
}

/** A review arrives as several deliveries. Any one of them stands for the whole. */
async function reviewWords(thread: Thread, said: Said & { kind: "review" }): Promise<Words | undefined> {
  const review = findReview(await thread.forge.reviews(thread.number), said);
  if (!review) return undefined;
  const body = said.text ?? review.body;
  const all = (await thread.forge.lineComments(thread.number, review.id)).map((line) =>
    line.id === said.line?.id ? { ...line, body: said.line.body } : line,
  );
  const addressed = all.filter((line) => mentions(line.body));
  const whole = review.state === "changes" || mentions(body);
  if (!whole && !addressed.length) return undefined;
  const lines = (whole ? all : addressed).map(({ path, hunk, body }) =>
    paragraphs(tagged("lines", [path, ...hunk.split("\n").slice(-HUNK_LINES)].join("\n")), ownWords(body)),
  );
  const text = paragraphs(whole && ownWords(body), ...lines);
  const to = mentions(body) || addressed.length ? "us" : "pull";
  return text ? { key: keyOf(thread, "review", review.id), own: text, whole: text, to } : undefined;
}

async function wordsOf(thread: Thread, said: Said): Promise<Words | undefined> {
  const trigger = (...parts: string[]): Words => ({ key: keyOf(thread, ...parts), own: "", whole: "", to: "us" });
  if (said.kind === "review") return reviewWords(thread, said);
  if (said.kind === "opened")
    return [said.subject.title, said.subject.body].some(mentions) ? trigger("opened") : undefined;
  if (said.kind === "label") {
    const act = await thread.forge.labelling(thread.number, LABEL, said.actor, said.at);
    return act ? trigger("label", act) : undefined;
  }
  const own = ownWords(said.text);
  const to = mentions(said.text) ? "us" : "reply";
  // A comment that opens with somebody else's name is for them.
  if (to === "reply" && (!own || own.startsWith("@"))) return undefined;
  return { key: keyOf(thread, "comment", said.id), own, whole: own && visible(said.text), to };
}

async function tell(thread: Thread, task: TaskView, { key, own }: Words): Promise<void> {
  const { env } = thread;
  const isAside = isQuestion(own) && !means(own, "status") && task.waiting_for !== "clarification";
  if (own.length > LIMITS.messageChars) {
    await reply(thread, key, `That was not passed on: a message can have ${LIMITS.messageChars} characters.`);
  } else if (isAside && task.base) {
    await env.RECORDS.prepare(
      "INSERT OR IGNORE INTO forge_questions (tenant, key, task_id, thread) VALUES (?, ?, ?, ?)",
    )
      .bind(task.tenant, key, task.id, thread.number)
      .run();
    await Promise.race([sayToTask(env, task.tenant, task.id, own, key), scheduler.wait(ASK_MS)]);
  } else {
    const answer = await sayToTask(env, task.tenant, task.id, own, key);
    // The status comment shows the effect of anything else.
    if (isAside || means(own, "status") || isFinal(task.state)) await reply(thread, key, quote(answer));
  }
  await markDone(thread, key).run();
}

async function begin(thread: Thread, { title, body, is_pull }: Subject, actor: string, words: Words): Promise<void> {
  const request = paragraphs(
    visible(title),
    tagged(is_pull ? "pull-request" : "issue", visible(body)),
    words.whole && `${actor} asks:\n${words.whole}`,
  );
  if (!is_pull) return startIn(thread, words.key, { request, origin: { issue: thread.number } });
  const pull = await thread.forge.pull(thread.number);
  if (pull.fork) {
    const message = "This branch is in a fork, where Agentikas neither runs code nor pushes.";
    return reply(thread, words.key, `${message} Push it to this repository and ask there, or ask in an issue.`);
  }
  // Only our own branches are pushed to, so a change to a person's branch is offered as a pull request into it.
  await startIn(thread, words.key, { request, base_branch: pull.state === "open" ? pull.head.branch : undefined });
}

/** Does what a person's label, comment or review asks, if they may write to the repository. */
export async function hear(thread: Thread, said: Said): Promise<void> {
  if (!(await thread.forge.canWrite(said.actor))) return;
  const words = await wordsOf(thread, said);
  if (!words || (await wasDone(thread, words.key))) return;
  const { key, own, whole, to } = words;
  // The sweep passes over closed pull requests, so a reopening whose webhook was lost shows only here.
  if ((await ownPull(thread))?.state === "closed") await look(thread, { kind: "look" });
  const { pull, task } = await standing(thread);
  const open = pull?.state === "open" ? pull : undefined;
  if (to === "reply" ? !task || isFinal(task.state) : to === "pull" && open?.number !== thread.number) return;

  if (task && !isFinal(task.state)) return own ? tell(thread, task, words) : undefined;
  if (task && task.state !== "completed" && means(own, "retry")) {
    const { request, origin, base } = task;
    if (open && origin.follows && (await mendConflict(thread, open, key))) return;
    const base_branch = origin.follows ? pull?.base_branch : base?.branch;
    return startIn(thread, key, { request, origin, base_branch }, Boolean(origin.follows));
  }
  const isAboutTask = (["status", "cancel", "retry"] as const).some((intent) => means(own, intent));
  if (task && isAboutTask) return tell(thread, task, words);
  if (!open) return begin(thread, said.subject, said.actor, words);
  if (!own || isAboutTask || means(own, "approve"))
    return reply(thread, key, `Nothing is running for ${open.url}. To change it, mention me and say what you want.`);
  const cause = isQuestion(own) && to === "us" ? "question" : "person";
  await followUp(thread, open, { key, cause, title: "Follow up", text: `${said.actor} asks:\n${whole}` });
}
