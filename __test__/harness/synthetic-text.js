/** Seeded stand-ins for source code and tool output. */

const WORDS =
  `account batch cache cursor digest entry filter graph handle index journal key ledger lock mapper node offset
  packet queue range record route schema shard socket stream ticket token vector window worker`.split(/\s+/)

export class SyntheticText {
  #state

  /** @param {number} seed */
  constructor(seed) {
    this.#state = seed >>> 0
  }

  /** In [0, 1), from a 32-bit linear congruential generator. */
  random() {
    this.#state = (Math.imul(this.#state, 1_664_525) + 1_013_904_223) >>> 0
    return this.#state / 2 ** 32
  }

  /** @param {number} least @param {number} most */
  between(least, most) {
    return least + Math.floor(this.random() * (most - least + 1))
  }

  /** @template T @param {readonly T[]} choices */
  pick(choices) {
    return /** @type {T} */ (choices[this.between(0, choices.length - 1)])
  }

  word() {
    return this.pick(WORDS)
  }

  identifier() {
    return `${this.word()}_${this.word()}`
  }

  codeLine() {
    return `  const ${this.identifier()} = await ${this.word()}.${this.identifier()}(${this.word()}, ${this.between(1, 9999)})`
  }

  /** @param {number} count */
  code(count) {
    return Array.from({ length: count }, () => this.codeLine())
  }

  /** @param {number} count */
  testLog(count) {
    const lines = Array.from(
      { length: count },
      (_, index) => `ok ${index + 1} - ${this.identifier()} keeps its ${this.word()} (${this.between(1, 90)} ms)`,
    )
    return [...lines, `# pass ${count}`].join('\n')
  }
}
