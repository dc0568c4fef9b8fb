/** One run of the `dsh` command as a child process. */
import { fork } from 'node:child_process'
import { existsSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { Channel } from './channel.js'
import { dshScript } from './locations.js'

/**
 * @typedef {object} LaunchOptions
 * @property {'headless' | 'web'} profile
 * @property {number | null} window The models' context window. `null` leaves the host's model catalog alone.
 * @property {number} maxOutput Their output allowance.
 * @property {boolean} checks The host's own log checks, which make a malformed append throw.
 * @property {string[]} fakeTools Tools that return a scripted call's `result`.
 * @property {{ id: string, name: string, config?: object }[]} rows More plugins; `name` may be a file's path.
 * @property {object[]} patches Raw patch entries, applied last.
 * @property {string[]} without Services that `patches` take out of the profile, so that the harness does not wait for them.
 * @property {string} [task] Has the headless profile run this one task and exit, as it does for a user.
 * @property {Record<string, string | undefined>} env
 * @property {string[]} nodeArgs
 * @property {number} port For the web profile; 0 takes a free one.
 * @property {number} timeoutMs The longest that a boot, a stop or a wait may take.
 *
 * @typedef {{ code: number | null, signal: string | null }} Exit
 */

const MODELS = ['deepseek-v4-flash', 'deepseek-v4-pro']
const CHECKED = ['agent-loop', 'compaction', 'llm', 'session', 'subagent', 'tools']
const LOG_CHECKS = [
  { id: 'log-checks', name: '@deepseek-ai/dsh-invariants' },
  ...CHECKED.map((part) => ({ id: `log-checks-${part}`, name: `@deepseek-ai/dsh-${part}/invariant` })),
]
/** What a process needs to start at all. Nothing else is inherited, so no real key or proxy reaches the host by accident. */
const INHERITED = ['PATH', 'SystemRoot', 'ComSpec', 'PATHEXT', 'NODE_V8_COVERAGE']

/** DSH 0.2 no longer has them. */
function hasLogChecks() {
  const folders = createRequire(dshScript()).resolve.paths(LOG_CHECKS[0].name) ?? []
  return !process.env.DSH_BIN || folders.some((folder) => existsSync(join(folder, LOG_CHECKS[0].name)))
}

/** @param {LaunchOptions} options */
function overlay({ profile, window, maxOutput, checks, fakeTools, without, task, timeoutMs, rows, patches }) {
  const unwanted = ['session-title-llm', ...(profile === 'headless' && !task ? ['headless-startup', 'headless-runner'] : [])]
  const bridge = { id: 'harness-bridge', name: import.meta.resolve('./inside/bridge.js'), config: { fakeTools, without, timeoutMs } }
  const catalog = { maxTokens: maxOutput, models: MODELS.map((id) => ({ id, contextWindow: window })) }
  return [
    ...unwanted.map((id) => ({ id, disabled: true })),
    ...(window === null ? [] : [{ id: 'llm-deepseek', config: catalog }]),
    { id: 'agent-default-model', config: { provider: 'deepseek-official', model: MODELS[0] } },
    { insert: [bridge, ...(checks && hasLogChecks() ? LOG_CHECKS : []), ...rows] },
    ...patches,
  ]
}

/**
 * Resolves once the host has loaded every plugin and, on the web profile, listens.
 * @param {import('./home.js').Home} home
 * @param {string} modelUrl
 * @param {LaunchOptions} options
 * @param {import('./channel.js').Methods} methods What the bridge may call.
 */
export async function launch(home, modelUrl, options, methods) {
  const web = options.profile === 'web'
  const patchFile = join(home.root, 'overlay.yml')
  writeFileSync(patchFile, JSON.stringify(overlay(options)))
  const args = ['--profile', options.profile, '--patch', patchFile, ...(web ? ['--no-open', '--port', `${options.port}`] : [])]
  const child = fork(dshScript(), options.task ? [...args, options.task] : args, {
    cwd: home.project,
    execArgv: options.nodeArgs,
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    env: {
      ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
      ...Object.fromEntries(['HOME', 'USERPROFILE'].map((name) => [name, home.root])),
      ...Object.fromEntries(['TMPDIR', 'TEMP'].map((name) => [name, home.tmp])),
      DSH_HOME: home.dsh,
      DSH_TELEMETRY_DISABLED: '1',
      DEEPSEEK_API_KEY: 'scripted',
      DEEPSEEK_BASE_URL: modelUrl,
      DEEPSEEK_SEARCH_BASE_URL: modelUrl,
      ...options.env,
    },
  })
  const kill = () => void child.kill('SIGKILL')
  process.prependListener('exit', kill)

  /** @type {PromiseWithResolvers<string>} */
  const address = Promise.withResolvers()
  let output = ''
  for (const pipe of [child.stdout, child.stderr]) {
    pipe?.setEncoding('utf8').on('data', (text) => {
      output += text
      const url = /http:\/\/127\.0\.0\.1:\d+(?=\D)/.exec(output)?.[0]
      if (url) address.resolve(url)
    })
  }

  const loaded = Promise.withResolvers()
  const channel = new Channel((packet) => child.send(packet, () => {}), { ...methods, ready: loaded.resolve })
  child.on('message', channel.receive)
  /** @type {Promise<Exit>} */
  const exited = new Promise((resolve) => {
    child.on('close', (code, signal) => {
      process.off('exit', kill)
      const reason = new Error(`the host exited with ${signal ?? `status ${code}`}\n${output}`)
      channel.close(reason)
      loaded.reject(reason)
      address.reject(reason)
      resolve({ code, signal })
    })
  })

  /** @template T @param {Promise<T>} promise */
  function orKill(promise) {
    const timer = setTimeout(kill, options.timeoutMs)
    return promise.finally(() => clearTimeout(timer))
  }

  if (!web) address.resolve('')
  const [url] = await orKill(Promise.all([address.promise, loaded.promise]))
  return {
    pid: child.pid,
    url,
    channel,
    exited,
    output: () => output,
    /** @param {NodeJS.Signals} signal */
    stop(signal) {
      child.kill(signal)
      return orKill(exited)
    },
  }
}
