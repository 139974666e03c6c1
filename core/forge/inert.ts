// Text from models, issues and repositories, made safe to show on a forge: it cannot ping, link, close or format.

/** Invisible. It breaks what a forge would recognise, and leaves the text readable. */
const JOINER = "\u2060";

const ACTIVE = /@|[#!]\d|gh-\d|:\/\/|www\.|\/(issues|pulls?)\/\d/i;
const CLOSING = /(clos|fix|resolv|reopen)\w*:?\s+\S*([#!]|gh-|\/(issues|pulls?)\/)\d/i;

const oneLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, " ").trim();

/** For titles and commit messages, where there is no markup to hide behind. */
export const plain = (text: string): string =>
  oneLine(text)
    .replace(/(?<=^|\W)@(?=\w)|[#!](?=\d)|gh-(?=\d)|\/(issues|pulls?)\/(?=\d)/gi, `$&${JOINER}`)
    .replace(/\[(?=(skip|no|ci|actions)[ _-])/gi, `[${JOINER}`)
    .replace(/\b[a-z]+(-[a-z]+)+(?= ?:)/gi, `$&${JOINER}`);

/** A code span. Forges see no references in one, but a squash merge copies the text into a commit message. */
export function code(text: string): string {
  const line = CLOSING.test(text) ? plain(text) : oneLine(text);
  const fence = "`".repeat((line.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0) + 1);
  return line && (fence.length > 1 ? `${fence} ${line} ${fence}` : `\`${line}\``);
}

/** One line of Markdown that shows `text` as it is. Only its code spans keep their meaning. */
export function prose(text: string): string {
  const line = CLOSING.test(text) ? plain(text) : oneLine(text);
  let result = "";
  for (const [word, span] of line.matchAll(/`([^`]+)`|[^ `]+|[ `]/g)) {
    const quoted = span ?? (ACTIVE.test(word.replaceAll(JOINER, "")) ? word : undefined);
    if (quoted === undefined) result += word.replace(/[\\`*_~[\]<>&|$#]/g, "\\$&");
    else result += (result.endsWith("`") ? " " : "") + code(quoted);
  }
  return result.trim().replace(/^(\d+(?=[.)])|(?=[-+=]))/, "$1\\");
}

/** Several lines, set apart as a quotation so that none can pass for a line of ours. */
export const quote = (text: string): string =>
  text
    .trim()
    .split(/\r?\n/)
    .map((line) => (/^\s*[-*] /.test(line) ? `> - ${prose(line.trim().slice(2))}\n>` : `> ${prose(line)}`.trimEnd()))
    .join("\n")
    .replace(/\n>\n(?=> - )|\n>$/g, (gap) => (gap.length > 2 ? "\n" : ""));
