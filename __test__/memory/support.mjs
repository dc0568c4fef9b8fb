// Scripted steps, and ways to read what the model was sent.
import assert from 'node:assert/strict'
import { after, afterEach, before } from 'node:test'
import { messageText, startHost } from '../harness/index.js'

/** One host for all the tests of a file. */
export function shareHost(options, prepare) {
  const shared = {}
  before(async () => {
    shared.host = await startHost({ fakeTools: ['fetch_page'], ...options })
    assert.deepEqual(
      shared.host.pluginLogs.filter(line => line.level === 'error'),
      [],
    )
    await prepare?.(shared.host)
  })
  afterEach(t => t.passed || shared.host?.model.reset())
  after(() => shared.host?.close())
  return shared
}

export const call = (name, input) => ({ name, arguments: input })
export const step = (...calls) => ({ calls })
export const note = (title, content, more) => call('note_action', { action: 'create', title, content, ...more })
export const newContext = goal => call('new_context', { next_goal: goal })
export const todos = list =>
  call('todo_write', { todos: Object.entries(list).map(([content, status]) => ({ content, status })) })
export const runCode = code => call('run_code', { code, description: 'Scripted' })

/** A call whose result is `text`. */
export const page = (text, input = {}) => ({ ...call('fetch_page', input), result: text })

/** Distinct lines of a test log, of about 50 bytes, each holding `mark`. A hundred are too few to be spilled. */
export const lines = (mark, count = 100) =>
  Array.from(
    { length: count },
    (_, index) => `${mark} line ${index} holds the figure ${index * 7919} fine ... ok`,
  ).join('\n')

/** Matches the {@link lines} of {@link workedSession}, past the start that a checkpoint may quote. */
export const OLD_OUTPUT = /old-output(-more)? line 80 /

/** A session with one finished turn that is worth cutting. Its results hold `mark`. */
export async function workedSession(host, request, { mark = 'old-output', where, calls = [] } = {}) {
  const id = await host.create(where)
  await host.prompt(id, request, {
    replies: [step(page(lines(mark)), page(lines(`${mark}-more`)), ...calls), 'Looked.'],
  })
  return id
}

/** The texts of a request's tool results. */
export const resultsIn = request => request.body.messages.filter(message => message.role === 'tool').map(messageText)

/** Has the model make these calls in one step, and gives their results: parsed, or `{ error }`. */
export async function callTools(host, id, ...calls) {
  await host.prompt(id, 'Use the tools.', { replies: [step(...calls)] })
  const results = resultsIn(host.model.requestsOf(id, 'turn').at(-1)).slice(-calls.length)
  return results.map(text => (text.startsWith('{') ? JSON.parse(text) : { error: text }))
}

/** Runs a command that has to succeed. */
export async function succeed(host, id, line) {
  const { kind, text } = await host.command(id, line)
  assert.equal(kind, 'success', text)
  return text
}

/** Runs a command that has to fail. */
export async function refuse(host, id, line) {
  const { kind, text } = await host.command(id, line)
  assert.equal(kind, 'error', text)
  return text
}

/** The session's next prompt. */
export async function nextPrompt(host, id, text = 'Go on.') {
  await host.prompt(id, text)
  return host.model.lastPrompt(id)
}

export const count = (text, part) => text.split(part).length - 1

/** The bodies of the frames with this tag. */
export const framed = (text, tag) =>
  [...text.matchAll(new RegExp(`<${tag}(?: [^>]*)?>\\n([^]*?)\\n</${tag}>`, 'g'))].map(found => found[1])

/** Calls a method of the `newWindows` service, as another plugin would. */
export const service = (host, part, method, ...args) =>
  host.run((ctx, _, name, member, given) => ctx.get('newWindows')[name][member](...given), part, method, args)
