/** The pool of active subagents, which only DSH 0.2 has. */
import { LINE } from '../harness/index.js'
import { family, working } from './support.js'

export const PLACES = 8

/** Options for a test or a suite. */
export const NEEDS_POOL = { skip: LINE === '0.1' && 'DSH 0.1 has no pool' }

/** Changes the host's `maxActiveSubagents`, which takes effect with no restart and no event. */
export function setPlaces(host, places) {
  return host.run((ctx, _, maxActiveSubagents) => {
    const row = [...ctx.get('loader').entries()].find(({ options }) => options.id === 'subagent')
    return row.update({ config: { ...row.options.config, maxActiveSubagents } })
  }, places)
}

/** A settled child labelled `target`, in a pool of one place that a working sibling holds until `finish`. */
export async function crowded(host) {
  const {
    parent,
    children: [target],
  } = await family(host, ['target'])
  await setPlaces(host, 1)
  const { step } = await working(host, parent, { done: [] })
  async function finish() {
    step.release()
    await host.quiet()
    await setPlaces(host, PLACES)
  }
  return { parent, target, finish }
}
