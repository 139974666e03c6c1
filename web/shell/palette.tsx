import { Command } from "cmdk";
import { Search } from "lucide-react";
import { type ReactNode, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import type { TaskSummary } from "#core/schemas/task.ts";
import { withQuery } from "../api/client.ts";
import { usePages } from "../api/hooks.ts";
import { pageOf } from "../ui/format.ts";
import { Dialog } from "../ui/forms.tsx";
import { StateIcon } from "../ui/marks.tsx";
import { PLACES } from "./places.ts";

export default function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const [typed, setTyped] = useState("");
  const { data: recent = [] } = usePages<TaskSummary>("/tasks", "tasks", { limit: 200 });
  const words = typed.toLowerCase().split(/\s+/);
  const matches = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  const item = (href: string, children: ReactNode): ReactNode => (
    <Command.Item
      key={href}
      value={href}
      onSelect={() => {
        onClose();
        navigate(href);
      }}
    >
      {children}
    </Command.Item>
  );
  return (
    <Dialog title="Go to" bare onClose={onClose}>
      <Command label="Go to" shouldFilter={false} vimBindings={false}>
        <Command.Input placeholder="Go to a page or a recent task…" value={typed} onValueChange={setTyped} />
        <Command.List>
          {PLACES.filter(({ name }) => matches(name)).map(({ name, href, key, Icon }) =>
            item(
              href,
              <>
                <Icon />
                <span className="grow">{name}</span>
                <kbd>G</kbd>
                <kbd>{key.toUpperCase()}</kbd>
              </>,
            ),
          )}
          {recent
            .filter(({ id, title, repo }) => matches(`${id} ${title} ${repo}`))
            .slice(0, 8)
            .map(({ id, title, repo, state }) =>
              item(
                pageOf("/tasks", id),
                <>
                  <StateIcon state={state} />
                  <span className="grow clip">{title}</span>
                  <span className="dim nowrap">{repo}</span>
                </>,
              ),
            )}
          {typed.trim() &&
            item(
              withQuery("/artifacts", { q: typed }),
              <>
                <Search />
                <span className="clip">Search all artifacts for “{typed}”</span>
              </>,
            )}
        </Command.List>
      </Command>
      <p className="hints dim">
        <span>
          <kbd>C</kbd> new task
        </span>
        <span>
          <kbd>J</kbd> <kbd>K</kbd> rows
        </span>
        <span>
          <kbd>1</kbd>–<kbd>6</kbd> tabs
        </span>
        <span>
          <kbd>/</kbd> search or write
        </span>
      </p>
    </Dialog>
  );
}
