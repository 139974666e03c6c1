import type { ReactNode } from "react";
import type { TeamBrief } from "#core/schemas/reports.ts";
import { Facts, Items, Section } from "../../ui/layout.tsx";
import { Badge, type Tone } from "../../ui/marks.tsx";
import { Inline } from "../../ui/prose.tsx";

function Entry(props: { mark: string; tone?: Tone; name: ReactNode; note: string }): ReactNode {
  return (
    <div className="row tall top">
      <Badge tone={props.tone}>{props.mark}</Badge>
      <div className="grow text">
        {props.name}
        <p className="dim">
          <Inline text={props.note} />
        </p>
      </div>
    </div>
  );
}

function List({ title, items, className }: { title: string; items: ReactNode[]; className?: string }): ReactNode {
  if (!items.length) return null;
  return (
    <Section title={title}>
      <Items className={className} items={items} />
    </Section>
  );
}

const inline = (texts: string[]): ReactNode[] => texts.map((text) => <Inline key={text} text={text} />);

export function Brief({ brief }: { brief: TeamBrief }): ReactNode {
  const { constraints, follow_pattern, parts = [] } = brief;
  const files = [
    ...brief.files_to_create.map(({ path, purpose }) => (
      <Entry key={path} mark="New" tone="good" name={<code>{path}</code>} note={purpose} />
    )),
    ...brief.files_to_modify.map(({ path, change }) => (
      <Entry key={path} mark="Edit" name={<code>{path}</code>} note={change} />
    )),
  ];
  const oldTests = brief.tests_to_change.map(({ file, name, why }) => (
    <Entry key={name} mark="Old test" tone="warn" name={`${name} (${file})`} note={why} />
  ));
  const scenarios = brief.test_scenarios.map(({ id, name, type, description }) => (
    <Entry key={id} mark={type} name={<Inline text={name} />} note={description} />
  ));
  const division = parts.map(({ persona, depends_on }) =>
    depends_on.length ? `${persona}, after ${depends_on.join(" and ")}` : persona,
  );
  return (
    <>
      <p className="large text">
        <Inline text={brief.feature_summary} />
      </p>
      {brief.open_question && <p className="callout warn text">Unsettled: {brief.open_question}</p>}
      <div className="columns">
        <div className="stack wide-gap">
          <List title="Old tests that may change" className="card rows" items={oldTests} />
          <List title="Files" className="card rows" items={files} />
          <List title="Scenarios to test" className="card rows" items={scenarios} />
          <List title="Done when" items={inline(brief.acceptance_criteria)} />
          <List title="Decisions" items={inline(brief.decisions)} />
        </div>
        <div className="stack wide-gap">
          <Section title="Bounds">
            <Facts
              facts={{
                Files: `at most ${constraints.max_files_changed}`,
                "Lines added": `at most ${constraints.max_lines_added}`,
                Tests: constraints.test_framework,
                Forbidden: constraints.forbidden_patterns.length > 0 && (
                  <code className="text">{constraints.forbidden_patterns.join("\n")}</code>
                ),
                Follows: follow_pattern.reference_file && (
                  <>
                    <code>{follow_pattern.reference_file}</code>
                    <p className="dim">
                      <Inline text={follow_pattern.why} />
                    </p>
                  </>
                ),
              }}
            />
          </Section>
          <List title="Divided among" items={division} />
          <List title="Out of scope" items={inline(brief.out_of_scope)} />
        </div>
      </div>
    </>
  );
}
