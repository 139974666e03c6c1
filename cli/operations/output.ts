import type { ConnectOptions } from "../connect.ts";
import { plain } from "../terminal.ts";

export interface Options extends ConnectOptions {
  json?: boolean;
}

export function print({ json }: Options, data: unknown, text: string): void {
  console.log(json ? JSON.stringify(data, null, 2) : plain(text));
}

export function table(rows: (string | number)[][]): string {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => String(row[column]).length)));
  const line = (row: (string | number)[]): string =>
    row.map((cell, column) => String(cell).padEnd(widths[column] ?? 0)).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}
