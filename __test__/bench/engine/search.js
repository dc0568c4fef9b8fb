/** `/ctx search` through 100 MB of history. */
import assert from 'node:assert/strict'
import { inside, startBenchHost } from './bench-host.js'
import { median } from './figure.js'
import { longSession } from './long-session.js'

const THREE_WORDS = 'await Ledger const'
const QUERIES = [
  { what: 'absent text', query: 'Zeppelin_Mooring_Mast', found: false },
  { what: 'a word in every result', query: 'Ledger', found: true },
  { what: 'three words in every result', query: THREE_WORDS, found: true },
  { what: 'three words, one of them absent', query: 'Ledger zeppelin await', found: true },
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
    for (let round = 0; round < ROUNDS; round++)
      runs.push(await inside(host, 'timeCommand', session, `/ctx search ${query}`))
    for (const { text } of runs) assert.equal(text.startsWith('Matches'), found, text)
    figures.push(
      { label: `100 MB, ${what}`, value: median(runs.map(run => run.ms)), unit: 'ms', limit: 200 },
      {
        label: '  longest JavaScript block',
        value: Math.max(...runs.map(run => run.longestBlockMs)),
        unit: 'ms',
        limit: 50,
      },
    )
  }
  const quarter = await longSession(host, 500, { resultBytes: 25e6 })
  const smaller = []
  for (let round = 0; round < ROUNDS; round++)
    smaller.push(await inside(host, 'timeCommand', quarter, `/ctx search ${THREE_WORDS}`))
  return [
    ...figures,
    { label: '25 MB, three words in every result', value: median(smaller.map(run => run.ms)), unit: 'ms' },
    { label: 'first search, which reads and indexes the log', value: first.ms, unit: 'ms' },
    { label: '  longest JavaScript block, per 10 MB', value: first.longestBlockMs / 10, unit: 'ms', limit: 50 },
  ]
}
