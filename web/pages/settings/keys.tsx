import type { ReactNode } from "react";
import type { KeyView, NewKey } from "#core/schemas/operations.ts";
import { path } from "../../api/client.ts";
import { useGet } from "../../api/hooks.ts";
import { Confirm, Field, Form, Opener } from "../../ui/forms.tsx";
import { Intro } from "../../ui/layout.tsx";
import { Ago, Badge } from "../../ui/marks.tsx";
import { showOnce } from "../../ui/shown-once.tsx";
import { Loaded } from "../../ui/states.tsx";

const ROLES = { write: "Read and write", read: "Read only" };

const show = ({ name, api_key }: NewKey): void => showOnce(`The key “${name}”`, api_key);

export function Keys(): ReactNode {
  return (
    <>
      <Intro text="A key opens the API, the A2A and MCP endpoints, and this console.">
        <Opener name="Create key">
          {(close) => (
            <Form
              submit="Create"
              onDone={close}
              act={(send, fields) => send<NewKey>("POST", "/keys", fields).then(show)}
            >
              <Field label="Name" name="name" placeholder="Who or what will use it" required />
              <Field label="Role" name="role" options={ROLES} />
            </Form>
          )}
        </Opener>
      </Intro>
      <Loaded query={useGet<{ keys: KeyView[] }>("/keys")}>
        {({ keys }) => (
          <ul className="card rows">
            {keys.map(({ id, name, role, created_at }) => (
              <li key={id} className="row tall">
                <p className="grow title line wrap">
                  <strong className="text">{name}</strong> <Badge>{ROLES[role]}</Badge> <Ago at={created_at} />
                </p>
                <Confirm name="Rotate" act={(send) => send<NewKey>("POST", path`/keys/${id}/rotate`).then(show)}>
                  “{name}” gets a new value. The old one stops working at once, and its sessions end.
                </Confirm>
                <Confirm name="Revoke" act={(send) => send("DELETE", path`/keys/${id}`)}>
                  “{name}” stops working at once, and its sessions end.
                </Confirm>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </>
  );
}
