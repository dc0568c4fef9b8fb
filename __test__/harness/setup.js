/** Installs what a fresh clone lacks: the development tools, then the pinned host. Runs on Node 20. */
import { execSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { CHECKOUT, PINNED_HOST } from './locations.js'

const tools = join(CHECKOUT, 'node_modules')
const env = { ...process.env, PATH: join(tools, '.bin') + delimiter + process.env.PATH }

/** Progress goes to stderr, so that the command which follows owns stdout. @type {import('node:child_process').StdioOptions} */
const stdio = ['ignore', 2, 2]

/** pnpm keeps a copy of the lock file that it last installed from. */
function hostIsCurrent() {
  const installed = join(PINNED_HOST, 'node_modules/.pnpm/lock.yaml')
  return existsSync(installed) && readFileSync(installed).equals(readFileSync(join(PINNED_HOST, 'pnpm-lock.yaml')))
}

if (!['node', 'pnpm'].every((name) => existsSync(join(tools, name)))) {
  execSync('npm ci --include=dev', { cwd: CHECKOUT, stdio })
}
if (!process.env.DSH_BIN && !hostIsCurrent()) {
  execSync('pnpm install --frozen-lockfile', { cwd: PINNED_HOST, env, stdio })
}
