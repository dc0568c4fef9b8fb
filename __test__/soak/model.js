/** A model that fills its window quickly, and fails in every way now and then. */

/**
 * @import { Answer, Call, Request } from '../harness/model.js'
 * @import { SyntheticText } from '../harness/synthetic-text.js'
 * @import { Record } from './record.js'
 */

export const FAKE_TOOLS = ['bash', 'read']
const FAULT_RATE = 0.08

/** @type {[string, Answer][]} */
const FAULTS = [
  ['model errors', { error: { status: 400, message: 'Scripted fault.' } }],
  ['model errors', { error: { status: 500, message: 'Scripted fault.' } }],
  [
    'prompts refused as too large',
    { error: { status: 400, message: "Scripted fault: this model's maximum context length is less." } },
  ],
  ['replies cut off', { text: 'The first half of', finish: 'length' }],
  ['blank replies', { text: ' ' }],
]

/** @param {Request} request @param {SyntheticText} dice @param {Record} record @returns {Answer} */
export function answer({ kind }, dice, record) {
  if (dice.random() < FAULT_RATE * (kind === 'summary' ? 3 : 1)) {
    const [name, fault] = dice.pick(FAULTS)
    record.count('Trouble made', name)
    return fault
  }
  if (kind === 'summary')
    return { text: `Done: ${dice.identifier()}. Now: ${dice.identifier()}.`, delayMs: dice.between(0, 150) }
  if (dice.random() < 0.35) return `The ${dice.word()} is done.`
  return { calls: Array.from({ length: dice.between(1, 2) }, () => call(dice)), delayMs: dice.between(0, 20) }
}

/** @param {SyntheticText} dice @returns {Call} */
function call(dice) {
  /** @param {number} lines */
  const read = lines => ({
    name: 'read',
    arguments: { file_path: `src/${dice.word()}.js` },
    result: dice.code(lines).join('\n'),
  })
  /** @param {string} result */
  const bash = result => ({ name: 'bash', arguments: { command: `make ${dice.word()}` }, result })
  const roll = dice.random()
  if (roll < 0.5) return read(dice.between(40, 160))
  if (roll < 0.53) return read(1200)
  if (roll < 0.8) return bash(dice.testLog(dice.between(100, 500)))
  if (roll < 0.9) return bash(`retrying the ${dice.identifier()}\n`.repeat(200))
  if (roll < 0.96)
    return { name: 'note_action', arguments: { action: 'create', title: dice.word(), content: dice.codeLine() } }
  return { name: 'new_context', arguments: { next_goal: `Finish the ${dice.word()}.` } }
}
