/** Plays the session that the demo opens on, so that every feature has left something to look at. */

/**
 * @import { Host } from '../harness/index.js'
 * @import { Reply, Responder } from '../harness/model.js'
 * @import { Project } from './project.js'
 */

const TITLE = 'Move the ledger to integer cents'

const SUMMARY = `The ledger is moving from floating-point amounts to integer cents.
The rounding module is converted and the tests pass, with one warning about an invoice.
The audits found that every module needs the new rounding helper.
(The scripted model wrote this summary.)`
const TODOS = ['Convert the rounding module', 'Audit the other modules', 'Convert invoices and tax', 'Write the migration guide']
/** Twenty minutes of work, in which its window fills several times. */
const SOAK_ROUNDS = 120
const SOAK_STEP_MS = 5000
const AUDITS = {
  'billing-audit': ['billing', 'payments', 'invoices', 'tax', 'currency', 'rounding'],
  'storage-audit': ['storage', 'schema', 'journal', 'import', 'export'],
  'reports-audit': ['reports', 'accounts', 'users', 'export'],
}

/** @param {number} done @returns {Reply} */
function todos(done) {
  const list = TODOS.map((content, index) => ({ content, status: index < done ? 'completed' : index === done ? 'in_progress' : 'pending' }))
  return { calls: [{ name: 'todo_write', arguments: { todos: list } }] }
}

/** @param {string} title @param {string} content @param {string[]} tags @returns {Reply} */
const note = (title, content, tags) => ({ calls: [{ name: 'note_action', arguments: { action: 'create', title, content, tags } }] })

/**
 * @param {Host} host On the web profile.
 * @param {Project} project
 * @param {(stage: string) => void} announce
 * @returns {Promise<string>} The session's id.
 */
export async function playStory(host, project, announce) {
  const { workspace } = await host.api('workspace.create', { path: project.folder })
  const session = await host.create({ workspaceId: workspace.workspaceId })
  host.model.respond = (request) => (request.kind === 'summary' ? SUMMARY : 'Noted. I will fold that report into the plan.')

  /** @param {string} text @param {(Reply | string)[]} replies */
  const ask = (text, replies) => host.prompt(session, text, { replies })
  /** @param {string} line */
  async function command(line) {
    const { kind, text } = await host.command(session, line)
    if (kind !== 'success') throw new Error(`${line} failed: ${text}`)
    await host.quiet()
  }

  announce('folded and spilled output, todos, a note and pins')
  await ask('Move the ledger from floating-point amounts to integer cents. Start with the rounding module.', [
    todos(0),
    project.migrate(),
    ...project.convert('rounding'),
    project.test(),
    note('Rounding rule', 'Halves round to even. Amounts are BigInt cents from the rounding module outwards.', ['decision']),
    todos(1),
    'The rounding module now works in cents, and the tests pass.',
  ])
  await host.api('session.rename', { sessionId: session, title: TITLE })
  await command('/ctx pin Never change the public CSV export format.')
  await command('/ctx pin Run the tests before every commit.')

  announce('four subagents, one of them cut off at its output limit, resumed, and cut off again')
  for (const [label, modules] of Object.entries(AUDITS)) {
    const replies = [...modules.map((name) => project.read(name)), project.test(), `All ${modules.length} modules need the new rounding helper.`]
    await host.spawn(session, { label, prompt: `Find every floating-point amount in ${modules.join(', ')}.`, replies })
  }
  await host.spawn(session, {
    label: 'migration-guide',
    prompt: 'Draft the migration guide for users of the ledger.',
    replies: [
      ...project.readMore(4),
      { text: 'Migration guide. Step 1: back up the journal. Step 2: multiply every stored', finish: 'length' },
      { text: 'amount by 100. Step 3: compare the totals with the backup. Step 4: tell', finish: 'length' },
    ],
  })

  announce('a full window, then a summary')
  await ask('Read through the remaining modules yourself, and check what the subagents reported.', [
    ...project.readMore(12),
    todos(2),
    'I have been through them all, and the reports hold.',
  ])
  await command('/ctx compact what the audits found')

  announce('a rollover, and some work in the new window')
  await ask('Convert the invoices module next, and keep its totals exactly as they are.', [
    ...project.convert('invoices'),
    ...project.readMore(2),
    note('Odd invoice', 'One invoice was off by a cent before the change too. The first test log names it.', ['bug']),
    'Invoices are converted.',
  ])
  await command('/ctx rollover Convert the tax module')
  await ask('Go on with the tax module.', [
    project.migrate(),
    ...project.convert('tax'),
    ...project.readMore(3),
    project.test(),
    todos(3),
    'Tax is converted too. Only the migration guide is left.',
  ])
  return session
}

/** Starts a subagent that is still at work when the page opens. @param {Host} host @param {Project} project @param {string} session */
export function startSoakTest(host, project, session) {
  const rounds = Array.from({ length: SOAK_ROUNDS }, () => [project.test(), ...project.readMore(1)])
  const replies = rounds.flat().map((reply) => ({ ...reply, delayMs: SOAK_STEP_MS }))
  const prompt = 'Run the tests again and again, and read any module whose test is slow.'
  return host.spawn(session, { label: 'soak-test', prompt, replies: [...project.readMore(4), ...replies, 'No test failed.'], wait: false })
}

/** Answers any later message with a round of work, so that the window visibly fills. @param {Host} host @param {Project} project @returns {Responder} */
export function keepWorking(host, project) {
  return (request) => {
    // Slow enough to see the summary in progress.
    if (request.kind === 'summary') return { text: SUMMARY, delayMs: 2000 }
    const closing = { text: 'I am a scripted model: whatever you ask, I read three files and run the tests. Ask again to fill the window.' }
    const [first, ...rest] = [...project.readMore(3), project.test(), closing].map((reply) => ({ ...reply, delayMs: 300 }))
    host.model.queue(request.sessionId, ...rest)
    return first
  }
}
