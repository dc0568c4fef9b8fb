/**
 * Has a fresh host reopen logs, first without the plugin and then with it.
 * DSH accepts almost any append, and refuses the whole log only when it next opens it.
 */
import { cpSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'

/**
 * @import { Host } from './host.js'
 * @import { Kit } from './inside/kit.js'
 * @import { StoredLog } from './stored-logs.js'
 */

/** The plugin reads the whole log to answer this. */
const READING_COMMAND = '/ctx notes'

/**
 * Runs inside the host. Gives the reason why a session does not open, if there is one.
 * @param {any} ctx @param {Kit} kit @param {string} id @param {string | null} command
 */
async function refusalOf(ctx, kit, id, command) {
  let handle
  try {
    handle = await ctx.agents.resume({ resumeSessionId: id, agentOptions: kit.route() })
    if (!command) return null
    const { result } = await ctx.commands.execute(handle.agent, command, [], kit.signal)
    return result.kind === 'success' ? null : result.text
  } catch (error) {
    return String(error)
  } finally {
    await handle?.dispose()
  }
}

/** @param {Host} reader @param {StoredLog[]} logs @param {string | null} command */
async function refusals(reader, logs, command) {
  const found = []
  for (const { id } of logs) {
    const refusal = await reader.run(refusalOf, id, command)
    if (refusal) found.push(`${id} does not reopen ${command ? 'with' : 'without'} the plugin: ${refusal}`)
  }
  return found
}

/** @param {Host} reader */
async function loadPlugin(reader) {
  await reader.enablePlugin()
  const failure = reader.pluginLogs.find(({ level }) => level === 'error')
  if (failure) throw new Error(`The logs cannot be reopened with the plugin: ${failure.text}`)
  await reader.until(ctx => Boolean(ctx.tools.get('tiered_restore')))
}

/**
 * Throws, naming each log that is refused. It works on copies, since opening a log adds to it.
 * @param {Host} reader A host that has not been started, in a home of its own.
 * @param {import('./home.js').Home} home @param {StoredLog[]} logs Of that home.
 */
export async function reopen(reader, home, logs) {
  for (const { path } of logs) {
    const copy = join(reader.home.dsh, relative(home.dsh, path))
    cpSync(dirname(path), dirname(copy), { recursive: true })
  }
  await reader.start({ disabled: true })
  const without = await refusals(reader, logs, null)
  await loadPlugin(reader)
  const all = [...without, ...(await refusals(reader, logs, READING_COMMAND))]
  if (all.length > 0) throw new Error(all.join('\n'))
}
