# Who does what. A task runs the graph that is derived from this file; docs/team.md explains each field.

tiers:
  haiku: claude-haiku-5-5
  sonnet: claude-sonnet-5-6
  opus: claude-opus-5-6

# Dollars per million tokens, by the longest prefix of the model's id.
prices:
  claude-haiku: { input: 0.1, cache_write: 0.125, cache_read: 0.01, output: 0.5, long: { over: 100000, times: 5 } }
  claude-haiku-4: { input: 1, cache_write: 1.25, cache_read: 0.1, output: 5 }
  claude-sonnet: { input: 2, cache_write: 2.5, cache_read: 0.1, output: 10 }
  claude-sonnet-4: { input: 3, cache_write: 3.75, cache_read: 0.3, output: 15 }
  claude-opus-5: { input: 4, cache_write: 5, cache_read: 0.2, output: 20 }
  # High on purpose, so that a model with no price of its own does not slip under a cap.
  default: { input: 15, cache_write: 18.75, cache_read: 1.5, output: 75 }

roster:
  explorer: haiku
  junior-dev: haiku
  senior-dev: sonnet
  qa-engineer: sonnet
  staff-engineer: opus
  architect: opus
  principal: opus

# Size picks the first developer. Every second failure climbs one rung.
ladder: [junior-dev, senior-dev, staff-engineer]
start: { small: junior-dev, medium: senior-dev, large: senior-dev, architectural: staff-engineer }

# A solo brief that names more files than this goes to the team.
solo_max_files: 10

# A path belongs to the first persona that matches it.
personas:
  devops:
    skill: personas/devops.md
    paths:
      [
        .github,
        .gitea,
        .forgejo,
        .circleci,
        .ci,
        .gitlab-ci.yml,
        scripts,
        "**/{Dockerfile*,docker-compose*,Jenkinsfile,Makefile}",
      ]
  infrastructure:
    skill: personas/infrastructure.md
    paths: [infra, infrastructure, deploy, charts, "**/{terraform,k8s,kubernetes,helm}", "**/{*.tf,wrangler.*}"]
  docs:
    skill: personas/docs.md
    paths: [doc, docs, "**/*.{md,mdx,rst,adoc}"]
  frontend:
    skill: personas/frontend.md
    paths: ["**/{web,ui,frontend,components,pages}", client, public, "**/*.{tsx,jsx,vue,svelte,css,scss,html}"]
  backend:
    skill: personas/backend.md
default_persona: backend

