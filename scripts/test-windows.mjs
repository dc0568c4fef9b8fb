// Runs __test__/windows/ under Wine: the makers' Windows build of DSH 0.2, with the committed Windows binary.
// Usage: npm run test:windows [-- --from <folder>]

import { cpSync } from 'node:fs'
import { basename, dirname, join, win32 } from 'node:path'
import { parseArgs } from 'node:util'
import { fetchWheel } from '../__test__/harness/wheel.js'
import { packageRoot } from '../js/addon.js'
import { createStage, stagePackage } from './lib/stage.mjs'
import { WORK_FOLDER, runUnderWine } from './lib/wine.mjs'

const PLATFORM = 'win32-x64'
const CHECKOUT_FOLDER = 'checkout'
const HOST_FOLDER = 'dsh'

const { values } = parseArgs({ options: { from: { type: 'string' } } })

const stage = createStage()
const checkout = join(stage, CHECKOUT_FOLDER)
stagePackage(checkout, PLATFORM, values.from)
for (const path of ['js', 'locale', '__test__']) {
  cpSync(join(packageRoot, path), join(checkout, path), {
    recursive: true,
    filter: source => basename(source) !== 'node_modules',
  })
}
const executable = fetchWheel(PLATFORM)
cpSync(dirname(executable), join(stage, HOST_FOLDER), { recursive: true })

runUnderWine(stage, `${CHECKOUT_FOLDER}/__test__/windows/session.test.mjs`, {
  DSH_BIN: win32.join(WORK_FOLDER, HOST_FOLDER, basename(executable)),
})
