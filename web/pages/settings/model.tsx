import { type ReactNode, useState } from "react";
import type { Caps, TenantSettings } from "#core/tenants/settings.ts";
import { type Send, useGet, useOverview } from "../../api/hooks.ts";
import { Field, type Fields, Form } from "../../ui/forms.tsx";
import { Choice } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/states.tsx";

export type SettingsView = TenantSettings & { caps_in_force: Caps; secrets_set: string[] };

type Source = "live" | "local" | "installation";

const NOTHING = { mode: null, fallback: null, anthropic_api_key: null, anthropic_base_url: null };

function changesOf(source: Source, { url, model, context, key }: Fields): object {
  if (source === "live") return { mode: source, anthropic_api_key: key, anthropic_base_url: url ?? null };
  if (source === "installation") return { ...NOTHING, local_llm: null, local_llm_api_key: null };
  return {
    mode: source,
    local_llm: { url, model, context_tokens: context && Number(context) },
    local_llm_api_key: key,
  };
}

function Fieldset({ settings, onDone }: { settings: SettingsView; onDone?: () => void }): ReactNode {
  const { mode, local_llm, anthropic_base_url, secrets_set } = settings;
  const inForce = useOverview().data?.mode;
  const hasKey = secrets_set.includes("anthropic_api_key");
  const own = mode ?? (hasKey ? "live" : local_llm && "local");
  const [source, setSource] = useState<Source>(own ?? (inForce && inForce !== "mock" ? "installation" : "live"));
  const stored = "Stored. Empty keeps it, unless the URL changes.";
  async function save(send: Send, fields: Fields): Promise<unknown> {
    if (source === "live" && !fields.key && fields.url !== anthropic_base_url)
      throw new Error("A stored key does not follow a changed address. Enter the key again.");
    return send("PATCH", "/settings", changesOf(source, fields));
  }
  const sources: [Source, string][] = [
    ["live", "Anthropic"],
    ["local", "Local model"],
    ["installation", "The installation's"],
  ];
  return (
    <div className="stack narrow">
      <Choice name="Source" value={source} onChange={setSource} options={sources} />
      <Form key={source} submit="Save" onDone={onDone} act={save}>
        {source === "live" && (
          <>
            <Field
              label="API key"
              name="key"
              type="password"
              required={!hasKey}
              placeholder={hasKey ? stored : "sk-ant-…"}
              hint="It is encrypted at rest and never shown again."
            />
            <Field label="Base URL (optional)" name="url" type="url" defaultValue={anthropic_base_url} />
          </>
        )}
        {source === "local" && (
          <>
            <Field
              label="Server URL"
              name="url"
              type="url"
              required
              defaultValue={local_llm?.url}
              placeholder="http://127.0.0.1:11434/v1"
              hint="Any OpenAI-compatible server: Ollama, llama.cpp, vLLM."
            />
            <div className="pair">
              <Field label="Model" name="model" required defaultValue={local_llm?.model} />
              <Field
                label="Context tokens (optional)"
                name="context"
                type="number"
                min={1}
                defaultValue={local_llm?.context_tokens}
              />
            </div>
            <Field
              label="API key (optional)"
              name="key"
              type="password"
              placeholder={secrets_set.includes("local_llm_api_key") ? stored : ""}
            />
          </>
        )}
        {source === "installation" && (
          <p className="dim">
            Tasks use the model that the operator has set with <code>ANTHROPIC_API_KEY</code> or{" "}
            <code>LOCAL_LLM_URL</code>. {own && "Saving removes this tenant's own model keys."}
            {!own && !inForce && "None is open to this tenant."}
          </p>
        )}
      </Form>
    </div>
  );
}

export function ModelForm({ onDone }: { onDone?: () => void }): ReactNode {
  return (
    <Loaded query={useGet<SettingsView>("/settings")}>
      {(settings) => <Fieldset settings={settings} onDone={onDone} />}
    </Loaded>
  );
}
