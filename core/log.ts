/** One JSON line. Give it codes and ids; never a request body, a header or a URL, which can hold secrets. */
export function log(event: string, fields: { tenant?: string; task?: string } & Record<string, unknown>): void {
  console.log(JSON.stringify({ event, ...fields }));
}
