import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { Component, type ReactNode } from "react";

export function Loading(): ReactNode {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

export function Problem({ error, retry }: { error: Error | null; retry?: () => unknown }): ReactNode {
  if (!error) return null;
  return (
    <div className="callout bad line" role="alert">
      <span className="grow text">{error.message}</span>
      {retry && (
        <button type="button" onClick={() => retry()}>
          Try again
        </button>
      )}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p className="dim">{children}</p>}
    </div>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** Data that has once come stays on the page when a refresh fails. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Problem error={query.error} retry={query.refetch} /> : <Loading />;
}

export function More({ query, children }: { query: UseInfiniteQueryResult; children?: ReactNode }): ReactNode {
  if (!query.hasNextPage) return null;
  return (
    <>
      {query.isFetchNextPageError && <Problem error={query.error} />}
      <button
        type="button"
        className="quiet more"
        disabled={query.isFetchingNextPage}
        onClick={() => query.fetchNextPage()}
      >
        {children ?? "Show more"}
      </button>
    </>
  );
}

interface PagedProps<Item> {
  query: UseInfiniteQueryResult<Item[]>;
  empty: ReactNode;
  className?: string;
  children: (item: Item) => ReactNode;
}

export function Paged<Item>({ query, empty, className = "rows", children }: PagedProps<Item>): ReactNode {
  return (
    <Loaded query={query}>
      {(items) => (
        <>
          {items.length ? <ul className={className}>{items.map((item) => children(item))}</ul> : empty}
          <More query={query} />
        </>
      )}
    </Loaded>
  );
}

/** Catches what cannot be drawn, such as a part of the console that a deploy has replaced. */
export class Boundary extends Component<{ children: ReactNode; fallback?: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    if (!this.state.failed) return this.props.children;
    const error = new Error("This could not be shown. The console may have been updated.");
    return this.props.fallback ?? <Problem error={error} retry={() => location.reload()} />;
  }
}
