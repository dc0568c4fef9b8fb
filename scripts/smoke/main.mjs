// Takes this platform's engine binary through what depends on the operating system. Needs nothing but Node.

import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { archiveChecks } from './archive.mjs'
import { Engine } from './engine.mjs'
import { ladderChecks } from './ladder.mjs'
import { settingsChecks } from './settings.mjs'

/** @typedef {(start: (config?: object) => Engine, home: string) => Promise<void>} Check */
/** @typedef {Record<string, Check>} Checks */

const CHECK_DEADLINE_MS = 60_000
const EXIT_DEADLINE_MS = 10_000

console.log(`Node ${process.version} on ${process.platform} ${process.arch}`)
for (const [name, check] of Object.entries({ ...archiveChecks, ...ladderChecks, ...settingsChecks })) {
  const deadline = failAfter(CHECK_DEADLINE_MS, `${name} (it never ended)`)
  try {
    await runInFreshHome(check)
    console.log(`ok: ${name}`)
  } catch (error) {
    console.log(`FAILED: ${name}\n`, error)
    process.exitCode = 1
  }
  clearTimeout(deadline)
}
failAfter(EXIT_DEADLINE_MS, 'the process exits by itself').unref()

/** @param {Check} check */
async function runInFreshHome(check) {
  const home = mkdtempSync(join(tmpdir(), 'context keeper 用户 '))
  /** @type {Engine[]} */
  const engines = []
  try {
    await check(config => {
      const engine = new Engine(home, config)
      engines.push(engine)
      return engine
    }, home)
  } finally {
    for (const engine of engines) engine.keeper.close()
    rmSync(home, { recursive: true })
  }
}

/**
 * @param {number} milliseconds
 * @param {string} what
 * @returns {NodeJS.Timeout}
 */
function failAfter(milliseconds, what) {
  return setTimeout(() => {
    console.log(`FAILED: ${what}`)
    process.exit(1)
  }, milliseconds)
}
