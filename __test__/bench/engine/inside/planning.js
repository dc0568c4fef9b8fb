/** Times the parts of a cut. */

/** @typedef {{ planMs: number, listMs: number, writeMs: number }} CutTimes */

/**
 * Fills `kit.state.cuts`. Planning runs from the start of a step until the host's engine is handed a finished checkpoint,
 * less the time that the host takes to list the session's subagents. Writing is the host's engine at work.
 * @param {any} ctx @param {import('../../../harness/inside/kit.js').Kit} kit
 */
export function timePlanning(ctx, kit) {
  let [stepStart, listMs] = [0, 0]
  kit.state.cuts = []
  /** @param {unknown} _ @param {() => unknown} next */
  function markStart(_, next) {
    stepStart = performance.now()
    return next()
  }
  ctx.on('agent/pre-step', markStart, { prepend: true })

  timeMethod(ctx.get('subagents'), 'listChildren', (start, end) => (listMs = end - start))
  timeMethod(ctx.get('compaction'), 'compactRegion', (start, end) =>
    kit.state.cuts.push({ planMs: start - stepStart - listMs, listMs, writeMs: end - start }),
  )
}

/** @param {object} service @param {string} name @param {(start: number, end: number) => void} record */
function timeMethod(service, name, record) {
  const methods = Object.getPrototypeOf(service)
  const method = methods[name]
  methods[name] = function (/** @type {unknown[]} */ ...args) {
    const start = performance.now()
    return method.apply(this, args).finally(() => record(start, performance.now()))
  }
}
