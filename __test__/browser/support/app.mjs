// The real host with the plugin installed from Git, and a browser on it.
import assert from 'node:assert/strict'
import { after, afterEach, before, describe } from 'node:test'
import { isDeepStrictEqual } from 'node:util'
import { LINE, startHost } from '../../harness/index.js'
import { launchChromium, skip } from './chromium.mjs'
import { button, gone, selectedSession, shows } from './page.mjs'

/** Generous, because a wait that ends is as fast as the machine, and one that does not is a failure anyway. */
const TIMEOUT_MS = 60_000
const USUAL_HOST = { window: 64_000, rows: [], settings: { watchdog: false, summariseAhead: false } }

class App {
  #browser
  #workspaceId
  #options = USUAL_HOST
  #titles = new Map()
  /** Loading the host's app costs more than most tests do, so one page serves test after test. */
  #shared
  #pageErrors = []

  /** Has the host running with these options of `startHost`. `prepare(home)` may change its files while it is stopped. */
  async use({ prepare, ...changes }) {
    if (!this.host) await this.#start()
    const options = { ...USUAL_HOST, ...changes }
    if (!prepare && isDeepStrictEqual(options, this.#options)) return
    await this.closePages({ shared: true })
    await this.host.stop()
    prepare?.(this.host.home)
    await this.host.start(options)
    this.#options = options
  }

  /** A session with a title of its own and one finished turn. */
  async session(title, { prompt = 'Port the billing module.', replies = [] } = {}) {
    const sessionId = await this.host.create({ workspaceId: this.#workspaceId })
    await this.host.prompt(sessionId, prompt, { replies })
    await this.host.api('session.rename', { sessionId, title })
    this.#titles.set(sessionId, title)
    return sessionId
  }

  /** The shared page, on the chat of a session that was just made. */
  async show(sessionId) {
    const title = this.#titles.get(sessionId)
    const page = (this.#shared ??= await this.open(sessionId))
    await page.getByRole('treeitem').getByText(title, { exact: true }).click()
    await shows(selectedSession(page), title)
    await page.getByRole('tab', { name: 'Chat' }).click()
    return page
  }

  /**
   * A new page, showing the session if one is given.
   * @param options Those of a Playwright context, and `prepare(page)`, which runs before the page loads.
   */
  async open(sessionId, { prepare, ...options } = {}) {
    const localStorage = sessionId ? [{ name: 'dsh.sessions.current', value: JSON.stringify({ sessionId }) }] : []
    const context = await this.#browser.newContext({
      locale: 'en-US',
      viewport: { width: 1360, height: 900 },
      reducedMotion: 'reduce',
      storageState: { cookies: [], origins: [{ origin: this.host.url, localStorage }] },
      ...options,
    })
    context.setDefaultTimeout(TIMEOUT_MS)
    const page = await context.newPage()
    page.on('pageerror', error => this.#pageErrors.push(error))
    await prepare?.(page)
    await page.goto(this.host.loginUrl)
    return page
  }

  /** The commands in a session's log, as they would be typed. */
  async commands(sessionId) {
    const runs = await this.host.events(sessionId, 'command/run')
    return runs.map(({ data }) => `/${data.name}${data.args}`)
  }

  /** Fails if any page threw. The shared page stays, with no dialog open, unless `shared` is set. */
  async closePages({ shared }) {
    if (shared) this.#shared = undefined
    const kept = this.#shared
    for (const context of this.#browser.contexts()) if (context !== kept?.context()) await context.close()
    if (await kept?.getByRole('dialog').count()) {
      await kept.keyboard.press('Escape')
      await gone(kept.getByRole('dialog'))
    }
    await kept?.unrouteAll()
    assert.deepEqual(this.#pageErrors.splice(0), [])
  }

  async stop() {
    await this.#browser?.close()
    await this.host?.close()
  }

  async #start() {
    this.#browser = await launchChromium()
    this.host = await startHost({ profile: 'web', plugin: 'git', fakeTools: ['bash', 'read'], ...USUAL_HOST })
    this.#workspaceId = (
      await this.host.api('workspace.create', { path: this.host.home.project })
    ).workspace.workspaceId
    // The host asks once per home.
    this.#shared = await this.open()
    await button(this.#shared, 'Continue').click()
    await gone(this.#shared.getByRole('dialog'))
  }
}

const app = new App()
after(() => app.stop())

/** A suite on the shared host. `only` names the one line that has what it tests; the other options are those of `App.use`. */
export function describeApp(name, { only = LINE, ...options }, body) {
  const otherLine = only !== LINE && `Only DSH ${only} has this.`
  describe(name, { skip: skip || otherLine }, () => {
    before(() => app.use(options))
    afterEach(t => {
      if (!t.passed) app.host.model.reset()
      return app.closePages({ shared: !t.passed })
    })
    body(app)
  })
}
