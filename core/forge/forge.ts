export interface Pull {
  number: number;
  url: string;
  title: string;
  body: string;
  state: "open" | "merged" | "closed";
  draft: boolean;
  /** False also while the forge has not worked it out. */
  mergeable: boolean;
  fork: boolean;
  head: { branch: string; commit: string };
  base_branch: string;
}

export interface NewPull {
  title: string;
  body: string;
  branch: string;
  base_branch: string;
  draft: boolean;
}

export interface Review {
  id: number;
  author: string;
  state: "approved" | "changes" | "comment" | "dismissed";
  body: string;
  commit: string;
  at: number;
}

export interface LineComment {
  id: number;
  path: string;
  hunk: string;
  body: string;
}

export interface Check {
  /** The same on every commit, so that a branch can be compared with its base. */
  name: string;
  /** `stopped` says nothing about the code: it was canceled, or awaits a person. */
  state: "pending" | "passed" | "failed" | "stopped";
  summary: string;
  /** The end of its log, where the forge keeps one. */
  log?(): Promise<string>;
}

/** One repository on a forge. A thread is an issue or a pull request, which share their numbers. */
export interface Forge {
  canWrite(login: string): Promise<boolean>;
  /** Names the act by which `login` added `label` at that time, if they did. */
  labelling(thread: number, label: string, login: string, at: string): Promise<string | undefined>;

  comments(thread: number): Promise<{ id: number; body: string }[]>;
  comment(thread: number, body: string): Promise<number>;
  editComment(id: number, body: string): Promise<void>;

  pull(number: number): Promise<Pull>;
  /** Adopts the branch's open pull request, if it has one. */
  openPull(pull: NewPull): Promise<Pull>;
  retitle(number: number, title: string, draft: boolean): Promise<void>;
  /** Refused unless the branch still ends in `commit`. */
  merge(number: number, commit: string, method: string): Promise<void>;
  reviews(number: number): Promise<Review[]>;
  lineComments(number: number, review: number): Promise<LineComment[]>;

  headOf(branch: string): Promise<string>;
  checks(commit: string): Promise<Check[]>;
  /** What the credential lacks, as sentences. */
  shortcomings(): Promise<string[]>;
}
