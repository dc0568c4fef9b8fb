/** Where the checkout and the pinned DSH 0.1 are. */
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url))
export const OLDER_HOST = join(CHECKOUT, '__test__', 'harness', 'dsh')
export const PACKAGE = 'dsh-context-keeper'
export const ROW = 'context-keeper'
