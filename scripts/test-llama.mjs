// Runs __test__/llama/: DSH 0.2 with the plugin, against llama.cpp's server and a small model.

import { existsSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { packageRoot } from '../js/addon.js'
import { fail, run } from './lib/run.mjs'
import { installModel, installServer } from './llama/install.mjs'

const USAGE = 'Usage: npm run test:llama -- [--server <llama-server>] [--model <file.gguf>] [--threads <count>]'
const TEST_FOLDER = join(packageRoot, '__test__', 'llama')

function readOptions() {
  const text = /** @type {const} */ ({ type: 'string' })
  try {
    return parseArgs({ options: { server: text, model: text, threads: { ...text, default: '2' } } }).values
  } catch (error) {
    return fail(`${/** @type {Error} */ (error).message}\n${USAGE}`)
  }
}

/** npm runs a script in the package's folder, and remembers where the user was. @param {string} path */
function usersFile(path) {
  const file = resolve(process.env.INIT_CWD ?? '', path)
  return existsSync(file) ? file : fail(`${file}: no such file.`)
}

/** A bare name is left for PATH to find. @param {string} program */
const usersProgram = program => (basename(program) === program ? program : usersFile(program))

const { server, model, threads } = readOptions()
if (!/^[1-9]\d*$/.test(threads)) fail(`--threads must be a whole number of at least 1, not "${threads}".`)
const ownModel = model && usersFile(model)
const ownServer = server && usersProgram(server)

/** @type {import('../__test__/llama/server.js').ServerOptions} */
const options = {
  program: ownServer || installServer(),
  model: ownModel || installModel(),
  template: ownModel ? undefined : join(TEST_FOLDER, 'chat-template.jinja'),
  threads: Number(threads),
}
const env = { ...process.env, LLAMA_TEST_SERVER: JSON.stringify(options) }
run(process.execPath, ['--test', '--test-reporter=spec', join(TEST_FOLDER, 'session.js')], { env })
