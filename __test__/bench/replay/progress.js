/** Progress on stderr: one line that redraws on a terminal, and one line a run elsewhere. */

export class Progress {
  #label = ''
  #done = 0
  #steps = 0

  /** @param {string} label @param {number} steps */
  begin(label, steps) {
    this.#label = label
    this.#done = 0
    this.#steps = steps
    if (process.stderr.isTTY) this.#draw()
    else console.error(`${label}: ${steps} steps`)
  }

  advance() {
    this.#done++
    if (process.stderr.isTTY) this.#draw()
  }

  end() {
    if (process.stderr.isTTY) this.#replaceLine('')
  }

  #draw() {
    this.#replaceLine(`${this.#label}: step ${this.#done} of ${this.#steps}`)
  }

  /** @param {string} text */
  #replaceLine(text) {
    process.stderr.cursorTo(0)
    process.stderr.write(text)
    process.stderr.clearLine(1)
  }
}
