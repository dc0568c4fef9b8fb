/** Helpers for functions that run inside the host, which close over nothing. */
import { randomUUID } from 'node:crypto'
import { setTimeout as delay } from 'node:timers/promises'

const POLL_MS = 5
/** A child's settlement reaches its parent a few ticks after the child has gone, so one calm look proves nothing. */
const CALM_POLLS = 4

/** @param {any} ctx @param {number} timeoutMs */
export function createKit(ctx, timeoutMs) {
  const kit = {
    /** Kept between calls, until the host stops. @type {Record<string, any>} */
    state: {},
    /** Never aborts. */
    signal: new AbortController().signal,

    /** `import()` is not available to a function that arrived as source. @param {string} url */
    import: url => import(url),

    /** @param {string} text */
    blocks: text => [{ type: 'text', text }],

    /** @param {string} text */
    userMessage: text => ({ id: randomUUID(), role: 'user', content: kit.blocks(text), source: { kind: 'user' } }),

    /** @returns {{ provider: string, model: string }} */
    route() {
      const { provider, model } = ctx.get('agentDefaultModel').currentSelection()
      return { provider, model }
    },

    /** A session's agent, loaded if need be. @param {string} id @returns {Promise<any>} */
    async agent(id) {
      return ctx.agents.get(id) ?? (await ctx.agents.resume({ resumeSessionId: id, agentOptions: kit.route() })).agent
    },

    /**
     * A session's log, loaded or not, on either line of the host.
     * @param {string} id
     * @returns {Promise<{ header: any, events: import('../host.js').SessionEvent[] }>}
     */
    async log(id) {
      const session = ctx.agents.get(id)?.session
      if (session) return { header: session.header, events: kit.eventsOf(session) }
      if (ctx.sessionPersistence.inspect) {
        const { meta, events } = await ctx.sessionPersistence.inspect(id)
        return { header: meta, events }
      }
      using observation = await ctx.get('sessionQuery').observeSession(id)
      return { header: observation.header, events: observation.events }
    },

    /** A loaded session's events. @param {any} session @returns {import('../host.js').SessionEvent[]} */
    eventsOf: session => session.events ?? session.snapshotEvents(),

    /** Polls until `check` gives something truthy. @template T @param {() => T} check @param {string} [what] */
    async until(check, what = String(check)) {
      for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await delay(POLL_MS)) {
        const value = await check()
        if (value) return value
      }
      throw new Error(`waited ${timeoutMs} ms for ${what}`)
    },

    /** Waits until no agent runs and no subagent is loaded, then flushes the logs. */
    async quiet() {
      /** @param {any} agent */
      const resting = agent => agent.status === 'idle' && agent.session.header.origin !== 'subagent'
      let calm = 0
      await kit.until(
        () => (calm = ctx.agents.list().every(resting) ? calm + 1 : 0) >= CALM_POLLS,
        'the host to go quiet',
      )
      for (const agent of ctx.agents.list()) await ctx.sessions.flush(agent.session)
    },
  }
  return kit
}

/** @typedef {ReturnType<typeof createKit>} Kit */
