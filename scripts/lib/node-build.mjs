// The official Node builds of other platforms.

import { mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { packageRoot } from '../../js/addon.js'
import { capture, run } from './run.mjs'
import { ensureTool } from './tools.mjs'

/**
 * Fetches another platform's build of the Node version that the tests use.
 * @param {string} name its npm package
 * @returns {string} the folder of the executable
 */
export function nodeBuild(name) {
  const version = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8')).devDependencies.node
  const folder = ensureTool(name, [`${name}@${version}`], (target, packages) => {
    mkdirSync(target)
    // `npm install` refuses a package made for another platform.
    const tarball = capture('npm', ['pack', '--silent', ...packages], { cwd: target })
    run('tar', ['--extract', '--strip-components=1', '--file', tarball], { cwd: target })
  })
  return join(folder, 'bin')
}
