import assert from 'node:assert/strict'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { describeApp } from '../support/app.mjs'
import { eventually, handoffButton, hud, openSettings, shows, type } from '../support/page.mjs'
import { recordRequests } from '../support/requests.mjs'

const removeAddon = home => rmSync(join(home.packageFolder, 'npm'), { recursive: true })

describeApp('with the addon missing', { prepare: removeAddon }, app => {
  test('the app loads and chats, each view says what is wrong, and the page stops asking', async () => {
    const id = await app.session('No addon')
    let requests
    const page = await app.open(id, { prepare: blank => (requests = recordRequests(blank)) })
    app.host.model.queue(id, 'Still here.')
    await type(page, 'Anyone there?')
    await page.getByText('Still here.').waitFor()

    await shows(hud(page), 'not responding')
    await handoffButton(page).click()
    await shows(page.getByRole('alert'), '/handoff is not available')
    await page.keyboard.press('Escape')
    await page.getByRole('tab', { name: 'Context' }).click()
    await shows(page.locator('.ck-tab'), /npm run build[^]*Retry/)
    await shows(await openSettings(page), 'not responding')

    await eventually(async () => {
      const made = requests.all.length
      await page.waitForTimeout(5000)
      assert.deepEqual(requests.all.slice(made), [])
    })
  })
})
