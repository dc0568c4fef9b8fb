import assert from 'node:assert/strict'
import { test } from 'node:test'
import { describeApp } from '../support/app.mjs'
import { button, eventually, hud, openTab, shows, subagentRow } from '../support/page.mjs'
import { steps } from '../support/work.mjs'

/** Our controls and figures that stick out of the window. */
function misplaced(page) {
  return page
    .locator('.ck :is(button, input, textarea, select, .ck-figure, .ck-hud-flag):visible')
    .evaluateAll(elements => {
      const sticksOut = box => box.left < 0 || box.right > window.innerWidth
      return elements.filter(element => sticksOut(element.getBoundingClientRect())).map(element => element.outerHTML)
    })
}

describeApp('a narrow window', {}, app => {
  test("keeps the status line, a failure, the buttons and a subagent's name within reach", async t => {
    const id = await app.session('Narrow', { replies: steps('narrow', 3) })
    await app.host.spawn(id, { label: 'billing-audit', replies: steps('audit', 2) })
    app.host.model.queueSummary(
      id,
      ...Array.from({ length: 8 }, () => ({ error: { status: 402, message: 'Insufficient Balance' } })),
    )
    await app.host.command(id, '/ctx compact')
    const page = await openTab(await app.show(id))
    const usual = page.viewportSize()
    t.after(() => page.isClosed() || page.setViewportSize(usual))
    await shows(hud(page), 'Insufficient Balance')

    for (const width of [600, 390]) {
      await page.setViewportSize({ ...usual, width })
      await eventually(async () => assert.deepEqual(await misplaced(page), []), 10_000)
      const name = subagentRow(page, 'billing-audit').getByText('billing-audit')
      assert.ok(
        await name.evaluate(element => element.scrollWidth <= element.clientWidth),
        `the name is clipped at ${width}`,
      )
      assert.ok(
        (await page.locator('.ck-alerts .ck-hud-flag').boundingBox()).width > 200,
        `the failure is out of sight at ${width}`,
      )
      for (const control of ['Compact now', 'Compact billing-audit']) await button(page, control).click({ trial: true })
    }
  })
})
