import { type ReactNode, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import type { BacklogItem } from "#core/library/schemas.ts";
import { path } from "../../api/client.ts";
import { type Send, usePages } from "../../api/hooks.ts";
import { label, pageOf } from "../../ui/format.ts";
import { Act } from "../../ui/forms.tsx";
import { Choice, Intro } from "../../ui/layout.tsx";
import { TaskLink } from "../../ui/marks.tsx";
import { Inline } from "../../ui/prose.tsx";
import { Empty, Paged } from "../../ui/states.tsx";

async function start(send: Send, id: string): Promise<void> {
  const { task_id } = await send<BacklogItem>("POST", path`/backlog/${id}/start`);
  if (task_id) navigate(pageOf("/tasks", task_id));
}

export function Backlog(): ReactNode {
  const [status, setStatus] = useState("open");
  const query = usePages<BacklogItem>("/backlog", "backlog", { status });
  return (
    <>
      <Intro text="What agents noticed outside their briefs, and left alone.">
        <Choice
          name="Status"
          value={status}
          onChange={setStatus}
          options={["open", "started", "dismissed"].map((name) => [name, label(name)])}
        />
      </Intro>
      <Paged query={query} empty={<Empty title={`No ${status} items`} />} className="card rows">
        {({ id, text, repo, noticed_in, task_id }) => (
          <li key={id} className="row tall">
            <div className="grow title stack tight">
              <p className="text">
                <Inline text={text} />
              </p>
              <p className="line wrap dim">
                {repo} · noticed in
                {noticed_in.map((task) => (
                  <TaskLink key={task} id={task} />
                ))}
              </p>
            </div>
            {task_id ? <TaskLink id={task_id} /> : <Act name="Start as a task" act={(send) => start(send, id)} />}
            {status === "open" && (
              <Act name="Dismiss" className="quiet" act={(send) => send("POST", path`/backlog/${id}/dismiss`)} />
            )}
          </li>
        )}
      </Paged>
    </>
  );
}
