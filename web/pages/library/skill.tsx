import { type ReactNode, useState } from "react";
import type { Skill } from "#core/library/schemas.ts";
import { path, withQuery } from "../../api/client.ts";
import { useBase, useGet } from "../../api/hooks.ts";
import { Diff } from "../../ui/diff/index.tsx";
import { short } from "../../ui/format.ts";
import { Act, Field, Form } from "../../ui/forms.tsx";
import { Page, Section, Table } from "../../ui/layout.tsx";
import { Ago, Badge } from "../../ui/marks.tsx";
import { Loaded } from "../../ui/states.tsx";
import { cellsOf, MEASURES } from "./skills.tsx";

interface Draft {
  text: string;
  /** The version that it started from, so that saving cannot overwrite somebody else's newer one. */
  base: string;
}

/** Unsaved work outlives a reload, another page, and a session that ends. */
function useDraft(name: string): [Draft | null, (draft: Draft | null) => void] {
  const key = `draft ${useBase()} ${name}`;
  const [draft, setDraft] = useState<Draft | null>(() => JSON.parse(sessionStorage.getItem(key) ?? "null"));
  return [
    draft,
    (next) => {
      setDraft(next);
      sessionStorage.setItem(key, JSON.stringify(next));
    },
  ];
}

function Compare({ name, from, to }: { name: string; from: string; to: string }): ReactNode {
  const query = useGet<{ diff: string }>(withQuery("/skill-diff", { name, from, to }));
  return (
    <Section title={`From ${short(from)} to ${short(to)}`}>
      <Loaded query={query}>{({ diff }) => <Diff diff={diff} />}</Loaded>
    </Section>
  );
}

function Editor({ skill: { name, hash, text } }: { skill: Skill }): ReactNode {
  const [draft, setDraft] = useDraft(name);
  const { text: typed, base } = draft ?? { text, base: hash };
  const overtaken = base !== hash && typed !== text;
  const aside = draft && (
    <>
      <Badge tone="warn">Unsaved</Badge>
      <button type="button" className="small" onClick={() => setDraft(null)}>
        Discard
      </button>
    </>
  );
  return (
    <Section title="Edit" aside={aside}>
      {overtaken && (
        <>
          <div className="callout warn line wrap">
            <span className="grow title">Another version came into force while you were editing.</span>
            <button type="button" onClick={() => setDraft({ text: typed, base: hash })}>
              Let mine replace it
            </button>
          </div>
          <Compare name={name} from={base} to={hash} />
        </>
      )}
      <Form
        submit="Save as a new version"
        act={(send, { note }) => send("PUT", path`/skills/${name}`, { text: typed, note, base })}
        onDone={() => setDraft(null)}
      >
        <Field
          label="Text"
          className="mono editor"
          rows={14}
          value={typed}
          onChange={({ target }: { target: { value: string } }) =>
            setDraft(target.value === text ? null : { text: target.value, base })
          }
        />
        <Field key={hash} label="What changed, and why" name="note" hint="It is in force from the next task." />
      </Form>
    </Section>
  );
}

function Versions({ skill: { name, versions } }: { skill: Skill }): ReactNode {
  const [chosen, choose] = useState<string>();
  const index = Math.max(
    versions.findIndex(({ hash }) => hash === chosen),
    0,
  );
  const [to, from] = [versions[index], versions[index + 1]];
  const rows = versions.map(({ hash, owner, note, created_at, in_force, measures }, at) => [
    <div key="version" className="stack tight">
      <span className="line wrap">
        <code>{short(hash)}</code>
        {in_force && <Badge tone="good">In force</Badge>}
        {owner === "installation" && <Badge>Installation's</Badge>}
        <Ago at={created_at} />
      </span>
      <span className="dim">{note}</span>
      {measures.worse.length > 0 && <span className="ink bad">Doing worse: {measures.worse.join("; ")}</span>}
    </div>,
    ...cellsOf(measures),
    <span key="actions" className="line wrap">
      {at < versions.length - 1 && (
        <button type="button" className="small" aria-pressed={at === index} onClick={() => choose(hash)}>
          Diff
        </button>
      )}
      {!in_force && (
        <Act name="Restore" className="small" act={(send) => send("POST", "/skill-rollback", { name, to: hash })} />
      )}
    </span>,
  ]);
  return (
    <>
      <Section title="Versions">
        <Table head={["Version", ...MEASURES, "Actions"]} rows={rows} />
      </Section>
      {from && to && <Compare name={name} from={from.hash} to={to.hash} />}
    </>
  );
}

export default function SkillPage({ name }: { name: string }): ReactNode {
  return (
    <Page title={name} parent={["Skills", "/library/skills"]}>
      <Loaded query={useGet<Skill>(path`/skills/${name}`)}>
        {(skill) => (
          <>
            <Editor skill={skill} />
            <Versions skill={skill} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
