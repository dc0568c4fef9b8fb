/** A scripted model that speaks DeepSeek's streaming chat API, and its Messages API, on loopback. */
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout as delay } from 'node:timers/promises'
import { asChat, messagesStream } from './messages-api.js'
import { PrefixCache, countTokens, messageText } from './wire.js'

/**
 * @import { IncomingMessage, ServerResponse } from 'node:http'
 * @import { Usage, WireBody } from './wire.js'
 */

/**
 * @typedef {object} Call
 * @property {string} name
 * @property {object} [arguments]
 * @property {string} [id]
 * @property {string} [result] What a fake tool of this name returns.
 * @property {boolean} [fails] Makes the fake tool throw `result` instead.
 *
 * @typedef {object} Reply
 * @property {string} [text]
 * @property {string} [reasoning]
 * @property {Call[]} [calls]
 * @property {string} [finish] A finish reason; `length` is the host's max-tokens.
 * @property {Partial<Usage>} [usage] Replaces the counted figures.
 * @property {number} [delayMs]
 * @property {{ status: number, message: string, retryAfter?: number }} [error] An HTTP error instead of an answer.
 *   `retryAfter` is the header of that name, in seconds.
 *
 * @typedef {object} Request
 * @property {string} sessionId
 * @property {'turn' | 'summary'} kind
 * @property {WireBody} body
 * @property {string} text Every message's visible text.
 * @property {string | undefined} effort The reasoning effort, which each API spells its own way.
 * @property {number} images How many the prompt holds.
 * @property {Usage} usage `output` is known once the reply is.
 * @property {boolean} overflowed Refused for being over the window.
 * @property {number} receivedAt On the `performance.now()` clock.
 * @property {Promise<'answered' | 'aborted'>} ended
 *
 * @typedef {string | Reply} Answer A string is a reply of that text.
 * @typedef {(request: Request) => Answer | undefined | Promise<Answer | undefined>} Responder
 * @typedef {Answer | Responder} Step
 */

const IMAGE_BLOCK = /"type":"image(_url)?"/g

export const DEFAULT_REPLY = 'Done.'
export const DEFAULT_SUMMARY = 'Scripted summary: the work so far went as planned, and nothing is left open.'

/**
 * A step that keeps its request waiting. `requested` resolves when the request is in; `release` answers it.
 * @param {Answer} [answer] Without one, the default reply or summary.
 */
export function hold(answer) {
  /** @type {PromiseWithResolvers<Request>} */
  const arrival = Promise.withResolvers()
  /** @type {PromiseWithResolvers<Answer | undefined>} */
  const gate = Promise.withResolvers()
  /** @type {Responder} */
  const step = request => {
    arrival.resolve(request)
    return gate.promise
  }
  return Object.assign(step, { requested: arrival.promise, release: (instead = answer) => gate.resolve(instead) })
}

export class ScriptedModel {
  url = ''
  /** A prompt that, with its output allowance, is larger than this is refused. */
  window = Infinity
  /** @type {Request[]} */
  requests = []
  /** False keeps `requests` empty, for long runs. */
  recording = true
  /** Answers when nothing is queued. @type {Responder} */
  respond = () => undefined
  /** Sees every request on arrival, refused ones too. @type {(request: Request) => void} */
  onRequest = () => {}

  /** @type {Map<string, Step[]>} */
  #queues = new Map()
  /** @type {Map<string, Call>} */
  #calls = new Map()
  /** @type {Promise<unknown>} */
  #naming = Promise.resolve()
  /** @type {Set<() => void>} */
  #waiting = new Set()
  #cache = new PrefixCache()
  // A script that throws is a broken test, so the rejection is left to fail the process.
  #server = createServer((incoming, response) => void this.#serve(incoming, response))

