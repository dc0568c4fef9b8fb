/** Whether the names that a step uses are still in its prompt. */
import { argumentText, legible } from './survival.js'

/**
 * @import { WireMessage } from '../../harness/wire.js'
 * @import { Step } from './turns.js'
 */

/** A model could guess a shorter word. */
const SHORTEST_NAME = 8
/** A longer run of letters is data, and is taken in pieces. */
const LONGEST_NAME = 80
const LONGEST_EXTENSION = 5

const STEM = String.raw`[A-Za-z_][\w-]{${SHORTEST_NAME - 2},${LONGEST_NAME - 2}}\w`
const EXTENSION = String.raw`\.[a-z]{1,${LONGEST_EXTENSION}}\b`
const WORD = new RegExp(`${STEM}(${EXTENSION})?`, 'g')
/** What sets a name apart from a word of prose. */
const MARKS = [/_/, /\d/, /\./, /[a-z][A-Z]/]

/** The distinct identifiers and file names in a text. @param {string} text */
function findNames(text) {
  const words = new Set(text.match(WORD))
  return [...words].filter(word => MARKS.some(mark => mark.test(word)))
}

/** What the model itself writes in a step, its reasoning aside. @param {Step} step */
const writtenIn = step => [step.text, ...step.calls.map(call => argumentText(call.arguments))].join('\n')

export class NameJudge {
  /** @type {Set<string>} */
  #known = new Set()

  /** @param {string} text */
  learn(text) {
    for (const name of findNames(text)) this.#known.add(name)
  }

  /** @param {Step} step */
  remember(step) {
    this.learn(writtenIn(step))
    for (const call of step.calls) this.learn(call.result)
  }

  /** Counts the known names that a step uses, and those of them that its prompt lacks. @param {Step} step @param {WireMessage[]} prompt */
  judge(step, prompt) {
    const used = findNames(writtenIn(step)).filter(name => this.#known.has(name))
    let missing = used
    for (const message of prompt.toReversed()) {
      if (missing.length === 0) break
      const text = legible(message)
      missing = missing.filter(name => !text.includes(name))
    }
    return { used: used.length, blind: missing.length }
  }
}
