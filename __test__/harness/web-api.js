/** The web profile's HTTP API, on either line. */
import { randomUUID } from 'node:crypto'
import { ROW } from './locations.js'

/**
 * The calls that 0.2 takes in another shape than `area/method` with a `request`.
 * @type {Record<string, (request: object) => [method: string, args: object]>}
 */
const RESHAPED = {
  'session.list': request => ['session/list', { _request: request }],
  'session.prompt': request => ['session/prompt', { request: { requestId: randomUUID(), ...request } }],
  'subagent.prompt': request => [
    'subagents/prompt',
    { request: { requestId: randomUUID(), delivery: 'queue', ...request } },
  ],
  'subagent.interrupt': request => ['subagents/interruptByParent', request],
}

/**
 * DSH 0.1's `area.method` with its request, as 0.2 takes it. A name with a slash is the same on both lines.
 * @param {string} method @param {object} request
 * @returns {[method: string, payload: object]}
 */
function newerCall(method, request) {
  if (method.includes('/')) return [method, request]
  const [name, args] = RESHAPED[method]?.(request) ?? [method.replace('.', '/'), { request }]
  return [name, { args }]
}

/** A busy host can drop an idle connection just as it is used again, so none is kept. */
const ONE_USE = { connection: 'close' }

export class WebApi {
  #line

  /** @param {import('./lines.js').Line} line @param {string} loginUrl @param {string} cookie */
  constructor(line, loginUrl, cookie) {
    this.#line = line
    this.loginUrl = loginUrl
    this.url = new URL(loginUrl).origin
    this.cookie = cookie
  }

  /**
   * DSH 0.2 prints an address with a token, and answers it with the cookie that every other request needs.
   * @param {import('./lines.js').Line} line @param {string} loginUrl
   */
  static async logIn(line, loginUrl) {
    const response = await fetch(loginUrl, { redirect: 'manual', headers: ONE_USE })
    await response.arrayBuffer()
    const cookies = response.headers.getSetCookie().map(header => header.split(';')[0])
    return new WebApi(line, loginUrl, cookies.join('; '))
  }

  /** @param {string} method @param {object} request */
  call(method, request) {
    const [name, payload] = this.#line === '0.1' ? [method, request] : newerCall(method, request)
    return this.#post('api', name, payload)
  }

  /** @param {string} agentId @param {string} line */
  command(agentId, line) {
    const attachments = this.#line === '0.1' ? { images: [] } : { submittedAttachments: [] }
    return this.call('commands/execute', { args: { agentId, line, ...attachments } })
  }

  /** Asks the plugin's own route. @param {string} endpoint @param {object} payload */
  query(endpoint, payload) {
    if (this.#line === '0.1') return this.#post(ROW, endpoint, payload)
    return this.#post('api', ROW, { endpoint, payload })
  }

  /** @param {string} channel @param {string} method @param {object} payload @returns {Promise<any>} */
  async #post(channel, method, payload) {
    const response = await fetch(new URL(`/${channel}/${method}`, this.url), {
      method: 'POST',
      headers: { ...ONE_USE, 'content-type': 'application/json', cookie: this.cookie },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    })
    const text = await response.text()
    const result = response.ok ? JSON.parse(text).result : undefined
    if (!result?.ok) throw new Error(`${method} answered ${response.status}: ${text}`)
    return result.value
  }
}
