/** Sessions far longer than there is time to play. */
import { SyntheticText } from '../../harness/synthetic-text.js'
import { inside } from './bench-host.js'

/**
 * Steps that each read one file through a fake `read` tool.
 * @param {number} count @param {number} lines In each file; a line is about 60 bytes.
 */
export function reads(count, lines) {
  const text = new SyntheticText(count * lines)
  return Array.from({ length: count }, () => ({
    text: `Looking at how ${text.identifier()} is used.`,
    calls: [
      { name: 'read', arguments: { file_path: `src/${text.identifier()}.js` }, result: text.code(lines).join('\n') },
    ],
  }))
}

/**
 * Plays one turn of ten reads, then makes a new session of that turn, repeated until it is as large as asked.
 * @param {import('../../harness/index.js').Host} host
 * @param {number} lines In each file.
 * @param {{ events?: number, resultBytes?: number }} size
 */
export async function longSession(host, lines, { events = 0, resultBytes = 0 }) {
  const model = await host.create()
  const steps = reads(10, lines)
  await host.prompt(model, 'Look through the next ten files and say what they share.', { replies: steps })
  const bytes = steps.reduce((sum, step) => sum + step.calls[0].result.length, 0)
  const turns = Math.ceil(Math.max(events / (await host.events(model)).length, resultBytes / bytes))
  return inside(host, 'repeatTurn', model, turns)
}
