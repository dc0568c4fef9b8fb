// What the host may ask of the engine. Mirrors src/api.rs.
// `Keeper.call` takes `{ op, ...arguments }` as JSON and answers with an `Answer` as JSON.

import type { Message, News, Route } from './log.js'
import type { Checkpoint, Intent, Notice } from './port.js'

/** The first argument of `new Keeper`. */
export interface Setup {
  /** The plugin row's `config`, unchecked. */
  config: unknown
  dshHome: string
  userHome: string
}

/** What the host has, and who else is installed. */
export interface Survey {
  /** Empty while it still loads. */
  capabilities: Partial<Record<'children' | 'messageChild' | 'resumeAgent' | 'createAgent' | 'permissionPresets' | 'browser', boolean>>
  /** The package names of all enabled plugin rows. */
  plugins: string[]
  /** Our commands, tools and services that someone else registered first. */
  taken: string[]
}

export interface Catalog {
  commands: { name: string; description: string; hint: string | null }[]
  tools: { name: string; description: string; parameters: object; output: object; concurrent: boolean }[]
  services: string[]
  /** The tools that only a plugin which manages the window itself would have. */
  telltales: string[]
}

export interface Note { id: string; title: string; content: string; tags: string[]; author: string; windowId: string; createdAt: number; updatedAt: number }

export interface Window { id: string; index: number; previousId: string | null; createdAt: number }

/** Each request's arguments and answer. */
export interface Requests {
  /** Says what the host has. The answer is what to register; send it again whenever any of it changes. */
  survey: [Survey, Catalog]
  beforeStep: [
    { session: string; incoming: Message[]; route?: Route; news?: News },
    {
      /** Whether the ladder looks after this session, so that the stock trigger must stay quiet. */
      governed: boolean
      /** Messages to send again before the incoming ones, each found by `id` in the event at `seq`. */
      resend: { seq: number; id: string }[]
      /** The runtime-context message that a cut removed, to be repeated. */
      restate: number | null
      notices: Notice[]
    },
  ]
  /** `awaited`: a caller, such as a workflow, takes this subagent's last reply, and its parent gets no notice. */
  turnStopping: [{ session: string; awaited: boolean }, null]
  /** Reads a session that is about to be closed. Afterwards the same few events would cost its whole stored log. */
  catchUp: [{ session: string }, null]
  /** The provider refused a prompt as too large. The answer says whether to send it again. */
  overflow: [{ session: string }, boolean]
  /** The host's engine wants the text for a span. With no `intent` it is the host's own wish, and `null` leaves it to the host. */
  checkpoint: [{ session: string; through: number; intent?: Intent }, Checkpoint | null]
  command: [{ session: string; name: string; input: string; commandId: string | null }, { kind: 'success' | 'error'; text: string }]
  tool: [{ session: string; name: string; arguments: unknown }, unknown]
  view: [{ endpoint: string; payload: unknown }, unknown]
  notes: [{ session: string }, Note[]]
  windows: [{ session: string }, Window[]]
  /** Opens a new window now, or at the next step of a busy agent. The answer says which. */
  rollover: [{ session: string; goal: string }, string]
}

/** The first argument of `Keeper.notify`: a session's log or status changed, it was unloaded, or a subagent gave up its slot. */
export type Change = 'changed' | 'closed' | 'released'
