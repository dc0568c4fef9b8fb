/** What the ladder's tests share: a scripted agent at work, and readings of what the model was sent. */
import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, afterEach } from 'node:test'
import { LINE, SMALL_HEADROOM, assertContinuesWithoutPlugin, messageText, startHost } from '../harness/index.js'
import { SyntheticText } from '../harness/synthetic-text.js'

const MOST_STEPS = 200
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='
const synthetic = new SyntheticText(3)

/** About this many bytes of source code, never the same twice. */
export const code = bytes =>
  synthetic
    .code(Math.ceil(bytes / 55))
    .join('\n')
    .slice(0, bytes)

/** About this many bytes of a test log, never the same twice. */
export const log = bytes => synthetic.testLog(Math.ceil(bytes / 36)).slice(0, bytes)

/** A call whose result is too short to spill and cannot be evicted. */
export const bash = (result = code(7000)) => ({
  name: 'bash',
  arguments: { command: `make ${synthetic.identifier()}` },
  result,
})

export const read = (path, result = code(7000)) => ({ name: 'read', arguments: { file_path: path }, result })

/** A patch that gives each model a window of its own, and lets all see images. */
export function catalog(windows) {
  const models = Object.entries(windows).map(([id, contextWindow]) => ({
    id,
    contextWindow,
    inputModalities: ['text', 'image'],
  }))
  return { id: 'llm-deepseek', config: { maxTokens: 4096, models } }
}

export const toolResults = request => request.body.messages.filter(message => message.role === 'tool').map(messageText)

/** The text of a session's first runtime context. */
export async function runtimeContext(host, id) {
  const isRuntime = ({ data: { source } }) =>
    source.kind === 'runtime-context' || source.plugin?.endsWith('system-prompt')
  return (await host.events(id, 'user/message')).find(isRuntime).data.content[0].text
}

/** A prompt's tokens, as the provider counted them. */
export const size = ({ usage }) => usage.hit + usage.miss

export const occurrences = (text, part) => text.split(part).length - 1

/** The checkpoint that a request opens with, or an empty text. */
export function checkpointOf(request) {
  const first = messageText(request.body.messages.find(message => message.role !== 'system'))
  return first.includes('<new_context_window') ? first : ''
}

/** How many cuts came before a request. */
export const windowOf = request => Number(/<new_context_window [^>]*index=(\d+)/.exec(checkpointOf(request))?.[1] ?? 0)

/** The bodies of a checkpoint's frames with this tag. */
export const framed = (text, tag) =>
  [...text.matchAll(new RegExp(`<${tag}(?: [^>]*)?>\\n(.*?)\\n</${tag}>`, 'gs'))].map(match => match[1])

/** A parent's message as its subagent gets it. DSH 0.2 says who sent it. */
export const asRelayed = (parent, text) => (LINE === '0.1' ? text : `Agent ${parent} sent a message: ${text}`)

/** The parent's own words in a brief. DSH 0.2 adds how to reach the parent, which a checkpoint has to keep too. */
export function briefIn(parent, carried) {
  if (LINE === '0.1') return carried
  const [words, guidance] = carried.split(/\n*Your parent agent id is /)
  assert.ok(guidance?.startsWith(`"${parent}"`), `the way to the parent is gone from: ${carried}`)
  return words
}

export function pointerIn(result) {
  const [, path, sha256] =
    /\npath: (.+)\nsha256: ([0-9a-f]{16})$/.exec(result) ?? assert.fail(`no archive pointer in: ${result.slice(-300)}`)
  return { path, sha256 }
}

/** Whether a request repeats all of an earlier one, byte for byte, before it adds to it. */
export function continues(request, earlier) {
  const wire = ({ body }, length) => JSON.stringify([body.model, body.tools, body.messages.slice(0, length)])
  return wire(request, earlier.body.messages.length) === wire(earlier)
}

/** One host for all the tests of a file. It remembers each session, so that the last test can check every log. */
export class Workshop {
  #sessions = []

  static async open(options) {
    const host = await startHost({ window: 40_000, fakeTools: ['bash', 'read'], patches: SMALL_HEADROOM, ...options })
    afterEach(t => t.passed || host.model.reset())
    after(() => host.close())
    return Object.assign(new Workshop(), { host, model: host.model })
  }

