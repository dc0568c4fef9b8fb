import type { Answer, Locale, Queries } from '../../protocol/types.js'
import type { Host } from './types.js'

/** Asks the engine. Rejects with the engine's message, or with one that says the host is out of reach. */
export type Ask = <E extends keyof Queries>(
  endpoint: E,
  payload: Queries[E][0],
  signal?: AbortSignal,
) => Promise<Queries[E][1]>

type Route = (endpoint: string, payload: unknown, signal?: AbortSignal) => ReturnType<Host['connection']['rpc']['call']>

export class OutOfReach extends Error {}

interface Words {
  locale: () => Locale
  outOfReach: () => string
}

/** The page cannot see which of its two routes js/host/channel.js took, so it tries the likelier first and keeps the one that answers. */
export function createAsk(host: Host, words: Words): Ask {
  const channel: Route = (endpoint, payload, signal) =>
    host.connection.rpc.call('/context-keeper', endpoint, payload, signal)
  const exactPath: Route = (endpoint, payload, signal) =>
    host.connection.rpc.call('/api', 'context-keeper', { endpoint, payload }, signal)
  let known: Route | undefined

  function candidates(): Route[] {
    if (known) return [known]
    // Only the older line opens a session through this service.
    return host.sessions.open ? [channel, exactPath] : [exactPath, channel]
  }

  async function send(...query: Parameters<Route>): Promise<unknown> {
    const refusals: unknown[] = []
    for (const route of candidates()) {
      try {
        const result = await route(...query)
        if (!result.ok) throw new Error(result.error.message)
        known = route
        return result.value
      } catch (error) {
        refusals.push(error)
        query[2]?.throwIfAborted()
      }
    }
    throw new OutOfReach(words.outOfReach(), { cause: refusals[0] })
  }

  return async <E extends keyof Queries>(endpoint: E, payload: Queries[E][0], signal?: AbortSignal) => {
    const answer = (await send(endpoint, { ...payload, locale: words.locale() }, signal)) as Answer<Queries[E][1]>
    if ('error' in answer) throw new Error(answer.error.message)
    return answer.ok
  }
}
