/** A small made-up project on disk, and the steps that a scripted agent can take in it. */
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { SyntheticText } from '../harness/synthetic-text.js'

/** @import { Reply } from '../harness/model.js' */

const MODULES = [
  'accounts',
  'billing',
  'currency',
  'export',
  'import',
  'invoices',
  'journal',
  'payments',
  'reports',
  'rounding',
  'schema',
  'storage',
  'tax',
  'users',
]
const LINES_PER_MODULE = 190
const OLD_ROUNDING = 'const round = (amount) => Math.round(amount * 100) / 100'
const NEW_ROUNDING = 'const round = (cents) => BigInt(cents)'

/** `bash` is scripted so that the demo runs no command; the file tools are the host's own. */
export const SCRIPTED_TOOLS = ['bash']

export class Project {
  #text = new SyntheticText(7)
  #nextModule = 0

  /** @param {string} folder @param {import('./words.js').Words} words */
  constructor(folder, words) {
    this.words = words
    this.folder = folder
    mkdirSync(join(folder, 'src'), { recursive: true })
    for (const name of MODULES) {
      const lines = [
        OLD_ROUNDING,
        '',
        `export async function update_${name}() {`,
        ...this.#text.code(LINES_PER_MODULE),
        '}',
        '',
      ]
      writeFileSync(join(folder, 'src', `${name}.js`), lines.join('\n'))
    }
  }

  /** @param {string} name @returns {Reply} */
  read(name) {
    return { text: this.words.reading(name), calls: [{ name: 'read', arguments: { file_path: `src/${name}.js` } }] }
  }

  /** Reads on through the modules from where the last call stopped. @param {number} count */
  readMore(count) {
    return Array.from({ length: count }, () => this.read(MODULES[this.#nextModule++ % MODULES.length]))
  }

  /** @param {string} name @returns {Reply[]} */
  convert(name) {
    const change = { file_path: `src/${name}.js`, old_string: OLD_ROUNDING, new_string: NEW_ROUNDING }
    return [this.read(name), { text: this.words.converting(name), calls: [{ name: 'edit', arguments: change }] }]
  }

  /** Output that repeats one line, which the plugin folds. */
  migrate() {
    const lines = [
      'Starting the test database',
      ...Array(120).fill('waiting for the database to accept connections'),
      'Applied 14 migrations',
    ]
    return shell('npm run migrate', this.words.migrating, lines.join('\n'))
  }

  /** Output that is long, which the plugin spills. One line in its middle is worth a search. */
  test() {
    const log = this.#text.testLog(520).split('\n')
    log.splice(260, 0, '# warning: invoice INV-20417 is off by one cent')
    return shell('npm test', this.words.testing, log.join('\n'))
  }
}

/** @param {string} command @param {string} description @param {string} result @returns {Reply} */
function shell(command, description, result) {
  return { calls: [{ name: 'bash', arguments: { command, description }, result }] }
}
