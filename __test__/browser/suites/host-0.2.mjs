// What only DSH 0.2 offers, declared by a fixture on the 0.1 host. Every other browser test runs without these slots.
import assert from 'node:assert/strict'
import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { serveViews } from '../../../js/host/channel.js'
import { describeApp } from '../support/app.mjs'
import { button, gone, hud, shows } from '../support/page.mjs'
import { arrivalFrom, shownSession } from '../support/succession.mjs'

const FIXTURE = 'slots-of-dsh-0-2'
const shell = (page) => page.getByRole('complementary', { name: 'DSH 0.2' })

function addFixture(home) {
  const folder = fileURLToPath(new URL('../fixtures/slots-0.2', import.meta.url))
  symlinkSync(folder, join(home.packageFolder, '..', FIXTURE), 'junction')
}

describeApp('on the slots of 0.2', { prepare: addFixture, rows: [{ id: FIXTURE, name: FIXTURE }] }, (app) => {
  test("the menu row hands off its own session, not the shown one, and navigates by 0.2's service", async () => {
    const source = await app.session('Background', { prompt: 'Tidy the exports.' })
    const shown = await app.session('Foreground')
    const page = await app.open(shown)
    await button(shell(page), 'Menu of Background').click()
    await page.getByRole('menuitem', { name: 'Hand off session' }).click()

    assert.match(await arrivalFrom(app, page, shown), /Tidy the exports/)
    assert.deepEqual(await page.evaluate(() => window.openedByWorkspace), [await shownSession(page)])
    assert.deepEqual([await app.commands(source), await app.commands(shown)], [['/handoff'], []])
    await gone(page.getByRole('menu'))
  })

  test('the sidebar panel shows the session and hands it off', async () => {
    const id = await app.session('Panel', { prompt: 'Rename the tables.' })
    const page = await app.open(id)
    await button(shell(page), 'Handoff').click()
    await shows(shell(page).getByRole('region', { name: 'Panel' }), /of 64K tokens/)
    await button(shell(page), 'Edit the handoff first').click()
    await button(page.getByRole('dialog'), 'Cancel').click()
    await button(shell(page), 'Hand off now').click()
    assert.match(await arrivalFrom(app, page, id), /Rename the tables/)
  })

  test("the plugin's own page holds its settings", async () => {
    const page = await app.open()
    await button(shell(page), 'Plugin page').click()
    assert.ok(await shell(page).getByRole('radio', { name: /Full window/ }).isChecked())
  })

  test('the page finds the engine on the exact route that 0.2 gives plugins', async () => {
    let route
    const connection = { fetch: { register: (registered) => (route = registered) } }
    const ask = async (endpoint, payload) => (payload.version ? new Promise(() => {}) : { ok: await app.host.query(endpoint, payload) })
    serveViews({ inject: (_, setUp) => setUp({ connection, effect() {} }) }, ask)

    const page = await app.open(await app.session('Routed'), {
      async prepare(blank) {
        await blank.route('**/context-keeper/*', (call) => call.fulfill({ status: 404 }))
        await blank.route(`**${route.path}`, async (call) => {
          const response = await route.fetch(new Request(call.request().url(), { method: 'POST', body: call.request().postData() }))
          await call.fulfill({ status: response.status, json: await response.json() })
        })
      },
    })
    await shows(hud(page), /until the next summary/)
  })
})
