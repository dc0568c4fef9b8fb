// What the engine may ask of the host. Mirrors src/host.rs.
// The port gets `{ id, op, ...arguments }` as JSON and answers with an `Answer` as JSON.
// `{ id, op: 'abort' }` says that the engine no longer waits for that request.

import type { Page, Route, Usage } from './log.js'

/** Why a cut is made. JavaScript only hands it back, in a `checkpoint` request. */
export type Intent = object

/** A message from the plugin. `summary` captions its row in the chat. */
export interface Notice { text: string; summary: string }

export interface Checkpoint { text: string; route: Route; usage: Usage | null }

/** What the host says of a cut that it wrote. */
export interface Cut { summarySeq: number; items: number; tokens: number }

export interface Child {
  id: string
  label: string
  /** What a model calls it, on a host that names subagents. */
  name?: string
  continuable: boolean
  loaded: boolean
  running: boolean
  /** Why the host cannot read it. */
  unreadable?: string
}

export interface Pool {
  /** `null` if the host has no limit, or does not tell it. */
  size: number | null
  /** The subagents that hold a place. */
  holders: string[]
}

export interface Profile {
  agentPreset: string | null
  /** `custom` when the session's permissions match no preset; `null` when the host has no presets. */
  permissionPreset: string | null
  planMode: boolean
}

export interface Successor {
  source: string
  session: string
  profile: Profile
  route: Route
  reasoningEffort: string | null
  title: string
  document: Notice
}

/**
 * Each operation's arguments and answer. The engine tells these error codes apart: `busy`, `cancelled`, `capacity`,
 * `changed`, `images`, `missing`, `nothing`, `not-resumable`, `overflow`, `recovered`, `resident`, `summary`, `unsupported`.
 */
export interface Operations {
  read: [{ session: string; from: number }, Page]
  model: [{ route: Route }, { window: number | null; maxTokens: number | null }]
  /** One model request. With `through`, it repeats the session's own prompt up to that item before `prompt`. */
  complete: [
    { session: string; route: Route; maxTokens: number; through: number | null; prompt: string },
    { text: string; finish: string; usage: Usage | null },
  ]
  /** Inside a turn, replaces the window up to `through` with the checkpoint. */
  cut: [{ session: string; through: number; checkpoint: Checkpoint }, Cut]
  /** Has an idle agent's engine choose the span and ask for a checkpoint. */
  cutIdle: [{ session: string; intent: Intent; commandId: string | null }, Cut]
  /**
   * The same for an unloaded child, which is opened for it and closed again, with no turn.
   * It gives way, with `resident`, to a message from the user that has waited for `patienceMs`.
   */
  cutSettled: [{ parent: string; session: string; intent: Intent; patienceMs: number }, Cut]
  /** The same as the child is resumed by a message. The inner answer is the cut's; an outer error means no message went. */
  cutWaking: [
    { parent: string; session: string; intent: Intent; notice: Notice; patienceMs: number },
    { ok: Cut } | { error: { code: string; message: string } },
  ]
  /** Inside a step, puts copies of these messages of the host's at the end of the window. */
  restate: [{ session: string; messages: number[] }, null]
  /** Inside a turn, gives tool results new text. */
  rewrite: [{ session: string; results: { seq: number; text: string }[] }, null]
  children: [{ session: string }, Child[]]
  /** The pool of active subagents that this session's children draw on. */
  pool: [{ session: string }, Pool]
  jobs: [{ session: string }, { id: string; label: string; status: string }[]]
  /** Queues a turn, and returns once the message is on disk. */
  send: [{ session: string; notice: Notice }, null]
  profile: [{ session: string }, Profile]
  /** Creates the session and starts it on the document, unless its profile comes out different. */
  succeed: [Successor, null]
}
