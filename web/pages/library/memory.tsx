import type { ReactNode } from "react";
import type { MemoryEntry } from "#core/library/schemas.ts";
import { path } from "../../api/client.ts";
import { usePages, useRepos } from "../../api/hooks.ts";
import { listOf } from "../../ui/format.ts";
import { Confirm, Field, Form, Opener } from "../../ui/forms.tsx";
import { Intro } from "../../ui/layout.tsx";
import { Badge, TaskLink } from "../../ui/marks.tsx";
import { Empty, Paged } from "../../ui/states.tsx";

function EntryForm({ entry, onDone }: { entry?: MemoryEntry; onDone: () => void }): ReactNode {
  const repos = useRepos().data?.repos ?? [];
  return (
    <Form
      submit="Save"
      onDone={onDone}
      act={(send, { tags, files, ...rest }) => {
        const body = { ...rest, tags: listOf(tags), files: listOf(files) };
        return entry ? send("PATCH", path`/memory/${entry.id}`, body) : send("POST", "/memory", body);
      }}
    >
      <Field label="Text" name="text" rows={4} maxLength={400} defaultValue={entry?.text} required />
      {!entry && (
        <div className="pair">
          <Field label="Repository" name="repo" options={Object.fromEntries(repos.map(({ name }) => [name, name]))} />
          <Field label="Persona" name="persona" placeholder="backend" />
        </div>
      )}
      <Field label="Tags" name="tags" hint="Separated by commas." defaultValue={entry?.tags.join(", ")} />
      <Field
        label="Files"
        name="files"
        hint="The entry is retired when none of them exists any more."
        defaultValue={entry?.files.join(", ")}
      />
    </Form>
  );
}

export function Memory(): ReactNode {
  const empty = (
    <Empty title="Nothing is remembered yet">Agents add to it after tasks that taught them something.</Empty>
  );
  return (
    <>
      <Intro text="The few entries that bear most on a task go into its developer's prompt.">
        <Opener name="Add entry">{(close) => <EntryForm onDone={close} />}</Opener>
      </Intro>
      <Paged query={usePages<MemoryEntry>("/memory", "memory")} empty={empty} className="card rows">
        {(entry) => (
          <li key={entry.id} className="row tall">
            <div className="grow title stack tight">
              <p className="text">{entry.text}</p>
              <p className="line wrap dim">
                {entry.status === "retired" && <Badge tone="warn">Retired</Badge>}
                {[entry.repo, entry.persona, `by a ${entry.author}`].filter(Boolean).join(" · ")}
                {entry.task_id && <TaskLink id={entry.task_id} />}
                <code className="text">{entry.files.join(", ")}</code>
                {entry.tags.map((tag) => (
                  <Badge key={tag}>{tag}</Badge>
                ))}
              </p>
            </div>
            <Opener name="Edit" className="quiet">
              {(close) => <EntryForm entry={entry} onDone={close} />}
            </Opener>
            <Confirm name="Delete" act={(send) => send("DELETE", path`/memory/${entry.id}`)}>
              “{entry.text}” will be forgotten.
            </Confirm>
          </li>
        )}
      </Paged>
    </>
  );
}
