/** What the model could still see, judged from the requests alone. */
import { messageText } from '../../harness/wire.js'

/**
 * @import { WireMessage } from '../../harness/wire.js'
 * @import { Call, Turn } from './turns.js'
 */

/** A shorter line could be in the prompt by chance. */
const SHORTEST_EVIDENCE = 20
/** A longer message is pasted material more than it is a request. */
const LONGEST_ASK = 2000
/** A larger result may fairly be shown by its two ends. */
const LARGE_RESULT_BYTES = 8000
const END_CHARS = 40

/** @param {Record<string, unknown>} input */
export const argumentText = input =>
  Object.values(input)
    .map(value => (typeof value === 'string' ? value : JSON.stringify(value)))
    .join('\n')

/** A message's text, with the arguments of its calls. @param {WireMessage} message */
export function legible(message) {
  const inputs = (message.tool_calls ?? []).map(call => argumentText(JSON.parse(call.function.arguments)))
  return [messageText(message), ...inputs].join('\n')
}

/** Whether a new result was shown: all its lines, or both ends if it is large. @param {Call} call @param {WireMessage[]} prompt */
export function isShown(call, prompt) {
  const message = prompt.findLast(candidate => candidate.tool_call_id === call.id)
  if (!message) return false
  const shown = messageText(message)
  // Terminal redraws and colours are no loss when they are tidied away.
  const lines = call.result
    .split(/\r?\n/)
    .flatMap(line => (line.includes('\r') || line.includes('\u001b') ? [] : line.trim() || []))
  const large = Buffer.byteLength(call.result) > LARGE_RESULT_BYTES
  const needed = large ? [lines.at(0)?.slice(0, END_CHARS), lines.at(-1)?.slice(-END_CHARS)] : lines
  return needed.every(text => shown.includes(text ?? ''))
}

/** Tells whether an edit's target, once seen, is still in the prompt. */
export class EditJudge {
  /** @type {string[]} */
  #seen = []

  /** @param {Call} call */
  remember(call) {
    this.#seen.push(argumentText(call.arguments), call.result)
  }

  /** @param {Call} call @param {WireMessage[]} prompt @returns {'sighted' | 'blind' | undefined} Nothing when there is no telling. */
  judge(call, prompt) {
    const target = call.arguments.old_string
    if (call.name !== 'edit' || typeof target !== 'string') return undefined
    const [longest = ''] = target
      .split('\n')
      .map(line => line.trim())
      .toSorted((a, b) => b.length - a.length)
    if (longest.length < SHORTEST_EVIDENCE || !this.#seen.some(text => text.includes(longest))) return undefined
    return prompt.findLast(message => legible(message).includes(longest)) ? 'sighted' : 'blind'
  }
}

/** How many of the user's messages and of the changed paths stand in the last prompt. @param {Turn[]} turns @param {WireMessage[]} prompt */
export function countKept(turns, prompt) {
  const text = prompt.map(legible).join('\n')
  const asks = new Set(
    turns.map(turn => turn.prompt.trim()).filter(ask => ask.length >= SHORTEST_EVIDENCE && ask.length <= LONGEST_ASK),
  )
  const changes = turns
    .flatMap(turn => turn.steps.flatMap(step => step.calls))
    .filter(call => /^(write|edit)$/.test(call.name) && !call.fails)
  const files = new Set(changes.flatMap(call => call.arguments.file_path ?? []))
  /** @param {Set<string>} wanted */
  const present = wanted => [...wanted].filter(item => text.includes(item)).length
  return { asks: asks.size, asksKept: present(asks), files: files.size, filesKept: present(files) }
}
