/** Reshapes a trace into turns that DSH's loop can take. */
import { isRecord } from './trace.js'

/**
 * @typedef {import('./trace.js').RecordedCall & { id: string }} Call
 * @typedef {{ text: string, reasoning?: string, calls: Call[] }} Step
 * @typedef {{ prompt: string, steps: Step[] }} Turn Only the last step makes no call.
 */

const FILE_TOOLS = ['read', 'write', 'edit']
const CATCH_ALL = 'other'
/** Tools that give their recorded result. `todo_write` is the host's own, because its list is session state. */
export const REPLAYED_TOOLS = [...FILE_TOOLS, 'bash', 'grep', 'glob', CATCH_ALL]
/** Other agents' names for the arguments of DSH's file tools. @type {Map<string, string>} */
const ARGUMENT_NAMES = new Map([
  ['path', 'file_path'],
  ['oldText', 'old_string'],
  ['newText', 'new_string'],
])

/** @param {import('./trace.js').RecordedCall} call */
function inHostTerms({ name, arguments: input }) {
  const tool = name.toLowerCase()
  if (/^todo_?write$/.test(tool) && Array.isArray(input.todos)) {
    const todos = input.todos.filter(isRecord).map(todo => ({ content: todo.content, status: todo.status }))
    return { name: 'todo_write', arguments: { todos } }
  }
  if (!FILE_TOOLS.includes(tool)) return { name: REPLAYED_TOOLS.includes(tool) ? tool : CATCH_ALL, arguments: input }
  const renamed = Object.entries(input).map(([key, value]) => [ARGUMENT_NAMES.get(key) ?? key, value])
  return { name: tool, arguments: Object.fromEntries(renamed) }
}

/** @param {import('./trace.js').Trace} trace @returns {Turn[]} */
export function toTurns({ entries }) {
  /** @type {Turn[]} */
  const turns = []
  let callCount = 0
  for (const entry of entries) {
    let turn = turns.at(-1)
    if (entry.kind === 'user') {
      if (turn && turn.steps.length === 0) turn.prompt += `\n${entry.text}`
      else turns.push({ prompt: entry.text, steps: [] })
      continue
    }
    if (!turn) turns.push((turn = { prompt: 'Continue.', steps: [] }))
    // A reply without calls would end the turn, so one that the agent went on from joins the next.
    const remark = turn.steps.at(-1)?.calls.length === 0 ? turn.steps.pop() : undefined
    turn.steps.push({
      text: [remark?.text, entry.text].filter(Boolean).join('\n'),
      reasoning: entry.reasoning,
      calls: entry.calls.map(call => ({ ...call, ...inHostTerms(call), id: `call_${++callCount}` })),
    })
  }
  for (const { steps } of turns) {
    const last = steps.at(-1)
    if (!last || last.calls.length > 0) steps.push({ text: 'Done.', calls: [] })
    else last.text ||= 'Done.'
  }
  return turns
}
