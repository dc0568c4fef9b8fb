// The stamp that a binary built from the sources on disk must carry.

import { createHash } from 'node:crypto'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join, sep } from 'node:path'
import { HASH_DIGITS, packageRoot, protocolHash } from '../../js/addon.js'

/**
 * @param {string} profile the cargo profile
 * @returns {import('../../js/addon.js').Stamp}
 */
export function currentStamp(profile) {
  const engine = readdirSync(join(packageRoot, 'src'), { recursive: true, encoding: 'utf8' })
    .map(path => `src/${path.replaceAll(sep, '/')}`)
    // Dot files are what file managers and editors leave behind.
    .filter(
      path => !path.startsWith('src/tests/') && !path.includes('/.') && statSync(join(packageRoot, path)).isFile(),
    )
  return { sources: hashFiles(['Cargo.toml', 'Cargo.lock', 'build.rs', ...engine]), protocol: protocolHash(), profile }
}

/**
 * Hashes names and contents, to the same value whichever line ends a checkout has.
 * @param {string[]} paths relative to the package, with forward slashes
 * @returns {string}
 */
function hashFiles(paths) {
  const hash = createHash('sha256')
  for (const path of paths.toSorted()) {
    const content = readFileSync(join(packageRoot, path), 'latin1').replaceAll('\r\n', '\n')
    hash.update(`${path}\0${content.length}\0`).update(content, 'latin1')
  }
  return hash.digest('hex').slice(0, HASH_DIGITS)
}
