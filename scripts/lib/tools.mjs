// The folder, outside the checkout, where the release and test scripts keep the programs that they install.

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { fail, run } from './run.mjs'

export const toolsDir = resolve(process.env.CONTEXT_KEEPER_TOOLS ?? join(homedir(), '.cache', 'dsh-context-keeper'))

/**
 * Installs a tool into a folder of its own, unless an earlier run finished installing the same packages there.
 * @param {string} name
 * @param {string[]} packages
 * @param {(folder: string, packages: string[]) => void} install
 * @returns {string} the folder
 */
export function ensureTool(name, packages, install) {
  if (process.platform !== 'linux' || process.arch !== 'x64') fail(`${name} is installed on Linux x64 only.`)
  const folder = join(toolsDir, name)
  const receipt = `${folder}.installed`
  const wanted = packages.join('\n')
  if (existsSync(folder) && existsSync(receipt) && readFileSync(receipt, 'utf8') === wanted) return folder

  console.log(`Installing ${packages.join(' ')} into ${folder}`)
  mkdirSync(toolsDir, { recursive: true })
  rmSync(receipt, { force: true })
  rmSync(folder, { recursive: true, force: true })
  install(folder, packages)
  writeFileSync(receipt, wanted)
  return folder
}

/**
 * An installer for {@link ensureTool} that takes its packages from conda-forge alone.
 * @param {string} folder
 * @param {string[]} packages
 */
export function condaInstall(folder, packages) {
  const channel = ['--override-channels', '--channel', 'conda-forge']
  run('micromamba', ['create', '--yes', '--quiet', '--prefix', folder, ...channel, ...packages])
}
