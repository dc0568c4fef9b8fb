/** `/ctx search` through 100 MB of history. */
import assert from 'node:assert/strict'
import { inside, startBenchHost } from './bench-host.js'
import { median } from './figure.js'
import { longSession } from './long-session.js'

const QUERIES = [
  { what: 'absent text', query: 'Ledger_Overflow_Guard', found: false },
  { what: 'a word in every result', query: 'Ledger', found: true },
]
const ROUNDS = 5

/** @returns {Promise<import('./figure.js').Figure[]>} */
export async function search() {
  await using host = await startBenchHost({ fakeTools: ['read'] })
  const session = await longSession(host, 500, { resultBytes: 100e6 })
  const first = await inside(host, 'timeCommand', session, '/ctx search first')
  const figures = []
  for (const { what, query, found } of QUERIES) {
    const runs = []
    for (let round = 0; round < ROUNDS; round++) runs.push(await inside(host, 'timeCommand', session, `/ctx search ${query}`))
    for (const { text } of runs) assert.equal(text.includes('await'), found, text)
    figures.push(
      { label: `100 MB, ${what}`, value: median(runs.map((run) => run.ms)), unit: 'ms', limit: 200 },
      { label: '  longest JavaScript block', value: Math.max(...runs.map((run) => run.longestBlockMs)), unit: 'ms', limit: 50 },
    )
  }
  return [
    ...figures,
    { label: 'first search, which reads the log in', value: first.ms, unit: 'ms' },
    { label: '  longest JavaScript block, per 10 MB', value: first.longestBlockMs / 10, unit: 'ms', limit: 50 },
  ]
}
