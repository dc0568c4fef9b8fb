import assert from 'node:assert/strict'
import { test } from 'node:test'
import { LINE, hold } from '../../harness/index.js'
import { describeApp } from '../support/app.mjs'
import { button, eventually, handoffButton, hud, openTab, region, search, shows } from '../support/page.mjs'
import { payloadOf, queryCall, recordRequests } from '../support/requests.mjs'
import { bash, note, steps } from '../support/work.mjs'

const QUIET_MS = 5000

async function openRecorded(app, id) {
  let requests
  const page = await app.open(id, { prepare: blank => (requests = recordRequests(blank)) })
  await shows(hud(page), /until/)
  return { page, requests }
}

/** Waits until the page holds exactly one request, and one that the engine will not answer at once. */
function assertHolds(requests, wanted) {
  return eventually(() => {
    const held = [...requests.held].map(request => payloadOf(request, 'watch'))
    assert.deepEqual(
      held.map(({ sessionId, detail, version }) => ({ sessionId, detail, held: version !== undefined })),
      [{ ...wanted, held: true }],
    )
  })
}

/** Saves settings as the page does, but with these headers, and gives the HTTP status. */
async function save(host, changes, headers) {
  const { path, method, payload } = queryCall('saveSettings', { changes })
  const response = await fetch(new URL(path, host.url), {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify({ type: 'client-request', rpcId: 'test', method, payload }),
  })
  return response.status
}

/** After a restart the executable of 0.2 hot-swaps all of its own bundles, which blanks its page with or without the plugin. */
function withoutHotSwap(page) {
  return page.route('**/plugins/events', route => route.fulfill({ status: 204 }))
}

function setHidden(page, hidden) {
  return page.evaluate(value => {
    Object.defineProperty(document, 'hidden', { value, configurable: true })
    document.dispatchEvent(new Event('visibilitychange'))
  }, hidden)
}

describeApp('the channel', {}, app => {
  test('an idle page makes no request for five seconds', async () => {
    const sessionId = await app.session('Idle', { replies: steps('idle', 1) })
    await app.host.spawn(sessionId)
    const { page, requests } = await openRecorded(app, sessionId)
    await openTab(page)
    await assertHolds(requests, { sessionId, detail: true })
    const ours = requests.all.map(url => new URL(url).pathname).filter(path => /^(\/api)?\/context-keeper/.test(path))
    assert.deepEqual([...new Set(ours)], [queryCall('watch').path])
    // The host's own loading may still be under way; a page that polled would never get through this.
    await eventually(async () => {
      const made = requests.all.length
      await page.waitForTimeout(QUIET_MS)
      assert.deepEqual(requests.all.slice(made), [])
    })
  })

  test('holds one request: with detail only on the tab, for the shown session, and none while hidden', async () => {
    const other = await app.session('Other')
    const sessionId = await app.session('Held')
    const { page, requests } = await openRecorded(app, sessionId)
    await assertHolds(requests, { sessionId, detail: false })
    await openTab(page)
    await assertHolds(requests, { sessionId, detail: true })
    await page.getByRole('tab', { name: 'Chat' }).click()
    await assertHolds(requests, { sessionId, detail: false })
    await page.getByRole('treeitem', { name: /Other/ }).click()
    await assertHolds(requests, { sessionId: other, detail: false })

    await setHidden(page, true)
    await eventually(() => assert.equal(requests.held.size, 0))
    await setHidden(page, false)
    await assertHolds(requests, { sessionId: other, detail: false })
  })

  test('a foreign Origin is refused, and changes nothing', async () => {
    const { url, cookie } = app.host
    assert.equal(await save(app.host, { watchdog: true }, { origin: 'https://foreign.example', cookie }), 403)
    assert.equal((await app.host.query('settings', {})).values.watchdog, false)
    assert.equal(await save(app.host, { watchdog: null }, { origin: url, cookie }), 200)
  })

  test(
    'a caller that has not logged in is refused, and changes nothing',
    { skip: LINE === '0.1' && 'DSH 0.1 has no login.' },
    async () => {
      assert.equal(await save(app.host, { watchdog: true }, { origin: app.host.url }), 401)
      assert.equal((await app.host.query('settings', {})).values.watchdog, false)
    },
  )

  test('markup in a tool result, a note, a pin or a label shows as text', async () => {
    const markup = '<script>window.ran=1</script><img src=x onerror="window.ran=1">'
    const id = await app.session('Markup', { replies: [bash('cat page.html', markup), note(markup, markup)] })
    await app.host.spawn(id, { label: markup })
    for (const line of [`/ctx pin ${markup}`, '/ctx search <script>', '/subagent-compact'])
      await app.host.command(id, line)
    const page = await app.show(id)
    const assertInert = async () => assert.equal(await page.locator('.ck script, .ck img').count(), 0)

    for (const name of ['/ctx', '/subagent-compact'])
      await shows(page.getByRole('group', { name, exact: true }).getByRole('cell'), '<script>')
    await assertInert()

    await openTab(page)
    await region(page, 'Notes').locator('summary').click()
    await shows(region(page, 'Notes').locator('details > p'), markup)
    for (const name of ['Pins', 'Subagents']) await shows(region(page, name), markup)
    const hits = await search(page, '<script>')
    await hits.getByRole('button', { name: /Tool result · bash/ }).click()
    await shows(page.getByRole('dialog'), markup)
    await assertInert()
    assert.equal(await page.evaluate(() => window.ran), undefined)
  })

  test('Retry brings the figures back after the page has given up', async () => {
    const page = await app.show(await app.session('Retried'))
    await shows(hud(page), /until/)
    let refused = 0
    await page.route(`**${queryCall('watch').path}`, route => route.fulfill({ status: 503 }).then(() => refused++))
    await page.getByRole('tab', { name: 'Context' }).click()
    await shows(hud(page), 'not responding')
    await eventually(() => assert.equal(refused, 4))
    await page.unrouteAll()
    await button(page, 'Retry').click()
    await region(page, 'History').waitFor()
  })

  test('the page follows the session again after the host restarts', async () => {
    const id = await app.session('Restarted', { replies: steps('restart', 3) })
    await app.closePages({ shared: true })
    const page = await openTab(await app.open(id, { prepare: withoutHotSwap }))
    const summary = hold()
    app.host.model.queueSummary(id, summary)
    app.host.command(id, '/ctx compact').catch(() => {})
    await summary.requested
    await app.host.run((ctx, _, sessionId) => ctx.sessions.flush(ctx.agents.get(sessionId).session), id)
    await app.host.stop('SIGKILL')
    await shows(hud(page), 'not responding')
    await shows(page.locator('.ck-tab'), 'DSH cannot be reached')
    await handoffButton(page).click()
    await shows(page.locator('.ck-handoff').getByRole('alert'), 'DSH cannot be reached')
    await page.keyboard.press('Escape')
    await app.host.start({ port: Number(new URL(page.url()).port) })
    await app.host.command(id, '/ctx pin Back again')
    await shows(region(page, 'Pins'), 'Back again')
    await page.getByRole('tab', { name: 'Chat' }).click()
    await shows(page.getByRole('group', { name: '/ctx', exact: true }), 'compact · Interrupted')
  })
})
