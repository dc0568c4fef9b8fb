import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import { globSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { setImmediate as nextTick } from 'node:timers/promises'
import { promisify } from 'node:util'
import { readSessions } from './bench/replay/dsh-sessions.js'
import { inPool } from './bench/replay/pool.js'
import { Scorecard } from './bench/replay/scorecard.js'
import { readSets } from './bench/replay/sets.js'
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

function saveIn(folder, name, rows = ROWS) {
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, name), rows.join('\n'))
  return folder
}

const request = messages => ({
  usage: { hit: 0, miss: 0, output: 0 },
  body: { messages },
  receivedAt: 0,
  ended: Promise.resolve(),
})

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
  await assert.rejects(bench('--jobs', '0'), { code: 2, stderr: /--jobs must be a whole number of at least 1/ })
  await assert.rejects(bench('--jobs', '2', '--config', '{"budgetToken":64000}'), {
    code: 2,
    stderr: /^the plugin says/,
  })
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
    card.step(request([]), { calls: [read] })
    card.step(request([{ role: 'tool', tool_call_id: 'r', content: shown }]), { calls: [edit] })
    const { hiddenResults, edits, blindEdits, usd } = card.finish([], { hit: 0, miss: 1, output: 0 }).figures
    return { hiddenResults, edits, blindEdits, usd }
  }
  assert.deepEqual(score(line), { hiddenResults: 0, edits: 1, blindEdits: 0, usd: 0 })
  assert.deepEqual(score('[removed]'), { hiddenResults: 1, edits: 1, blindEdits: 1, usd: 0.004 })
})

test('a name is blind when the agent has met it and its prompt no longer holds it', () => {
  const read = {
    id: 'r',
    name: 'read',
    arguments: { file_path: 'invoices.rs' },
    result: 'fn parseHeader, sha256sum, a_b',
  }
  const edit = { id: 'e', name: 'bash', arguments: { command: 'grep parseHeader invoices.rs' }, result: '' }
  const step = { text: 'Regarding retry_limit, parseHeader, sha256sum, a_b and brandNewName.', calls: [edit] }
  const score = messages => {
    const card = new Scorecard()
    card.beginTurn('Regarding retry_limit: raise it.')
    card.step(request([]), { text: '', calls: [read] })
    card.step(request(messages), step)
    const { names, blindNames } = card.finish([], { hit: 0, miss: 0, output: 0 }).figures
    return { names, blindNames }
  }
  const ask = { role: 'user', content: 'Raise retry_limit.' }
  const call = { role: 'assistant', tool_calls: [{ function: { arguments: JSON.stringify(read.arguments) } }] }
  const result = { role: 'tool', content: read.result }
  assert.deepEqual(score([ask, call, result]), { names: 4, blindNames: 0 })
  assert.deepEqual(score([ask, call]), { names: 4, blindNames: 2 })
  assert.deepEqual(score([]), { names: 4, blindNames: 4 })
})

test('each folder is a set, and the loose files are one more', () => {
  const root = scratchFolder('sets')
  const [one, two, namesake] = ['one', 'two', 'one/two'].map(name => saveIn(join(root, name), 'a.jsonl'))
  const loose = ROWS.join('\n')
  const sizes = paths => readSets(paths).map(set => `${set.name}: ${set.traces.length}`)
  assert.deepEqual(sizes([save(loose), two, save(loose), one, two]), ['two: 1', 'one: 1', 'loose files: 2'])
  assert.deepEqual(sizes([two, namesake]), [`${two}: 1`, `${namesake}: 1`])
  assert.throws(() => readSets([join(root, 'absent')]), /no such file or folder/)
})

test('a pool keeps to its width, and starts nothing after a failure', async () => {
  const events = []
  const work = async item => {
    events.push(`+${item}`)
    await nextTick()
    events.push(`-${item}`)
    if (item === 'b') throw new Error('b failed')
  }
  await assert.rejects(inPool(['a', 'b', 'c', 'd'], 2, work), /b failed/)
  assert.deepEqual(events, ['+a', '+b', '-a', '+c', '-b', '-c'])
})

test('sets replayed at once keep their own totals, in the table, the JSON and the chart', async () => {
  const root = scratchFolder('sets')
  const listing = Array.from({ length: 9000 }, (_, index) => `record_${index} is in order`).join('\n')
  const buried = [
    { kind: 'user', text: 'Run make_report.' },
    { kind: 'assistant', calls: [{ id: 'a', name: 'bash', arguments: { command: 'make_report' } }] },
    { kind: 'result', id: 'a', text: listing },
    { kind: 'assistant', text: 'It mentions record_4500.' },
  ].map(row => JSON.stringify(row))
  const folders = [saveIn(join(root, 'plain'), 'a.jsonl'), saveIn(join(root, 'buried'), 'b.jsonl', buried)]
  const chart = join(root, 'chart.svg')
  const args = [...folders, '--jobs', '2', '--chart', chart]

  const { traces, sets, ours } = JSON.parse((await bench(...args, '--json')).stdout)
  assert.deepEqual(
    traces.map(trace => `${trace.set}/${trace.name}`),
    ['plain/a', 'buried/b'],
  )
  assert.deepEqual(
    sets.map(set => [set.name, set.ours.names, set.ours.blindNamesPercent]),
    [
      ['plain', 0, null],
      ['buried', 2, 50],
    ],
  )
  assert.deepEqual(
    sets.map(set => set.ours.usd),
    traces.map(trace => trace.ours.usd),
  )
  assert.equal(ours.usd, sets[0].ours.usd + sets[1].ours.usd)
  assert.match(readFileSync(chart, 'utf8'), /plain: \$.*Blind names - .*buried: \$.*Blind names 50\.00%/s)

  const { stdout } = await bench(...args)
  assert.match(stdout, /set: plain.*0\/0 \(-\).*set: buried.*1\/2 \(50\.00%\).*all sets/s)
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
