import { memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";

const heading = ({ children }: { children?: ReactNode }): ReactNode => (
  <p>
    <strong>{children}</strong>
  </p>
);

/** An answer cites artifacts by their address in the API. Here they have a page. */
const pageFor = (href: string): string =>
  href.startsWith(`${location.origin}/t/`) ? href.replace(/\/t\/[^/]+(?=\/artifacts\/)/, "") : href;

const link = (href: string | undefined, children: ReactNode): ReactNode =>
  href ? (
    <a href={pageFor(href)} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  ) : (
    children
  );

const COMPONENTS: Components = {
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, heading])),
  a: ({ href, children }) => link(href, children),
  // Fetching an image would tell its host whatever a model put into the address.
  img: ({ src, alt }) => link(src, `[Image: ${alt || src}]`),
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

/** `__init__.py` and `a*b*c` are code far more often than emphasis, so they keep their marks. */
const emphasis =
  (Tag: "em" | "strong", text: string): Components["em"] =>
  ({ node, children }) => {
    const { start, end } = node?.position ?? {};
    const at = start?.offset ?? 0;
    const isCode = text[at] === "_" || /[\w/]/.test(text[at - 1] ?? "");
    return isCode ? text.slice(at, end?.offset) : <Tag>{children}</Tag>;
  };

/** HTML in the text is shown as text, and addresses such as `javascript:` are dropped. */
function Markdown({ text }: { text: string }): ReactNode {
  const components = { ...COMPONENTS, em: emphasis("em", text), strong: emphasis("strong", text) };
  return (
    <div className="prose">
      <ReactMarkdown remarkPlugins={[[remarkGfm, { singleTilde: false }]]} components={components}>
        {text}
      </ReactMarkdown>
    </div>
  );
}

export default memo(Markdown);
