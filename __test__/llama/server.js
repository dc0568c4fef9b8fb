/** llama.cpp's server as a child process, on loopback. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'

/**
 * @typedef {object} ServerOptions
 * @property {string} program The path of `llama-server`.
 * @property {string} model The path of a GGUF file.
 * @property {string} [template] The path of a chat template to use in place of the model's.
 * @property {number} threads
 */

const LISTENING = /listening on (http:\/\/127\.0\.0\.1:\d+)\s/
const POLL_MS = 200
const BOOT_TIMEOUT_MS = 120_000
/** Every reply is one short line. A tiny model would otherwise run on to its allowance, and a summary cut off there is refused. */
const SHORT_LINE = 'root ::= [A-Z] [a-zA-Z ,]{40,70} "."'

/** @param {ServerOptions} options @param {number} contextSize */
function argumentsFor({ model, template, threads }, contextSize) {
  return [
    ['--model', model],
    template ? ['--chat-template-file', template] : [],
    ['--host', '127.0.0.1'],
    ['--port', '0'],
    ['--ctx-size', `${contextSize}`],
    ['--parallel', '1'],
    ['--threads', `${threads}`],
    ['--temp', '0'],
    ['--grammar', SHORT_LINE],
    ['--jinja', '--offline'],
  ].flat()
}

/** By the model's own tokenizer. @param {string} url @param {string} content @returns {Promise<number>} */
async function countTokens(url, content) {
  const response = await fetch(`${url}/tokenize`, { method: 'POST', body: JSON.stringify({ content }) })
  const { tokens } = await response.json()
  return tokens.length
}

/** Resolves once the model is loaded. @param {ServerOptions} options @param {number} contextSize In tokens. */
export async function startServer(options, contextSize) {
  const child = spawn(options.program, argumentsFor(options, contextSize), { stdio: ['ignore', 'pipe', 'pipe'] })
  const stop = () => void child.kill('SIGKILL')
  process.on('exit', stop)
  let output = ''
  for (const pipe of [child.stdout, child.stderr]) pipe.setEncoding('utf8').on('data', text => (output += text))
  await once(child, 'spawn')

  const deadline = Date.now() + BOOT_TIMEOUT_MS
  while (child.exitCode === null && child.signalCode === null && Date.now() < deadline) {
    const url = LISTENING.exec(output)?.[1]
    if (url && (await fetch(`${url}/health`)).ok) return { url, stop, countTokens: countTokens.bind(null, url) }
    await delay(POLL_MS)
  }
  stop()
  throw new Error(`${options.program} did not come up:\n${output}`)
}
