import { createInterface } from "node:readline";
import { stripVTControlCharacters, styleText } from "node:util";

let lines: AsyncIterator<string> | undefined;

/** A line from standard input, be that a person or a pipe. Gives nothing at its end. */
export async function ask(prompt: string): Promise<string | undefined> {
  process.stderr.write(prompt);
  lines ??= createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  return (await lines.next()).value;
}

export async function confirm(question: string): Promise<boolean> {
  return Boolean(process.stdin.isTTY) && /^y/i.test((await ask(`${question} [y/N] `)) ?? "");
}

/** Repository and model text cannot move the cursor or recolour the terminal. */
export const plain = (text: string): string => stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");

export const styled = (style: Parameters<typeof styleText>[0], text: string): string =>
  styleText(style, text, { stream: process.stderr });

/** Stops cleanly on the first signal. */
export function onInterrupt(stop: () => Promise<unknown>, exitCode: number): void {
  let stopping = false;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => {
      if (!stopping) void stop().finally(() => process.exit(exitCode));
      stopping = true;
    });
  }
}
