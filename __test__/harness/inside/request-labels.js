/**
 * Gives a request on a pi-ai route the two headers that DeepSeek's adapter sends.
 * Without them a server cannot tell whose request it is, or whether it asks for a summary.
 */
import { AsyncLocalStorage } from 'node:async_hooks'

export const name = 'harness-request-labels'

/** @type {AsyncLocalStorage<Record<string, string>>} */
const labelsInForce = new AsyncLocalStorage()

/** @param {any} ctx */
export function apply(ctx) {
  ctx.effect(() => {
    const plainFetch = globalThis.fetch
    globalThis.fetch = (input, init) => plainFetch(input, withLabels(init))
    return () => void (globalThis.fetch = plainFetch)
  })
  ctx.on('llm/stream', labelled, { global: true })
}

/** @param {RequestInit} [init] */
function withLabels(init) {
  const labels = labelsInForce.getStore()
  if (!labels) return init
  const headers = new Headers(init?.headers)
  for (const [header, value] of Object.entries(labels)) headers.set(header, value)
  return { ...init, headers }
}

/**
 * The adapter sends its request when its stream is first read, so each read runs under the labels.
 * @param {{ sessionId?: string, purpose?: string }} request
 * @param {() => AsyncIterable<unknown>} next
 */
async function* labelled({ sessionId, purpose }, next) {
  /** @type {Record<string, string>} */
  const labels = {}
  if (sessionId) labels['x-deepseek-harness-session-id'] = sessionId
  if (purpose === 'compaction') labels['x-deepseek-harness-compact'] = '1'
  const chunks = next()[Symbol.asyncIterator]()
  try {
    for (;;) {
      const { done, value } = await labelsInForce.run(labels, () => chunks.next())
      if (done) return
      yield value
    }
  } finally {
    await chunks.return?.()
  }
}
