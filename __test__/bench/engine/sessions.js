/** Memory after 200 sessions were opened and closed. The host keeps some of its own, so stock DSH is the baseline. */
import { inside, startBenchHost } from './bench-host.js'
import { reads } from './long-session.js'

const SESSIONS = 200
/** Resident memory keeps growing for about this many, with or without the plugin. */
const WARM_UP = 400

const [READ] = reads(1, 4000)
const HISTORY_MB = (SESSIONS * READ.calls[0].result.length) / 1e6
/** Resident memory wanders by some megabytes, and a leak would keep all the history. */
const TOLERANCE_MB = Math.round(HISTORY_MB / 5)

/** @param {'tree' | false} plugin */
async function growth(plugin) {
  await using host = await startBenchHost({ plugin, fakeTools: ['read'] })
  host.model.respond = request => (request.body.messages.some(message => message.role === 'tool') ? undefined : READ)
  await inside(host, 'churnSessions', WARM_UP)
  const before = await inside(host, 'memory')
  await inside(host, 'churnSessions', SESSIONS)
  const after = await inside(host, 'memory')
  return { heap: (after.heap - before.heap) / 1e6, native: (after.native - before.native) / 1e6 }
}

/** @returns {Promise<import('./figure.js').Figure[]>} */
export async function sessions() {
  const [stock, ours] = [await growth(false), await growth('tree')]
  return [
    { label: `history in ${SESSIONS} closed sessions`, value: HISTORY_MB, unit: 'MB' },
    { label: 'JavaScript heap kept, over stock', value: ours.heap - stock.heap, unit: 'MB', limit: TOLERANCE_MB },
    { label: 'native memory kept, over stock', value: ours.native - stock.native, unit: 'MB', limit: TOLERANCE_MB },
  ]
}
