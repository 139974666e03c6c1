import type { ReactNode } from "react";
import type { Finding } from "#core/schemas/finding.ts";
import type { Proof } from "#core/schemas/proof.ts";
import type { LedgerEntry, TeamBrief } from "#core/schemas/reports.ts";
import { useArtifact } from "../../api/hooks.ts";
import { PatchDiff } from "../../ui/diff/index.tsx";
import { Prose } from "../../ui/prose.tsx";
import { Boundary, Loaded } from "../../ui/states.tsx";
import { Brief } from "../task/brief.tsx";
import { findingNote } from "../task/findings.tsx";
import { ProofView } from "../task/proof.tsx";
import { Ledger } from "../task/review.tsx";
import { Data } from "./data.tsx";
import { type Segment, Transcript } from "./transcript.tsx";

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes start with one.
const COLOURS = /\u001b\[[\d;]*[A-Za-z]/g;

const patch = (body: { summary: string }, name: string): ReactNode => (
  <div className="stack">
    <Prose text={body.summary} />
    <PatchDiff artifact={name} />
  </div>
);

const VIEWS: Record<string, (body: never, name: string) => ReactNode> = {
  answer: (body: { answer: string }) => <Prose text={body.answer} />,
  brief: (body: TeamBrief) => <Brief brief={body} />,
  failures: (body: { patch: string; findings: Finding[] }) => (
    <PatchDiff artifact={body.patch} notes={body.findings.map(findingNote)} excerpt />
  ),
  ledger: (body: { entries: LedgerEntry[] }) => <Ledger entries={body.entries} />,
  patch,
  staged: patch,
  proof: (body: Proof) => <ProofView proof={body} />,
  transcript: (body: Segment) => <Transcript segment={body} />,
};

function Rendered({ name, kind, body }: { name: string; kind: string; body: unknown }): ReactNode {
  if (Object.hasOwn(VIEWS, kind)) return VIEWS[kind]?.(body as never, name);
  return <Data value={body} />;
}

/** By its kind. One that is not of the shape expected is shown as it is stored. */
export function ArtifactBody({ name, kind, raw }: { name: string; kind: string; raw?: boolean }): ReactNode {
  return (
    <Loaded query={useArtifact<unknown>(name)}>
      {(body) => {
        const isText = typeof body === "string";
        const stored = (
          <pre className="card padded">{isText ? body.replace(COLOURS, "") : JSON.stringify(body, null, 2)}</pre>
        );
        if (raw || isText) return stored;
        return (
          <Boundary fallback={stored}>
            <Rendered name={name} kind={kind} body={body} />
          </Boundary>
        );
      }}
    </Loaded>
  );
}
