// Where a handoff took the page.
import assert from 'node:assert/strict'
import { eventually } from './page.mjs'

export const shownSession = page =>
  page.evaluate(() => JSON.parse(localStorage.getItem('dsh.sessions.current')).sessionId)

/** Waits until the page has left `source` for a session that is at work, and gives that session's prompt. */
export function arrivalFrom(app, page, source) {
  return eventually(async () => {
    const shown = await shownSession(page)
    assert.notEqual(shown, source)
    return app.host.model.lastPrompt(shown)
  })
}
