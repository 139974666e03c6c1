import { X } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link } from "wouter";
import type { TaskSummary } from "#core/schemas/task.ts";
import { REFRESH_MS, useOverview, useOwnRepos, usePages } from "../api/hooks.ts";
import { Composer, focusComposer } from "../ui/composer.tsx";
import { short } from "../ui/format.ts";
import { Page } from "../ui/layout.tsx";
import { Ago, Badge, TaskLink, WAITS } from "../ui/marks.tsx";
import { Prose } from "../ui/prose.tsx";
import { Empty, Loaded, More } from "../ui/states.tsx";

interface Message {
  id: string;
  task_id: string;
  author: "person" | "agentikas";
  text: string;
  created_at: number;
}

function Missing(): ReactNode {
  const repos = useOwnRepos();
  const overview = useOverview().data;
  const lacks = [
    repos?.length === 0 && ["a repository", "/settings"],
    overview?.mode === null && ["a model", "/settings/model"],
  ].filter((lack) => lack !== false);
  return lacks.map(([what, href = ""]) => (
    <p key={what} className="callout warn">
      A new task needs {what}.{" "}
      <Link className="link" href={href}>
        Connect {what}
      </Link>
    </p>
  ));
}

export function Chat(): ReactNode {
  const query = usePages<Message>("/chat", "messages", {}, REFRESH_MS);
  const waiting = usePages<TaskSummary>("/tasks", "tasks", { state: "input-required", limit: 50 }, REFRESH_MS).data;
  const repos = useOwnRepos() ?? [];
  const [chosen, choose] = useState(localStorage.getItem("repo"));
  const [task_id, replyTo] = useState<string>();
  const repo = (repos.find(({ name }) => name === chosen) ?? repos[0])?.name;
  const newest = query.data?.[0]?.id;

  useEffect(focusComposer, []);
  // New messages are followed, unless the person has scrolled up to read older ones.
  const followedTo = useRef(0);
  useEffect(() => {
    if (!newest || scrollY < followedTo.current - innerHeight / 2) return;
    scrollTo(0, document.documentElement.scrollHeight);
    followedTo.current = scrollY;
  }, [newest]);

  const composer = (
    <div className="stack">
      <Missing />
      <Composer
        to={task_id ? { task_id } : { repo }}
        placeholder={task_id ? "Answer, steer or ask…" : "Describe a new task…"}
        onReply={() => {
          followedTo.current = 0;
          replyTo(undefined);
        }}
      >
        {task_id && (
          <button type="button" title="Write a new task instead" onClick={() => replyTo(undefined)}>
            To task {short(task_id)} <X />
          </button>
        )}
        {!task_id && repo && (
          <select
            aria-label="Repository"
            value={repo}
            onChange={({ target: { value } }) => {
              localStorage.setItem("repo", value);
              choose(value);
            }}
          >
            {repos.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
      </Composer>
    </div>
  );

  function bubble(message: Message, all: Message[]): ReactNode {
    const isLast = all.find((other) => other.task_id === message.task_id) === message;
    const reason = isLast && waiting?.find(({ id }) => id === message.task_id)?.waiting_for;
    return (
      <li key={message.id} className={`message ${message.author}`}>
        <div className="line wrap">
          <strong>{message.author === "person" ? "Person" : "Agentikas"}</strong>
          <TaskLink id={message.task_id} />
          <Ago at={message.created_at} />
          {reason && <Badge tone="warn">{WAITS[reason]}</Badge>}
          {isLast && (
            <button
              type="button"
              className={reason ? "small" : "small quiet"}
              onClick={() => {
                replyTo(message.task_id);
                focusComposer();
              }}
            >
              Reply
            </button>
          )}
        </div>
        {message.author === "person" ? <p className="text">{message.text}</p> : <Prose text={message.text} />}
      </li>
    );
  }

  return (
    <Page title="Chat" footer={composer}>
      <Loaded query={query}>
        {(messages) =>
          messages.length ? (
            <>
              <More query={query}>Show earlier messages</More>
              <ol className="stack messages">{messages.toReversed().map((message) => bubble(message, messages))}</ol>
            </>
          ) : (
            <Empty title="What should change?">
              Ask for a feature or a fix, or ask about the code. Start with @frontend, @backend or @docs to speak to a
              persona.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
