// The three ways in which history leaves a model's context, and what the model is sent after each.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { handOff } from '../handoff/support.mjs'
import { messageText } from '../harness/index.js'
import { call, lines, page, step, succeed } from '../memory/support.mjs'

const FILLER_PAGES = 10
const FILLER_LINES = 100
/** A line from deep inside a page, which no record has reason to carry. */
const FILLER_MIDDLE = 'filler-0 line 90 '

/**
 * Each `cut` gives the session that goes on, the first `request` after the cut, and the `record` in that request.
 * `goal` is for the two ways that take one.
 */
export const SUMMARY = { name: 'a summary with no facts', cut: (host, id) => cutWith(host, id, '/compact') }
export const ROLLOVER = { name: 'a rollover', cut: (host, id, goal = '') => cutWith(host, id, `/ctx rollover ${goal}`) }
export const HANDOFF = { name: 'a handoff', cut: handOver }
export const WAYS = [SUMMARY, ROLLOVER, HANDOFF]

async function cutWith(host, id, command) {
  const cuts = async () => (await host.events(id, 'compaction/summary')).length
  const before = await cuts()
  const text = await succeed(host, id, command)
  assert.equal(await cuts(), before + 1, text)
  await host.prompt(id, 'Go on.')
  return sentLast(host, id)
}

async function handOver(host, source, input) {
  const { id, text, request, document } = await handOff(host, source, input)
  return { id, text, request, record: document }
}

/** The latest request of a session that has been cut. */
export function sentLast(host, id) {
  const request = host.model.requestsOf(id, 'turn').at(-1)
  const record = request.body.messages.map(messageText).find(text => text.includes('<new_context_window'))
  assert.ok(record, 'the request has no checkpoint')
  assert.ok(!request.text.includes(FILLER_MIDDLE), 'the old history is still there')
  return { id, request, record }
}

/** Plays `script` once for each way, and gives what it returns to each of `checks`, as a subtest of that name. */
export function afterEachWay(subject, script, checks, ways = WAYS) {
  for (const way of ways) {
    test(`${subject}, after ${way.name}`, async t => {
      const outcome = await script(way)
      for (const [name, check] of Object.entries(checks)) await t.test(name, () => check(outcome, way))
    })
  }
}

/** A step with enough output to make a cut worth while. */
export const filler = () =>
  step(...Array.from({ length: FILLER_PAGES }, (_, index) => page(lines(`filler-${index}`, FILLER_LINES))))

export const lookAround = (host, id) => host.prompt(id, 'Look around.', { replies: [filler(), 'Looked.'] })

/** A new session with a first turn that is worth cutting. */
export async function longSession(host, where) {
  const id = await host.create(where)
  await lookAround(host, id)
  return id
}

/** One turn, with a step for each call. */
export const turn = (host, id, text, calls, reply = 'Done.') =>
  host.prompt(id, text, { replies: [...calls.map(one => step(one)), reply] })

export const read = path => call('read', { file_path: path })
export const edit = (path, before, after) => call('edit', { file_path: path, old_string: before, new_string: after })
export const write = (path, content) => call('write', { file_path: path, content })
export const bash = command => call('bash', { command, description: 'Scripted' })

/** A record's frames with this tag: each one's attributes, and its `body`. */
export function frames(record, tag) {
  const found = record.matchAll(new RegExp(`^<${tag}( [^\\n]*)?>\\n([^]*?)\\n?</${tag}>`, 'gm'))
  return [...found].map(([, attributes = '', body]) => ({ ...attributesIn(attributes), body }))
}

function attributesIn(written) {
  const pairs = written.matchAll(/(\w+)=("(?:[^"\\]|\\.)*"|\S+)/g)
  return Object.fromEntries([...pairs].map(([, name, value]) => [name, JSON.parse(value)]))
}

export const bodies = (record, tag) => frames(record, tag).map(frame => frame.body)

/** The one frame with this tag that holds these words. */
export function frameWith(record, tag, words) {
  const found = frames(record, tag).filter(frame => frame.body.includes(words))
  assert.equal(found.length, 1, `${found.length} of ${tag} hold "${words}" in:\n${record}`)
  return found[0]
}

export function assertInOrder(text, ...parts) {
  let from = 0
  for (const part of parts) {
    const at = text.indexOf(part, from)
    assert.ok(at >= 0, `"${part}" is missing or out of order in:\n${text}`)
    from = at + part.length
  }
}

/** What the model gets for one call. */
export async function resultOf(host, id, one) {
  await turn(host, id, 'Use the tool.', [one])
  const { messages } = host.model.requestsOf(id, 'turn').at(-1).body
  return messageText(messages.findLast(message => message.role === 'tool'))
}

export const restore = (host, id, pointer) => resultOf(host, id, call('tiered_restore', { path: pointer }))
