// A session log in the engine's terms, whatever format the host keeps it in. Mirrors src/transcript/entry.rs.

export interface Route { provider: string; model: string }

/** `input` leaves out the part of the prompt that hit the cache. */
export interface Usage { input: number; cached: number; output: number }

/** Who wrote a message in the user role. `settled` is the host's notice that a subagent has stopped. */
export type Author = 'user' | 'parent' | 'keeper' | 'checkpoint' | 'runtime' | 'instructions' | 'skills' | 'goal' | 'settled' | 'other'

export interface Message { id: string; author: Author; text: string; media: number; sender?: string }

export interface Call { id: string; name: string; arguments: string }

export interface TurnError { message: string; code: string; status?: number; requestId?: string }

export type Fact =
  | ({ kind: 'message' } & Message)
  | { kind: 'system'; text: string }
  | { kind: 'reply'; text: string; reasoning: string; calls: Call[]; usage?: Usage }
  /** `exact` is false when `text` is not all of the result: it holds media, or a lone surrogate. */
  | { kind: 'result'; callId: string; text: string; error: boolean; media: number; exact: boolean }
  /** A call made from inside `run_code`. It is in the log but not in the window. */
  | { kind: 'nested'; call: Call; text: string; error: boolean }
  | { kind: 'callBegun' }
  | { kind: 'finish'; reason: string }
  /** `schemaBytes` is the size of the tool schemas, and `system` the prompt where it is not a message. */
  | { kind: 'request'; route: Route; maxTokens?: number; reasoningEffort?: string; systemBytes: number; schemaBytes: number }
  | { kind: 'window'; tokens?: number }
  | { kind: 'turnEnd'; reason: string; error?: TurnError }
  | { kind: 'inbox'; queue: 'next-turn' | 'next-step'; start: number; removed: number; inserted: Message[]; cancelled: boolean }
  | { kind: 'todos'; todos: { content: string; status: string }[] }
  | { kind: 'commandRun'; id: string; name: string; args: string }
  | { kind: 'commandDone'; id: string; success: boolean; text: string }
  | { kind: 'descriptor'; continuable: boolean }
  | { kind: 'planMode'; active: boolean }
  | { kind: 'permission' }
  | { kind: 'title'; text: string }

/** `replaces` names the first and last of the window's items that this one takes the place of. */
export type Entry = Fact & { seq: number; time: number; replaces?: [number, number] }

export interface Header {
  format: number
  createdAt: number
  cwd?: string
  parent?: string
  subagent: boolean
  /** How many events were copied from the session that this one was forked from. */
  inherited: number
}

/**
 * What a loaded session's compaction engine is to us.
 * `held`: the stock engine, with its own trigger in our hands. `unheld`: the stock engine, whose trigger still fires.
 * `foreign`: another plugin's. `none`: the preset has none, so a stock one is borrowed.
 */
export type EngineState = { kind: 'held' | 'none' } | { kind: 'unheld'; ratio: number; headroom: number } | { kind: 'foreign'; name: string }

/** The page that follows the engine's last read, sent unasked to spare it a call. */
export interface News { from: number; page: Page }

export interface Page {
  header: Header
  entries: Entry[]
  /** Where the next read starts. */
  next: number
  more: boolean
  /** `null` when the session has no loaded agent. */
  live: { running: boolean; engine: EngineState } | null
}
