// Messages in both directions: who wrote one of the host's, and how ours are signed.

import { randomUUID } from 'node:crypto'

/** @import { Block, Message, SessionHeader, TokenUsage } from './dsh.js' */
/** @import { Author, Message as Neutral, Usage } from '../protocol/types.js' */
/** @import { Notice } from '../protocol/types.js' */

const PLUGIN = 'context-keeper'

/**
 * By source kind, with format 0's `{ kind: 'plugin', plugin }` spelled as format 4 spells it.
 * @type {Record<string, Author>}
 */
const AUTHORS = {
  'agent-instructions': 'instructions',
  'compact-checkpoint': 'checkpoint',
  coordinator: 'parent',
  goal: 'goal',
  'plugin:@deepseek-ai/dsh-system-prompt': 'runtime',
  'plugin:compact': 'checkpoint',
  [`plugin:${PLUGIN}`]: 'keeper',
  'runtime-context': 'runtime',
  'skill-catalog': 'skills',
  'subagent-settled': 'settled',
  user: 'user',
}

/**
 * @param {Message} message
 * @param {SessionHeader} header
 * @returns {Author}
 */
export function authorOf({ source }, header) {
  // On format 4 any agent of the tree may send this kind, and only the parent's words set the task.
  if (source?.kind === 'agent-message') {
    return header.origin === 'subagent' && (source.senderSessionId ?? header.parentSession) === header.parentSession ? 'parent' : 'other'
  }
  const kind = source?.kind === 'plugin' ? `plugin:${source.plugin}` : source?.kind
  return Object.hasOwn(AUTHORS, kind) ? AUTHORS[kind] : 'other'
}

/**
 * @param {Message} message
 * @param {SessionHeader} header
 * @returns {Neutral}
 */
export function neutralMessage(message, header) {
  const { id, content, source } = message
  return { id: asText(id), author: authorOf(message, header), text: textOf(content), media: mediaIn(content), sender: asText(source?.senderSessionId) || undefined }
}

/**
 * Blocks are joined with nothing between them, as they are on the wire.
 * @param {readonly Block[] | undefined} blocks
 */
export function textOf(blocks, type = 'text') {
  return (blocks ?? []).map(block => (block.type === type ? block.text : '')).join('')
}

/** @param {readonly Block[] | undefined} blocks */
export function mediaIn(blocks) {
  return (blocks ?? []).filter(block => block.type !== 'text' && block.type !== 'reasoning').length
}

/**
 * The part of a tool message that holds its content: a wrapper block on format 0, and the message itself on format 4.
 * @param {Message} message
 * @returns {Pick<Block, 'toolCallId' | 'content' | 'isError'>}
 */
export function resultOf(message) {
  return message.role === 'tool' ? message : (message.content[0] ?? {})
}

/** @param {string} text */
export function textBlocks(text) {
  return [{ type: 'text', text }]
}

/**
 * Format 4 accepts `kind: 'plugin'` when it is written, and refuses the whole log when it is read.
 * @param {SessionHeader} header
 * @returns {Message['source']}
 */
export function pluginSource(header) {
  return header.version === 0 ? { kind: 'plugin', plugin: PLUGIN } : { kind: `plugin:${PLUGIN}` }
}

/**
 * @param {Notice} notice
 * @param {SessionHeader} header
 * @returns {Message}
 */
export function noticeMessage({ text, summary }, header) {
  return { id: randomUUID(), role: 'user', content: textBlocks(text), source: { ...pluginSource(header), form: 'notice', summary } }
}

/**
 * A text field as the engine takes it. Anything else is empty.
 * @param {unknown} value
 */
export function asText(value) {
  return typeof value === 'string' ? value : ''
}

/**
 * A count as the engine takes it: a whole number from 0 up.
 * @param {unknown} value
 */
export function count(value) {
  return Number.isFinite(value) ? Math.max(0, Math.round(Number(value))) : 0
}

/**
 * @param {TokenUsage} usage
 * @returns {Usage}
 */
export function neutralUsage({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }) {
  return { input: count(inputTokens) + count(cacheWriteTokens), cached: count(cacheReadTokens), output: count(outputTokens) }
}
