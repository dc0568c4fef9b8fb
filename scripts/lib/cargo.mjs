// Compiles the engine into a stamped addon that names none of the builder's folders.

import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { copyFileSync, mkdirSync, renameSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { text } from 'node:stream/consumers'
import { formatStamp, packageRoot } from '../../js/addon.js'
import { capture, fail } from './run.mjs'

/**
 * @param {object} build
 * @param {string[]} build.command cargo's subcommand and its arguments
 * @param {import('../../js/addon.js').Stamp} build.stamp names the cargo profile too
 * @param {string} build.destination
 * @param {boolean} build.apple whether the result is a Mach-O file
 * @param {NodeJS.ProcessEnv} [build.env]
 * @returns {Promise<boolean>} whether it compiled; cargo has printed why not
 */
export async function buildAddon({ command, stamp, destination, apple, env = process.env }) {
  const rustflags = remapFlags(env)
  // A Mach-O library otherwise records the path that it was linked at.
  if (apple) rustflags.push('-Clink-arg=-Wl,-install_name,@rpath/context-keeper.node')

  const cargo = spawn(
    'cargo',
    [...command, '--locked', '--profile', stamp.profile, '--message-format=json-render-diagnostics'],
    {
      cwd: packageRoot,
      stdio: ['ignore', 'pipe', 'inherit'],
      env: { ...env, CONTEXT_KEEPER_STAMP: formatStamp(stamp), CARGO_ENCODED_RUSTFLAGS: rustflags.join('\x1f') },
    },
  )
  const [messages, [status]] = await Promise.all([text(cargo.stdout), once(cargo, 'close')])
  if (status === 0) install(builtLibrary(messages), destination)
  return status === 0
}

/**
 * The engine's own files need no flag, since cargo gives rustc their relative paths.
 * @param {NodeJS.ProcessEnv} env
 * @returns {string[]}
 */
function remapFlags(env) {
  /** @type {{ packages: { source: string | null, manifest_path: string }[] }} */
  const { packages } = JSON.parse(capture('cargo', ['metadata', '--locked', '--format-version=1'], { env }))
  const crateFolders = new Set(
    packages.filter(crate => crate.source).map(crate => dirname(dirname(crate.manifest_path))),
  )
  return [
    ...[...crateFolders].map(folder => `--remap-path-prefix=${folder}=/deps`),
    `--remap-path-prefix=${capture('rustc', ['--print', 'sysroot'], { env })}=/rust`,
  ]
}

/**
 * @param {string} messages cargo's JSON lines
 * @returns {string} the shared library's path
 */
function builtLibrary(messages) {
  /** @type {{ target?: { name: string }, filenames?: string[] }[]} */
  const records = messages
    .split('\n')
    .filter(line => line.startsWith('{'))
    .map(line => JSON.parse(line))
  const files = records.flatMap(({ target, filenames }) => (target?.name === 'context_keeper' && filenames) || [])
  return files.find(file => /\.(so|dylib|dll)$/.test(file)) ?? fail('cargo built no shared library.')
}

/**
 * Replaces the file in one step, because writing into a library crashes every process that has it loaded.
 * @param {string} library
 * @param {string} destination
 */
function install(library, destination) {
  const staged = `${destination}.${process.pid}.tmp`
  mkdirSync(dirname(destination), { recursive: true })
  try {
    copyFileSync(library, staged)
    renameSync(staged, destination)
  } finally {
    rmSync(staged, { force: true })
  }
  console.log(`Built ${destination}`)
}
