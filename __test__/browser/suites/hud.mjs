import assert from 'node:assert/strict'
import { test } from 'node:test'
import { hold } from '../../harness/index.js'
import { describeApp } from '../support/app.mjs'
import { eventually, focused, gone, hud, region, shows } from '../support/page.mjs'
import { bash, filler, steps } from '../support/work.mjs'

const percentIn = (text) => /(\d+)%/.exec(text)[1]

async function assertMatchesRing(page) {
  const ring = page.getByRole('button', { name: /of context used/ })
  await eventually(async () => assert.equal(percentIn(await hud(page).innerText()), percentIn(await ring.getAttribute('aria-label'))))
  return Number(percentIn(await hud(page).innerText()))
}

describeApp('the HUD', {}, (app) => {
  test('follows the session without a reload, and agrees with the ring before and after a cut', async () => {
    const id = await app.session('Growing')
    const page = await app.show(id)
    await shows(hud(page), /until the next summary/)
    const atFirst = await assertMatchesRing(page)

    await app.host.prompt(id, 'Check more.', { replies: steps('grow', 4) })
    await eventually(async () => assert.ok((await assertMatchesRing(page)) > atFirst + 30))
    const grown = await assertMatchesRing(page)

    await app.host.command(id, '/ctx compact')
    await eventually(async () => assert.ok((await assertMatchesRing(page)) < grown - 10))

    await page.getByRole('button', { name: /of context used/ }).click()
    const [, used, window] = /~(\S+) \/ (\S+)/.exec(await page.getByRole('dialog').innerText())
    await hud(page).click()
    await shows(region(page, 'Context status'), `${used} of ${window} tokens`)
  })

  test('opens by keyboard on the rungs and tiers, and Escape closes it', async () => {
    const replies = [bash('make', 'warning: unused\n'.repeat(300)), bash('make test', filler('log', 9000))]
    const page = await app.show(await app.session('Tiers', { replies }))
    await shows(hud(page), /until/)
    const panel = region(page, 'Context status')
    assert.equal(await panel.count(), 0)

    await hud(page).press('Enter')
    await shows(panel, /of 64K tokens/)
    await shows(panel, /Remind [\d.]+KEvict [\d.]+KCut [\d.]+K/)
    await shows(panel, /Fold1 run[\d.]+K savedSpill1 run[\d.]+K savedEvict0 runs0 savedCut0 runs0 saved/)
    const background = await panel.evaluate((element) => getComputedStyle(element).backgroundColor)
    assert.match(background, /^rgb\(/, 'the composer shows through the panel')

    await page.keyboard.press('Escape')
    await gone(panel)
    await focused(hud(page))
  })

  test('counts the seconds of a running summary', async () => {
    const id = await app.session('Summarizing', { replies: steps('slow', 4) })
    const page = await app.show(id)
    const summary = hold()
    app.host.model.queueSummary(id, summary)
    const cut = app.host.command(id, '/ctx compact')

    await shows(hud(page), /Summarizing… \d+s/)
    const first = await hud(page).innerText()
    await eventually(async () => assert.notEqual(await hud(page).innerText(), first))
    await shows(hud(page), /Summarizing… \d+s/)

    summary.release()
    await cut
    await shows(hud(page), /until the next summary/)
  })

  test('says that the cut waits when idle over the line, in the colour of that rung', async () => {
    const id = await app.session('Waiting', { replies: [...steps('wait', 4), filler('answer', 18_000)] })
    const page = await app.show(id)
    await shows(hud(page), 'waits for your next message')
    assert.equal(await hud(page).locator('.ck-meter').getAttribute('data-level'), 'cut')

    await app.host.prompt(id, 'Go on.')
    await shows(hud(page), /until the next summary/)
  })

  test('shows a failed summary with its cause', async () => {
    const id = await app.session('Failing', { replies: steps('fail', 4) })
    const page = await app.show(id)
    app.host.model.queueSummary(id, ...Array.from({ length: 8 }, () => ({ error: { status: 402, message: 'Insufficient Balance' } })))
    await app.host.command(id, '/ctx compact')
    await shows(hud(page), 'Insufficient Balance')
    await hud(page).click()
    await shows(region(page, 'Context status'), 'Insufficient Balance')
  })

  test('speaks Chinese to a Chinese browser, in light text on the dark theme', async () => {
    const page = await app.open(await app.session('Chinese'), { locale: 'zh-CN', colorScheme: 'dark' })
    await shows(hud(page), /上下文.*距下次摘要还有/)
    await page.getByRole('tab', { name: '上下文' }).click()
    const items = region(page, '当前窗口内容')
    await shows(items, '系统提示词')
    const colour = await items.evaluate((element) => getComputedStyle(element).color)
    assert.ok(colour.match(/\d+/g).slice(0, 3).every((channel) => channel > 200), colour)
  })

  test('names an invalid setting, after the plugin has reloaded under the page', async (t) => {
    const { settings } = app.host.options
    t.after(() => app.host.configure(settings))
    const page = await app.show(await app.session('Misconfigured'))
    await shows(hud(page), /until/)
    await app.host.configure({ spillBytes: 'plenty' })
    await shows(hud(page), 'Check spillBytes')
  })
})
