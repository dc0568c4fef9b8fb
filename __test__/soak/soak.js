/** A whole soak run. The seed fixes the dice; how the sessions interleave is up to the machine. */
import { assertContinuesWithoutPlugin, startHost } from '../harness/index.js'
import { SyntheticText } from '../harness/synthetic-text.js'
import { auditArchive, auditLogs } from './audit.js'
import { AIMS, Life, drawSettings } from './life.js'
import { FAKE_TOOLS, IDLE_TIMEOUT_MS } from './model.js'
import { Record } from './record.js'

/** @import { Host } from '../harness/index.js' */

/** Up to 9,000 go to the system prompt and tools, so a cut is due every few steps. */
const WINDOW = 30_000
const SESSIONS_AT_ONCE = 4

/** @param {{ sessions: number, kills: number, seed: number, stock?: boolean, onKill?: (count: number) => void }} options */
export async function soak({ sessions: count, kills, seed, stock = false, onKill }) {
  const [dice, record] = [new SyntheticText(seed), new Record()]
  await using host = await startHost({
    plugin: !stock && 'tree',
    window: WINDOW,
    maxOutput: 2048,
    fakeTools: FAKE_TOOLS,
    adapter: { streamIdleTimeoutMs: IDLE_TIMEOUT_MS },
  })
  // Most of a boot is compiling JavaScript.
  host.options.env = { NODE_COMPILE_CACHE: host.home.tmp }
  host.model.recording = false

  /** @type {string[]} */
  const sessions = []
  while (sessions.length < count) sessions.push(await host.create())
  await promptAll(
    host,
    sessions.map(id => ({ id })),
    record,
  )

  for (let kill = 1; kill <= kills; kill++) {
    // Each session works through several lives in a row, so that it meets what the last kill left.
    const inUse = Array.from(
      { length: Math.min(count, SESSIONS_AT_ONCE) },
      (_, index) => sessions[(kill + index) % count],
    )
    await new Life(host, inUse, dice, record).live(AIMS[(kill - 1) % AIMS.length])
    onKill?.(kill)
    await host.start({ settings: stock || kill === kills ? {} : drawSettings(host, dice, record) })
  }

  /** DSH 0.2 lists each header inside a row. @type {{ id: string, parentSession?: string }[]} */
  const headers = await host.run(async ctx =>
    (await ctx.sessionPersistence.list()).map((/** @type {any} */ row) => row.header ?? row),
  )
  record.problems.push(
    ...sessions.filter(id => headers.every(header => header.id !== id)).map(id => `The log of ${id} is gone.`),
  )
  // A prompt that a kill left waiting reaches the model only with the session's next turn.
  await promptAll(host, headers, record)
  await auditLogs(host, headers, record)
  auditArchive(host, record)

  host.model.recording = true
  await assertContinuesWithoutPlugin(host, ...headers.map(({ id }) => id)).then(
    () => record.count('Logs', 'took another turn with the plugin removed', headers.length),
    error => record.problems.push(`With the plugin removed: ${error.message}`),
  )
  return record
}

/** @param {Host} host @param {{ id: string, parentSession?: string }[]} sessions @param {Record} record */
async function promptAll(host, sessions, record) {
  for (const { id, parentSession } of sessions) {
    const prompt = record.newPrompt()
    await (parentSession ? host.send(parentSession, id, prompt.text) : host.prompt(id, prompt.text)).then(
      () => (prompt.stored = true),
      error => record.problems.push(`${id} takes no message: ${error.message}`),
    )
  }
}
