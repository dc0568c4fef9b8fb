// Lays out the least of the package that can load an engine binary.

import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { addonPath, packageRoot } from '../../js/addon.js'

/**
 * Copies the loader, the protocol, the smoke script and one binary.
 * @param {string} folder
 * @param {string} platform
 * @param {string} [binaries] in place of npm/
 */
export function stagePackage(folder, platform, binaries) {
  for (const path of ['package.json', 'js/addon.js', 'js/protocol', 'scripts/smoke']) {
    cpSync(join(packageRoot, path), join(folder, path), { recursive: true })
  }
  cpSync(addonPath(platform, binaries), addonPath(platform, join(folder, 'npm')))
}
