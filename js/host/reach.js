// The only places where the plugin reaches into the host's objects. All three are undone on unload:
// a stock engine's `summarize` hook, its automatic trigger, and the delivery of a message to a child that we have open.

import { KeeperError } from '../bridge.js'
import { unwrapped } from './access.js'

/** @import { Agent, CompactionEngine, Context, Deliver, Summarize, SummaryResult } from './dsh.js' */

/**
 * Puts a method in front of an object's own. If another plugin has since put one in front of ours,
 * undoing leaves ours in place, passing every call through.
 * @template {object} Target
 * @template {keyof Target & string} Name
 * @param {Target} target
 * @param {Name} name
 * @param {(original: NonNullable<Target[Name]>) => Target[Name]} wrap
 * @returns {(() => void) | undefined} `undefined` if the object would not take it.
 */
function override(target, name, wrap) {
  const [original, before] = [target[name], Object.getOwnPropertyDescriptor(target, name)]
  if (typeof original !== 'function') return undefined
  let current = /** @type {Function} */ (wrap(original))
  /**
   * @this {unknown}
   * @param {unknown[]} args
   */
  function method(...args) {
    return current.apply(this, args)
  }
  if (!Reflect.defineProperty(target, name, { value: method, configurable: true, writable: true })) return undefined
  return () => {
    current = original
    if (target[name] !== method) return
    if (before) Reflect.defineProperty(target, name, before)
    else Reflect.deleteProperty(target, name)
  }
}

/** Takes over the stock engines of all presets, as their agents appear. */
export class EngineGrip {
  /** @type {Map<CompactionEngine, { held: boolean, undo: ((() => void) | undefined)[] }>} */
  #engines = new Map()
  #released = false
  #summarize
  #isGoverned

  /**
   * @param {Context} ctx
   * @param {(...args: Parameters<Summarize>) => Promise<SummaryResult | null>} summarize `null` leaves the summary to the host.
   * @param {(agent: Agent) => boolean} isGoverned
   */
  constructor(ctx, summarize, isGoverned) {
    this.#summarize = summarize
    this.#isGoverned = isGoverned
    ctx.effect(() => () => {
      this.#released = true
      for (const { undo } of this.#engines.values()) for (const step of undo) step?.()
      this.#engines.clear()
    })
  }

  /**
   * Both of the engine's automatic triggers call `compactIfNeeded`. Answering for it session by session, unlike
   * restarting the engine with `auto: false`, leaves stock compaction on wherever the ladder is not at work.
   * @param {CompactionEngine} engine
   * @returns {boolean} Whether its trigger is in our hands.
   */
  hold(engine) {
    const known = this.#engines.get(engine)
    if (known || this.#released) return known?.held ?? false
    const [summarize, isGoverned] = [this.#summarize, this.#isGoverned]
    const hook = override(engine, 'summarize', stock =>
      /** @this {CompactionEngine} */
      async function (...args) {
        return (await summarize(...args)) ?? stock.apply(this, args)
      })
    const trigger = override(engine, 'compactIfNeeded', stock =>
      /** @this {CompactionEngine} */
      async function (agent, ...rest) {
        return isGoverned(agent) ? null : stock.call(this, agent, ...rest)
      })
    this.#engines.set(engine, { held: trigger !== undefined, undo: [hook, trigger] })
    return trigger !== undefined
  }
}

/** The host refuses a message to a child that someone else has open. This makes the message wait instead. */
export class ChildGate {
  /** @type {Map<string, Promise<void>>} */
  #held = new Map()
  /** @type {Set<{ childId: string, done: Promise<unknown> }>} */
  #deliveries = new Set()
  /**
   * The options of our own deliveries, which do not wait.
   * @type {WeakSet<object>}
   */
  ours = new WeakSet()

  /** @param {Context} ctx */
  constructor(ctx) {
    ctx.inject(['subagents'], scope => {
      const subagents = unwrapped(scope.get('subagents') ?? {})
      for (const name of /** @type {const} */ (['followup', 'sendMessage'])) {
        scope.effect(() => override(subagents, name, deliver => this.#gated(deliver)) ?? (() => {}))
      }
    })
  }

  /**
   * Runs `work` once the messages already on their way have arrived. Later ones wait until it ends or lets go.
   * @template Result
   * @param {string} childId
   * @param {(letGo: () => void) => Promise<Result>} work
   */
  async hold(childId, work) {
    if (this.#held.has(childId)) throw new KeeperError('busy', 'Another compaction has it open.')
    const { promise, resolve } = /** @type {PromiseWithResolvers<void>} */ (Promise.withResolvers())
    const letGo = () => {
      if (this.#held.get(childId) === promise) this.#held.delete(childId)
      resolve()
    }
    this.#held.set(childId, promise)
    try {
      await Promise.allSettled([...this.#deliveries].filter(delivery => delivery.childId === childId).map(({ done }) => done))
      return await work(letGo)
    } finally {
      letGo()
    }
  }

  /**
   * @param {Deliver} deliver
   * @returns {Deliver}
   */
  #gated(deliver) {
    const [held, deliveries, ours] = [this.#held, this.#deliveries, this.ours]
    /** @this {unknown} */
    return async function (sender, childId, content, options) {
      if (ours.has(options)) return deliver.call(this, sender, childId, content, options)
      while (held.has(childId)) await unlessAborted(held.get(childId), options?.signal)
      const delivery = { childId, done: deliver.call(this, sender, childId, content, options) }
      deliveries.add(delivery)
      try {
        return await delivery.done
      } finally {
        deliveries.delete(delivery)
      }
    }
  }
}

/**
 * @param {Promise<void> | undefined} promise
 * @param {AbortSignal | undefined} signal
 */
async function unlessAborted(promise, signal) {
  signal?.throwIfAborted()
  const aborted = Promise.withResolvers()
  signal?.addEventListener('abort', aborted.resolve)
  await Promise.race([promise, aborted.promise])
  signal?.removeEventListener('abort', aborted.resolve)
  signal?.throwIfAborted()
}
