import type { Host } from './types.js'

/** Runs a slash command in a session. Resolves to its output, and rejects with it if the command failed. */
export type Run = (sessionId: string, command: string, text?: string) => Promise<string>

export function createRun(host: Host, missing: (command: string) => string): Run {
  return async (sessionId, command, text = '') => {
    // `session.command()` makes the same call, but drops the result.
    const reply = await host.remote.commands.execute(sessionId, `${command} ${text.trim()}`.trimEnd(), [])
    if (!reply.ok) throw new Error(reply.error.message)
    if (!reply.value) throw new Error(missing(command))
    const { kind, text: output = '' } = reply.value.result
    if (kind === 'error') throw new Error(output)
    return output
  }
}
