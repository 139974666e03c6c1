/** What can be told of a language without parsing it. It only has to be right nearly always: the parser checks. */
export interface Shape {
  /** A comment, as group 1, or a string, as far as a brace that begins code inside it. None looks far only to fail. */
  prose: RegExp;
  embedding?: {
    /** What `prose` finds in code that a string holds, or a brace. */
    prose: RegExp;
    /** The next part of the string that begins with `start`, from the brace that ends its code. */
    resume(start: string): RegExp | undefined;
  };
  /** What ends a line that opens a block. Where that is a brace, another closes the block. */
  opener: "{" | ":";
  /** The start of a statement that ends so, if its block holds statements. */
  opens: RegExp;
  /** The same, for a statement whose block the queries look into unless it lies in another block. */
  opensWithin?: RegExp;
  /** A line on which the language's queries could match something, were it among statements. */
  telling: RegExp;
  /** The start of a line that holds only data if it ends in a comma. Strings are cut down to one `"`. */
  item?: RegExp;
  /** What the queries pass over, and what can stand in its place. The stand-in's line break is for those of the text. */
  details?: [RegExp, standIn: string][];
}

const raw = String.raw;
const anyOf = (patterns: string[], flags = ""): RegExp => new RegExp(patterns.join("|"), flags);

const C_COMMENT = raw`(\/\/.*|\/\*[^]*?(?:\*\/|$))`;
/** One that is never closed ends with its line. */
const quoted = (mark: string): string => raw`${mark}(?:[^${mark}\\\n]+|\\[^])*${mark}?`;

const TEMPLATE_PART = raw`(?:[^\x60\\$]+|\\[^]|\$(?!\{))*(?:\x60|\$\{)?`;
const RESUMED_TEMPLATE = new RegExp(raw`\}${TEMPLATE_PART}`, "y");
const JAVASCRIPT_PROSE = [
  // The text between JSX tags has addresses and apostrophes in it.
  raw`(?<!\w:)${C_COMMENT}`,
  raw`(?<!\w)${quoted("'")}`,
  quoted('"'),
  `\`${TEMPLATE_PART}`,
  raw`\/(?<=(?:[=(,:;!&|?[{\n]|=>|\breturn)[ \t]{0,80}\/)(?!>)(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,200}\]){1,500}\/`,
];

const FIELD = raw`^(?:readonly )?(?!default:)[\w$]+\??:`;
/** A piece of a type that has no members of its own. */
const PLAIN_TYPE = raw`[^=(){}:;\n\x60'"]|'[^'\\\n]*'|"[^"\\\n]*"`;

