// The folder, outside the checkout, where the release scripts keep the programs that they install.

import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { fail } from './run.mjs'

export const toolsDir = resolve(process.env.CONTEXT_KEEPER_TOOLS ?? join(homedir(), '.cache', 'dsh-context-keeper'))

/**
 * Installs a tool into a folder of its own, unless an earlier run finished installing the same packages there.
 * @param {string} name
 * @param {string[]} packages
 * @param {(folder: string, packages: string[]) => void} install
 * @returns {string} the folder
 */
export function ensureTool(name, packages, install) {
  if (process.platform !== 'linux' || process.arch !== 'x64') fail('The release tools run on Linux x64 only.')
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
