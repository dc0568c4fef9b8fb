import assert from 'node:assert/strict'
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { describeApp } from '../support/app.mjs'
import { button, eventually, gone, selectedSession, shows, type } from '../support/page.mjs'
import { payloadOf } from '../support/requests.mjs'
import { arrivalFrom, shownSession } from '../support/succession.mjs'

describeApp('handoff', {}, (app) => {
  function setProject(t, settings) {
    const file = join(app.host.home.project, '.dsh-bridge.json')
    writeFileSync(file, JSON.stringify(settings))
    t.after(() => rmSync(file))
  }

  const places = [
    ['header', 'header', 'Hand off', 1360],
    ['sidebar', 'sidebar', 'Hand off session', 1360],
    ['collapsed sidebar', 'rail', 'Hand off session', 800],
  ]
  for (const [place, kind, name, width] of places) {
    test(`one click in the ${place} creates the session and goes there`, async (t) => {
      const id = await app.session(place, { prompt: `Port billing from the ${place}.` })
      const page = await app.show(id)
      const usual = page.viewportSize()
      t.after(() => page.isClosed() || page.setViewportSize(usual))
      await page.setViewportSize({ ...usual, width })
      await page.locator(`.ck-handoff-${kind}`).waitFor()
      await button(page, name).click()
      assert.match(await arrivalFrom(app, page, id), new RegExp(`Port billing from the ${place}`))
      assert.deepEqual(await app.commands(id), ['/handoff'])
    })
  }

  test('the document can be edited first, and the edit outlives Escape', async () => {
    const id = await app.session('Edited')
    const page = await app.show(id)
    const edit = button(page, 'Edit the handoff first').last()
    const editor = page.getByRole('dialog').getByRole('textbox')
    await edit.click()
    await eventually(async () => assert.match(await editor.inputValue(), /Port the billing module/))

    const document = '# Goal\n\nOnly the refunds.\n--preview is not a flag here.'
    await editor.fill(document)
    await page.keyboard.press('Escape')
    await gone(editor)
    await edit.click()
    assert.equal(await editor.inputValue(), document)

    await button(page.getByRole('dialog'), 'Hand off').click()
    assert.ok((await arrivalFrom(app, page, id)).includes(document))
    await gone(editor)
  })

  test('Cancel hands nothing off', async () => {
    const id = await app.session('Cancelled')
    const page = await app.show(id)
    await button(page, 'Edit the handoff first').first().click()
    await button(page, 'Cancel').click()
    await gone(page.getByRole('dialog'))
    assert.deepEqual(await app.commands(id), [])
  })

  test('a typed /handoff goes there too, and a later --preview stays', async () => {
    const id = await app.session('Typed')
    const page = await app.show(id)
    await type(page, '/handoff finish the refunds')
    assert.match(await arrivalFrom(app, page, id), /finish the refunds/)

    const again = await app.show(id)
    const asked = again.waitForResponse((response) => payloadOf(response.request(), 'successor') !== undefined)
    await type(again, '/handoff --preview')
    await (await asked).finished()
    await shows(again.getByRole('group', { name: '/handoff' }).last(), /--preview[^]*Port the billing module/)
    assert.equal(await shownSession(again), id)
  })

  test('with openNewSession off, the page stays and says where the session is', async (t) => {
    setProject(t, { openNewSession: false })
    const id = await app.session('Staying')
    const page = await app.show(id)
    await button(page, 'Hand off').click()
    await shows(page.getByRole('status'), 'The new session is in the sidebar')
    await shows(selectedSession(page), 'Staying')
    assert.equal(await shownSession(page), id)
  })

  test('a refusal shows at the button that was clicked', async (t) => {
    setProject(t, { enabled: false })
    const page = await app.show(await app.session('Refused'))
    await button(page, 'Hand off session').click()
    const alert = page.locator('.ck-handoff-sidebar').getByRole('alert')
    await shows(alert, '.dsh-bridge.json')
    await page.keyboard.press('Escape')
    await gone(alert)
  })
})
