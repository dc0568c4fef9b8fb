/** Reads a user's own DSH sessions as traces. The host decodes them, from a copy. */
import { cpSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { LINE, startHost } from '../../harness/index.js'
import { InputError } from './input-error.js'
import { isRecord } from './trace.js'

/**
 * @import { Entry, RecordedCall, Trace } from './trace.js'
 * @typedef {{ type: string, [field: string]: any }} Block
 * @typedef {{ role: string, source: { kind: string }, content: Block[] }} Message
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
    const headers = await host.run(storedHeaders).catch(error => {
      throw unreadable(folder, firstLine(error))
    })
    /** @type {Trace[]} */
    const traces = []
    for (const { id } of headers.toSorted((a, b) => b.createdAt - a.createdAt)) {
      if (traces.length === limit) break
      try {
        const entries = toEntries(await host.run(originalMessages, id))
        if (entries.some(entry => entry.kind === 'assistant')) traces.push({ name: id, entries })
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
const firstLine = error => String(error instanceof Error ? error.message : error).replace(/\n.*/s, '')

/** @param {string} folder @param {string} reason */
const unreadable = (folder, reason) =>
  new InputError(
    `${folder}: ${reason}. They were read with DSH ${LINE}. If another wrote them, set DSH_LINE to its line, or DSH_BIN to its executable`,
  )

/** Runs in the host. DSH 0.2 lists each header inside a row. @param {any} ctx @returns {Promise<{ id: string, createdAt: number }[]>} */
async function storedHeaders(ctx) {
  const rows = await ctx.sessionPersistence.list()
  return rows.map((/** @type {any} */ row) => row.header ?? row)
}

/**
 * Runs in the host. Leaves out what compaction put in the place of other messages.
 * @param {unknown} _ @param {import('../../harness/inside/kit.js').Kit} kit @param {string} id
 */
async function originalMessages(_, kit, id) {
  const { events } = await kit.log(id)
  return events.filter(event => event.surfaceOp === 'append').map(event => event.data.message ?? event.data)
}

/** @param {Block[]} blocks @param {string} [type] */
const textOf = (blocks, type = 'text') => blocks.flatMap(block => (block.type === type ? block.text : [])).join('\n')

/** DSH 0.2 stores a result as a message, and 0.1 as a block of one. @param {Message} message @returns {Record<string, any>[]} */
function resultsIn(message) {
  if (message.role === 'tool') return [message]
  return message.content.filter(block => block.type === 'tool-result')
}

/** @param {Message[]} messages */
function toEntries(messages) {
  const results = new Map(messages.flatMap(resultsIn).map(result => [result.toolCallId, result]))
  /** A call that was never answered is left out. @param {Block} block @returns {RecordedCall[]} */
  function answered(block) {
    const result = block.type === 'tool-call' && results.get(block.id)
    if (!result) return []
    return [
      {
        name: block.name,
        arguments: parseArguments(block.arguments),
        result: textOf(result.content),
        fails: Boolean(result.isError),
      },
    ]
  }
  return messages.flatMap(
    /** @returns {Entry[]} */
    ({ role, source, content }) => {
      if (role === 'assistant') {
        return [
          {
            kind: 'assistant',
            text: textOf(content),
            reasoning: textOf(content, 'reasoning'),
            calls: content.flatMap(answered),
          },
        ]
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
