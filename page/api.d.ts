// What the page can ask of Rust: each operation, its arguments and its answer.
//
// `operate(host, name, argumentsAsJson)` in `plugin/operations.js` runs one on a worker, makes any
// change to the config, and resolves to an `Outcome` as JSON text. It never rejects. Nothing here
// checks who asks, and every string in an answer is plain text that anybody may have written.

export type Outcome<Name extends keyof Operations> =
  | { ok: true; value: Operations[Name]['answer'] }
  /** `error` is for the operator. `isBadInput` says that other arguments could succeed. */
  | { ok: false; error: string; isBadInput: boolean };

/**
 * Every operation takes the agent to look at. Without one it is the default agent, or for `viewAs`
 * the one that the host routes the chat to. Intents, messages, sources and health are all agents'.
 */
export type Arguments<Name extends keyof Operations> = Operations[Name]['args'] & {
  agent?: string;
};

export interface Operations {
  /** Costs a few `stat`s. Ask every second or so, and reload a view when its value differs. */
  revisions: { args: {}; answer: Revisions };

  people: { args: Paging & { kind?: PartyKind; circle?: string }; answer: People };
  /** Gives a person or a room a file. A room has one id. */
  add: {
    args: { kind: 'person' | 'room'; name: string; ids: string[]; circles?: string[] };
    answer: Done;
  };
  /** Gives the profile of `person` one more id. */
  link: { args: { person: Who; id: string }; answer: Done };
  /** Afterwards they are in these circles and no other. A new name makes a circle. */
  setCircles: { args: { who: Who; joins: string[]; leaves: string[] }; answer: Done };
  /** `who` may also be a circle or `all`. With `allow: false` it takes the grant back. */
  grant: { args: { who: Who; tool: string; allow: boolean }; answer: Done };
  /** With `remove: false` it only lists what would go. It covers every agent. */
  forget: { args: { person: Who; remove: boolean }; answer: Forgotten };

  /** It needs a person or a room. In a room without `person`, somebody with no profile speaks. */
  viewAs: { args: { person?: Who; room?: Who; message?: string }; answer: ViewAs };

  /** The newest comes first. `who` is a person or a room, and `since` is such as `2d` or a date. */
  history: {
    args: Paging & { who?: Who; since?: string; refusalsOnly?: boolean };
    answer: History;
  };

  /** The newest comes first. */
  intents: { args: Paging & { group?: IntentGroup }; answer: Intents };
  retryIntent: { args: { id: string }; answer: Done };
  cancelIntent: { args: { id: string }; answer: Done };
  /** The newest comes first. */
  messages: { args: Paging; answer: Paged<LeftMessage> };
  cancelMessage: { args: { id: string }; answer: Done };
  /** `data` is JSON as it was typed. Nothing is sent or changed. */
  testEvent: { args: { type: string; data: string }; answer: TestedEvent };
  sources: { args: {}; answer: { sources: Source[] } };
  /** `audience` holds circles, people, rooms or `all`. */
  addSource: {
    args: { name: string; description?: string; audience?: string[] };
    answer: SourceWithSecret;
  };
  rotateSource: { args: { name: string }; answer: SourceWithSecret };
  removeSource: { args: { name: string }; answer: Done };

  health: { args: {}; answer: Health };
}

/** A name or a `channel:id`. A row's first id always works. */
export type Who = string;
/** An instant in RFC 3339. */
export type Time = string;
export type Part = 'core' | 'profiles' | 'continuity' | 'intents' | 'guard';
export type Audience = 'operator' | 'person' | 'room' | 'unknown';
export type Authority = 'owner' | 'person' | 'nobody';

export interface Paging {
  /** Each word must occur in the row, in any case. */
  search?: string;
  offset?: number;
  /** 50 by default, and at most 200. */
  limit?: number;
}

export interface Paged<Row> {
  rows: Row[];
  /** How many rows match, on all pages. */
  total: number;
}

/** Sentences that say what was done, and what follows from it. */
export interface Done {
  messages: string[];
}

/** A person or a room as a record names it. */
export interface Named {
  id: string;
  name: string | null;
}

/** The values mean nothing but that they change. "View as" follows `people` and `intents`. */
export interface Revisions {
  people: string;
  history: string;
  intents: string;
  health: string;
}

/** `newcomer` is a sender or a room that has no file. */
export type PartyKind = 'person' | 'room' | 'newcomer';

/** Those who were seen last come first, and the rest by name. */
export interface People extends Paged<Party> {
  /** Whatever the search and the filters. */
  counts: Record<PartyKind, number>;
  circles: string[];
  /** Tools to suggest for a grant. Others can be typed. */
  tools: string[];
  /** The default one comes first. */
  agents: string[];
}

export interface Party {
  kind: 'person' | 'room';
  name: string | null;
  /** Never empty. */
  ids: string[];
  /** `null` for a newcomer. */
  file: string | null;
  isOwner: boolean;
  circles: string[];
  /** `through` is the circle, or `all`, that has the grant. It is `null` for their own. */
  grants: { tool: string; through: string | null }[];
  /** An instant, or only a date for a newcomer whom the history does not hold. */
  lastSeen: string | null;
  privateFacts: number;
}

