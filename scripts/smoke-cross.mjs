// Runs the smoke script on each prebuilt binary that Linux x64 can run or emulate, and inspects the macOS ones.
// Usage: npm run smoke:cross [-- <platform>...] [--from <folder>]

import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { addonPath } from '../js/addon.js'
import { inspectMachO } from './lib/mach-o.mjs'
import { selectPlatforms } from './lib/platforms.mjs'
import { runUnderQemu } from './lib/qemu.mjs'
import { run } from './lib/run.mjs'
import { createStage, stagePackage } from './lib/stage.mjs'
import { runUnderWine } from './lib/wine.mjs'

/** @type {Record<string, (folder: string, script: string) => void>} */
const RUNNERS = {
  'linux-x64-gnu': (folder, script) => run(process.execPath, [script], { cwd: folder }),
  'linux-arm64-gnu': runUnderQemu,
  'win32-x64': runUnderWine,
}

const { values, positionals } = parseArgs({ options: { from: { type: 'string' } }, allowPositionals: true })

const stage = createStage()

// Windows passes a library's path through its own text encoding, so the plugin's folder gets an awkward name too.
const plugin = '插件 folder'

for (const { name, format, arch } of selectPlatforms(positionals)) {
  console.log(`\n== ${name}`)
  if (format === 'Mach-O') {
    for (const { ok, text } of inspectMachO(addonPath(name, values.from), arch)) {
      console.log(`${ok ? 'ok' : 'FAILED'}: ${text}`)
      if (!ok) process.exitCode = 1
    }
  } else {
    stagePackage(join(stage, plugin), name, values.from)
    RUNNERS[name](stage, `${plugin}/scripts/smoke/main.mjs`)
  }
}
