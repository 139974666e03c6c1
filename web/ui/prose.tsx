import { lazy, type ReactNode, Suspense } from "react";
import { Boundary } from "./states.tsx";

const Markdown = lazy(() => import("./markdown.tsx"));

/** Markdown, readable as plain text until its library has come. */
export function Prose({ text }: { text: string }): ReactNode {
  const plain = <div className="prose text">{text}</div>;
  return (
    <Boundary fallback={plain}>
      <Suspense fallback={plain}>
        <Markdown text={text} />
      </Suspense>
    </Boundary>
  );
}

/** One line of a model's text, in which only backticks mean anything: `a * b * c` and `__init__` stay as written. */
export function Inline({ text }: { text: string }): ReactNode {
  return [...text.split(/`([^`\n]+)`/).entries()].map(([place, part]) =>
    place % 2 ? <code key={place}>{part}</code> : part,
  );
}
