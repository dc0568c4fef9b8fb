/** `npm start`. PORT picks the port, and the system's locale the language. */
import { startDemo } from './demo.js'
import { WORDS } from './words.js'

const language = Intl.DateTimeFormat().resolvedOptions().locale.startsWith('zh') ? 'zh' : 'en'
const words = WORDS[language]

try {
  const port = process.env.PORT || '0'
  if (!/^\d+$/.test(port) || Number(port) > 65_535) throw new Error(`PORT must be a port number, not "${port}".`)
  const { host, url, realModel } = await startDemo({
    env: process.env,
    port: Number(port),
    language,
    announce: stage => console.log(words.preparing(stage)),
  })
  console.log(words.guide(url, realModel))
  const { code, signal } = await host.exited
  // A terminal sends Ctrl-C to DSH too, which may be the first to go.
  if (code !== 0 && code !== 130 && signal !== 'SIGINT')
    throw new Error(`DSH stopped with ${signal ?? `status ${code}`}.\n${host.output}`)
} catch (error) {
  console.error(error instanceof Error ? error.message : error)
  process.exitCode = 1
}
