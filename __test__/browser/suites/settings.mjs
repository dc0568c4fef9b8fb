import assert from 'node:assert/strict'
import { test } from 'node:test'
import { describeApp } from '../support/app.mjs'
import { button, eventually, gone, hud, openSettings, region, shows } from '../support/page.mjs'
import { bash } from '../support/work.mjs'

const field = (scope, name) => scope.getByRole('textbox', { name, exact: true })

async function enter(input, text) {
  await input.fill(text)
  await input.press('Enter')
}

describeApp('the settings page', { window: 1_000_000, settings: { spilBytes: 1 } }, (app) => {
  const values = async () => (await app.host.query('settings', {})).values

  test('Economy moves the cut line of an open session, and Full window moves it back', async () => {
    const page = await app.show(await app.session('Modes'))
    const dialog = await openSettings(page)
    assert.ok(await dialog.getByRole('radio', { name: /Full window/ }).isChecked())

    await dialog.getByRole('radio', { name: /Economy/ }).click()
    await shows(hud(page), /1[12]\dK until/)
    await eventually(async () => assert.equal(await field(dialog, 'Token budget').inputValue(), '128000'))

    await dialog.getByRole('radio', { name: /Economy/ }).press('ArrowLeft')
    await shows(hud(page), /8\d\dK until/)
    assert.equal((await values()).budgetTokens, null)
    await button(dialog, 'Reset Token budget').click()
    await gone(button(dialog, 'Reset Token budget'))
  })

  test('an invalid value is refused at its field', async () => {
    const before = await values()
    const dialog = await openSettings(await app.show(await app.session('Invalid')))
    const line = field(dialog, 'Cut line for summaries')
    await enter(line, '150')
    await shows(dialog.getByRole('alert'), 'Enter a percentage above 0% and at most 100%')
    assert.equal(await line.getAttribute('aria-invalid'), 'true')
    await enter(field(dialog, 'Spill size'), 'plenty')
    await shows(dialog.getByRole('alert'), 'Enter a whole number')
    await enter(field(dialog, 'Summary model'), 'flash')
    await shows(dialog.getByRole('alert'), 'provider/model')
    assert.deepEqual(await values(), before)

    await enter(line, '82')
    await gone(dialog.getByText(/Enter a percentage/))
    await button(dialog, 'Reset Cut line for summaries').click()
    await gone(button(dialog, 'Reset Cut line for summaries'))
  })

  test('every field stores its value, and Reset takes it back', async () => {
    const before = await values()
    const dialog = await openSettings(await app.show(await app.session('Fields')))
    const texts = [
      ['Token budget', '200,000', { budgetTokens: 200_000 }],
      ['Reminder line', '57', { reminderThresholdRatio: 0.57 }],
      ['Eviction line', '66%', { evictThresholdRatio: 0.66 }],
      ['Cut line for summaries', '77.5', { thresholdRatio: 0.775 }],
      ['Cut line for rollovers', '88', { overflowThresholdRatio: 0.88 }],
      ['Summary model', 'deepseek-official/deepseek-v4-pro', { summaryTarget: { provider: 'deepseek-official', model: 'deepseek-v4-pro' } }],
      ['Summary guidance', 'Keep ticket numbers.', { summaryGuidance: 'Keep ticket numbers.' }],
      ['Spill size', '20000', { spillBytes: 20_000 }],
      ['Never spill', 'read, skill', { spillExemptTools: ['read', 'skill'] }],
      ['May evict', 'grep', { evictableTools: ['grep'] }],
    ]
    const clicks = [
      [button(dialog, 'Rollover'), { strategy: 'rollover' }],
      [button(dialog, '中文'), { language: 'zh' }],
      ...Object.entries({
        auto: 'Cut automatically',
        summariseAhead: 'Summarize ahead',
        watchdog: 'Resume truncated subagents',
        resumeInactive: 'Compact settled subagents',
        enabled: 'Manage the context',
      }).map(([key, name]) => [dialog.getByRole('switch', { name }), { [key]: false }]),
    ]
    const resets = dialog.getByRole('button', { name: /^Reset / })
    const stored = async (change) => {
      const [[key, value]] = Object.entries(change)
      await eventually(async () => assert.deepEqual((await values())[key], value))
    }

    for (const [name, text, change] of texts) {
      await field(dialog, name).fill(text)
      await field(dialog, name).blur()
      await stored(change)
    }
    for (const [control, change] of clicks) {
      await control.click()
      await stored(change)
    }

    await resets.nth(texts.length + clicks.length - 1).waitFor()
    for (let left = texts.length + clicks.length; left > 0; left--) {
      await resets.first().click()
      await gone(resets.nth(left - 1))
    }
    assert.deepEqual(await values(), before)
  })

  test("shows the session's statistics and the doctor's findings", async () => {
    const page = await app.show(await app.session('Figures', { replies: [bash('make', 'warning: unused\n'.repeat(300))] }))
    await openSettings(page)
    await shows(region(page, 'Saved in this session'), /Fold1 run/)
    await shows(region(page, 'Doctor'), /spilBytes.*spillBytes/)
    await region(page, 'Doctor').getByText(/checks passed/).click()
    await region(page, 'Doctor').getByText('This host can create sessions.').waitFor()
  })
})
