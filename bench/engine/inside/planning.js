/** Times the planning of cuts. */

/**
 * Fills `kit.state.plans` with the time from the start of a step until the host's engine is handed a finished checkpoint.
 * @param {any} ctx @param {import('../../../harness/inside/kit.js').Kit} kit
 */
export function timePlanning(ctx, kit) {
  let stepStart = 0
  kit.state.plans = []
  /** @param {unknown} _ @param {() => unknown} next */
  function markStart(_, next) {
    stepStart = performance.now()
    return next()
  }
  ctx.on('agent/pre-step', markStart, { prepend: true })

  const engines = Object.getPrototypeOf(ctx.get('compaction'))
  const { compactRegion } = engines
  engines.compactRegion = function (/** @type {unknown[]} */ ...args) {
    kit.state.plans.push(performance.now() - stepStart)
    return compactRegion.apply(this, args)
  }
}