export const javascriptShape: Shape = {
  prose: anyOf(JAVASCRIPT_PROSE, "g"),
  embedding: {
    prose: anyOf([...JAVASCRIPT_PROSE, "[{}]"], "g"),
    resume: (start) => (start.startsWith("`") ? RESUMED_TEMPLATE : undefined),
  },
  opener: "{",
  opens: /^(?!.*\b(?:class|interface|switch|declare)\b).*(?:\)|=>|\b(?:else|try|do|finally)|\):[^){]*[\w>\]]) ?\{$/,
  telling: anyOf([
    raw`\b(?:function|class|import|export|require|proxyquire|rewire|esmock)\b`,
    raw`\.(?:(?:require|import)(?:Actual|Mock)|createMockFromModule)\b`,
    raw`\b(?:interface|type|enum|namespace|module) +[\w$"']`,
    raw`\b(?:test|it|describe|suite|context)(?:\.\w+){0,3}[(<\x60]`,
    // An arrow that is no argument may get a name, and so may a body that belongs to no `if` or loop.
    raw`=>(?<![(,] ?(?:async ?)?(?:\([^()]*\)|[\w$]+) ?=>)`,
    raw`^(?!\s*(?:\}\s*)?(?:if|else|for|while|switch|catch)\b).*\)(?:\s*|:[^)]*)\{(?<!=> \{)`,
    raw`^\s*\{\s*$`,
  ]),
  details: [
    // The names that are imported or passed on.
    [/^(?:import|export) (?:type )?(?:[\w$]+,? )?(?:\{[\w\s$,]*\} |\* (?:as [\w$]+ )?)?from (?=["'])/gm, "import \n"],
    [/\{(?<=^export(?: type)? \{)[\w\s$,]+(?=\})/gm, "{\n"],
    // Typed parameters. A constructor's can declare fields.
    [/\((?=\s*[\w$]+\??:)(?<!constructor ?\()(?<=^[^\n'"`]{0,200})[^(){}='"`]*(?=\))/gm, "(\n"],
    // The type of a field, or what a type is an alias of. One that ends on a later line keeps that end.
    [new RegExp(raw`\??:(?<=${FIELD})(?:${PLAIN_TYPE})+(?=;\s)`, "gm"), ""],
    [new RegExp(raw`:(?<=${FIELD})(?:${PLAIN_TYPE}|\n\|)+(?=;\s)`, "gm"), ":\n_"],
    [new RegExp(raw`=(?<=^(?:export )?type [\w$]+ =)(?:${PLAIN_TYPE}|\n\|)+(?=;\s)`, "gm"), "=\n_"],
    // The variance of a type parameter, which the grammar does not know.
    [/(?:in |out ){1,2}(?=[A-Z])(?<=^(?:[^\n'"`]{0,200}[<,] ?)?(?:in |out ){1,2})/gm, ""],
  ],
};

export const goShape: Shape = {
  prose: anyOf([C_COMMENT, quoted('"'), quoted("'"), "`[^`]*`?"], "g"),
  opener: "{",
  opens: /^(?:func\b|\)).*\{$/,
  telling: /\btype\s|\binterface ?\{(?!\})/,
  item: /^(?:["\d{&-]|[\w.]+[:{(])/,
  details: [[/\((?<=^func (?:\([^()\n]*\) )?\w+\()[^(){}"`\n]+\)/gm, "()"]],
};

const PYTHON_MARKS = ['"""', "'''", '"', "'"];
/** From behind its opening mark. A string with `f` before it also stops at a single brace. */
function pythonString(mark: string, brace = ""): string {
  const inner = mark.length > 1 ? raw`(?!${mark})${mark[0]}|\n|` : "";
  const braces = brace ? raw`\{\{|\\(?=\{)|` : "";
  return raw`(?:[^${mark[0]}\\\n${brace}]+|${inner}${braces}\\[^])*(?:${mark}${brace && `|${brace}`})?`;
}
const PYTHON_STRINGS = PYTHON_MARKS.flatMap((mark) => [
  raw`\b(?:[fF][rR]?|[rR][fF])${mark}${pythonString(mark, "\\{")}`,
  mark + pythonString(mark),
]);
const RESUMED_F_STRINGS = new Map(
  PYTHON_MARKS.map((mark) => [mark, new RegExp(raw`\}${pythonString(mark, "\\{")}`, "y")]),
);

export const pythonShape: Shape = {
  prose: anyOf(["(#.*)", ...PYTHON_STRINGS], "g"),
  embedding: {
    prose: anyOf([...PYTHON_STRINGS, "[{}]"], "g"),
    resume: (start) => RESUMED_F_STRINGS.get(/^\w+("""|'''|"|')/.exec(start)?.[1] ?? ""),
  },
  opener: ":",
  opens: /^\s*(?:async|def|for|while)\b/,
  opensWithin: /^\s*(?:if|elif|else|with|try|except|finally)\b/,
  telling: /\b(?:def|class|import|import_module|__import__)\b|\btype \w+ ?[=[]/,
  item: /^(?:[bru]*"|[\d([{-]|\w+[=:(])/,
  details: [[/\((?<=^[ \t]{0,80}(?:async )?def \w+\()[^()"'\\]+\)/gm, "(\n)"]],
};
