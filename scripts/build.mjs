// Builds the addon for this machine. Needs Node and cargo, and nothing from node_modules.
// Usage: npm run build [-- --fast] [--out <folder>]

import { parseArgs } from 'node:util'
import { addonPath, currentPlatform } from '../js/addon.js'
import { buildAddon } from './lib/cargo.mjs'
import { currentStamp } from './lib/stamp.mjs'

const { values } = parseArgs({ options: { fast: { type: 'boolean' }, out: { type: 'string' } } })

const built = await buildAddon({
  command: ['build'],
  stamp: currentStamp(values.fast ? 'fast' : 'release'),
  destination: addonPath(currentPlatform(), values.out),
  apple: process.platform === 'darwin',
})
if (!built) process.exitCode = 1
