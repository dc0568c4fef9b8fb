// The stamp that a binary built from the sources on disk must carry.

import { readdirSync, statSync } from 'node:fs'
import { join, sep } from 'node:path'
import { hashFiles, packageRoot, protocolHash } from '../../js/addon.js'

/**
 * @param {string} profile the cargo profile
 * @returns {import('../../js/addon.js').Stamp}
 */
export function currentStamp(profile) {
  const engine = readdirSync(join(packageRoot, 'src'), { recursive: true, encoding: 'utf8' })
    .map(path => `src/${path.replaceAll(sep, '/')}`)
    // Dot files are what file managers and editors leave behind.
    .filter(path => !path.startsWith('src/tests/') && !path.includes('/.') && statSync(join(packageRoot, path)).isFile())
  return { sources: hashFiles(['Cargo.toml', 'Cargo.lock', 'build.rs', ...engine]), protocol: protocolHash(), profile }
}
