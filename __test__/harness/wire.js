/** Chat requests as they arrive on the wire, and what an ideal provider would count for them. */
import { hash } from 'node:crypto'

/**
 * @typedef {object} WireMessage
 * @property {string} role
 * @property {string | { text?: string }[] | null} [content]
 * @property {string} [reasoning_content]
 * @property {{ id: string, function: { name: string, arguments: string } }[]} [tool_calls]
 * @property {string} [tool_call_id]
 *
 * @typedef {object} WireBody
 * @property {string} model
 * @property {WireMessage[]} messages
 * @property {{ function: { name: string } }[]} [tools]
 * @property {number} [max_tokens]
 *
 * @typedef {{ hit: number, miss: number, output: number }} Usage Tokens read from the cache, read afresh, and written.
 */

/** Typical of DeepSeek's tokenizer on source code and tool output. */
export const BYTES_PER_TOKEN = 3.6

/** @param {string} text */
export const countTokens = text => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN)

/** A message's visible text. @param {WireMessage} message */
export function messageText({ content }) {
  return Array.isArray(content) ? content.map(part => part.text ?? '').join('') : (content ?? '')
}

/** A cache that never forgets, and matches whole messages from the start of a prompt. */
export class PrefixCache {
  /** @type {Set<string>} */
  #prefixes = new Set()

  /**
   * Splits a prompt's tokens into hits and misses. `store` caches it, which a refused request does not.
   * @param {WireBody} body
   */
  look(body) {
    const pieces = body.messages.map(message =>
      [message.role, messageText(message), message.reasoning_content ?? '']
        .concat(message.tool_calls?.map(call => call.function.arguments) ?? [])
        .join('\n'),
    )
    /** @type {string[]} */
    const fresh = []
    let [prefix, hit, miss] = [body.model, 0, 0]
    for (const piece of [JSON.stringify(body.tools ?? []), ...pieces]) {
      prefix = hash('sha1', prefix + piece)
      if (this.#prefixes.has(prefix)) {
        hit += countTokens(piece)
      } else {
        miss += countTokens(piece)
        fresh.push(prefix)
      }
    }
    return { hit, miss, store: () => fresh.forEach(key => this.#prefixes.add(key)) }
  }
}
