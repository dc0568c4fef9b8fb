/** Times a piece of work, and the longest that it kept the JavaScript thread from a 1 ms timer. */

/** @template T @param {() => T} work */
export async function stopwatch(work) {
  const start = performance.now()
  let [last, longestBlockMs] = [start, 0]
  const tick = () => {
    const now = performance.now()
    longestBlockMs = Math.max(longestBlockMs, now - last)
    last = now
  }
  const timer = setInterval(tick, 1)
  try {
    const value = await work()
    tick()
    return { value, ms: last - start, longestBlockMs }
  } finally {
    clearInterval(timer)
  }
}
