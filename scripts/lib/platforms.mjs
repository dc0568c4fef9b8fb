// The platforms that get a prebuilt addon.

import { fail } from './run.mjs'

/**
 * @typedef {object} Platform
 * @property {string} name its folder under npm/
 * @property {string} target the Rust target
 * @property {'ELF' | 'Mach-O' | 'PE'} format
 * @property {'x64' | 'arm64'} arch
 */

/** The oldest glibc that the Linux addons load on. */
export const GLIBC = '2.17'

/** @type {Platform[]} */
const PLATFORMS = [
  { name: 'linux-x64-gnu', target: 'x86_64-unknown-linux-gnu', format: 'ELF', arch: 'x64' },
  { name: 'win32-x64', target: 'x86_64-pc-windows-gnullvm', format: 'PE', arch: 'x64' },
  { name: 'linux-arm64-gnu', target: 'aarch64-unknown-linux-gnu', format: 'ELF', arch: 'arm64' },
  { name: 'darwin-arm64', target: 'aarch64-apple-darwin', format: 'Mach-O', arch: 'arm64' },
  { name: 'darwin-x64', target: 'x86_64-apple-darwin', format: 'Mach-O', arch: 'x64' },
]

/**
 * @param {string[]} names from the command line; none means all
 * @returns {Platform[]}
 */
export function selectPlatforms(names) {
  if (names.length === 0) return PLATFORMS
  const known = PLATFORMS.map(({ name }) => name).join(', ')
  return names.map(
    name => PLATFORMS.find(platform => platform.name === name) ?? fail(`${name} is not one of ${known}.`),
  )
}
