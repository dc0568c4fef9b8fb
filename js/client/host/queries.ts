import type { Answer, Queries } from '../../protocol/types.js'
import type { Host } from './types.js'

/** Asks the engine. Rejects with the engine's or the transport's message. */
export type Ask = <E extends keyof Queries>(endpoint: E, payload: Queries[E][0], signal?: AbortSignal) => Promise<Queries[E][1]>

/** The page cannot see which of its two routes js/host/channel.js took, so it tries both and keeps the one that answers. */
export function createAsk(host: Host): Ask {
  const call: Host['connection']['rpc']['call'] = (...args) => host.connection.rpc.call(...args)
  type Route = (endpoint: string, payload: unknown, signal?: AbortSignal) => ReturnType<typeof call>
  const channel: Route = (endpoint, payload, signal) => call('/context-keeper', endpoint, payload, signal)
  const exactPath: Route = (endpoint, payload, signal) => call('/api', 'context-keeper', { endpoint, payload }, signal)
  let known: Route | undefined

  const send: Route = async (...query) => {
    if (known) return known(...query)
    const refusals: unknown[] = []
    for (const route of [channel, exactPath]) {
      try {
        const result = await route(...query)
        if (!result.ok) throw new Error(result.error.message)
        known = route
        return result
      } catch (error) {
        refusals.push(error)
      }
    }
    throw refusals[0]
  }

  return async <E extends keyof Queries>(endpoint: E, payload: Queries[E][0], signal?: AbortSignal) => {
    const result = await send(endpoint, payload, signal)
    if (!result.ok) throw new Error(result.error.message)
    const answer = result.value as Answer<Queries[E][1]>
    if ('error' in answer) throw new Error(answer.error.message)
    return answer.ok
  }
}
