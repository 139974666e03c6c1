import { type ReactNode, use, useState } from "react";
import { path } from "../../api/client.ts";
import { type RepoView, type Send, SessionContext, useRepos } from "../../api/hooks.ts";
import { listOf } from "../../ui/format.ts";
import { Field, type Fields, Form } from "../../ui/forms.tsx";
import { guessRepo } from "./guess-repo.ts";

const FORGES = { "": "Nowhere: only push a branch", github: "On GitHub", gitea: "On Gitea or Forgejo" };
const APPROVALS = { risky: "For risky changes", always: "Always", never: "Never" };

type Change = { target: { value: string } };

export function RepoForm({ repo, onDone }: { repo?: RepoView; onDone: () => void }): ReactNode {
  const { role } = use(SessionContext);
  const taken = useRepos().data?.repos ?? [];
  const [url, setUrl] = useState(repo?.url ?? "");
  const [chosen, choose] = useState(repo && (repo.forge?.kind ?? ""));
  const kind = chosen ?? guessRepo(url).kind;
  const guess = guessRepo(url, kind);

  async function save(send: Send, fields: Fields): Promise<unknown> {
    const { name = guess.name, token, webhook_secret, approval, base_branch, max_attempts } = fields;
    const { api_url = guess.api_url, repository = guess.repository } = fields;
    const forge = { kind, api_url, repository };
    const rules = { approval, protected_paths: listOf(fields.protected_paths), webhook_secret };
    const optional = { base_branch, max_attempts: max_attempts && Number(max_attempts) };
    if (!repo) {
      if (taken.some((other) => other.name === name)) throw new Error(`There is already a repository "${name}".`);
      if (!name) throw new Error("Give the repository a name.");
      const body = { url, ...rules, ...optional, forge: kind ? { ...forge, token } : undefined };
      return send("PUT", path`/repos/${name}`, body);
    }
    const sameForge = Object.entries(forge).every(([field, value]) => Reflect.get(repo.forge ?? {}, field) === value);
    if (kind && !token && !(sameForge && url === repo.url))
      throw new Error("A stored token does not follow a changed address. Enter the token again.");
    return send("PATCH", path`/repos/${repo.name}`, {
      ...rules,
      url,
      base_branch: optional.base_branch ?? null,
      max_attempts: optional.max_attempts ?? null,
      forge: kind ? token && { ...forge, token } : null,
    });
  }

  return (
    <Form submit={repo ? "Save" : "Add"} act={save} onDone={onDone}>
      <Field
        label={role === "admin" ? "Git URL or local path" : "Git URL"}
        placeholder={role === "admin" ? "/home/you/project or https://…" : "https://github.com/owner/name"}
        required
        value={url}
        onChange={({ target }: Change) => setUrl(target.value.trimStart())}
      />
      <div className="pair">
        {!repo && <Field label="Name" name="name" placeholder={guess.name} />}
        <Field
          label="Open pull requests"
          options={FORGES}
          value={kind}
          onChange={({ target }: Change) => choose(target.value)}
        />
      </div>
      {kind && (
        <div className="pair">
          <Field
            label="API URL"
            name="api_url"
            type="url"
            placeholder={guess.api_url}
            defaultValue={repo?.forge?.api_url}
          />
          <Field
            label="Owner and name"
            name="repository"
            placeholder={guess.repository}
            defaultValue={repo?.forge?.repository}
          />
          <Field
            label="Token"
            name="token"
            type="password"
            required={!repo?.forge}
            placeholder={repo?.forge && "Empty keeps it"}
          />
          <Field
            label="Webhook secret (optional)"
            name="webhook_secret"
            type="password"
            placeholder={repo && "Empty keeps it"}
          />
        </div>
      )}
      <div className="pair">
        <Field label="Ask me to approve the brief" name="approval" options={APPROVALS} defaultValue={repo?.approval} />
        <Field
          label="Base branch"
          name="base_branch"
          placeholder="The default branch"
          defaultValue={repo?.base_branch}
        />
        <Field
          label="Protected paths"
          name="protected_paths"
          placeholder="Globs, by commas"
          defaultValue={repo?.protected_paths.join(", ")}
        />
        <Field
          label="Attempts"
          name="max_attempts"
          type="number"
          min={1}
          max={20}
          placeholder="As the team says"
          defaultValue={repo?.max_attempts}
        />
      </div>
    </Form>
  );
}
