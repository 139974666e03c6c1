import type { ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";

const heading = ({ children }: { children?: ReactNode }): ReactNode => (
  <p>
    <strong>{children}</strong>
  </p>
);

const link = (href: string | undefined, children: ReactNode): ReactNode =>
  href ? (
    <a href={href} title={href} target="_blank" rel="noreferrer">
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

/** HTML in the text is shown as text, and addresses such as `javascript:` are dropped. */
export default function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="prose">
      <ReactMarkdown remarkPlugins={[[remarkGfm, { singleTilde: false }]]} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
}
