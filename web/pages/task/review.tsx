import type { ReactNode } from "react";
import type { LedgerEntry } from "#core/schemas/reports.ts";
import type { TaskView } from "#core/schemas/task.ts";
import type { Note } from "../../ui/diff/index.tsx";
import { label } from "../../ui/format.ts";
import { Items, Section, Table } from "../../ui/layout.tsx";
import { Badge } from "../../ui/marks.tsx";
import { Inline } from "../../ui/prose.tsx";

const TONES = { open: "bad", fixed: "good", refuted: "plain", deferred: "warn" } as const;

function Entry({ entry }: { entry: LedgerEntry }): ReactNode {
  const { status, lens, file, line, message, evidence } = entry;
  return (
    <div className="stack tight grow">
      <div className="line wrap">
        <Badge tone={TONES[status]}>{label(status)}</Badge>
        <code className="text">{`${file}:${line}`}</code>
        <span className="dim">{lens}</span>
      </div>
      <p className="text">
        <Inline text={message} />
      </p>
      {evidence && (
        <p className="text dim">
          <Inline text={evidence} />
        </p>
      )}
    </div>
  );
}

export const ledgerNote = (entry: LedgerEntry): Note => ({
  ...entry,
  tone: TONES[entry.status],
  body: <Entry entry={entry} />,
});

export function Ledger({ entries }: { entries: LedgerEntry[] }): ReactNode {
  if (!entries.length) return <p className="dim">The review found nothing to change.</p>;
  const rows = entries.map((entry) => (
    <div key={entry.id} className="row tall">
      <Entry entry={entry} />
    </div>
  ));
  return <Items className="card rows" items={rows} />;
}

export function Review({ task }: { task: TaskView }): ReactNode {
  const criteria = [...Map.groupBy(task.criteria, ({ criterion }) => criterion)].map(([criterion, answers]) => [
    <p key="criterion">
      <Inline text={criterion} />
    </p>,
    <Items
      key="answers"
      className="stack tight"
      items={answers.map(({ verdict, evidence, lens }) => (
        <p key={lens}>
          <Badge tone={verdict === "met" ? "good" : "bad"}>{label(verdict)}</Badge> <Inline text={evidence} />{" "}
          <span className="dim nowrap">{lens}</span>
        </p>
      ))}
    />,
  ]);
  return (
    <>
      <Section
        title="Ledger"
        aside={<span className="dim">A review is a model's judgement, not part of the proof.</span>}
      >
        <Ledger entries={task.ledger} />
      </Section>
      {criteria.length > 0 && (
        <Section title="Acceptance criteria">
          <Table head={["Criterion", "Evidence"]} rows={criteria} />
        </Section>
      )}
    </>
  );
}