members:
  mapper:
    role: map
    seat: explorer
    skills: [project-mapping.md]
    scope: what the repository says about itself.
    non_goals: [advice of your own]
    permissions: [read]
    outputs: [map]
  triage:
    role: triage
    seat: explorer
    skills: [triage.md]
    scope: sorting the request.
    non_goals: [planning it]
    inputs: [map]
    outputs: [triage]
  guide:
    role: answer
    seat: senior-dev
    skills: [answering.md]
    scope: answering from the code and its history.
    non_goals: [changing anything]
    tools: [read_file, search, list_directory, outline, read_symbol, references, impact]
    permissions: [read]
    inputs: [map, triage, decision-memo]
    outputs: [answer, question, open-question]
  investigator:
    role: research
    seat: explorer
    skills: [feature-research.md]
    skills_by_flow: { upgrade: [upgrade-research.md], security: [security-research.md] }
    scope: what is known outside this repository.
    non_goals: [designing the change]
    tools: [web_search]
    permissions: [web]
    inputs: [triage]
    outputs: [research]
  tech-lead:
    role: brief
    seat: architect
    skills: [briefing.md, leading.md]
    scope: the plan, and which old tests may change.
    non_goals: [writing the code]
    tools: [read_file, search, read_symbol, impact, note_backlog]
    permissions: [read]
    inputs: [map, research, returned-brief, impasse]
    outputs: [brief, question, open-question]
  # Rules on old tests, which takes a senior's judgement but not an architect's price.
  deputy-lead:
    role: brief
    seat: senior-dev
    skills: [old-tests.md]
    scope: the Tech Lead's ruling on old tests.
    non_goals: [the rest of the plan]
    tools: [read_file]
    permissions: [read]
    inputs: [test-change]
    outputs: [brief]
  solo-developer:
    role: develop
    seat: ladder
    skills: [solo.md, briefing.md, development.md]
    scope: the brief and the patch.
    non_goals: [improvements that nobody asked for]
    tools: [read_file, search, references, stage_edits, run_command, note_backlog]
    permissions: [read, stage, execute, operations]
    inputs: [map, triage, failures, findings]
    outputs: [brief, patch, question, open-question, returned-brief, test-change]
  developer:
    role: develop
    seat: ladder
    skills: [development.md]
    scope: the patch that the brief describes.
    non_goals: [redesigning it]
    tools: [read_file, search, read_symbol, references, stage_edits, run_command, note_backlog]
    permissions: [read, stage, execute, operations]
    inputs: [map, brief, failures, findings]
    outputs: [patch, question, returned-brief, test-change]
  qa:
    role: verify
    scope: the proof.
    non_goals: [opinions]
    permissions: [execute]
    inputs: [brief, patch]
    outputs: [proof, failures, impasse]
  reviewer: &reviewer
    role: review
    seat: qa-engineer
    skills: [review.md]
    scope: whether the patch does what was asked.
    non_goals: [style, what the proof has shown]
    tools: [read_file]
    permissions: [read]
    inputs: [proof]
    outputs: [findings]
  architecture-lens: &lens
    <<: *reviewer
    skills: [review.md, lenses/architecture.md]
    scope: how the patch fits the system.
    non_goals: [style, other lenses' concerns]
    tools: [read_file, search, references, impact, note_backlog]
  backend-lens: { <<: *lens, skills: [review.md, lenses/backend.md], scope: "correctness, data and failure." }
  ux-lens: { <<: *lens, skills: [review.md, lenses/ux.md], scope: what users and callers see. }
  # Every lens gives a verdict on each criterion. This one also gives the evidence for those that are met.
  product-lens:
    <<: *lens
    skills: [review.md, lenses/product.md]
    scope: whether it is what was asked for.
    outputs: [findings, criteria]
  security-lens: { <<: *lens, skills: [review.md, lenses/security.md], scope: what an attacker could do with it. }
  ledger:
    role: ledger
    scope: seeing each finding to its end.
    non_goals: [judging them]
    inputs: [findings]
    outputs: [ledger, findings, open-question]
  publisher:
    role: publish
    scope: the branch and the pull request.
    non_goals: [the default branch]
    permissions: [publish]
    inputs: [ledger]
    outputs: [pull-request]
  explorer:
    role: explore
    seat: explorer
    skills: [exploring.md]
    scope: reading on another's behalf.
    non_goals: [recommendations]
    tools:
      [read_file, search, list_directory, outline, find_symbol, read_symbol, references, importers, impact, tests_for]
    permissions: [read]
    inputs: [question]
    outputs: [explorer-report]
  principal:
    role: decide
    seat: principal
    skills: [deciding.md]
    scope: the one question put to you.
    non_goals: [everything already settled]
    tools: [read_file, search, read_symbol, impact]
    permissions: [read]
    inputs: [open-question]
    outputs: [decision-memo, question]
  librarian:
    role: reflect
    seat: explorer
    skills: [reflection.md]
    scope: what this task taught.
    non_goals: [general advice]
    permissions: [read]
    inputs: [pull-request]
    outputs: [reflection]

graphs:
  question:
    - { from: mapper, to: [triage, guide], kind: handoff, carries: [map] }
    - { from: triage, to: guide, kind: handoff, carries: [triage] }
    - { from: [guide, principal], to: explorer, kind: delegates, carries: [question], max: 3 }
    - { from: guide, to: principal, kind: escalates, carries: [open-question], max: 1 }

  solo:
    - { from: mapper, to: [triage, solo-developer], kind: handoff, carries: [map] }
    - { from: triage, to: solo-developer, kind: handoff, carries: [triage] }
    - { from: solo-developer, to: qa, kind: handoff, carries: [brief, patch], approval: policy }
    - { from: qa, to: reviewer, kind: review, carries: [proof] }
    - { from: reviewer, to: ledger, kind: aggregates, carries: [findings] }
    - { from: ledger, to: publisher, kind: handoff, carries: [ledger] }
    - { from: publisher, to: librarian, kind: aggregates, carries: [pull-request] }
    - { from: [solo-developer, tech-lead, principal], to: explorer, kind: delegates, carries: [question], max: 3 }
    - { from: solo-developer, to: deputy-lead, kind: escalates, carries: [test-change], max: 4 }
    - { from: solo-developer, to: tech-lead, kind: escalates, carries: [returned-brief], max: 1 }
    - { from: [solo-developer, tech-lead], to: principal, kind: escalates, carries: [open-question], max: 1 }
    - { from: qa, to: solo-developer, kind: escalates, carries: [failures], max: 5 }
    - { from: qa, to: tech-lead, kind: escalates, carries: [impasse], max: 1 }
    - { from: ledger, to: solo-developer, kind: escalates, carries: [findings], max: 1 }

  team:
    - { from: mapper, to: [triage, tech-lead, developer], kind: handoff, carries: [map] }
    - { from: triage, to: investigator, kind: handoff, carries: [triage] }
    - { from: investigator, to: tech-lead, kind: handoff, carries: [research] }
    - { from: tech-lead, to: developer, kind: handoff, carries: [brief], approval: policy }
    - { from: developer, to: qa, kind: handoff, carries: [patch] }
    - from: qa
      to: &lenses [architecture-lens, backend-lens, ux-lens, product-lens, security-lens]
      kind: review
      carries: [proof]
      parallel: true
    - { from: *lenses, to: ledger, kind: aggregates, carries: [findings] }
    - { from: ledger, to: publisher, kind: handoff, carries: [ledger] }
    - { from: publisher, to: librarian, kind: aggregates, carries: [pull-request] }
    - { from: [tech-lead, developer, principal], to: explorer, kind: delegates, carries: [question], max: 4 }
    - { from: developer, to: deputy-lead, kind: escalates, carries: [test-change], max: 4 }
    - { from: developer, to: tech-lead, kind: escalates, carries: [returned-brief], max: 2 }
    - { from: [tech-lead, ledger], to: principal, kind: escalates, carries: [open-question], max: 1 }
    - { from: qa, to: developer, kind: escalates, carries: [failures], max: 5 }
    - { from: qa, to: tech-lead, kind: escalates, carries: [impasse], max: 1 }
    - { from: ledger, to: developer, kind: escalates, carries: [findings], max: 1 }
