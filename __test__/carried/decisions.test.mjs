// What the user decided, by any channel, reaches the model that goes on.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { FLASH } from '../harness/index.js'
import { catalog } from '../ladder/support.js'
import { call, shareHost, succeed } from '../memory/support.mjs'
import {
  HANDOFF,
  afterEachWay,
  assertInOrder,
  bodies,
  frameWith,
  frames,
  longSession,
  lookAround,
  read,
  restore,
  resultOf,
  turn,
  write,
} from './support.mjs'

const WINDOW = 1_000_000
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='
const SPEC = 'Refunds are due in 14 days.'
const OPTIONS = 'There are two ways.\n1. Rewrite the exporter.\n2. Patch the date parser.\nWhich do you want?'
const FIRST_PLAN = '# Cache the prices\n\nKeep them in Redis.'
const SECOND_PLAN = '# Cache the prices\n\n1. Keep them in a map.\n2. Expire them after a minute.'
const QUESTIONS = [
  {
    id: 'table',
    question: 'What about the old table?',
    options: [{ label: 'Drop it' }, { label: 'Keep the invoices table.', description: 'It stays read-only.' }],
  },
  { id: 'day', question: 'When do we ship?', options: [{ label: 'Monday' }, { label: 'Friday' }] },
]

/** The user gives the answers in `kit.state.answers`, and refuses whatever needs approval. */
const playTheUser = host =>
  host.run((ctx, kit) => {
    const first = { prepend: true, global: true }
    ctx.on(
      'user-questions/request',
      async ({ questions }) => ({ answers: questions.map(({ id }) => ({ id, ...kit.state.answers.shift() })) }),
      first,
    )
    ctx.on('approval/request', async () => 'rejected', first)
  })

const shared = shareHost({ profile: 'web', patches: [catalog({ [FLASH]: WINDOW })] }, playTheUser)
const willAnswer = (...answers) => shared.host.run((_, kit, given) => void (kit.state.answers = given), answers)

async function decide(host) {
  const id = await longSession(host)
  await willAnswer({ selected: ['Keep the invoices table.'] }, { selected: [], custom: 'After the audit.' })
  await turn(host, id, 'Port the billing module.', [call('ask_user_question', { questions: QUESTIONS })])

  await succeed(host, id, '/plan')
  await willAnswer({ selected: [], custom: 'No Redis.' }, { selected: ['Approve'] })
  await turn(
    host,
    id,
    'Plan the cache.',
    [FIRST_PLAN, SECOND_PLAN].map(plan => call('exit_plan_mode', { plan })),
  )

  const risky = write('release.txt', 'v2')
  Object.assign(risky.arguments, { sandbox_permissions: 'danger-full-access', justification: 'To mark the release.' })
  await turn(host, id, 'Mark the release.', [risky])

  await host.prompt(id, 'How can the export be mended?', { replies: [OPTIONS] })
  await host.prompt(id, 'The second.')
  return id
}

const DECISIONS = {
  'an answer stands with its question, as the user’s words'({ record }) {
    const picked = frameWith(record, 'ck-answer', 'Keep the invoices table.')
    assert.equal(picked.by, 'user')
    assert.match(picked.question, /What about the old table\?.*It stays read-only/)
    assert.match(frameWith(record, 'ck-answer', 'After the audit.').question, /When do we ship\?.*Monday.*Friday/)
  },
  'the approved plan stands whole, after the feedback on the one before'({ record }) {
    const approved = frames(record, 'ck-plan').filter(plan => plan.status === 'approved')
    assert.deepEqual(
      approved.map(plan => plan.body),
      [SECOND_PLAN],
    )
    assert.equal(frameWith(record, 'ck-feedback', 'No Redis.').by, 'user')
    assertInOrder(record, 'status="not-approved"', FIRST_PLAN, 'No Redis.', SECOND_PLAN)
    assert.deepEqual(bodies(record, 'ck-mode'), [])
  },
  'a refused call is marked as refused, and its file is not listed as changed'({ record }) {
    assert.match(frameWith(record, 'ck-refused', 'release.txt').body, /^write /)
    assert.deepEqual(bodies(record, 'ck-files-changed'), [])
  },
  'a short reply keeps what it answers'({ record }) {
    assertInOrder(record, OPTIONS, '\nThe second.\n</ck-user>')
  },
}

