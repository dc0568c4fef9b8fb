// What the browser may ask the engine, and what it gets. Mirrors src/views/.
// A query changes no session: the browser does that by running slash commands, so that the log records it.

/** Each query's payload and answer, by endpoint. */
export interface Queries {
  /** Answers as soon as the view differs from the one whose `version` is given, and is held open until then. */
  watch: [{ sessionId: string; detail: boolean; version?: string }, { version: string; status: Status; detail: Detail | null }]
  /** Case-insensitive search of the whole history, newest first. */
  search: [{ sessionId: string; query: string; offset?: number }, { total: number; hits: Hit[]; nextOffset: number | null }]
  /** One page of an event's original text, from before any fold, spill or eviction. */
  original: [{ sessionId: string; seq: number; offset?: number }, TextPage]
  /** One page of an event as the model gets it. `abridged` means that its original holds more. */
  item: [{ sessionId: string; seq: number; offset?: number }, TextPage & { abridged: boolean }]
  /** The editable part of the handoff document. `/handoff --document <text>` sends an edited copy. */
  handoffDraft: [{ sessionId: string; goal?: string }, { document: string }]
  /** Where the session's latest handoff went, and whether the project wants the page to follow it. */
  successor: [{ sessionId: string }, { sessionId: string | null; open: boolean }]
  settings: [{ sessionId?: string }, SettingsView]
  /** Stores and applies all changes, or none when `errors` has any. `null` drops what the page stored for a key. */
  saveSettings: [{ sessionId?: string; changes: Record<string, unknown> }, SettingsView & { errors: Record<string, SettingError> }]
}

/** The `value` of every answer on the channel. */
export type Answer<T> = { ok: T } | { error: { code: string; message: string } }

/** Offsets count UTF-8 bytes. `offset` is the one asked for, moved back to the start of a character. */
export interface TextPage {
  text: string
  offset: number
  totalBytes: number
  nextOffset: number | null
}

export interface Status {
  /** The next prompt's size: the provider's last count plus an estimate of what changed since. */
  tokens: number
  /** The model's whole window, which the host's ring divides by. `null` before the first request. */
  window: number | null
  /** The rungs in tokens. `null` when the window is unknown, or no automatic cut will be made. */
  rungs: { remind: number; evict: number; cut: number; usable: number } | null
  strategy: 'summary' | 'rollover'
  /** Counts from 0, and goes up at each cut. */
  windowIndex: number
  tiers: { fold: Tally; spill: Tally; evict: Tally; cut: Tally }
  /** When the running summary began, in epoch milliseconds. `ahead` means the agent is not waiting for it. */
  summarizing: { since: number; ahead: boolean } | null
  /** Idle and over the cut line: the cut comes with the next message. */
  waiting: boolean
  /** A manual cut waits for the next step. */
  queued: boolean
  /** The latest trouble, until a later cut succeeds. `cause` is in English, often the provider's own words. */
  failure: { kind: 'summary' | 'fallback' | 'stuck' | 'cut' | 'archive'; cause: string } | null
  /** The doctor's findings that are not `ok`. */
  problems: Finding[]
}

export interface Tally { runs: number; savedTokens: number }

export interface Detail {
  /** Prompt size per request, thinned to at most 400 points. `cached` is the part that hit the cache. */
  prompts: { seq: number; time: number; tokens: number; cached: number }[]
  /** The `seq` at which each batch of old results left the window. */
  evictions: number[]
  /** Over the whole session, from 0 to 1. `null` when the provider reported no usage. */
  cacheHitRate: number | null
  /** The largest 40 items in the window, largest first. The system prompt and tool schemas have no `seq`. */
  items: { seq: number | null; role: Role | 'tools'; label: string; tokens: number }[]
  /** Oldest first. The `original` query on `seq` gives the text as the model got it. */
  checkpoints: { seq: number; time: number; index: number; id: string; kind: CheckpointKind; tokensBefore: number; tokensAfter: number }[]
  /** `number` is what `/ctx unpin` takes. */
  pins: { number: number; text: string }[]
  /** Newest first. Times are in epoch milliseconds. */
  notes: { id: string; title: string; content: string; tags: string[]; author: string; windowId: string; createdAt: number; updatedAt: number }[]
  subagents: Subagent[]
}

/** `fallback` holds carried facts alone because summaries failed; `stock` was written without this plugin. */
export type CheckpointKind = 'summary' | 'rollover' | 'fallback' | 'stock'

/** `notice` is a message from the host or a plugin. */
export type Role = 'user' | 'assistant' | 'tool' | 'system' | 'notice' | 'checkpoint'

export interface Subagent {
  id: string
  label: string
  state: 'running' | 'idle' | 'settled' | 'unreadable'
  continuable: boolean
  /** How its last turn ended: `completed`, `max-tokens`, `aborted`, `blocked`, `error`, `interrupted`, or another word of the host's. */
  stopReason: string | null
  tokens: number | null
  window: number | null
  /** What a compaction of it is doing now. */
  progress: 'waiting-step' | 'waiting-capacity' | 'compacting' | null
  /** How the latest compaction of it since the host started ended, such as `compacted` or `nothing-to-compact`. */
  outcome: string | null
}

export interface Hit {
  seq: number
  time: number
  role: Role
  /** The tool's name, for a result. */
  tool: string | null
  snippet: string
  /** Where the snippet starts in the original text. */
  offset: number
  /** Whether the model no longer has this text whole in its window. */
  removed: boolean
}

export interface Finding {
  level: 'ok' | 'warn'
  kind: 'capability' | 'setting' | 'conflict' | 'session'
  /** The capability, setting key or plugin that it is about. */
  subject: string
  /** A sentence in English. */
  text: string
}

export interface SettingsView {
  /** The value in force for every key; `null` when unset. */
  values: Record<string, unknown>
  /** The keys whose value comes from the settings page. */
  stored: string[]
  findings: Finding[]
}

/** `expected` names the kind of value wanted, so that the page can say it in the user's language. */
export interface SettingError {
  expected: 'boolean' | 'ratio' | 'integer' | 'choice' | 'text' | 'list' | 'route' | 'other'
  min: number | null
  max: number | null
  message: string
}
