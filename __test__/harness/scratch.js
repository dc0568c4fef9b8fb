/** Temporary folders that go when this process does. */
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { constants, tmpdir } from 'node:os'
import { join } from 'node:path'

/** @type {string | undefined} */
let root

/** A new empty folder outside the checkout. @param {string} prefix */
export function scratchFolder(prefix) {
  root ??= createRoot()
  return mkdtempSync(join(root, `${prefix}-`))
}

/** @param {string} folder */
export function removeFolder(folder) {
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
}

function createRoot() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'context-keeper-')))
  process.on('exit', () => removeFolder(folder))
  // Death by signal skips the exit listeners, unless somebody turns it into an exit.
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    process.on(signal, () => {
      if (process.listenerCount(signal) === 1) process.exit(128 + constants.signals[signal])
    })
  }
  return folder
}
