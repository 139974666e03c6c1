import { focusManager, type UseQueryResult } from "@tanstack/react-query";
import { useEffect, useRef, useState, useSyncExternalStore } from "react";
import type { TaskEvent, TaskState, TaskView } from "#core/schemas/task.ts";
import { path } from "./client.ts";
import { useBase, useGet } from "./hooks.ts";

const RECONNECT_MS = 1500;
/** A connection can die without a word, and a task that has ended can still reflect. */
const SAFETY_MS = 20_000;

export const isOpen = (state: TaskState): boolean =>
  state === "submitted" || state === "working" || state === "input-required";

export interface LiveTask {
  query: UseQueryResult<TaskView>;
  events: TaskEvent[];
  /** The stream is down, so what is shown may be out of date. */
  dropped: boolean;
}

/** Events make the history. The task itself is always fetched whole, so a missed event cannot leave it wrong. */
export function useLiveTask(id: string): LiveTask {
  const url = useBase() + path`/tasks/${id}/events`;
  const query = useGet<TaskView>(path`/tasks/${id}`, SAFETY_MS);
  const { data: task, refetch, isFetching, isError } = query;
  const [events, setEvents] = useState<TaskEvent[]>([]);
  const [dropped, setDropped] = useState(false);
  const received = useRef(0);
  const seq = events.at(-1)?.seq ?? 0;
  // A browser has six connections to a host, so hidden tabs give theirs up.
  const visible = useSyncExternalStore(focusManager.subscribe, () => focusManager.isFocused());
  const listening = visible && task !== undefined && (isOpen(task.state) || task.seq > seq);

  useEffect(() => {
    if (!listening) return;
    let source: EventSource;
    let timer: number | undefined;
    function connect(): void {
      source = new EventSource(`${url}?after=${received.current}`);
      source.onopen = () => setDropped(false);
      source.onmessage = ({ data }) => {
        const event: TaskEvent = JSON.parse(data);
        received.current = event.seq;
        setEvents((before) => [...before, event]);
      };
      // An EventSource gives up for good on an error status, as from a proxy during a deploy.
      source.onerror = () => {
        source.close();
        timer = window.setTimeout(() => {
          setDropped(true);
          void refetch();
          connect();
        }, RECONNECT_MS);
      };
    }
    connect();
    return () => {
      source.close();
      clearTimeout(timer);
    };
  }, [listening, url, refetch]);

  const behind = task !== undefined && seq > task.seq;
  useEffect(() => {
    if (behind && !isFetching && !isError) void refetch();
  }, [behind, isFetching, isError, refetch]);

  return { query, events, dropped: (dropped && listening) || isError };
}
