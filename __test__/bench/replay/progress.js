/** Progress on stderr: one line that redraws on a terminal, and one line a run elsewhere. */

export class Progress {
  /** @type {Set<{ label: string, steps: number, done: number }>} */
  #running = new Set()

  /** @param {string} label @param {number} steps */
  begin(label, steps) {
    const run = { label, steps, done: 0 }
    this.#running.add(run)
    if (!process.stderr.isTTY) console.error(`${label}: ${steps} steps`)
    this.#draw()
    return {
      advance: () => {
        run.done++
        this.#draw()
      },
      end: () => {
        this.#running.delete(run)
        this.#draw()
      },
    }
  }

  /** Shows the run that began first, and how many go on beside it. */
  #draw() {
    if (!process.stderr.isTTY) return
    const [oldest, ...others] = this.#running
    process.stderr.cursorTo(0)
    if (oldest) process.stderr.write(`${oldest.label}: step ${oldest.done} of ${oldest.steps}`)
    if (others.length > 0) process.stderr.write(`, and ${others.length} more`)
    process.stderr.clearLine(1)
  }
}
