// Regenerates js/protocol/ from the engine's types, and index.d.ts from its exports.

import { execFileSync } from 'node:child_process'
import { copyFileSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { NapiCli } from '@napi-rs/cli'
import { packageRoot } from '../js/addon.js'

execFileSync('cargo', ['test', '--locked', 'the_committed_protocol_is_fresh'], {
  cwd: packageRoot,
  env: { ...process.env, UPDATE_PROTOCOL: '1' },
  stdio: 'inherit',
})

// napi writes an unstamped debug binary beside the declarations, which has no place in the checkout.
const outputDir = mkdtempSync(join(tmpdir(), 'context-keeper-types-'))
try {
  const { task } = await new NapiCli().build({
    cwd: packageRoot,
    outputDir,
    constEnum: false,
    dtsHeader: '// Generated from src/ by `npm run types`.\n\n',
    cargoOptions: ['--locked'],
  })
  await task
  copyFileSync(join(outputDir, 'index.d.ts'), join(packageRoot, 'index.d.ts'))
} finally {
  rmSync(outputDir, { recursive: true, force: true })
}
