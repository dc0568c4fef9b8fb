/** Passes requests to the server unchanged, and keeps what the server said of each. */
import { once } from 'node:events'
import { createServer, request as send } from 'node:http'
import { buffer } from 'node:stream/consumers'

/**
 * @import { IncomingMessage, ServerResponse } from 'node:http'
 *
 * @typedef {object} Exchange
 * @property {'turn' | 'summary'} kind
 * @property {import('../harness/wire.js').WireBody} body
 * @property {{ text: string, prompt: number, cached: number, output: number }} [answer] With the server's counts, once it is whole.
 * @property {{ type: string, message: string }} [refusal]
 */

const EVENT_DATA = /^data: (\{.*)$/gm

/** @param {string} stream Server-sent events. @returns {Exchange['answer']} */
function answerIn(stream) {
  const frames = [...stream.matchAll(EVENT_DATA)].map(match => JSON.parse(match[1]))
  const timings = frames.findLast(frame => frame.timings)?.timings
  if (!timings) return undefined
  const text = frames.map(frame => frame.choices?.[0]?.delta?.content ?? '').join('')
  // The host reads `usage`. These come from the server's other report, of the work that it did.
  return { text, prompt: timings.cache_n + timings.prompt_n, cached: timings.cache_n, output: timings.predicted_n }
}

export class RecordingProxy {
  url = ''
  /** In the order of arrival. @type {Exchange[]} */
  exchanges = []
  #target
  #server = createServer((incoming, response) => void this.#relay(incoming, response))

  /** @param {string} target The server's origin. */
  constructor(target) {
    this.#target = target
  }

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening')
    this.url = `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (this.#server.address()).port}`
  }

  close() {
    this.#server.close().closeAllConnections()
  }

  /** @param {IncomingMessage} incoming @param {ServerResponse} response */
  async #relay(incoming, response) {
    const sent = await buffer(incoming)
    const kind = 'x-deepseek-harness-compact' in incoming.headers ? 'summary' : 'turn'
    /** @type {Exchange} */
    const exchange = { kind, body: JSON.parse(sent.toString()) }
    this.exchanges.push(exchange)

    const { method, headers, url: path } = incoming
    const onward = send(this.#target, { method, headers, path, agent: false })
    onward.on('response', answer => passBack(answer, response, exchange))
    onward.on('error', () => response.destroy())
    response.on('close', () => onward.destroy())
    onward.end(sent)
  }
}

/** @param {IncomingMessage} answer @param {ServerResponse} response @param {Exchange} exchange */
function passBack(answer, response, exchange) {
  let text = ''
  answer.setEncoding('utf8')
  answer.on('data', chunk => (text += chunk))
  answer.on('error', () => response.destroy())
  answer.on('end', () => {
    if (answer.statusCode === 200) exchange.answer = answerIn(text)
    else exchange.refusal = JSON.parse(text).error
  })
  response.writeHead(Number(answer.statusCode), answer.headers)
  answer.pipe(response)
}
