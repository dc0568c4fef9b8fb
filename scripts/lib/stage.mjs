// Lays out the least of the package that can load an engine binary.

import { cpSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { addonPath, packageRoot } from '../../js/addon.js'

/** @returns {string} an empty folder that goes when this script ends */
export function createStage() {
  const stage = mkdtempSync(join(tmpdir(), 'context-keeper-stage-'))
  process.on('exit', () => rmSync(stage, { recursive: true, force: true }))
  return stage
}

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
