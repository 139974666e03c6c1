import { Fragment, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { Fold, Items } from "../layout.tsx";
import { Badge, type Tone } from "../marks.tsx";
import { highlight } from "./highlight.tsx";
import { type FileDiff, type Line, parseDiff } from "./parse.ts";

/** Something to say about a line of the new side. */
export interface Note {
  file?: string;
  line?: number;
  tone: Tone;
  body: ReactNode;
}

export interface DiffProps {
  diff: string;
  notes?: Note[];
  /** Shows only the lines around the notes. */
  excerpt?: boolean;
}

const BLOCK_LINES = 100;
const CONTEXT_LINES = 3;
/** Files past this many lines in all start folded, and so do lockfiles. */
const OPEN_LINES = 10_000;
const LOCKFILE = /(\.lock|-lock\.(json|yaml)|go\.sum)$/;

const isOn = (note: Note, line: Line): boolean => line.after !== undefined && note.line === line.after;

/** All text is in the page, so the browser can find it, but a block is laid out and coloured only near the screen. */
function Block({ path, lines, notes }: { path: string; lines: Line[]; notes: Note[] }): ReactNode {
  const block = useRef<HTMLDivElement>(null);
  const [seen, setSeen] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setSeen(true),
      { rootMargin: "600px" },
    );
    observer.observe(block.current as HTMLDivElement);
    return () => observer.disconnect();
  }, []);
  const coloured = useMemo(() => (seen ? highlight(path, lines) : undefined), [seen, path, lines]);
  return (
    <div ref={block} className="diff-block" style={{ containIntrinsicHeight: `auto ${lines.length * 20}px` }}>
      {[...lines.entries()].map(([place, line]) => (
        <Fragment key={place}>
          <div className={`diff-line ${line.kind}`} data-before={line.before} data-after={line.after}>
            <code>{coloured?.get(line) ?? line.text}</code>
          </div>
          {notes.some((note) => isOn(note, line)) && <Notes notes={notes.filter((note) => isOn(note, line))} />}
        </Fragment>
      ))}
    </div>
  );
}

function Notes({ notes, located }: { notes: Note[]; located?: boolean }): ReactNode {
  const items = notes.map(({ file, line, tone, body }) => (
    <div key="note" className={`callout ${tone} stack tight`}>
      {located && file && <code className="dim">{line ? `${file}:${line}` : file}</code>}
      {body}
    </div>
  ));
  return <Items className={located ? "stack" : "diff-notes stack"} items={items} />;
}

function around(lines: Line[], notes: Note[]): Line[] {
  const noted = lines.flatMap((line, index) => (notes.some((note) => isOn(note, line)) ? [index] : []));
  const near = (index: number): boolean => noted.some((other) => Math.abs(other - index) <= CONTEXT_LINES);
  return lines.flatMap((line, index): Line[] => {
    if (near(index)) return [line];
    return near(index + 1) && index > (noted[0] ?? 0) ? [{ kind: "hunk", text: "…" }] : [];
  });
}

function File({ file, notes, open }: { file: FileDiff; notes: Note[]; open: boolean }): ReactNode {
  const { path, lines, remarks, added, removed } = file;
  const blocks = useMemo(
    () =>
      Array.from({ length: Math.ceil(lines.length / BLOCK_LINES) }, (_, index) =>
        lines.slice(index * BLOCK_LINES, (index + 1) * BLOCK_LINES),
      ),
    [lines],
  );
  const summary = (
    <>
      <code className="text">{path}</code>
      {remarks.map((remark) => (
        <Badge key={remark}>{remark}</Badge>
      ))}
      <span className="grow" />
      <span className="ink good">+{added}</span>
      <span className="ink bad">−{removed}</span>
    </>
  );
  return (
    <div className="card diff">
      <Fold summary={summary} open={open}>
        {[...blocks.entries()].map(([place, block]) => (
          <Block key={place} path={path} lines={block} notes={notes} />
        ))}
      </Fold>
    </div>
  );
}

export default function DiffView({ diff, notes = [], excerpt }: DiffProps): ReactNode {
  const files = useMemo(() => parseDiff(diff), [diff]);
  const notesOn = ({ path, lines }: FileDiff): Note[] =>
    notes.filter((note) => note.file === path && lines.some((line) => isOn(note, line)));
  const placed = new Set(files.flatMap(notesOn));
  const elsewhere = notes.filter((note) => !placed.has(note));
  let drawn = 0;
  return (
    <div className="stack">
      {elsewhere.length > 0 && <Notes notes={elsewhere} located />}
      {files.map((whole) => {
        const own = notesOn(whole);
        if (excerpt && !own.length) return null;
        const file = excerpt ? { ...whole, lines: around(whole.lines, own) } : whole;
        const open = own.length > 0 || (!LOCKFILE.test(file.path) && drawn + file.lines.length <= OPEN_LINES);
        if (open) drawn += file.lines.length;
        return <File key={`${file.path} ${file.remarks}`} file={file} notes={own} open={open} />;
      })}
    </div>
  );
}
