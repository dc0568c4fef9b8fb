/** A host with few tools on a pi-ai route to the server, and the ways to read it. */
import assert from 'node:assert/strict'
import { startHost } from '../harness/index.js'

/** @import { Host } from '../harness/index.js' */

/** What the host is told. It is more than the server has, so that the server can be made to refuse. */
const DECLARED_WINDOW = 16_384
const MAX_OUTPUT = 256
/** A processor takes minutes over one prompt. */
const TIMEOUT_MS = 900_000
/** The rows that give the host's own tools, whose schemas would fill the server's context. */
const TOOL_ROWS = [
  'mcp-resources',
  'plan-mode',
  'tool-bash',
  'tool-fs',
  'tool-fs-search',
  'tool-goal',
  'tool-jobs',
  'tool-plugin-manager',
  'tool-skill',
  'tool-subagent',
  'tool-subagent-control',
  'tool-subagent-fork',
  'tool-subagent-list-agents',
  'tool-todo',
  'tool-web',
  'tool-workflow',
  'tool-working-directory',
]

/** @param {string} origin The server's, or its proxy's. */
export function startLeanHost(origin) {
  return startHost({
    line: '0.2',
    piAi: { baseURL: `${origin}/v1`, streamIdleTimeoutMs: TIMEOUT_MS },
    window: DECLARED_WINDOW,
    maxOutput: MAX_OUTPUT,
    patches: TOOL_ROWS.map(id => ({ id, disabled: true })),
    timeoutMs: TIMEOUT_MS,
  })
}

/** Sends the user's message, and asserts that the turn is completed. @param {Host} host @param {string} id @param {string} text */
export async function takeTurn(host, id, text) {
  await host.prompt(id, text)
  const turns = await host.events(id, 'turn/end')
  assert.deepEqual(turns.at(-1)?.data.reason, { kind: 'completed' })
}

/** What `/ctx` prints in its first line. @param {Host} host @param {string} id */
export async function readCtx(host, id) {
  const { text } = await host.command(id, '/ctx')
  const match = /^Window (\d+): ([\d,]+) of/.exec(text)
  assert.ok(match, text)
  return { window: Number(match[1]), tokens: Number(match[2].replaceAll(',', '')) }
}
