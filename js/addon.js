// Finds this platform's engine binary, and loads it only if it speaks the protocol of the JavaScript beside it.

import { createHash } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

/** @typedef {typeof import('../index.js')} Addon */
/** @typedef {{ sources: string, protocol: string, profile: string }} Stamp */

export const packageRoot = fileURLToPath(new URL('..', import.meta.url))

export const HASH_DIGITS = 16

const HOW_TO_BUILD =
  'To build one, install Rust, run `npm run build` in a clone of dsh-context-keeper, and add that folder to DSH as the plugin.'

/** @type {Addon | undefined} */
let loaded

/**
 * Loads the engine. Later calls return the same one, which still fits this module after an update replaced both on disk.
 * @returns {Addon}
 * @throws {Error} saying what is wrong and how to mend it
 */
export function loadAddon() {
  loaded ??= loadChecked(currentPlatform())
  return loaded
}

/**
 * @param {string} platform
 * @returns {Addon}
 */
function loadChecked(platform) {
  const path = addonPath(platform)
  if (!existsSync(path)) throw new Error(`There is no engine binary for ${platform} at ${path}. ${HOW_TO_BUILD}`)

  // The bytes come first: a library cannot be unloaded, and Windows locks the file of a loaded one.
  const protocol = protocolHash()
  const stamp = findStamp(readFileSync(path))
  if (!stamp) throw new Error(`${path} has no build stamp: it is damaged, or is not an engine binary. ${HOW_TO_BUILD}`)
  if (stamp.protocol !== protocol) {
    throw new Error(
      `${path} was built for protocol ${stamp.protocol}, but the plugin's JavaScript speaks ${protocol}. ` +
        `Quit DSH and reinstall the plugin, or use a binary of your own. ${HOW_TO_BUILD}`,
    )
  }

  /** @type {Addon} */
  let addon
  try {
    addon = createRequire(import.meta.url)(path)
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause)
    throw new Error(`The engine binary ${path} does not load on this system (${reason}). ${HOW_TO_BUILD}`, { cause })
  }

  // For a path that it has loaded before, the process hands back the old library, whatever the file now holds.
  if (findStamp(Buffer.from(addon.buildStamp()))?.protocol !== protocol) {
    throw new Error(
      'dsh-context-keeper was updated while DSH was running, and the old engine is still loaded. Restart DSH.',
    )
  }
  return addon
}

/** @returns {string} this process's folder under npm/, such as `darwin-arm64` or `linux-x64-gnu` */
export function currentPlatform() {
  const name = `${process.platform}-${process.arch}`
  if (process.platform !== 'linux') return name
  // `process.report` names the C library too, but takes tens of milliseconds.
  const musl = existsSync('/proc/self/maps') && readFileSync('/proc/self/maps', 'latin1').includes('/ld-musl-')
  return `${name}-${musl ? 'musl' : 'gnu'}`
}

/**
 * @param {string} platform
 * @param {string} [folder] holds one subfolder per platform
 * @returns {string}
 */
export function addonPath(platform, folder = join(packageRoot, 'npm')) {
  return join(folder, platform, 'context-keeper.node')
}

/**
 * @param {Stamp} stamp
 * @returns {string} the text that a binary carries
 */
export function formatStamp({ sources, protocol, profile }) {
  return `context-keeper-stamp:sources=${sources};protocol=${protocol};profile=${profile};`
}

/**
 * @param {Buffer} bytes
 * @returns {Stamp | undefined}
 */
export function findStamp(bytes) {
  const start = bytes.indexOf('context-keeper-stamp:')
  if (start < 0) return undefined
  const match = /:sources=(\w+);protocol=(\w+);profile=(\w+);/.exec(bytes.toString('latin1', start, start + 128))
  return match ? { sources: match[1], protocol: match[2], profile: match[3] } : undefined
}

/** @returns {string} a hash of the wire contract between JavaScript and Rust */
export function protocolHash() {
  const declarations = readFileSync(join(packageRoot, 'js/protocol/types.d.ts'), 'utf8')
  // A comment or a line end is no part of the contract.
  const contract = declarations.replaceAll(/\/\*.*?\*\/|\/\/[^\n]*|\s/gs, '')
  return createHash('sha256').update(contract).digest('hex').slice(0, HASH_DIGITS)
}