  static async start() {
    const model = new ScriptedModel()
    await once(model.#server.listen(0, '127.0.0.1').unref(), 'listening')
    model.url = `http://127.0.0.1:${/** @type {import('node:net').AddressInfo} */ (model.#server.address()).port}`
    return model
  }

  /** Queues replies to a session's ordinary requests. @param {string} sessionId @param {...Step} steps */
  queue(sessionId, ...steps) {
    this.#queueOf('turn', sessionId).push(...steps)
  }

  /** Queues replies to a session's summary requests. @param {string} sessionId @param {...Step} steps */
  queueSummary(sessionId, ...steps) {
    this.#queueOf('summary', sessionId).push(...steps)
  }

  /**
   * Queues replies for a session that is being created. Requests wait until its id is known.
   * @param {Promise<string>} sessionId @param {...Step} steps
   */
  queueOnceNamed(sessionId, ...steps) {
    this.#naming = Promise.allSettled([this.#naming, sessionId.then(id => this.queue(id, ...steps))]).then(() => {})
  }

  /** @param {string} sessionId @param {Request['kind']} [kind] */
  requestsOf(sessionId, kind) {
    return this.requests.filter(request => request.sessionId === sessionId && (!kind || request.kind === kind))
  }

  /** The text of a session's latest ordinary request. @param {string} sessionId */
  lastPrompt(sessionId) {
    const request = this.requestsOf(sessionId, 'turn').at(-1)
    if (!request) throw new Error(`session ${sessionId} has made no request`)
    return request.text
  }

  /** Hands a scripted call to the fake tool that runs it. @param {string} id */
  takeCall(id) {
    const call = this.#calls.get(id)
    this.#calls.delete(id)
    return call
  }

  /** Drops the script and gives each waiting request its default answer, so that a failed test does not stall those after it. */
  reset() {
    this.#queues.clear()
    this.respond = () => undefined
    this.onRequest = () => {}
    for (const giveUp of this.#waiting) giveUp()
  }

  close() {
    this.#server.close().closeAllConnections()
  }

  /** @param {Request['kind']} kind @param {string} sessionId */
  #queueOf(kind, sessionId) {
    const key = `${kind} ${sessionId}`
    const queue = this.#queues.get(key) ?? []
    this.#queues.set(key, queue)
    return queue
  }

  /** @param {IncomingMessage} incoming @param {ServerResponse} response */
  async #serve(incoming, response) {
    const receivedAt = performance.now()
    const sent = /** @type {any} */ (await json(incoming).catch(() => undefined))
    const api = /\/(chat\/completions|messages)(\?|$)/.exec(incoming.url ?? '')?.[1]
    if (!sent || !api) return refuse(response, 404, 'Not a chat request.')
    /** @type {WireBody} */
    const body = api === 'messages' ? asChat(sent) : sent

    const { hit, miss, store } = this.#cache.look(body)
    const wanted = hit + miss + (body.max_tokens ?? 0)
    /** @type {Request} */
    const request = {
      sessionId: String(incoming.headers['x-deepseek-harness-session-id']),
      kind: 'x-deepseek-harness-compact' in incoming.headers ? 'summary' : 'turn',
      body,
      get text() {
        return body.messages.map(messageText).join('\n')
      },
      effort: sent.reasoning_effort ?? sent.output_config?.effort,
      get images() {
        return JSON.stringify(sent.messages).match(IMAGE_BLOCK)?.length ?? 0
      },
      usage: { hit, miss, output: 0 },
      overflowed: wanted > this.window,
      receivedAt,
      ended: new Promise(resolve =>
        response.on('close', () => resolve(response.writableEnded ? 'answered' : 'aborted')),
      ),
    }
    if (this.recording) this.requests.push(request)
    this.onRequest(request)
    if (request.overflowed) {
      return refuse(
        response,
        400,
        `This model's maximum context length is ${this.window} tokens. You requested ${wanted}.`,
      )
    }
    store()

    const reply = await this.#replyTo(request)
    const calls = (reply.calls ?? []).map(call => ({ ...call, id: call.id ?? `call_${randomUUID().slice(0, 13)}` }))
    for (const call of calls) if (call.result !== undefined) this.#calls.set(call.id, call)
    const written = [
      reply.reasoning,
      reply.text,
      ...calls.map(call => call.name + JSON.stringify(call.arguments ?? {})),
    ]
    Object.assign(request.usage, { output: countTokens(written.join('')) }, reply.usage)
    if (reply.delayMs) await delay(reply.delayMs)
    if (reply.error) return refuse(response, reply.error.status, reply.error.message, reply.error.retryAfter)
    const finish = reply.finish ?? (calls.length > 0 ? 'tool_calls' : 'stop')
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    response.end((api === 'messages' ? messagesStream : chatStream)({ ...reply, calls, finish }, request.usage))
  }

  /** @param {ReturnType<Responder>} answer */
  #unlessReset(answer) {
    /** @type {PromiseWithResolvers<undefined>} */
    const reset = Promise.withResolvers()
    const giveUp = () => reset.resolve(undefined)
    this.#waiting.add(giveUp)
    return Promise.race([answer, reset.promise]).finally(() => this.#waiting.delete(giveUp))
  }

  /** @param {Request} request @returns {Promise<Reply>} */
  async #replyTo(request) {
    await this.#naming
    const step = this.#queueOf(request.kind, request.sessionId).shift() ?? this.respond
    const scripted = typeof step === 'function' ? await this.#unlessReset(step(request)) : step
    const answer = scripted ?? (request.kind === 'summary' ? DEFAULT_SUMMARY : DEFAULT_REPLY)
    return typeof answer === 'string' ? { text: answer } : answer
  }
}

/** @param {ServerResponse} response @param {number} status @param {string} message @param {number} [retryAfter] */
function refuse(response, status, message, retryAfter) {
  if (retryAfter) response.setHeader('retry-after', retryAfter)
  response.writeHead(status, { 'content-type': 'application/json' })
  response.end(JSON.stringify({ error: { message } }))
}

/** A reply as server-sent events. @param {Reply & { calls: Call[], finish: string }} reply @param {Usage} usage */
function chatStream({ text, reasoning, calls, finish }, { hit, miss, output }) {
  const deltas = [
    ...(reasoning ? [{ reasoning_content: reasoning }] : []),
    ...(text ? [{ content: text }] : []),
    ...calls.map(({ id, name, arguments: input = {} }, index) => ({
      tool_calls: [{ index, id, type: 'function', function: { name, arguments: JSON.stringify(input) } }],
    })),
  ]
  const closing = {
    choices: [{ index: 0, delta: {}, finish_reason: finish }],
    usage: {
      prompt_tokens: hit + miss,
      prompt_cache_hit_tokens: hit,
      prompt_cache_miss_tokens: miss,
      completion_tokens: output,
    },
  }
  const frames = [...deltas.map(delta => ({ choices: [{ index: 0, delta }] })), closing].map(frame =>
    JSON.stringify(frame),
  )
  return [...frames, '[DONE]'].map(frame => `data: ${frame}\n\n`).join('')
}