export interface Forgotten {
  removed: boolean;
  ids: string[];
  /** What is removed, or would be. */
  held: { title: string; lines: string[] }[];
  /** What is only named. */
  kept: { title: string; lines: string[] }[];
  /** Where the profile went. */
  movedTo: string[];
  errors: string[];
}

export interface LeftOut {
  part: Part;
  what: string;
  reason: string;
}

/** What `clawbrief explain --json` prints, and then `hidden`, `notes` and `privateFacts`. */
export interface ViewAs {
  agent: string;
  sessionKey: string;
  runtime: string;
  runtimeDetail: string;
  audience: Audience;
  audienceDetail: string;
  authority: Authority;
  authorityDetail: string;
  speaker: string | null;
  room: string | null;
  /** These three are the exact briefing. A private fact that it repeats is `[a private fact]`. */
  bootstrapFiles: { name: string; path: string; content: string }[];
  appendSystemContext: string | null;
  prependContext: string | null;
  sections: { part: Part; title: string; chars: number; budget: number | null }[];
  leftOut: LeftOut[];
  /** Empty where the guard leaves the turn alone, for the reason in `unguarded`. */
  tools: { tools: string; allowed: boolean; detail: string }[];
  unguarded: string | null;
  read: null;
  /** Each profile, room file or shared note of which this reader is not told all, in runs of whole lines. */
  hidden: { file: string; runs: { text: string; hiddenBecause: string | null }[] }[];
  /** How many notes this reader may be told of, and the first 50 of them. */
  notes: { total: number; files: string[] };
  /** How many the real turn has besides. Their text is never given. */
  privateFacts: number;
}

export interface History extends Paged<HistoryEntry> {
  /** Each of the last 14 days in this machine's time zone, the oldest first, under `who` alone. */
  days: { date: string; turns: number; refusals: number }[];
  /** False if the setting `history` has stopped the recording. */
  enabled: boolean;
}

export type HistoryEntry = {
  at: Time;
  agent: string;
  speaker: Named | null;
  room: Named | null;
  audience: Audience;
  authority: Authority;
} & (
  | {
      kind: 'turn';
      sections: { part: Part; title: string; files: string[]; chars: number }[];
      leftOut: LeftOut[];
    }
  | {
      kind: 'refusal';
      tool: string;
      reason: string;
      /** The arguments of `grant` that would allow it, unless none would or it is granted now. */
      grant: { who: string; tool: string } | null;
    }
);

/** `closed` is cancelled or expired. */
export type IntentGroup = 'waiting' | 'sent' | 'failed' | 'closed';

export interface Intents extends Paged<Intent> {
  /** Whatever the search and the group. */
  counts: Record<IntentGroup, number>;
  /** Files and records that cannot be read. */
  errors: string[];
}

export interface Intent {
  id: string;
  group: IntentGroup;
  /** A word or two, such as `pending` or `in doubt`. */
  state: string;
  description: string;
  /** The type of event that it waits for. */
  type: string;
  /** `null` for an owner. */
  maker: Named | null;
  addressee: Named | null;
  createdAt: Time | null;
  expiresAt: Time | null;
  /** The notification, once it has been triggered. */
  message: string | null;
  /** Why it failed, cannot fire or has nowhere to go. */
  problem: string | null;
  canRetry: boolean;
  canCancel: boolean;
}

export interface LeftMessage {
  id: string;
  /** `null` for a notification. */
  from: string | null;
  to: Named;
  text: string;
  leftAt: Time;
  /** `null` while it waits, and only then can it be cancelled. */
  toldAt: Time | null;
}

/** Those that would fire come first, and there are at most 200. */
export interface TestedEvent extends Paged<TestedIntent> {}

export interface TestedIntent {
  id: string;
  description: string;
  conditions: { key: string; wanted: unknown; found: unknown[]; holds: boolean }[];
  fires: boolean;
  /** Why it would not fire although its conditions hold. */
  reason: string | null;
  message: string | null;
}

export interface Source {
  name: string;
  url: string;
  path: string;
  description: string;
  audience: string[];
  lastEventAt: Time | null;
  /** Each field of its recent events, with some of its values. */
  fields: Record<string, unknown[]>;
}

export interface SourceWithSecret extends Source {
  /** It is given this once. */
  secret: string;
  /** Whether other machines cannot reach the gateway. */
  loopbackOnly: boolean;
}

/** What `clawbrief doctor --json` prints. */
export interface Health {
  ok: boolean;
  /** `problem` is false for a note. `runnable` says that `fix` is a shell command as it stands. */
  findings: { check: string; problem: boolean; message: string; fix: string; runnable: boolean }[];
  /** The checks that found nothing. */
  passed: string[];
  /** The folders of notes, and how many notes each has in the index. */
  searched: {
    path: string;
    exists: boolean;
    listed: boolean;
    audience: string[];
    exclude: string[];
    files?: number;
  }[];
  /** The model's progress. Without a model it is absent. */
  vectors?: { notes: number; withVectors: number };
}
