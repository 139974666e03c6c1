import { type ReactNode, useState } from "react";
import { Link } from "wouter";

interface PageProps {
  title: string;
  /** The page above this one. */
  parent?: [name: string, href: string];
  actions?: ReactNode;
  tabs?: ReactNode;
  footer?: ReactNode;
  /** No margins, for lists that reach the edges. */
  flush?: boolean;
  children: ReactNode;
}

export function Page({ title, parent, actions, tabs, footer, flush, children }: PageProps): ReactNode {
  return (
    <>
      <title>{`${title} · Agentikas`}</title>
      <div className="page-head">
        <div className="page-bar">
          {parent && (
            <Link href={parent[1]} className="crumb">
              {parent[0]}
            </Link>
          )}
          <h1 className="grow clip">{title}</h1>
          {actions}
        </div>
        {tabs}
      </div>
      <div className={flush ? "page-body" : "page-body padded stack wide-gap"}>{children}</div>
      {footer && <div className="page-foot">{footer}</div>}
    </>
  );
}

export interface Tab {
  id: string;
  name: string;
  mark?: ReactNode;
}

/** Each tab has an address. The first is at `base` itself. */
export function Tabs({ base, tabs, current }: { base: string; tabs: Tab[]; current?: string }): ReactNode {
  return (
    <nav className="tabs" aria-label="Sections">
      {tabs.map(({ id, name, mark }, index) => (
        <Link
          key={id}
          href={index ? `${base}/${id}` : base}
          data-key={index + 1}
          aria-current={id === current ? "page" : undefined}
        >
          {name}
          {mark && <span className="desktop">{mark}</span>}
        </Link>
      ))}
    </nav>
  );
}

export function Section(props: { title: string; aside?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <section className="stack">
      <div className="line wrap">
        <h2 className="grow">{props.title}</h2>
        {props.aside}
      </div>
      {props.children}
    </section>
  );
}

interface ChoiceProps<Value> {
  name: string;
  value: Value;
  options: [value: Value, text: ReactNode][];
  onChange: (value: Value) => void;
}

export function Choice<Value extends string | number>(props: ChoiceProps<Value>): ReactNode {
  return (
    <fieldset className="choice" aria-label={props.name}>
      {props.options.map(([value, text]) => (
        <button key={value} type="button" aria-pressed={value === props.value} onClick={() => props.onChange(value)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}

/** What is inside is neither fetched nor drawn until it is opened. */
export function Fold(props: { summary: ReactNode; open?: boolean; children: ReactNode }): ReactNode {
  const [open, setOpen] = useState(props.open ?? false);
  return (
    <details className="fold" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary data-row>{props.summary}</summary>
      {open && props.children}
    </details>
  );
}

/** For lists whose items have no identity and never move. */
export function Items({ items, className = "bullets" }: { items: ReactNode[]; className?: string }): ReactNode {
  return (
    <ul className={className}>
      {[...items.entries()].map(([place, item]) => (
        <li key={place}>{item}</li>
      ))}
    </ul>
  );
}

/** On a phone each row becomes a card, whose cells are labelled by `data-label`. */
export function Table({ head, rows, even }: { head: string[]; rows: ReactNode[][]; even?: boolean }): ReactNode {
  return (
    <div className="card table">
      <table className={even ? "even" : undefined}>
        <thead>
          <tr>
            {head.map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...rows.entries()].map(([place, cells]) => (
            <tr key={place}>
              {head.map((name, column) => (
                <td key={name} data-label={name}>
                  {cells[column]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Stat({ name, value, children }: { name: string; value: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <div className="stat">
      <span className="dim">{name}</span>
      <strong>{value}</strong>
      {children && <span className="dim">{children}</span>}
    </div>
  );
}

interface TabbedPageProps {
  title: string;
  base: string;
  tabs: (Tab & { Body: () => ReactNode })[];
  current?: string;
}

export function TabbedPage({ title, base, tabs, current }: TabbedPageProps): ReactNode {
  const tab = tabs.find(({ id }) => id === current) ?? tabs[0];
  return (
    <Page title={title} tabs={<Tabs base={base} tabs={tabs} current={tab?.id} />}>
      <div className="stack">{tab && <tab.Body />}</div>
    </Page>
  );
}

/** What a list is for, and what can be done to the whole of it. */
export function Intro({ text, children }: { text: string; children?: ReactNode }): ReactNode {
  return (
    <div className="line wrap">
      <p className="dim grow title">{text}</p>
      {children}
    </div>
  );
}
