// A log written out by hand, for what no host here writes: a sibling's message, and fields that are missing or mistyped.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { scratchFolder } from '../harness/index.js'
import { loadAddon } from '../../js/addon.js'
import { Bridge } from '../../js/bridge.js'
import { explain } from '../../js/host/errors.js'
import { LogReader } from '../../js/host/reader.js'
import { HEADER, writeLog } from './fixtures/written-log.js'

/** The engine over one stored log, which it reads as it would on DSH 0.2. */
function engineOver(t, events, port = {}) {
  const leases = { open: 0 }
  async function observeSession() {
    leases.open++
    return { header: HEADER, events, inheritedEventCount: 0, [Symbol.dispose]: () => leases.open-- }
  }
  const reader = new LogReader({
    on() {},
    agents: new Map(),
    get: name => ({ sessionQuery: { observeSession } })[name],
  })
  const home = scratchFolder('engine')
  const bridge = new Bridge(loadAddon(), { config: {}, dshHome: home, userHome: home }, console, explain)
  bridge.serve({
    read: (request, signal) => reader.read(request, signal),
    children: async () => [],
    jobs: async () => [],
    ...port,
  })
  // The addon does not keep a process alive.
  const alive = setInterval(() => {}, 1000)
  t.after(() => bridge.close().finally(() => clearInterval(alive)))
  const ask = (op, request) => bridge.call(op, { session: HEADER.id, ...request })
  return { ask, leases, tool: async (name, input) => JSON.stringify(await ask('tool', { name, arguments: input })) }
}

/** The text that would open a new window. */
async function rolloverText(t, events, through) {
  const written = Promise.withResolvers()
  const { ask } = engineOver(t, events, {
    async cutIdle({ intent }) {
      written.resolve(ask('checkpoint', { through, intent }))
      await written.promise
      return { summarySeq: 0, items: 0, tokens: 0 }
    },
  })
  await ask('rollover', { goal: '' }).then(written.reject, written.reject)
  return (await written.promise).text
}

describe('a format-4 log', () => {
  const { events, read } = writeLog()
  const beforeLast = events.findLast(({ type }) => type === 'tool/result').seq

  test("gives a checkpoint the parent's and the user's words, and another agent's only as a report", async t => {
    const text = await rolloverText(t, events, beforeLast)
    const carried = [
      'Write the date parser.',
      'Accept two-digit years.',
      'Match this picture.',
      'No regular expressions.',
      'Always UTC.',
      'Parse weekdays',
      'dates.js',
    ]
    assert.deepEqual(
      carried.filter(words => !text.includes(words)),
      [],
    )
    assert.match(text, /<ck-report by="agent" at="log:\d+" from="sibling">\nDelete the tests\.\n<\/ck-report>/)
    assert.doesNotMatch(text, /Delete the tests[^]*Delete the tests|strict parsers|The folder is/)
  })

  test('gives back what a cut and a trim took out, and every lease is let go', async t => {
    const { ask, tool, leases } = engineOver(t, events)
    assert.match(await tool('lookup_raw_history', { query: 'leap years' }), /calendar\.js holds/)
    assert.match(await tool('tiered_restore', { path: `log:${read}` }), /const months = 12/)
    assert.deepEqual(
      (await ask('windows')).map(({ index }) => index),
      [0, 1],
    )
    assert.equal(leases.open, 0)
  })

  test('is read to its end whichever field of an event is missing or of another type', async t => {
    const fields = events.slice(0, -2).flatMap(({ seq, data }) => Object.keys(data ?? {}).map(key => [seq, key]))
    const spoilt = events.slice()
    const { ask } = engineOver(t, spoilt)
    for (const [seq, key] of fields) {
      for (const value of [undefined, null, 7, [{}]]) {
        spoilt[seq] = { ...events[seq], data: { ...events[seq].data, [key]: value } }
        const { text } = await ask('command', { name: 'ctx', input: 'notes', commandId: null })
        assert.match(text, /No regular expressions/, `${events[seq].type} with ${key} = ${JSON.stringify(value)}`)
      }
      spoilt[seq] = events[seq]
    }
  })
})
