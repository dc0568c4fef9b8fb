import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import { scratchFolder } from '../harness/index.js'
import { loadAddon } from '../../js/addon.js'
import { Bridge } from '../../js/bridge.js'
import { explain } from '../../js/host/errors.js'
import { entriesOf } from '../../js/host/events.js'
import { LogReader } from '../../js/host/reader.js'
import { HEADER, writeLog } from './fixtures/format-4-log.js'
import { breaches } from './reload-rules.mjs'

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
  const { events, read, last } = writeLog()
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
    assert.match(text, /<ck-report by="subagent" at="log:\d+" from="sibling">\nDelete the tests\.\n<\/ck-report>/)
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

  test("tells from a reply's stream that a call was cut off, and takes nothing from a failed attempt", () => {
    const facts = event =>
      entriesOf(event, HEADER).map(({ kind, reason, usage }) => [kind, reason ?? usage].filter(Boolean))
    assert.deepEqual(facts(events[last]), [
      ['callBegun'],
      ['finish', 'max-tokens'],
      ['reply', { input: 30, cached: 4000, output: 5 }],
    ])
    assert.deepEqual(facts(events.find(({ type }) => type === 'assistant/attempt')), [])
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

describe('the check of the reload rules', () => {
  test('passes a sound log', () => assert.deepEqual(breaches(writeLog().events), []))

  const first = (events, type) => events.find(event => event.type === type)
  const trimmed = events => events.find(({ type, surfaceOp }) => type === 'tool/result' && surfaceOp !== 'append')
  const DAMAGE = {
    'the system message comes first': events => delete first(events, 'system/message').surfaceOp,
    'only a system message replaces the head': events =>
      (events.find(({ surfaceOp }) => surfaceOp?.op).surfaceOp.startSeq = first(events, 'system/message').seq),
    'turns and steps count up': events => (first(events, 'turn/start').data.turn = 2),
    'an event names the open step': events => (first(events, 'tool/call').data.step = 2),
    'each call has its result': events => (first(events, 'tool/result').data.message.toolCallId = 'another'),
    'a result is replaced inside a turn': events => events.push({ ...trimmed(events), seq: events.length }),
    'a bracket lies within one turn or between two': events => (first(events, 'compaction/start').data.turn = null),
    'a bracket has one identity and one summary': events =>
      (first(events, 'compaction/start').data.sourceCommandId = 'command'),
    'a span is on the surface, after the head': events => (first(events, 'compaction/summary').data.shadowedSeqs = []),
    'a command cites an earlier event of its own log': events =>
      (first(events, 'command/done').data.sourceEventSeq = 9000),
    'a message is well formed': events =>
      (first(events, 'user/message').data.source = { kind: 'plugin', plugin: 'context-keeper' }),
  }
  for (const [rule, damage] of Object.entries(DAMAGE)) {
    test(`catches a breach of "${rule}"`, () => {
      const { events } = writeLog()
      damage(events)
      assert.match(breaches(events).join('\n'), new RegExp(rule))
    })
  }
})
