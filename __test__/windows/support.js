/** A host whose home, plugin and project all lie in paths with spaces and Chinese. */
import { cpSync, mkdirSync, mkdtempSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { CHECKOUT, PACKAGE, ROW } from '../harness/locations.js'
import { removeFolder } from '../harness/scratch.js'

const PACKAGE_PARTS = ['package.json', 'js', 'npm', 'locale']

/** Gives the temporary folder an awkward name. The harness makes its homes there, so this has to come before the first host. */
export function moveTempFolder() {
  const folder = mkdtempSync(join(tmpdir(), '用户 name-'))
  process.env.TMPDIR = folder
  process.env.TEMP = folder
  process.on('exit', () => removeFolder(folder))
}

/** @param {import('../harness/index.js').Host} host */
export function createAwkwardProject(host) {
  const folder = join(host.home.project, '我的 项目 (v2)')
  mkdirSync(folder)
  return folder
}

/**
 * Installs the plugin as a copy, since Wine cannot make the links that the harness and pnpm use.
 * @param {import('../harness/index.js').Host} host One that was started with no plugin.
 */
export async function installCopy(host) {
  const folder = join(host.home.dsh, 'profiles', host.options.profile, 'node_modules', PACKAGE)
  await host.stop()
  for (const part of PACKAGE_PARTS) cpSync(join(CHECKOUT, part), join(folder, part), { recursive: true })
  await host.start({ rows: [{ id: ROW, name: PACKAGE }] })
}