afterEachWay('decisions', async way => way.cut(shared.host, await decide(shared.host)), {
  ...DECISIONS,
  async 'a search of the user’s words finds an answer and feedback'({ id }) {
    for (const [query, words] of [
      ['audit', 'After the audit.'],
      ['Redis', 'No Redis.'],
    ]) {
      const found = await resultOf(shared.host, id, call('lookup_raw_history', { query, filter_role: 'user' }))
      assert.ok(found.includes(words), found)
    }
  },
  async 'the plan’s pointer leads to the plan'({ id, record }) {
    assert.match(
      await restore(shared.host, id, frameWith(record, 'ck-plan', 'in a map').at),
      /Expire them after a minute/,
    )
  },
})

afterEachWay(
  'decisions that a handoff brought',
  async way => {
    const { host } = shared
    const { id } = await HANDOFF.cut(host, await decide(host))
    await lookAround(host, id)
    return way.cut(host, id)
  },
  DECISIONS,
)

afterEachWay(
  'an answer that comes after its turn',
  async way => {
    const { host } = shared
    const id = await longSession(host)
    const reply = {
      kind: 'answer_to_pending_question',
      questions: [QUESTIONS[1]],
      answers: [{ id: 'day', selected: ['Friday'] }],
    }
    await host.run(
      (ctx, kit, session, text) => {
        const source = { kind: 'user-question-reply', callId: 'call_1', outcome: 'answered' }
        ctx.agents.get(session).followup({ ...kit.userMessage(text), source })
      },
      id,
      JSON.stringify(reply),
    )
    await host.quiet()
    return way.cut(host, id)
  },
  {
    'stands with its question, as the user’s words'({ record }) {
      const { by, question } = frameWith(record, 'ck-answer', 'Friday')
      assert.deepEqual([by, question], ['user', 'When do we ship?'])
    },
  },
)

afterEachWay(
  'attachments',
  async way => {
    const { host } = shared
    const id = await longSession(host)
    await host.run(
      async (ctx, kit, session, pixel, spec) => {
        const store = ctx.get('attachments')
        const image = await store.saveImage({
          data: Buffer.from(pixel, 'base64'),
          mediaType: 'image/png',
          name: 'mock-up.png',
        })
        const file = await store.saveFile({ data: Buffer.from(spec), name: 'spec.md' })
        const message = kit.userMessage('Build this.')
        message.content.push({ type: 'image', attachment: image }, { type: 'file', attachment: file })
        ctx.agents.get(session).followup(message)
      },
      id,
      PIXEL,
      SPEC,
    )
    await host.quiet()
    await host.prompt(id, 'Take your time.')
    const after = await way.cut(host, id)
    const { body } = frameWith(after.record, 'ck-user', 'Build this.')
    const saved = [...body.matchAll(/\[attached "(.+)", saved at (.+)\]/g)].map(([, name, path]) => [name, path])
    return { ...after, paths: Object.fromEntries(saved) }
  },
  {
    async 'an uploaded file is named with a path that the model can read'({ id, paths }) {
      assert.equal(readFileSync(paths['spec.md'], 'utf8'), SPEC)
      assert.ok((await resultOf(shared.host, id, read(paths['spec.md']))).includes(SPEC))
    },
    async 'an image can be seen again'({ id, request, paths }) {
      const result = await resultOf(shared.host, id, call('read_image', { file_path: paths['mock-up.png'] }))
      assert.deepEqual([request.images, shared.host.model.requestsOf(id).at(-1).images], [0, 1], result)
    },
    async 'a search finds an attachment by its name'({ id }) {
      assert.match(
        await resultOf(shared.host, id, call('lookup_raw_history', { query: 'mock-up.png', filter_role: 'user' })),
        /saved at/,
      )
    },
  },
)

afterEachWay(
  'text typed into the handoff editor',
  async way => {
    const { host } = shared
    const source = await longSession(host)
    await host.prompt(source, 'Port the refunds.', { replies: ['Half are ported.'] })
    const { document } = await host.query('handoffDraft', { sessionId: source })
    const edited = `${document.replace('Half are ported.', 'Half are ported.\nThe other half is cancelled.')}\nNever touch the ledger.`
    const first = await HANDOFF.cut(host, source, `--document ${edited}`)
    await lookAround(host, first.id)
    return { first, second: await way.cut(host, first.id) }
  },
  {
    'is the user’s, and is carried on'({ first, second }) {
      for (const { record } of [first, second]) {
        assert.equal(frameWith(record, 'ck-edit', 'Never touch the ledger.').by, 'user')
        assert.match(record, /^ck-edit: the user's words/m)
      }
    },
    'is the user’s even inside a part that the model wrote'({ first, second }) {
      for (const { record } of [first, second])
        assert.equal(frameWith(record, 'ck-edit', 'cancelled').body, 'The other half is cancelled.')
    },
  },
)
