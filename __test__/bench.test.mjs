import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { globSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { promisify } from 'node:util'
import { readSessions } from './bench/replay/dsh-sessions.js'
import { Scorecard } from './bench/replay/scorecard.js'
import { readTraces } from './bench/replay/trace.js'
import { toTurns } from './bench/replay/turns.js'
import { generateWorkload } from './bench/replay/workload.js'
import { CHECKOUT, byLine, scratchFolder, startHost } from './harness/index.js'

const ROWS = [
  { kind: 'meta', source: 'test' },
  { kind: 'user', text: '請看一下 a.js' },
  { kind: 'assistant', text: '', calls: [{ id: 'a', name: 'Read', arguments: { path: 'a.js' } }] },
  { kind: 'result', id: 'a', text: 'one\ntwo', error: false },
].map(row => JSON.stringify(row))

function save(content) {
  const file = join(scratchFolder('trace'), 'sample.jsonl')
  writeFileSync(file, content)
  return file
}

const bench = (...args) =>
  promisify(execFile)(process.execPath, ['__test__/bench/replay/index.js', ...args], { cwd: CHECKOUT })

test('a trace reads the same with a BOM, CRLF or blank lines', () => {
  const read = { id: 'call_1', name: 'read', arguments: { file_path: 'a.js' }, result: 'one\ntwo', fails: false }
  const turn = {
    prompt: '請看一下 a.js',
    steps: [
      { text: '', reasoning: '', calls: [read] },
      { text: 'Done.', calls: [] },
    ],
  }
  for (const content of [ROWS.join('\n'), `\uFEFF${ROWS.join('\r\n')}\r\n`, `\n${ROWS.join('\n \n')}\n\n`]) {
    assert.deepEqual(readTraces(save(content)).map(toTurns), [[turn]])
  }
})

test('a bad trace is reported with its file and line', () => {
  const cases = [
    [ROWS.with(1, '{"kind":'), ':2: not a line of JSON'],
    [ROWS.with(1, '{"kind":"human"}'), ':2: "kind" must be'],
    [ROWS.with(1, '{"kind":"user"}'), ':2: "text" must be'],
    [ROWS.slice(0, 3), ':3: the call "a" has no result'],
    [ROWS.toSpliced(2, 1, ''), ':4: no call with the id "a"'],
    [[], ': no assistant line'],
  ]
  for (const [rows, complaint] of cases) {
    const file = save(rows.join('\n'))
    assert.throws(
      () => readTraces(file),
      error => error.message.startsWith(file + complaint),
    )
  }
  assert.throws(() => readTraces(save(Buffer.from(`\uFEFF${ROWS.join('\n')}`, 'utf16le'))), /not UTF-8/)
})

test('a mistyped option or setting stops the run before anything is measured', async () => {
  await assert.rejects(bench('--window', '128k'), { code: 2, stderr: /--window must be a whole number/ })
  await assert.rejects(bench('--config', '{"budgetToken":64000}'), { code: 2, stderr: /budgetTokens/ })
})

test('the generated workload depends on its seed alone', () => {
  assert.deepEqual(generateWorkload({ seed: 5, steps: 30 }), generateWorkload({ seed: 5, steps: 30 }))
  assert.notDeepEqual(generateWorkload({ seed: 5, steps: 30 }), generateWorkload({ seed: 6, steps: 30 }))
})

test('a hidden result and a blind edit are counted, and the edit is billed a second read', () => {
  const line = 'const total = price * quantity'
  const read = { id: 'r', name: 'read', arguments: { file_path: 'a.js' }, result: line }
  const edit = { id: 'e', name: 'edit', arguments: { file_path: 'a.js', old_string: line }, result: 'Edited.' }
  const score = shown => {
    const card = new Scorecard()
    const request = messages => ({
      usage: { hit: 0, miss: 0, output: 0 },
      body: { messages },
      receivedAt: 0,
      ended: Promise.resolve(),
    })
    card.step(request([]), { calls: [read] })
    card.step(request([{ role: 'tool', tool_call_id: 'r', content: shown }]), { calls: [edit] })
    const { hiddenResults, edits, blindEdits, usd } = card.finish([], { hit: 0, miss: 1, output: 0 }).figures
    return { hiddenResults, edits, blindEdits, usd }
  }
  assert.deepEqual(score(line), { hiddenResults: 0, edits: 1, blindEdits: 0, usd: 0 })
  assert.deepEqual(score('[removed]'), { hiddenResults: 1, edits: 1, blindEdits: 1, usd: 0.004 })
})

test('a small workload runs on both sides, and the plugin keeps every ask and file', async () => {
  const chart = join(scratchFolder('chart'), 'new', 'chart.svg')
  // Each makes stock DSH cut at about 28,000 tokens, since 0.2 keeps 65,536 free.
  const window = byLine({ 0.1: '36000', 0.2: '96000' })
  const limits = ['--window', window, '--max-output', '2048', '--config', '{"budgetTokens":28000}']
  const { stdout, stderr } = await bench('--steps', '45', ...limits, '--json', '--chart', chart)
  const { traces, stock, ours } = JSON.parse(stdout)

  assert.equal(traces.length, 3)
  assert.match(stderr, /\[3\/3\]/)
  assert.deepEqual([stock.steps, ours.steps], [144, 144])
  assert.ok(stock.summaries > 0 && stock.asksKept < stock.asks, 'the workload never filled the window')
  assert.deepEqual([ours.asksKept, ours.filesKept], [ours.asks, ours.files])
  assert.deepEqual([ours.overflows, ours.deadTurns, ours.hiddenResults], [0, 0, 0])
  assert.ok(readFileSync(chart, 'utf8').includes(`$${traces[0].ours.usd.toFixed(4)}`))
})

test("a user's own session is read whole, through its compaction, and their home is left as it was", async () => {
  await using host = await startHost({ plugin: false, fakeTools: ['bash'] })
  const session = await host.create()
  const call = { name: 'bash', arguments: { command: 'make' }, result: 'compiling\n'.repeat(500), fails: false }
  await host.prompt(session, 'Build it.', { replies: [{ calls: [call] }, 'Built.'] })
  assert.equal((await host.command(session, '/compact')).kind, 'success')
  await host.stop()
  const listing = () =>
    globSync('**', { cwd: host.home.dsh }).map(path => [path, statSync(join(host.home.dsh, path)).mtimeMs])
  const before = listing()

  const entries = [
    { kind: 'user', text: 'Build it.' },
    { kind: 'assistant', text: '', reasoning: '', calls: [call] },
    { kind: 'assistant', text: 'Built.', reasoning: '', calls: [] },
  ]
  assert.deepEqual(await readSessions(host.home.dsh, 10, assert.fail), [{ name: session, entries }])
  assert.deepEqual(listing(), before)
})
