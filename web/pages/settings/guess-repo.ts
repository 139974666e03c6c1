/** What the form fills in for a git URL or a path, where the person leaves a field empty. */
export function guessRepo(
  typed: string,
  forge?: string,
): { name: string; kind: string; api_url: string; repository: string } {
  const address = typed.trim().replace(/[\\/]*(\.git)?[\\/]*$/, "");
  const name = (address.split(/[\\/:]/).at(-1) ?? "").replace(/[^\w.-]+/g, "-").replace(/^[^a-z0-9]+/i, "");
  const url = /^https?:/i.test(address) ? URL.parse(address) : null;
  const segments = url?.pathname.split("/") ?? [];
  const kind = forge ?? (url?.host === "github.com" ? "github" : "");
  const hosted = url && `${url.origin}${segments.slice(0, -2).join("/")}/api/${kind === "github" ? "v3" : "v1"}`;
  const api_url = url?.host === "github.com" ? "https://api.github.com" : (hosted ?? "");
  return { name: name.slice(0, 63), kind, api_url, repository: segments.slice(-2).join("/") };
}
