import type { ReactNode } from "react";
import { label } from "../../ui/format.ts";
import { Facts, Items } from "../../ui/layout.tsx";

/** Any JSON as labelled text, so that a new kind of artifact can be read with no view of its own. */
export function Data({ value }: { value: unknown }): ReactNode {
  if (typeof value === "string" && value.includes("\n")) return <pre>{value}</pre>;
  if (value === null || value === "") return <span className="dim">None</span>;
  if (typeof value !== "object") return <span className="text">{String(value)}</span>;
  const entries = Object.entries(value);
  if (!entries.length) return <span className="dim">None</span>;
  const shown = entries.map(([name, item]): [string, ReactNode] => [label(name), <Data key={name} value={item} />]);
  if (!Array.isArray(value)) return <Facts facts={Object.fromEntries(shown)} />;
  return (
    <Items className={typeof value[0] === "object" ? "records" : "bullets"} items={shown.map(([, item]) => item)} />
  );
}
