/** `npm start`. PORT picks the port. */
import { startDemo } from './demo.js'

/** @param {string} url @param {boolean} realModel */
const guide = (url, realModel) => `
Open ${url}
${realModel ? 'The real model answers from here on, billed to DEEPSEEK_API_KEY.' : 'The model is scripted. Set DEEPSEEK_API_KEY to go on with the real one.'}

Click the Context line under the input box, and open the Context tab. Then try:

  /ctx                     what fills the window, and what was saved
  /ctx search INV-20417    find a line that left the window long ago
  /subagent-compact        list the subagents
  /subagent-compact all    compact them all
  /ctx compact             cut now; the pins, notes and your own words stay
  /handoff --preview       what a new session would be told
${realModel ? '' : '\nSend any message a few times to watch the window fill and make room.\n'}
Ctrl-C stops DSH and deletes its home.`

try {
  const port = process.env.PORT || '0'
  if (!/^\d+$/.test(port) || Number(port) > 65_535) throw new Error(`PORT must be a port number, not "${port}".`)
  const { host, url, realModel } = await startDemo({
    env: process.env,
    port: Number(port),
    announce: (stage) => console.log(`Preparing ${stage}`),
  })
  console.log(guide(url, realModel))
  const { code, signal } = await host.exited
  // A terminal sends Ctrl-C to DSH too, which may be the first to go.
  if (code !== 0 && code !== 130 && signal !== 'SIGINT') throw new Error(`DSH stopped with ${signal ?? `status ${code}`}.\n${host.output}`)
} catch (error) {
  console.error(error instanceof Error ? error.message : error)
  process.exitCode = 1
}
