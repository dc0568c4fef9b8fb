// Cross-builds the binaries to ship, then checks them.
// Usage: npm run release [-- <platform>...] [--out <folder>]

import { parseArgs } from 'node:util'
import { addonPath } from '../js/addon.js'
import { auditAddons } from './lib/audit.mjs'
import { buildAddon } from './lib/cargo.mjs'
import { crossCargo } from './lib/cross-toolchain.mjs'
import { selectPlatforms } from './lib/platforms.mjs'
import { currentStamp } from './lib/stamp.mjs'

const { values, positionals } = parseArgs({ options: { out: { type: 'string' } }, allowPositionals: true })
const platforms = selectPlatforms(positionals)

// Taken once, so that the check fails if a source is edited during the builds.
const stamp = currentStamp('release')
const builds = platforms.map(platform => ({
  ...crossCargo(platform),
  stamp,
  destination: addonPath(platform.name, values.out),
  apple: platform.format === 'Mach-O',
}))

// Side by side, because link-time optimisation takes most of a build and uses one core.
const built = await Promise.all(builds.map(buildAddon))
if (built.includes(false)) process.exitCode = 1
auditAddons(platforms, values.out)
