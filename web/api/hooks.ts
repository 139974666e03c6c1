import {
  type UseInfiniteQueryResult,
  type UseMutationResult,
  type UseQueryResult,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { createContext, use } from "react";
import type { Overview, Session } from "#core/schemas/console.ts";
import { call, path, type Query, queryClient, request, withQuery } from "./client.ts";

export const SessionContext = createContext<Session>({ tenant: "", role: "read" });

export const useCanWrite = (): boolean => use(SessionContext).role !== "read";

/** Every path that the hooks below take is under this one. */
export const useBase = (): string => path`/t/${use(SessionContext).tenant}`;

/** For lists that have no event stream. Hidden tabs do not ask. */
export const REFRESH_MS = 4000;

export function useGet<Result>(url: string, refetchInterval?: number): UseQueryResult<Result> {
  const base = useBase();
  return useQuery({ queryKey: [base, url], queryFn: () => call<Result>("GET", base + url), refetchInterval });
}

/** A paged list, whose items are in `field`, as one list of the pages loaded so far. */
export function usePages<Item>(
  url: string,
  field: string,
  query: Query = {},
  refetchInterval?: number,
): UseInfiniteQueryResult<Item[]> {
  const base = useBase();
  return useInfiniteQuery({
    queryKey: [base, url, query],
    queryFn: ({ pageParam: cursor }) =>
      call<Record<string, unknown>>("GET", withQuery(base + url, { ...query, cursor })),
    initialPageParam: "",
    getNextPageParam: (page) => page.cursor as string | null,
    select: ({ pages }) => pages.flatMap((page) => page[field] as Item[]),
    refetchInterval,
  });
}

/** Parsed where it is JSON. An artifact never changes, so it is fetched once. */
export function useArtifact<Body>(key: string): UseQueryResult<Body> {
  const url = useBase() + path`/artifacts/${key}`;
  return useQuery({
    queryKey: ["artifact", url],
    staleTime: Number.POSITIVE_INFINITY,
    async queryFn() {
      const response = await request("GET", url);
      return response.headers.get("content-type")?.includes("json") ? response.json() : response.text();
    },
  });
}

export type Send = <Result>(method: string, url: string, body?: unknown, key?: string) => Promise<Result>;

/** A change. It counts as done once the page shows its effect. */
export function useAction<Input = void>(
  act: (send: Send, input: Input) => Promise<unknown>,
): UseMutationResult<unknown, Error, Input> {
  const base = useBase();
  return useMutation({
    mutationFn: (input: Input) => act((method, url, body, key) => call(method, base + url, body, key), input),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: [base] }),
  });
}

export const useOverview = (): UseQueryResult<Overview> => useGet("/overview", REFRESH_MS);

export interface RepoView {
  name: string;
  url: string;
  approval: string;
  base_branch?: string;
  protected_paths: string[];
  max_attempts?: number;
  forge?: { kind: string; api_url: string; repository: string };
}

export const useRepos = (): UseQueryResult<{ repos: RepoView[] }> => useGet("/repos");

/** The repository of the bundled sample takes no other request. */
export const useOwnRepos = (): RepoView[] | undefined =>
  useRepos().data?.repos.filter(({ name }) => name !== "agentikas-sample");
