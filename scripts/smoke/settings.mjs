// The settings file, which is replaced by a rename.

import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'

/** @typedef {import('../../js/protocol/types.js').SettingsView} SettingsView */

/** @type {import('./main.mjs').Checks} */
export const settingsChecks = {
  async 'settings are saved over an existing file, and read by the next engine'(start, home) {
    const engine = start()
    for (const changes of [{ maxNotes: 5, summaryGuidance: '保留 文件名' }, { maxNotes: 7 }]) {
      await engine.ask('view', { endpoint: 'saveSettings', payload: { changes } })
    }
    const { values } = /** @type {SettingsView} */ (await start().ask('view', { endpoint: 'settings', payload: {} }))
    assert.deepEqual([values.maxNotes, values.summaryGuidance], [7, '保留 文件名'])
    assert.deepEqual(readdirSync(join(home, 'context-keeper')), ['settings.json'])
  },
}
