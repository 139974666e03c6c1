import type { ReactNode } from "react";
import { later } from "./later.tsx";
import { Boundary } from "./states.tsx";

const plain = ({ text }: { text: string }): ReactNode => <div className="prose text">{text}</div>;

const Markdown = later(() => import("./markdown.tsx"), plain);

/** Markdown, readable as plain text until its library has come. */
export function Prose({ text }: { text: string }): ReactNode {
  return (
    <Boundary fallback={plain({ text })}>
      <Markdown text={text} />
    </Boundary>
  );
}

/** One line of a model's text, in which only backticks mean anything: `a * b * c` and `__init__` stay as written. */
export function Inline({ text }: { text: string }): ReactNode {
  return [...text.split(/`([^`\n]+)`/).entries()].map(([place, part]) =>
    place % 2 ? <code key={place}>{part}</code> : part,
  );
}
