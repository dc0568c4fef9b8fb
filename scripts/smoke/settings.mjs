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
    assert.deepEqual(readdirSync(join(home, 'context-keeper')).sort(), ['settings.json', 'settings.lock'])
  },

  async 'two engines on one home save at once, and lose no change'(start) {
    const engines = [start(), start()]
    const changes = {
      maxNotes: 5,
      maxNoteChars: 900,
      maxHistoryEvents: 9,
      compactionRetries: 2,
      maxOverflowRetries: 4,
      headroomTokens: 100,
    }
    const saves = Object.entries(changes).map(([key, value], index) => {
      return engines[index % engines.length].ask('view', {
        endpoint: 'saveSettings',
        payload: { changes: { [key]: value } },
      })
    })
    await Promise.all(saves)
    for (const engine of engines) {
      const { stored } = /** @type {SettingsView} */ (await engine.ask('view', { endpoint: 'settings', payload: {} }))
      assert.deepEqual(stored.sort(), Object.keys(changes).sort())
    }
  },
}
