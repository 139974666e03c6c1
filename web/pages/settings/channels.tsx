import { type ReactNode, useState } from "react";
import type { TaskState } from "#core/schemas/task.ts";
import { path } from "../../api/client.ts";
import { type Send, useGet } from "../../api/hooks.ts";
import { listOf } from "../../ui/format.ts";
import { Confirm, Field, type Fields, Form, Opener } from "../../ui/forms.tsx";
import { Intro } from "../../ui/layout.tsx";
import { Badge, STATES } from "../../ui/marks.tsx";
import { showOnce } from "../../ui/shown-once.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";

interface Channel {
  name: string;
  kind: keyof typeof KINDS;
  destination: string;
  events: TaskState[];
  disabled: boolean;
}

const KINDS = { slack: "Slack", webhook: "Signed webhook", email: "Email" };
const USUAL: TaskState[] = ["input-required", "completed", "failed"];
const EVENTS: TaskState[] = [...USUAL, "working", "canceled"];

function ChannelForm({ taken, onDone }: { taken: Channel[]; onDone: () => void }): ReactNode {
  const [kind, setKind] = useState("slack");
  async function save(send: Send, { name = "", url, to, ...ticked }: Fields): Promise<void> {
    if (taken.some((other) => other.name === name && !other.disabled))
      throw new Error(`There is already a channel "${name}".`);
    const body = { kind, events: Object.keys(ticked), ...(kind === "email" ? { to: listOf(to) } : { url }) };
    const { secret } = await send<{ secret?: string }>("PUT", path`/channels/${name}`, body);
    if (secret) showOnce(`The signing secret of “${name}”`, secret);
  }
  return (
    <Form submit="Add" act={save} onDone={onDone}>
      <div className="pair">
        <Field label="Name" name="name" placeholder="team" required />
        <Field
          label="Kind"
          options={KINDS}
          value={kind}
          onChange={({ target }: { target: { value: string } }) => setKind(target.value)}
        />
      </div>
      {kind === "email" ? (
        <Field key="to" label="Recipients" name="to" type="email" multiple hint="Separated by commas." required />
      ) : (
        <Field key="url" label={kind === "slack" ? "Incoming webhook URL" : "URL"} name="url" type="url" required />
      )}
      <fieldset className="line wrap" aria-label="When a task is">
        {EVENTS.map((state) => (
          <label key={state} className="line tight">
            <input type="checkbox" name={state} defaultChecked={USUAL.includes(state)} />
            {STATES[state].name}
          </label>
        ))}
      </fieldset>
    </Form>
  );
}

export function Channels(): ReactNode {
  const query = useGet<{ channels: Channel[] }>("/channels");
  return (
    <>
      <Intro text="Where to say that a task needs you, or has ended.">
        <Opener name="Add channel">
          {(close) => <ChannelForm taken={query.data?.channels ?? []} onDone={close} />}
        </Opener>
      </Intro>
      <Loaded query={query}>
        {({ channels }) =>
          channels.length ? (
            <ul className="card rows">
              {channels.map(({ name, kind, destination, events, disabled }) => (
                <li key={name} className="row tall">
                  <div className="grow title text">
                    <strong>{name}</strong> <Badge>{KINDS[kind]}</Badge>{" "}
                    {disabled && <Badge tone="bad">Off: its address is gone</Badge>}
                    <p className="dim">{`${destination} · ${events.map((state) => STATES[state].name).join(", ")}`}</p>
                  </div>
                  <Confirm name="Remove" act={(send) => send("DELETE", path`/channels/${name}`)}>
                    Nothing more is sent to {name}.
                  </Confirm>
                </li>
              ))}
            </ul>
          ) : (
            <Empty title="No channels">Slack, email, or a signed webhook.</Empty>
          )
        }
      </Loaded>
    </>
  );
}
