import assert from 'node:assert/strict'
import { test } from 'node:test'
import { describeApp } from '../support/app.mjs'
import { button, gone, region, selectedSession, shows } from '../support/page.mjs'
import { arrivalFrom } from '../support/succession.mjs'

describeApp('handoff from the places that DSH 0.2 adds', { only: '0.2' }, app => {
  test('the menu row hands off its own session, not the shown one, and goes there', async () => {
    const source = await app.session('Background', { prompt: 'Tidy the exports.' })
    const shown = await app.session('Foreground')
    const page = await app.show(shown)
    await page.getByRole('treeitem', { name: /Background/ }).hover()
    await button(page, 'Session actions for Background').click()
    await page.getByRole('menuitem', { name: 'Hand off session' }).click()

    assert.match(await arrivalFrom(app, page, shown), /Tidy the exports/)
    await shows(selectedSession(page), 'Background (continued)')
    assert.deepEqual([await app.commands(source), await app.commands(shown)], [['/handoff'], []])
    await gone(page.getByRole('menu'))
  })

  test('the sidebar panel shows the session, hands it off, and gives way to the new one', async () => {
    const id = await app.session('Panel', { prompt: 'Rename the tables.' })
    const page = await app.show(id)
    await button(page, 'Handoff').click()
    const card = region(page, 'Panel')
    await shows(card, /of 64K tokens/)
    await button(card, 'Edit the handoff first').click()
    await button(page.getByRole('dialog'), 'Cancel').click()
    await button(card, 'Hand off now').click()
    assert.match(await arrivalFrom(app, page, id), /Rename the tables/)
    await page.getByRole('tab', { name: 'Chat' }).waitFor()
  })
})
