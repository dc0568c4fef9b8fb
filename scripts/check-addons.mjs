// Checks that the prebuilt binaries match the sources and are fit to ship.
// Usage: npm run check:addons [-- <platform>...] [--from <folder>]

import { parseArgs } from 'node:util'
import { auditAddons } from './lib/audit.mjs'
import { selectPlatforms } from './lib/platforms.mjs'

const { values, positionals } = parseArgs({ options: { from: { type: 'string' } }, allowPositionals: true })

auditAddons(selectPlatforms(positionals), values.from)
