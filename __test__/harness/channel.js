/** Calls in both directions between the harness and the host: lines of JSON on a socket, which also crosses into Wine. */

/**
 * @typedef {{ id: number, method: string, args: unknown[] } | { id: number, value?: unknown, failure?: string }} Packet
 * @typedef {Record<string, (...args: any[]) => unknown>} Methods
 */

export class Channel {
  /** @type {Map<number, PromiseWithResolvers<any>>} */
  #waiting = new Map()
  #nextId = 0
  /** @type {Error | undefined} */
  #closedBy
  /** @type {import('node:net').Socket | undefined} */
  #socket
  #methods
  /** Resolves once all that the other side sent before it went has been read. @type {Promise<unknown>} */
  drained = Promise.resolve()

  /** @param {Methods} methods What the other side may call. */
  constructor(methods) {
    this.#methods = methods
  }

  /** @param {import('node:net').Socket} socket */
  attach(socket) {
    this.#socket = socket.setNoDelay()
    this.drained = new Promise(resolve => socket.on('close', resolve))
    // A killed peer resets the connection, and `close` follows.
    socket.on('error', () => {})
    let unfinished = ''
    socket.setEncoding('utf8').on('data', (/** @type {string} */ text) => {
      const lines = text.split('\n')
      lines[0] = unfinished + lines[0]
      unfinished = lines.pop() ?? ''
      for (const line of lines) void this.#receive(JSON.parse(line))
    })
  }

  /** @param {Packet} packet */
  #send(packet) {
    this.#socket?.write(`${JSON.stringify(packet)}\n`)
  }

  /** @param {string} method @param {...unknown} args @returns {Promise<any>} */
  call(method, ...args) {
    if (this.#closedBy) return Promise.reject(this.#closedBy)
    const id = this.#nextId++
    const answer = Promise.withResolvers()
    this.#send({ id, method, args })
    this.#waiting.set(id, answer)
    return answer.promise
  }

  /** @param {Packet} packet */
  async #receive(packet) {
    const { id } = packet
    if ('method' in packet) {
      try {
        this.#send({ id, value: await this.#methods[packet.method]?.(...packet.args) })
      } catch (error) {
        this.#send({ id, failure: (error instanceof Error && error.stack) || String(error) })
      }
      return
    }
    const answer = this.#waiting.get(id)
    this.#waiting.delete(id)
    if (packet.failure === undefined) answer?.resolve(packet.value)
    else answer?.reject(new Error(packet.failure))
  }

  /** Fails every call, waiting or still to come. @param {Error} reason */
  close(reason) {
    this.#closedBy = reason
    for (const answer of this.#waiting.values()) answer.reject(reason)
    this.#waiting.clear()
  }
}
