/** Where the checkout and the host under test are. */
import { realpathSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url))
export const PINNED_HOST = join(CHECKOUT, '__test__', 'harness', 'dsh')
export const PACKAGE = 'dsh-context-keeper'
export const ROW = 'context-keeper'

/** The script behind the `dsh` command: `DSH_BIN`, or the pinned host's. */
export function dshScript() {
  return realpathSync(process.env.DSH_BIN || join(PINNED_HOST, 'node_modules/@deepseek-ai/dsh/lib/bin.js'))
}
