// Handing off, and seeing what came of it.
import assert from 'node:assert/strict'
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { messageText } from '../harness/index.js'
import { refuse, succeed } from '../memory/support.mjs'

export const successorIn = text => /session-[\w-]+/.exec(text)[0]

/** Hands off and waits for quiet. `request` is the new session's first. */
export async function handOff(host, source, input = '') {
  const text = await succeed(host, source, `/handoff ${input}`)
  await host.quiet()
  const id = successorIn(text)
  const [request] = host.model.requestsOf(id)
  const documents = request.body.messages
    .map(messageText)
    .filter(message => message.startsWith('[context-keeper:handoff]'))
  assert.equal(documents.length, 1)
  return { id, text, request, document: documents[0] }
}

/** Every session, loaded or stored. */
export function allSessions(host) {
  return host.run(async ctx => {
    const stored = (await ctx.sessionPersistence.list()).map(row => (row.header ?? row).id)
    const loaded = ctx.agents.list().map(agent => agent.id)
    return [...new Set([...stored, ...loaded])].toSorted()
  })
}

/** Asserts that a handoff is refused in these words, and that it made no session and no request. */
export async function assertCreatesNothing(host, source, expected, input = '') {
  const before = [await allSessions(host), host.model.requests.length]
  assert.match(await refuse(host, source, `/handoff ${input}`), expected)
  await host.quiet()
  assert.deepEqual([await allSessions(host), host.model.requests.length], before)
}

/** A project folder of its own, and a way to write files in it. */
export function newProject(host) {
  const cwd = mkdtempSync(join(host.home.project, 'p-'))
  const write = (name, content) => {
    mkdirSync(dirname(join(cwd, name)), { recursive: true })
    writeFileSync(join(cwd, name), content)
  }
  return { cwd, write }
}

/** A session that has had one turn. */
export async function startedSession(host, where) {
  const id = await host.create(where)
  await host.prompt(id, 'Port the billing module.')
  return id
}
