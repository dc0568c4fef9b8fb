// Running a handoff, and going where it led.
import type { Services } from '../services.js'

/** Hands a session off. Resolves to a text for the user when the page stays where it is. */
export async function handOff({ t, ask, run, open }: Services, sessionId: string, args = ''): Promise<string | void> {
  await run(sessionId, '/handoff', args)
  const successor = await ask('successor', { sessionId })
  if (successor.sessionId === null || !successor.open || !(await open(successor.sessionId))) return t('handoff.done')
}

/**
 * The host reports a typed command without its arguments, and after `--preview` the successor is that of an earlier handoff.
 * Only a handoff's own output names the session that it made.
 */
export async function followTypedHandoff({ ask, open }: Services, sessionId: string, output: string): Promise<void> {
  const successor = await ask('successor', { sessionId })
  if (successor.sessionId === null || !successor.open || !output.includes(successor.sessionId)) return
  // The output warns of a session that is still working, so the page stays where that can be read.
  const { status } = await ask('watch', { sessionId, detail: false })
  if (!status.running) await open(successor.sessionId)
}
