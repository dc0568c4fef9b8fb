// Regenerates index.d.ts from the engine's exports.

import { copyFileSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { NapiCli } from '@napi-rs/cli'
import { packageRoot } from '../js/addon.js'

// napi writes an unstamped debug binary beside the declarations, which has no place in the checkout.
const outputDir = mkdtempSync(join(tmpdir(), 'context-keeper-types-'))
try {
  const { task } = await new NapiCli().build({
    cwd: packageRoot,
    outputDir,
    dtsHeader: '// Generated from src/ by `npm run types`.\n\n',
    cargoOptions: ['--locked'],
  })
  await task
  copyFileSync(join(outputDir, 'index.d.ts'), join(packageRoot, 'index.d.ts'))
} finally {
  rmSync(outputDir, { recursive: true, force: true })
}
