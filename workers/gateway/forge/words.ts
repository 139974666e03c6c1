import { Lexer, type Token } from "marked";

export const LABEL = "agentikas";

const MENTION = /(?<![\w/@.`-])@agentikas(?![\w/-]|\.\w)(\[bot\])?[,:]?[ \t]*/gi;
const CODE_SPAN = /(?<!`)(`+)(?!`)[\s\S]*?(?<!`)\1(?!`)/;
const HTML_QUOTE = /<(code|pre|blockquote)\b[\s\S]*?<\/\1>/gi;
const HTML_COMMENT = /<!--[\s\S]*?-->|^ {0,3}<!--[\s\S]*/;
const INVISIBLE = /[\u200b\u2060\ufeff\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

const either = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "gi");
const CODE_OR_HIDDEN = either(CODE_SPAN, HTML_COMMENT);
const CODE_OR_MENTION = either(CODE_SPAN, MENTION);

const blocksOf = (text: string): Token[] =>
  new Lexer().blockTokens(text.replace(INVISIBLE, "").replace(/\r\n?/g, "\n"));

/** Applies `pattern` outside code, where it drops all that it matches but code spans. */
const without = (pattern: RegExp, { type, raw }: Token): string =>
  type === "code" ? raw : raw.replace(pattern, (match, ticks) => (ticks ? match : ""));

/** Cheap enough to run on everything that anyone sends. */
export const mayMention = (text: string): boolean => /@agentikas/i.test(text);

function spoken(token: Token): string[] {
  if (token.type === "code" || token.type === "blockquote") return [];
  if (token.type === "list") return token.items.flatMap((item: { tokens: Token[] }) => item.tokens.flatMap(spoken));
  return [token.raw.replace(CODE_OR_HIDDEN, " ")];
}

/** Whether the writer speaks to Agentikas, rather than quoting someone who did or showing how to. */
export const mentions = (text: string): boolean =>
  mayMention(text) && blocksOf(text).flatMap(spoken).join("\n").replace(HTML_QUOTE, " ").search(MENTION) >= 0;

/** What a reader of the page saw. A person who labels an issue cannot have meant what it hides. */
export const visible = (text: string): string =>
  blocksOf(text)
    .map((token) => without(CODE_OR_HIDDEN, token))
    .join("")
    .trim();

/** The writer's own words: no quotation, and no mention. */
export const ownWords = (text: string): string =>
  blocksOf(visible(text))
    .filter(({ type }) => type !== "blockquote")
    .map((token) => without(CODE_OR_MENTION, token))
    .join("")
    // A reply by email carries the comment that it answers.
    .replace(/^On .{1,200}wrote:\s*$/m, "")
    .trim();
