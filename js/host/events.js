// The host's log events, of format 0 or 4, as the engine's entries.

import { count, mediaIn, neutralMessage, neutralUsage, resultOf, textOf } from './messages.js'

/** @import { Block, Chunk, Event, Message, SessionHeader } from './dsh.js' */
/** @import { Entry, Fact, Header } from '../protocol/log.js' */

/**
 * @param {SessionHeader} header
 * @param {number | undefined} inherited Format 4 keeps this count beside the header.
 * @returns {Header}
 */
export function neutralHeader({ version, createdAt, cwd, parentSession, origin, seedLength }, inherited) {
  const format = Number.isInteger(version) ? version : -1
  return { format, createdAt: count(createdAt), cwd, parent: parentSession, subagent: origin === 'subagent', inherited: count(inherited ?? seedLength) }
}

/**
 * Most events give no entry.
 * @param {Event} event
 * @param {SessionHeader} header
 * @returns {Entry[]}
 */
export function entriesOf(event, header) {
  const op = event.surfaceOp
  /** @type {[number, number] | undefined} */
  const replaces = typeof op === 'object' ? [count(op.startSeq ?? op.start), count(op.endSeq ?? op.end)] : undefined
  return factsOf(event, header).map(fact => Object.assign(fact, { seq: event.seq, time: count(event.time), replaces }))
}

/**
 * @param {Event} event
 * @param {SessionHeader} header
 * @returns {Fact[]}
 */
function factsOf({ type, data, surfaceOp }, header) {
  switch (type) {
    case 'assistant/chunk':
      return chunkFacts(data.chunk)
    case 'assistant/message':
      return [...(data.stream ?? []).flatMap((/** @type {{ chunk?: Chunk }} */ record) => chunkFacts(record.chunk)), reply(data)]
    case 'user/message':
      return [{ kind: 'message', ...neutralMessage(data, header) }]
    case 'tool/result': {
      const { toolCallId, content, isError } = resultOf(data.message)
      const [text, media] = [textOf(content), mediaIn(content)]
      return [{ kind: 'result', callId: String(toolCallId), text, error: isError === true, media, exact: media === 0 && text.isWellFormed() }]
    }
    case 'tool/code-dispatch':
    case 'tool/ptc-dispatch': {
      const call = { id: String(data.subCallId), name: String(data.name), arguments: JSON.stringify(data.arguments ?? {}) }
      return [{ kind: 'nested', call, text: textOf(data.content), error: data.isError === true }]
    }
    case 'request/header': {
      const { config, system, tools } = data.header
      return [{
        kind: 'request',
        route: { provider: config.provider, model: config.model },
        maxTokens: count(config.maxTokens) || undefined,
        reasoningEffort: config.reasoningEffort,
        systemBytes: Buffer.byteLength(system ?? ''),
        schemaBytes: tools ? Buffer.byteLength(JSON.stringify(tools)) : 0,
      }]
    }
    case 'request/context':
      return [{ kind: 'window', tokens: count(data.contextWindow) }]
    case 'turn/end':
      return [{ kind: 'turnEnd', reason: String(data.reason?.kind) }]
    case 'agent/inbox/spliced': {
      const inserted = data.inserted.map((/** @type {Message} */ message) => neutralMessage(message, header))
      return [{ kind: 'inbox', queue: data.target, start: count(data.start), removed: count(data.removedCount), inserted, cancelled: 'outcome' in data }]
    }
    case 'todo/write':
      return [{ kind: 'todos', todos: data.todos }]
    case 'command/run':
      return [{ kind: 'commandRun', id: data.commandId, name: data.name, args: data.args ?? '' }]
    case 'command/done':
      return [{ kind: 'commandDone', id: data.commandId, success: data.kind === 'success', text: data.text ?? '' }]
    case 'subagent/descriptor':
      return [{ kind: 'descriptor', continuable: data.mode === 'continuable' }]
    case 'plan/mode':
      return [{ kind: 'planMode', active: data.active === true }]
    case 'sandbox/mode':
    case 'approval/policy':
      return [{ kind: 'permission' }]
    case 'session/title':
      return [{ kind: 'title', text: String(data.title) }]
    case 'session/end-seed':
      return [{ kind: 'reopened' }]
    default:
      // System and developer messages, and whatever else a host may put in the window.
      return surfaceOp ? [{ kind: 'system', text: textOf(data.message?.content) }] : []
  }
}

/**
 * @param {Chunk | undefined} chunk
 * @returns {Fact[]}
 */
function chunkFacts(chunk) {
  if (chunk?.type === 'finish') return [{ kind: 'finish', reason: String(chunk.reason?.kind) }]
  return chunk?.type === 'block-start' && chunk.blockType === 'tool-call' ? [{ kind: 'callBegun' }] : []
}

/**
 * @param {{ message: Message, usage?: import('./dsh.js').TokenUsage }} data
 * @returns {Fact}
 */
function reply({ message: { content }, usage }) {
  const call = (/** @type {Block} */ block) => ({ id: String(block.id), name: block.name ?? '', arguments: block.arguments ?? '' })
  const calls = content.filter(block => block.type === 'tool-call').map(call)
  return { kind: 'reply', text: textOf(content), reasoning: textOf(content, 'reasoning'), calls, usage: usage && neutralUsage(usage) }
}
