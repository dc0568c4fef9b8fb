/**
 * Does the work for each item, in order and several at a time.
 * After a failure it starts no more, lets those that have begun finish, and throws.
 * @template T
 * @param {T[]} items
 * @param {number} width How many may run at once.
 * @param {(item: T) => Promise<void>} work
 */
export async function inPool(items, width, work) {
  const waiting = [...items]
  /** @type {unknown[]} */
  const failures = []
  async function drain() {
    while (waiting.length > 0 && failures.length === 0) {
      const item = /** @type {T} */ (waiting.shift())
      await work(item).catch(error => failures.push(error))
    }
  }
  await Promise.all(Array.from({ length: Math.min(width, items.length) }, drain))
  if (failures.length > 0) throw failures[0]
}