  /** A new session, with these settings in force. */
  async session(settings = {}, where = {}) {
    if (this.host.options.plugin && JSON.stringify(settings) !== JSON.stringify(this.host.options.settings ?? {}))
      await this.configure(settings)
    return this.remember(await this.host.create(where))
  }

  remember(id) {
    this.#sessions.push(id)
    return id
  }

  async configure(settings) {
    await this.host.configure(settings)
    await this.registered()
  }

  /** The plugin registers its tools a moment after it has loaded. */
  registered() {
    return this.host.until(ctx => Boolean(ctx.tools.get('tiered_restore')))
  }

  turns(id) {
    return this.model.requestsOf(id, 'turn')
  }

  summaries(id) {
    return this.model.requestsOf(id, 'summary')
  }

  last(id) {
    return this.turns(id).at(-1)
  }

  /** A step that keeps making calls until `isDone` says so of a request. */
  labour(isDone, reply = () => ({ calls: [bash()] })) {
    let steps = 0
    const step = async request => {
      if ((await isDone(request, steps)) || steps++ >= MOST_STEPS) return 'That is all.'
      this.model.queue(request.sessionId, step)
      return reply(request, steps)
    }
    return step
  }

  /** One turn of {@link labour}, which has to complete. */
  async work(id, text, isDone, reply) {
    await this.host.prompt(id, text, { replies: [this.labour(isDone, reply)] })
    assert.ok(this.turns(id).length < MOST_STEPS, 'the work never came to its end')
    assert.equal(await this.ending(id), 'completed')
  }

  /** One turn of so many steps. */
  steps(id, text, count, reply) {
    return this.work(id, text, (_, done) => done >= count, reply)
  }

  /** One step with these calls. Gives their results as the model got them. */
  async call(id, ...calls) {
    await this.host.prompt(id, 'Run it.', { replies: [{ calls }] })
    return toolResults(this.last(id)).slice(-calls.length)
  }

  /** Reads a text back page by page, as a model would. */
  async restore(id, pointer) {
    const pages = []
    let offset = 0
    const isDone = (request, steps) => {
      if (steps === 0) return false
      const result = toolResults(request).at(-1)
      const [, text, next] = /^(.*)\n\[bytes \d+ to \d+ of \d+; (?:next offset (\d+)|the end)\]$/s.exec(result) ?? [
        null,
        result,
      ]
      pages.push(text)
      offset = Number(next)
      return next === undefined
    }
    await this.work(id, 'Read it back.', isDone, () => ({
      calls: [{ name: 'tiered_restore', arguments: { ...pointer, offset } }],
    }))
    return pages.join('')
  }

  /** A call of the host's own image tool. */
  screenshot() {
    writeFileSync(join(this.host.home.project, 'shot.png'), PIXEL, 'base64')
    return { name: 'read_image', arguments: { file_path: 'shot.png' } }
  }

  async ending(id) {
    return (await this.host.events(id, 'turn/end')).at(-1).data.reason.kind
  }

  async cuts(id) {
    return (await this.host.events(id, 'compaction/summary')).length
  }

  async report(id, line = '/ctx') {
    const { kind, text } = await this.host.command(id, line)
    assert.equal(kind, 'success', text)
    return text
  }

  /** A tier's runs and savings as `/ctx` shows them. */
  async tier(id, name) {
    const report = await this.report(id)
    const [, runs, saved] = new RegExp(`${name}\\W+([\\d,]+)\\W+([\\d,]+)`).exec(report) ?? assert.fail(report)
    return { runs: Number(runs), saved: Number(saved.replaceAll(',', '')) }
  }

  assertNoOverflow(id) {
    assert.equal(
      this.model.requestsOf(id).filter(request => request.overflowed).length,
      0,
      'the provider refused a prompt',
    )
  }

  /** Every request was one that a provider accepts, and every log goes on with the plugin removed. */
  async assertAllSound(changes) {
    for (const { body } of this.model.requests) {
      const open = new Set()
      for (const message of body.messages) {
        assert.ok(messageText(message).isWellFormed(), 'half a character was sent')
        if (message.role === 'tool') assert.ok(open.delete(message.tool_call_id), 'a result was sent without its call')
        else assert.equal(open.size, 0, 'a call was sent without its result')
        for (const call of message.tool_calls ?? []) open.add(call.id)
      }
    }
    Object.assign(this.host.options, changes)
    await assertContinuesWithoutPlugin(this.host, ...this.#sessions)
  }
}
