// The instructions in force: skills, and pins in subagents.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { newProject } from '../handoff/support.mjs'
import { hold } from '../harness/index.js'
import { call, count, newContext, page, shareHost, step, succeed } from '../memory/support.mjs'
import {
  ROLLOVER,
  SUMMARY,
  afterEachWay,
  bodies,
  filler,
  frames,
  longSession,
  restore,
  sentLast,
  turn,
} from './support.mjs'

const PIN = 'Never push to main.'
const SKILLS = {
  ledger: { rule: 'Add up every column twice.' },
  review: { rule: 'Read the tests before the code.' },
  hotfix: { rule: 'Branch from the latest tag.', more: 'disable-model-invocation: true\n' },
}
const TURNS_TO_FORGET_A_SKILL = 3

const shared = shareHost()
const skill = (record, name) => frames(record, 'ck-skill').find(frame => frame.name === name) ?? assert.fail(record)

afterEachWay(
  'skills',
  async way => {
    const { host } = shared
    const { cwd, write } = newProject(host)
    for (const [name, { rule, more = '' }] of Object.entries(SKILLS)) {
      write(`.dsh/skills/${name}/SKILL.md`, `---\nname: ${name}\ndescription: For ${name} work.\n${more}---\n${rule}\n`)
    }
    const id = await longSession(host, { cwd })
    await turn(host, id, 'Do the books.', [call('skill', { name: 'ledger' })])
    for (let turns = 0; turns < TURNS_TO_FORGET_A_SKILL; turns++) await host.prompt(id, 'Something else.')
    await turn(host, id, '/hotfix Mend the login.', [call('skill', { name: 'review' })])
    return way.cut(host, id)
  },
  {
    'one that the model loaded is carried': ({ record }) =>
      assert.ok(skill(record, 'review').body.includes(SKILLS.review.rule)),
    'one that the user typed is carried': ({ record }) =>
      assert.ok(skill(record, 'hotfix').body.includes(SKILLS.hotfix.rule)),
    async 'an older one is named, with a pointer'({ id, record }) {
      assert.ok(!record.includes(SKILLS.ledger.rule))
      assert.ok((await restore(shared.host, id, skill(record, 'ledger').at)).includes(SKILLS.ledger.rule))
    },
  },
)

afterEachWay(
  'a pin',
  async way => {
    const { host } = shared
    const source = await longSession(host)
    await succeed(host, source, `/ctx pin ${PIN}`)
    return way.cut(host, source)
  },
  {
    'is given once': ({ request }) => assert.equal(count(request.text, PIN), 1),
    async 'reaches a new subagent in its first request, once'({ id }) {
      const child = await shared.host.spawn(id)
      assert.deepEqual(bodies(shared.host.model.requestsOf(child)[0].text, 'ck-pin'), [PIN])
    },
    async 'reaches a forked subagent once'({ id }) {
      const child = await shared.host.spawn(id, { provider: 'fork' })
      assert.equal(count(shared.host.model.requestsOf(child)[0].text, PIN), 1)
    },
  },
)

afterEachWay(
  'a subagent’s own history',
  async way => {
    const { host } = shared
    const parent = await host.create()
    await host.prompt(parent, 'Delegate it.')
    await succeed(host, parent, `/ctx pin ${PIN}`)
    const working = hold(step(way === ROLLOVER ? newContext('Finish it') : page('Nothing new.')))
    const child = await host.spawn(parent, { replies: [filler(), step(page('A little more.')), working], wait: false })
    await working.requested
    if (way === SUMMARY) await succeed(host, child, '/ctx compact')
    working.release()
    await host.quiet()
    return sentLast(host, child)
  },
  {
    'keeps its parent’s pin, once'({ record, request }) {
      assert.deepEqual([bodies(record, 'ck-pin'), count(request.text, PIN)], [[PIN], 1])
    },
  },
  [SUMMARY, ROLLOVER],
)

test('a subagent that is already running', async t => {
  const { host } = shared
  const parent = await host.create()
  await host.prompt(parent, 'Delegate it.')
  const steps = [
    hold(filler()),
    hold(step(page('More.'))),
    hold(step(page('Yet more.'))),
    hold(step(newContext('Finish it'))),
  ]
  const child = await host.spawn(parent, { replies: steps, wait: false })
  const commands = [`/ctx pin ${PIN}`, '/ctx', '/ctx unpin 1', '/ctx']
  const sent = []
  for (const [index, working] of steps.entries()) {
    sent.push((await working.requested).text)
    await succeed(host, parent, commands[index])
    working.release()
  }
  await host.quiet()
  const [before, pinned, later, unpinned] = sent

  await t.test('hears of a new pin at its next step, and only once', () => {
    assert.deepEqual(
      [before, pinned, later].map(text => bodies(text, 'ck-pin')),
      [[], [PIN], [PIN]],
    )
  })
  await t.test('hears of an unpin at its next step', () => {
    assert.deepEqual(
      [later, unpinned].map(text => bodies(text, 'ck-unpinned')),
      [[], [PIN]],
    )
  })
  await t.test('does not carry a withdrawn pin over a cut', () => {
    assert.ok(!sentLast(host, child).request.text.includes(PIN))
  })
})
