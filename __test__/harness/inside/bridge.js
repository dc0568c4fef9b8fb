/** The harness's plugin in the host: runs the functions it is sent, taps the logger, and serves the fake tools. */
import { connect } from 'node:net'
import { format } from 'node:util'
import { runInThisContext } from 'node:vm'
import { rootOf } from '../../../js/host/access.js'
import { Channel } from '../channel.js'
import { createKit } from './kit.js'

export const name = 'harness-bridge'

const SERVICES = ['agents', 'commands', 'llm', 'sessionPersistence', 'sessions', 'subagents', 'tokenMeter', 'tools']
const DEBUG_LEVEL = 3

/** @param {any} root @param {{ harnessPort: number, fakeTools: string[], without: string[], timeoutMs: number }} config */
export function apply(root, { harnessPort, fakeTools, without, timeoutMs }) {
  /** @type {import('../channel.js').Methods} */
  const methods = {}
  const channel = new Channel(methods)
  const socket = connect(harnessPort, '127.0.0.1')
  channel.attach(socket)
  const orphaned = () => process.exit(1)
  root.effect(() => {
    socket.on('close', orphaned)
    return () => socket.off('close', orphaned).unref()
  })

  // Before any service is up, so that what a plugin logs while it loads is heard.
  const logger = /** @type {any} */ (rootOf(root).logger)
  logger.exporter({
    levels: { default: DEBUG_LEVEL },
    /** @param {{ name: string, type: string, args: unknown[] }} line */
    export: line => void channel.call('log', { name: line.name, level: line.type, text: format(...line.args) }),
  })

  root.inject(
    SERVICES.filter(service => !without.includes(service)),
    (/** @type {any} */ ctx) => {
      const kit = createKit(ctx, timeoutMs)
      methods.run = (source, ...args) => runInThisContext(`(${source})`)(ctx, kit, ...args)

      // In the agent's own scope a fake takes the place of a real tool of the same name, under any preset.
      ctx.on('agent/created', (/** @type {any} */ { agent }) => {
        for (const tool of fakeTools) agent.ctx.get('tools').register(fakeTool(tool, channel))
      })
      ctx
        .get('loader')
        .await()
        .then(
          () => channel.call('ready'),
          () => {},
        )
    },
  )
}

/** @param {string} tool @param {Channel} channel */
function fakeTool(tool, channel) {
  return {
    name: tool,
    description: `Runs ${tool}.`,
    parameters: { type: 'object', properties: {} },
    output: {
      schema: { type: 'string' },
      render: (/** @type {unknown} */ _, /** @type {string} */ text) => [{ type: 'text', text }],
    },
    /** @param {unknown} _ @param {{ callId: string }} execution */
    async execute(_, { callId }) {
      const call = await channel.call('takeCall', callId)
      if (!call) throw new Error(`The script gives no result for this call of ${tool}.`)
      if (call.fails) throw new Error(call.result)
      return call.result
    },
  }
}
