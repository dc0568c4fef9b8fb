/** The session logs that lie in a home. Read from the folder, because the host leaves a log with a bad header out of its list. */
import { globSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'

/** @typedef {{ id: string, line: import('./lines.js').Line, path: string }} StoredLog `line` is the one that wrote it. */

/** DSH 0.2 puts the format into the name, as in `session.v4.jsonl.zstd`. */
const OLDER_NAME = /^session\.jsonl/

/** @param {import('./home.js').Home} home @returns {StoredLog[]} */
export function storedLogs(home) {
  const folder = join(home.dsh, 'sessions')
  return globSync('*/*/session*.jsonl{,.zstd}', { cwd: folder }).map(path => ({
    id: basename(dirname(path)),
    line: OLDER_NAME.test(basename(path)) ? '0.1' : '0.2',
    path: join(folder, path),
  }))
}
