import type { ReactNode } from "react";
import { Link } from "wouter";
import type { TaskView, WaitReason } from "#core/schemas/task.ts";
import { useCanWrite } from "../../api/hooks.ts";
import { focusComposer } from "../../ui/composer.tsx";
import { Act } from "../../ui/forms.tsx";
import { WAITS } from "../../ui/marks.tsx";
import { Prose } from "../../ui/prose.tsx";

interface Answers {
  /** The word that the task understands, to the button's name. */
  words: Record<string, string>;
  /** The button for an answer in one's own words. */
  write?: string;
}

const ANSWERS: Record<WaitReason, Answers> = {
  clarification: { words: {}, write: "Answer" },
  obstacle: { words: { retry: "Look again", publish: "Go on without proof" } },
  approval: { words: { approve: "Approve" }, write: "Request changes" },
  attempts: { words: { retry: "Try again", allow: "Allow the test changes" }, write: "Give a hint" },
  review: { words: { defer: "Defer and publish" }, write: "Say how to fix" },
  unproven: { words: { retry: "Prove again", publish: "Publish as an unproven draft" }, write: "Request changes" },
  cap: { words: { resume: "Resume" } },
  failure: { words: { retry: "Try again" } },
};

/**
 * `stale` switches the buttons off: a word meant for one question must not answer the next. A request for
 * approval gives its reason and then the brief in short, which is left out where the whole brief follows.
 */
export function Waiting({
  task,
  stale,
  briefShown,
}: {
  task: TaskView;
  stale: boolean;
  briefShown: boolean;
}): ReactNode {
  const { id, waiting_for: reason, question } = task;
  const canWrite = useCanWrite();
  if (!reason) return null;
  const { words, write } = ANSWERS[reason];
  const offered = Object.entries(words).filter(([word]) => word !== "allow" || question?.includes('Reply "allow"'));
  return (
    <section className="callout warn stack" aria-label="Waiting for you">
      <h2>{WAITS[reason]}</h2>
      <Prose text={(reason === "approval" && briefShown ? question?.split("\n\n")[0] : question) ?? ""} />
      <div className="line wrap">
        {offered.map(([message, name], index) => (
          <Act
            key={`${reason} ${message}`}
            name={name}
            className={index ? "" : "primary"}
            disabled={stale}
            act={(send) => send("POST", "/chat", { task_id: id, message }, `${message} ${task.seq}`)}
          />
        ))}
        {write && (
          <button type="button" disabled={!canWrite} onClick={focusComposer}>
            {write}
          </button>
        )}
        {reason === "cap" && (
          <Link className="button" href="/settings/caps">
            Change the caps
          </Link>
        )}
      </div>
    </section>
  );
}
