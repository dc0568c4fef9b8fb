/** A seeded imitation of coding sessions, for when there is no recording to hand. */
import { SyntheticText } from '../../harness/synthetic-text.js'

/** @import { Entry, RecordedCall, Trace } from './trace.js' */

/** How often each kind of step comes up, in twentieths. */
const MIXES = {
  'generated-feature': { read: 6, grep: 2, edit: 6, write: 2, test: 4 },
  'generated-debugging': { read: 5, grep: 4, edit: 3, write: 0, test: 8 },
  'generated-refactoring': { read: 7, grep: 3, edit: 8, write: 0, test: 2 },
}
const STEPS_PER_TURN = 20
/** Most edits go to a file that was opened lately; the rest go back to any that was ever opened. */
const RECENT_FILES = 4
const RECENT_SHARE = 0.9
const LONG_LOG_SHARE = 0.1

/** @param {{ seed: number, steps: number }} size `steps` is for each session. @returns {Trace[]} */
export function generateWorkload({ seed, steps }) {
  const text = new SyntheticText(seed)
  return Object.entries(MIXES).map(([name, mix]) => {
    const project = new Project(text)
    const deck = Object.entries(mix).flatMap(([kind, weight]) => Array(weight).fill(kind))
    /** @type {Entry[]} */
    const entries = []
    for (let step = 0; step < steps; step++) {
      if (step % STEPS_PER_TURN === 0) {
        entries.push({
          kind: 'user',
          text: `Now make ${text.identifier()} respect the ${text.word()} limit, and leave ${text.identifier()} as it is.`,
        })
      }
      const kind = /** @type {keyof typeof mix} */ (step === 0 ? 'read' : text.pick(deck))
      entries.push({
        kind: 'assistant',
        text: `Next I will ${kind} for the ${text.word()} change.`,
        calls: [{ ...project[kind](), fails: false }],
      })
    }
    return { name, entries }
  })
}

/** Files that stay consistent, so that an edit replaces text which the session has seen. */
class Project {
  /** In the order in which they were last opened. @type {{ path: string, lines: string[] }[]} */
  #files = []
  #text

  /** @param {SyntheticText} text */
  constructor(text) {
    this.#text = text
  }

  /** @returns {Omit<RecordedCall, 'fails'>} */
  read() {
    const again = this.#files.length > 0 && this.#text.random() < 0.3
    const file = again ? this.#text.pick(this.#files) : this.#newFile(this.#text.between(20, 220))
    this.#files = [...this.#files.filter(other => other !== file), file]
    return {
      name: 'read',
      arguments: { file_path: file.path },
      result: file.lines.map((line, index) => `${index + 1}: ${line}`).join('\n'),
    }
  }

  write() {
    const file = this.#newFile(this.#text.between(15, 90))
    this.#files.push(file)
    return {
      name: 'write',
      arguments: { file_path: file.path, content: file.lines.join('\n') },
      result: `Created ${file.path}.`,
    }
  }

  edit() {
    const { path, lines } = this.#text.pick(
      this.#text.random() < RECENT_SHARE ? this.#files.slice(-RECENT_FILES) : this.#files,
    )
    const added = this.#text.code(this.#text.between(2, 10))
    const removed = lines.splice(this.#text.between(0, lines.length - 2), 2, ...added)
    return {
      name: 'edit',
      arguments: { file_path: path, old_string: removed.join('\n'), new_string: added.join('\n') },
      result: `Edited ${path}.`,
    }
  }

  grep() {
    const pattern = this.#text.word()
    const hits = this.#files.flatMap(({ path, lines }) =>
      lines.flatMap((line, index) => (line.includes(pattern) ? `${path}:${index + 1}:${line}` : [])),
    )
    return {
      name: 'grep',
      arguments: { pattern },
      result: hits.slice(-this.#text.between(3, 30)).join('\n') || 'No matches.',
    }
  }

  test() {
    const tests = this.#text.random() < LONG_LOG_SHARE ? this.#text.between(250, 700) : this.#text.between(3, 40)
    return {
      name: 'bash',
      arguments: { command: `npm test -- ${this.#text.word()}` },
      result: this.#text.testLog(tests),
    }
  }

  /** @param {number} lineCount */
  #newFile(lineCount) {
    return {
      path: `src/${this.#text.word()}/${this.#text.word()}-${this.#files.length}.js`,
      lines: this.#text.code(lineCount),
    }
  }
}
