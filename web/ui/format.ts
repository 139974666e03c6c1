export const money = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;

export const count = (value: number): string => value.toLocaleString("en");

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor((ms % 60_000) / 1000)} s`;
}

export function size(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

export function ago(at: number): string {
  const minutes = Math.floor((Date.now() - at) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m ago`;
  if (minutes < 1440) return `${Math.floor(minutes / 60)}h ago`;
  return minutes < 30 * 1440 ? `${Math.floor(minutes / 1440)}d ago` : new Date(at).toLocaleDateString();
}

export const short = (hash: string): string => hash.slice(0, 7);

/** `files_to_create` as "Files to create". */
export const label = (name: string): string => name.replace(/[-_]/g, " ").replace(/^./, (first) => first.toUpperCase());

/** What a person typed as a list, by commas or lines. Commas inside a glob's braces do not part it. */
export const listOf = (text = ""): string[] =>
  text
    .split(/\n|,(?![^{}]*\})/)
    .map((item) => item.trim())
    .filter(Boolean);

/** The console's page for a name that may hold slashes. */
export const pageOf = (prefix: string, name: string): string =>
  `${prefix}/${name.split("/").map(encodeURIComponent).join("/")}`;
