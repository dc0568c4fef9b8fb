// Carries the browser's queries to the engine, on a route whose Origin and Host the host checks.

/** @typedef {import('../protocol/types.js').Answer<unknown>} Answer */
/** @typedef {(endpoint: string, payload: unknown, signal: AbortSignal) => Promise<Answer>} Ask */
/** @typedef {(endpoint: string, payload: unknown, signal: AbortSignal) => Promise<{ ok: true, value: Answer }>} Handler */
/** @typedef {{ path: string, methods: string[], requestBody: 'buffered', fetch(request: Request): Promise<Response> }} FetchRoute */
/**
 * @typedef {object} Scope
 * @property {{
 *   rpc: { handle(channel: string, handler: Handler, options: { authority: 'trusted-host' }): unknown },
 *   fetch?: { register?(route: FetchRoute): unknown },
 * }} connection
 * @property {(setUp: () => () => void) => unknown} effect
 * @property {{ warn(message: string): void }} logger
 */

const CHANNEL = '/context-keeper'

/**
 * Serves `ask` to the web UI until the plugin unloads. Does nothing in a profile without a web UI, and never throws.
 * @param {{ inject(services: string[], setUp: (scope: any) => void): unknown }} ctx
 * @param {Ask} ask
 */
export function serveViews(ctx, ask) {
  ctx.inject(['connection'], (/** @type {Scope} */ scope) => {
    try {
      register(scope, ask)
    } catch (error) {
      scope.logger.warn(`context-keeper: the web UI cannot reach the engine: ${String(error)}`)
    }
  })
}

/**
 * @param {Scope} scope
 * @param {Ask} ask
 */
function register(scope, ask) {
  // Removing a route leaves its held requests open, and a page would go on waiting for an engine that is gone.
  const unloaded = new AbortController()
  scope.effect(() => () => unloaded.abort())

  /** @type {Handler} */
  const handler = async (endpoint, payload, signal) => ({
    ok: true,
    value: await ask(endpoint, payload, AbortSignal.any([signal, unloaded.signal])),
  })

  const { connection } = scope
  if (typeof connection.fetch?.register === 'function') connection.fetch.register(exactRoute(handler))
  else connection.rpc.handle(CHANNEL, handler, { authority: 'trusted-host' })
}

/**
 * On 0.2 a plugin gets exact paths under /api, so the endpoint travels in the body.
 * The envelope is the host's own, which lets the page use the host's RPC caller on both lines.
 * @param {Handler} handler
 * @returns {FetchRoute}
 */
function exactRoute(handler) {
  return {
    path: `/api${CHANNEL}`,
    methods: ['POST'],
    requestBody: 'buffered',
    async fetch(request) {
      const call = /** @type {{ rpcId?: unknown, payload?: { endpoint?: unknown, payload?: unknown } } | null} */ (
        await request.json().catch(() => null)
      )
      if (typeof call?.payload?.endpoint !== 'string') return new Response('expected a query', { status: 400 })
      const result = await handler(call.payload.endpoint, call.payload.payload, request.signal)
      return Response.json({ type: 'server-response', rpcId: call.rpcId, result })
    },
  }
}
