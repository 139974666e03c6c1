import type { ReactNode } from "react";
import type { Caps } from "#core/tenants/settings.ts";
import { useGet } from "../../api/hooks.ts";
import { count } from "../../ui/format.ts";
import { Field, type Fields, Form } from "../../ui/forms.tsx";
import { Loaded } from "../../ui/states.tsx";
import type { SettingsView } from "./model.tsx";

const CAPS: [keyof Caps, string][] = [
  ["task_usd", "Dollars per task"],
  ["month_usd", "Dollars per month"],
  ["running_tasks", "Running tasks"],
  ["queued_tasks", "Queued tasks"],
  ["runner_minutes", "Runner minutes per month"],
  ["requests_per_minute", "Requests per minute"],
];

const capsOf = (fields: Fields): object =>
  Object.fromEntries(CAPS.map(([name]) => [name, fields[name] ? Number(fields[name]) : null]));

export function CapsForm(): ReactNode {
  return (
    <Loaded query={useGet<SettingsView>("/settings")}>
      {({ caps, caps_in_force }) => (
        <div className="narrow">
          <Form submit="Save" act={(send, fields) => send("PATCH", "/settings", { caps: capsOf(fields) })}>
            <p className="dim">
              A task that hits a cap waits, and can be resumed. An empty field takes the admin's ceiling, which{" "}
              <code>agentikas tenants</code> sets.
            </p>
            <div className="pair">
              {CAPS.map(([name, text]) => {
                const inForce = caps_in_force[name];
                const held = inForce < (caps[name] ?? 0);
                return (
                  <Field
                    key={name}
                    label={text}
                    name={name}
                    type="number"
                    min={0}
                    step="any"
                    defaultValue={caps[name]}
                    hint={`${held ? "Held down by the admin's ceiling to" : "In force:"} ${count(inForce)}`}
                  />
                );
              })}
            </div>
          </Form>
        </div>
      )}
    </Loaded>
  );
}
