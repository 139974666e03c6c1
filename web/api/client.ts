import { QueryClient } from "@tanstack/react-query";

export class ApiError extends Error {
  readonly code: string;
  /** 0 when nothing answered. */
  readonly status: number;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export const SESSION_KEY = ["session"];

export const queryClient = new QueryClient({
  defaultOptions: {
    // The browser may be offline while an instance on this machine still answers.
    queries: {
      networkMode: "always",
      refetchOnReconnect: true,
      staleTime: 2000,
      retry: (failures, error) => failures < 1 && !(error instanceof ApiError && error.status % 500 >= 400),
    },
    mutations: { networkMode: "always" },
  },
});

export async function request(method: string, url: string, body?: unknown, key?: string): Promise<Response> {
  const headers = { "content-type": "application/json", ...(key && { "idempotency-key": key }) };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new ApiError(0, "unreachable", "Agentikas does not answer. Check that it is running, and your connection.");
  });
  if (response.ok) return response;
  // Another tab may have signed out, or in to another tenant.
  if ([401, 403].includes(response.status) && url !== "/session")
    void queryClient.invalidateQueries({ queryKey: SESSION_KEY });
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, error?.code ?? "http", error?.message ?? `The server gave ${response.status}.`);
}

export const call = async <Result>(...args: Parameters<typeof request>): Promise<Result> =>
  (await request(...args)).json();

/** Tags a template so that each value stays one segment of the path. */
export const path = (parts: TemplateStringsArray, ...values: (string | number)[]): string =>
  String.raw(parts, ...values.map(encodeURIComponent));

export type Query = Record<string, string | number | null | undefined>;

export function withQuery(url: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return pairs.length ? `${url}?${new URLSearchParams(pairs)}` : url;
}
