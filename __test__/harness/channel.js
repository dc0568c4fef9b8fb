/** Calls in both directions over Node's IPC channel, between the harness and the host. */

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
  #send
  #methods

  /** @param {(packet: Packet) => void} send @param {Methods} methods What the other side may call. */
  constructor(send, methods) {
    this.#send = send
    this.#methods = methods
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

  /** The listener for `message` events. @param {unknown} message */
  receive = async (message) => {
    const packet = /** @type {Packet} */ (message)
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
