/** One life of the host: work and trouble from its start until it is killed. */
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { answer } from './model.js'
import { User } from './user.js'

/**
 * @import { Host } from '../harness/index.js'
 * @import { SyntheticText } from '../harness/synthetic-text.js'
 * @import { Record } from './record.js'
 * @typedef {typeof AIMS[number]} Aim
 */

export const AIMS = /** @type {const} */ ([
  'in mid-summary',
  'in mid-cut',
  'at a random moment',
  "in a subagent's summary",
  'in mid-cut',
  'in a reload',
])

/** In model requests: how long a life runs before the kill is aimed, and how long the aim is then waited for. */
const WARM_UP = /** @type {const} */ ([15, 35])
const PATIENCE = 60
const STALLED_MS = 90_000
const RELOAD_RATE = 0.03

export class Life {
  #host
  #sessions
  #dice
  #record
  #requests = 0
  #reloading = false
  /** How the kill came about, once it has been ordered. @type {Aim | undefined} */
  #killed

  /** @param {Host} host @param {string[]} sessions Those in use. @param {SyntheticText} dice @param {Record} record */
  constructor(host, sessions, dice, record) {
    this.#host = host
    this.#sessions = sessions
    this.#dice = dice
    this.#record = record
  }

  /** Returns once the host is dead. @param {Aim} aim */
  async live(aim) {
    const [host, record, warmUp] = [this.#host, this.#record, this.#dice.between(...WARM_UP)]
    const stalled = setTimeout(() => {
      record.problems.push(`The host made no model request for ${STALLED_MS} ms.`)
      this.#kill('at a random moment')
    }, STALLED_MS)
    /** @type {Promise<void>[]} */
    const tasks = []
    /** @param {Promise<unknown>} task */
    const start = task =>
      void tasks.push(
        task.then(
          () => {},
          error => this.#failed(error),
        ),
      )

    host.model.respond = request => answer(request, this.#dice, record)
    host.model.onRequest = request => {
      stalled.refresh()
      const past = ++this.#requests - warmUp
      const isAimedAt =
        aim === 'in mid-summary' || (aim === "in a subagent's summary" && !this.#sessions.includes(request.sessionId))
      if (past >= 0 && isAimedAt && request.kind === 'summary') this.#kill(aim)
      else if (past === PATIENCE || (past === 0 && aim === 'at a random moment'))
        start(this.#killSoon('at a random moment'))
      else if (past === 0 && aim === 'in mid-cut') start(this.#killInNextCut())
      else if (past === 0 && aim === 'in a reload') start(this.#reload(true))
      else if (past < 0 && this.#dice.random() < RELOAD_RATE) start(this.#reload(false))
    }
    for (const session of this.#sessions) start(new User(host, session, this.#dice, record).work())

    const { code, signal } = await host.exited
    clearTimeout(stalled)
    Object.assign(host.model, { respond() {}, onRequest() {} })
    await Promise.all(tasks)
    if (signal === 'SIGKILL' && (this.#killed || aim === 'in mid-cut')) record.count('Kills', this.#killed ?? aim)
    else record.problems.push(`The host exited by itself, with ${signal ?? `status ${code}`}:\n${host.output}`)
    const failures = [host.output, ...host.logs.map(line => line.text)].filter(text =>
      /panicked|The engine failed|context-keeper is off/.test(text),
    )
    record.problems.push(...failures)
  }

  /** @param {Aim} aim */
  #kill(aim) {
    this.#killed ??= aim
    void this.#host.stop('SIGKILL')
  }

  /** @param {Aim} aim */
  async #killSoon(aim) {
    await delay(this.#dice.between(0, 80))
    this.#kill(aim)
  }

  /** A cut's events follow each other too closely to aim from outside, so the host sends the signal itself. */
  #killInNextCut() {
    const type = this.#dice.pick(['compaction/start', 'compaction/summary', 'compaction/end'])
    const when = this.#dice.pick(['at once', 'while writing', 'once written'])
    return this.#host.run(
      (ctx, _, wanted, moment) => {
        const kill = () => process.kill(process.pid, 'SIGKILL')
        ctx.on('session/event', (/** @type {unknown} */ session, /** @type {{ type: string }} */ event) => {
          if (event.type !== wanted) return
          if (moment === 'at once') kill()
          ctx.sessions.flush(session).then(kill, kill)
          if (moment === 'while writing') setTimeout(kill, 1)
        })
      },
      type,
      when,
    )
  }

  /** @param {boolean} fatal Whether the kill comes as the plugin is unloaded. */
  async #reload(fatal) {
    const host = this.#host
    if (!host.options.plugin || this.#reloading) return
    this.#reloading = true
    const span = { from: Date.now(), to: Infinity }
    this.#record.reloads.push(span)
    this.#record.count('Trouble made', 'plugin reloads')
    try {
      if (fatal || this.#dice.random() < 0.3) await host.disablePlugin()
      if (fatal) this.#kill('in a reload')
      await host.configure(drawSettings(host, this.#dice, this.#record))
    } finally {
      span.to = Date.now()
      this.#reloading = false
    }
  }

  /** @param {Error} error */
  #failed(error) {
    if (!error.message.startsWith('the host exited')) this.#record.problems.push(`An action failed: ${error.message}`)
  }
}

/** @param {Host} host @param {SyntheticText} dice @param {Record} record */
export function drawSettings(host, dice, record) {
  // A folder's mode does not stop root, but nobody can make a folder inside a file.
  const file = join(host.home.root, 'not-a-folder')
  writeFileSync(file, '')
  const [archive, settings] = dice.pick([
    ['a working', {}],
    ['a working', {}],
    ['a full', { archiveMaxBytes: 60_000 }],
    ['an unwritable', { archiveDir: join(file, 'archive') }],
  ])
  record.count('Trouble made', `plugin loads with ${archive} archive`)
  return {
    ...settings,
    strategy: dice.pick(['summary', 'summary', 'rollover']),
    summariseAhead: dice.random() < 0.5,
    resumeMode: dice.pick(['quiet', 'quiet', 'wake']),
  }
}
