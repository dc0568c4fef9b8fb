/** What the compatibility tests share. */
import { SyntheticText } from '../harness/synthetic-text.js'

export const TOOLS = ['compact_subagent', 'lookup_raw_history', 'new_context', 'note_action', 'tiered_restore']

/** A log long enough to be spilled. */
export const LONG_OUTPUT = Array.from({ length: 900 }, (_, line) => `[${line}/900] line ${line} of the build log`).join(
  '\n',
)

/** A reply that makes one call. */
export const call = (name, input, result) => ({ calls: [{ name, arguments: input, result }] })

/** Replies that fill the window by about 2,000 tokens each, with results that are never spilled. */
export const reads = (count, tool = 'read') =>
  Array.from({ length: count }, (_, file) =>
    call(tool, { file_path: `src/file${file}.js` }, new SyntheticText(file + 1).code(200).join('\n').slice(0, 7000)),
  )

/** Which of the plugin's tools a request offered. */
export const toolsIn = request =>
  request.body.tools
    .map(tool => tool.function.name)
    .filter(name => TOOLS.includes(name))
    .toSorted()

/** The rows of `/ctx doctor` that report a problem. */
export async function problems(host, id) {
  const { text } = await host.command(id, '/ctx doctor')
  return text.split('\n').filter(line => /^\W*warn\b/.test(line))
}

/** Waits until the host has no plugin left to load, and the doctor agrees with `check`. */
export async function untilDoctor(host, id, pattern, present = true) {
  await host.until(
    async (ctx, kit, session, source, wanted) => {
      const execution = await ctx.commands.execute(await kit.agent(session), '/ctx doctor', [], kit.signal)
      return execution && new RegExp(source).test(execution.result.text) === wanted
    },
    id,
    pattern.source,
    present,
  )
}

export const warnings = host =>
  host.pluginLogs.filter(({ level }) => level === 'warn' || level === 'error').map(({ text }) => text)
