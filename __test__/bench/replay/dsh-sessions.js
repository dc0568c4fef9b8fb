/** Reads a user's own DSH sessions as traces. The host decodes them, from a copy. */
import { cpSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { startHost } from '../../harness/index.js'
import { InputError } from './input-error.js'
import { isRecord } from './trace.js'

/**
 * @import { Entry, RecordedCall, Trace } from './trace.js'
 * @typedef {{ type: string, [field: string]: any }} Block
 */

/** Messages from a person or a parent agent. The host and its plugins write the others again during a replay. */
const AUTHORS = ['user', 'coordinator', 'agent-message']

/**
 * The newest sessions in which the model replied.
 * @param {string} dshHome Only its `sessions` folder is read, and nothing in it is changed.
 * @param {number} limit
 * @param {(message: string) => void} warn
 */
export async function readSessions(dshHome, limit, warn) {
  const folder = join(dshHome, 'sessions')
  if (!existsSync(folder)) throw new InputError(`${folder}: no such folder; name your DSH home with --dsh-home`)
  const host = await startHost({ plugin: false, checks: false })
  try {
    cpSync(folder, join(host.home.dsh, 'sessions'), { recursive: true, dereference: true })
    /** @type {{ id: string, createdAt: number }[]} */
    const headers = await host.run((ctx) => ctx.sessionPersistence.list()).catch((error) => {
      throw unreadable(folder, firstLine(error))
    })
    /** @type {Trace[]} */
    const traces = []
    for (const { id } of headers.toSorted((a, b) => b.createdAt - a.createdAt)) {
      if (traces.length === limit) break
      try {
        const entries = toEntries(await host.run(originalMessages, id))
        if (entries.some((entry) => entry.kind === 'assistant')) traces.push({ name: id, entries })
      } catch (error) {
        warn(`skipped ${id}: ${firstLine(error)}`)
      }
    }
    if (traces.length === 0) throw unreadable(folder, 'no readable session with a reply in it')
    return traces
  } finally {
    await host.close()
  }
}

/** @param {unknown} error */
const firstLine = (error) => String(error instanceof Error ? error.message : error).replace(/\n.*/s, '')

/** @param {string} folder @param {string} reason */
const unreadable = (folder, reason) =>
  new InputError(`${folder}: ${reason}. If a newer DSH wrote these logs, set DSH_BIN to its lib/bin.js`)

/** Runs in the host. Leaves out what compaction put in the place of other messages. @param {any} ctx @param {unknown} _ @param {string} id */
async function originalMessages(ctx, _, id) {
  /** @type {{ events: import('../../harness/host.js').SessionEvent[] }} */
  const { events } = await ctx.sessionPersistence.inspect(id)
  return events.filter((event) => event.surfaceOp === 'append').map((event) => event.data.message ?? event.data)
}

/** @param {Block[]} blocks @param {string} [type] */
const textOf = (blocks, type = 'text') => blocks.flatMap((block) => (block.type === type ? block.text : [])).join('\n')

/** @param {{ role: string, source: { kind: string }, content: Block[] }[]} messages */
function toEntries(messages) {
  const results = new Map(
    messages.flatMap((message) => message.content.filter((block) => block.type === 'tool-result')).map((block) => [block.toolCallId, block]),
  )
  /** A call that was never answered is left out. @param {Block} block @returns {RecordedCall[]} */
  function answered(block) {
    const result = block.type === 'tool-call' && results.get(block.id)
    if (!result) return []
    return [{ name: block.name, arguments: parseArguments(block.arguments), result: textOf(result.content), fails: Boolean(result.isError) }]
  }
  return messages.flatMap(
    /** @returns {Entry[]} */
    ({ role, source, content }) => {
      if (role === 'assistant') {
        return [{ kind: 'assistant', text: textOf(content), reasoning: textOf(content, 'reasoning'), calls: content.flatMap(answered) }]
      }
      return AUTHORS.includes(source.kind) ? [{ kind: 'user', text: textOf(content).trim() || '[image]' }] : []
    },
  )
}

/** A model can write arguments that are no JSON object. They still took up room. @param {string} raw */
function parseArguments(raw) {
  try {
    const value = JSON.parse(raw)
    return isRecord(value) ? value : { raw }
  } catch {
    return { raw }
  }
}
