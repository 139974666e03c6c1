import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Lesson, Pass } from "#core/library/schemas.ts";
import { plural } from "#core/text.ts";
import { path } from "../../api/client.ts";
import { usePages } from "../../api/hooks.ts";
import { isOpen } from "../../api/live-task.ts";
import { Diff } from "../../ui/diff/index.tsx";
import { label, money, pageOf, short } from "../../ui/format.ts";
import { Act, Field } from "../../ui/forms.tsx";
import { Choice, Intro } from "../../ui/layout.tsx";
import { Ago, Badge, TaskLink } from "../../ui/marks.tsx";
import { Empty, Paged } from "../../ui/states.tsx";
import { partsOf } from "../artifacts/key.ts";

const KINDS = {
  adr: { name: "Decision", effect: "Accepting starts a task that writes it to docs/adr/." },
  antipattern: { name: "Antipattern", effect: "Accepting puts it before every later plan." },
  "skill-change": { name: "Skill change", effect: "Accepting puts a new version in force from the next task." },
};

function Card({ lesson }: { lesson: Lesson }): ReactNode {
  const { id, kind, status, title, body, diff, task_id } = lesson;
  const [pattern, setPattern] = useState(lesson.pattern ?? "");
  const proposed = status === "proposed";
  const accepted = kind === "antipattern" ? { pattern: pattern.trim() || null } : {};
  return (
    <li className="card padded stack">
      <div className="line wrap">
        <Badge tone="accent">{KINDS[kind].name}</Badge>
        <h2 className="grow title text">{title}</h2>
        <span className="dim">{lesson.repo}</span>
        <Ago at={lesson.decided_at ?? lesson.created_at} />
      </div>
      {/* Not as markdown, which can hide text: a person accepts exactly what later prompts will hold. */}
      <p className="text">{body}</p>
      {diff && <Diff diff={diff} />}
      {kind === "antipattern" && (proposed || pattern) && (
        <Field
          label="Text that no patch may add"
          className="mono"
          hint={proposed && "Code enforces it. Leave it empty for advice only."}
          readOnly={!proposed}
          value={pattern}
          onChange={({ target }: { target: { value: string } }) => setPattern(target.value)}
        />
      )}
      <div className="line wrap">
        <span className="dim">Evidence</span>
        {lesson.evidence_artifacts.map((key) => {
          const { task, kind: what, name } = partsOf(key);
          return (
            <Link key={key} className="button small" href={pageOf("/artifacts", key)}>
              {task ? `${label(what)} of ${short(task)}` : name}
            </Link>
          );
        })}
      </div>
      {(proposed || task_id || (status === "accepted" && kind === "antipattern")) && (
        <div className="line wrap">
          {proposed && (
            <Act
              name="Accept"
              className="primary"
              act={(send) => send("POST", path`/lessons/${id}/accept`, accepted)}
            />
          )}
          {task_id ? (
            <TaskLink id={task_id} />
          ) : (
            <Act name={proposed ? "Reject" : "Withdraw"} act={(send) => send("POST", path`/lessons/${id}/reject`)} />
          )}
          {proposed && <span className="dim">{KINDS[kind].effect}</span>}
        </div>
      )}
    </li>
  );
}

function outcomeOf({ task_id, state, error, proposed, dropped, usd }: Pass): string {
  if (!task_id) return "Nothing new recurs, so no model was asked.";
  if (error) return error.message;
  if (isOpen(state)) return "The pass has not ended yet. Its lessons will appear here.";
  return `${plural(proposed.length, "lesson")} proposed and ${dropped.length} dropped, for ${money(usd)}.`;
}

export function Lessons(): ReactNode {
  const [status, setStatus] = useState("proposed");
  const [pass, setPass] = useState<Pass>();
  const query = usePages<Lesson>("/lessons", "lessons", { status });
  const empty = (
    <Empty title={`No ${status} lessons`}>The Librarian proposes one when something recurs in two tasks or more.</Empty>
  );
  return (
    <>
      <Intro text="Nothing takes effect until you accept it.">
        <Choice
          name="Status"
          value={status}
          onChange={setStatus}
          options={["proposed", "accepted", "rejected"].map((name) => [name, label(name)])}
        />
        <Act
          name="Look for lessons"
          act={async (send) => setPass(await send<Pass>("POST", "/librarian/run?wait=60"))}
        />
      </Intro>
      {pass && (
        <p className={`callout ${pass.error ? "bad" : "plain"}`} role="status">
          {outcomeOf(pass)}
        </p>
      )}
      <Paged query={query} empty={empty} className="stack">
        {(lesson) => <Card key={lesson.id} lesson={lesson} />}
      </Paged>
    </>
  );
}
