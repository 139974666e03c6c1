import { X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link } from "wouter";
import { navigate, useSearch } from "wouter/use-browser-location";
import { type Query, withQuery } from "../../api/client.ts";
import { usePages } from "../../api/hooks.ts";
import { label, pageOf, short, size } from "../../ui/format.ts";
import { Page } from "../../ui/layout.tsx";
import { Ago } from "../../ui/marks.tsx";
import { Empty, Paged } from "../../ui/states.tsx";
import { partsOf } from "./key.ts";

interface Listed {
  key: string;
  kind: string;
  task_id: string;
  repo: string;
  bytes: number;
  created_at: number;
  excerpt?: string;
}

const KINDS =
  "answer brief failures ledger log map patch proof reflection research review staged summary team transcript triage";
const TYPING_MS = 200;

const filters = (): Query => Object.fromEntries(new URLSearchParams(location.search));

/** The filters live in the address, so that a search can be linked to and survives going back. */
const filter = (changes: Query): void =>
  navigate(withQuery("/artifacts", { ...filters(), ...changes }), { replace: true });

function SearchBox({ name, value, placeholder }: { name: string; value: string; placeholder: string }): ReactNode {
  const [typed, setTyped] = useState<string>();
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => {
      filter({ [name]: typed });
      setTyped(undefined);
    }, TYPING_MS);
    return () => clearTimeout(timer);
  }, [name, typed]);
  return (
    <input
      type="search"
      className={name === "q" ? "grow" : undefined}
      aria-label={placeholder}
      placeholder={placeholder}
      value={typed ?? value}
      onChange={(event) => setTyped(event.target.value)}
    />
  );
}

export default function Artifacts(): ReactNode {
  const { q = "", file = "", kind = "", task = "" } = Object.fromEntries(new URLSearchParams(useSearch()));
  const query = usePages<Listed>("/artifacts", "artifacts", { q: q.trim(), file: file.trim(), kind, task, limit: 50 });
  const kinds = new Set([...KINDS.split(" "), ...(query.data ?? []).map((item) => item.kind), kind]);
  const toolbar = (
    <search className="toolbar line wrap">
      <SearchBox name="q" value={q} placeholder="Search the text" />
      <SearchBox name="file" value={file} placeholder="About a file" />
      <select aria-label="Kind" value={kind} onChange={(event) => filter({ kind: event.target.value })}>
        {[...kinds.add("")].sort().map((name) => (
          <option key={name} value={name}>
            {label(name) || "Every kind"}
          </option>
        ))}
      </select>
      {task && (
        <button type="button" title="Show every task's" onClick={() => filter({ task: "" })}>
          Task {short(task)} <X />
        </button>
      )}
    </search>
  );
  const empty =
    q || file || kind || task ? (
      <Empty title="Nothing matches">Try fewer words, or take a filter away.</Empty>
    ) : (
      <Empty title="No artifacts yet">Every map, brief, patch, proof, log and transcript is kept here.</Empty>
    );
  return (
    <Page title="Artifacts" tabs={toolbar} flush>
      <Paged query={query} empty={empty}>
        {(item) => (
          <li key={item.key} className="line split">
            <Link className="row grow" href={pageOf("/artifacts", item.key)} data-row>
              <span className="kind">{label(item.kind)}</span>
              <span className="grow dim">
                <code className="clip">{partsOf(item.key).name}</code>
                {item.excerpt && <span className="excerpt">{item.excerpt}</span>}
              </span>
              <span className="dim clip repo desktop">{item.repo}</span>
              <span className="dim figure desktop">{size(item.bytes)}</span>
              <span className="figure">
                <Ago at={item.created_at} />
              </span>
            </Link>
            {!task && item.task_id && (
              <button
                type="button"
                className="quiet small desktop"
                title="Show only this task's artifacts"
                onClick={() => filter({ task: item.task_id })}
              >
                <code>{short(item.task_id)}</code>
              </button>
            )}
          </li>
        )}
      </Paged>
    </Page>
  );
}
