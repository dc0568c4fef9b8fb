// Reads from a macOS binary what decides whether macOS loads it, since it cannot be run on Linux.

import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { capture } from './run.mjs'

const OLDEST_MACOS = 13
const SYSTEM_LIBRARIES = ['/usr/lib/libSystem.B.dylib', '/usr/lib/libiconv.2.dylib', '/usr/lib/libcharset.1.dylib']

/**
 * @param {string} path
 * @param {'x64' | 'arm64'} arch
 * @returns {{ ok: boolean, text: string }[]}
 */
export function inspectMachO(path, arch) {
  const headers = capture('llvm-objdump', ['--macho', '--private-headers', path])
  const exported = capture('llvm-objdump', ['--macho', '--exports-trie', path])
  const imported = capture('llvm-nm', ['-m', '--undefined-only', path]).split('\n')

  const libraries = [...headers.matchAll(/cmd LC_LOAD\w*_DYLIB\s+cmdsize \d+\s+name (.+) \(offset/g)].map(
    match => match[1],
  )
  const minimum = /minos ([\d.]+)/.exec(headers)?.[1] ?? 'unknown'
  // napi links with `-undefined dynamic_lookup`, so a symbol that no library has is an error only at run time.
  const unbound = imported.filter(line => !line.includes('(from lib'))

  const findings = [
    { ok: /\s_napi_register_module_v1$/m.test(exported), text: 'exports napi_register_module_v1' },
    {
      ok: libraries.length > 0 && libraries.every(name => SYSTEM_LIBRARIES.includes(name)),
      text: `links ${libraries.join(', ')}`,
    },
    {
      ok: unbound.length === 0,
      text: [`${unbound.length} of ${imported.length} imports lack a library`, ...unbound].join('\n'),
    },
    { ok: Number.parseFloat(minimum) <= OLDEST_MACOS, text: `needs macOS ${minimum}` },
  ]
  // Apple silicon runs no unsigned code.
  if (arch === 'arm64') findings.push(checkSignature(readFileSync(path), headers))
  return findings
}

/**
 * Recomputes the page hashes of an ad-hoc signature.
 * @param {Buffer} bytes
 * @param {string} headers the load commands, as llvm-objdump prints them
 * @returns {{ ok: boolean, text: string }}
 */
function checkSignature(bytes, headers) {
  const start = Number(/cmd LC_CODE_SIGNATURE\s+cmdsize \d+\s+dataoff (\d+)/.exec(headers)?.[1])
  if (!start) return { ok: false, text: 'has no signature' }

  // The signature's first entry is its code directory. All fields are big-endian.
  const directory = bytes.subarray(start + bytes.readUInt32BE(start + 16))
  if (directory.readUInt32BE(0) !== 0xfade0c02) return { ok: false, text: 'has a signature with no code directory' }
  const hashes = directory.subarray(directory.readUInt32BE(16))
  const signed = bytes.subarray(0, directory.readUInt32BE(32))
  const pageSize = 2 ** directory.readUInt8(39)

  const pages = Math.ceil(signed.length / pageSize)
  let matching = 0
  for (let page = 0; page < pages; page++) {
    const hash = createHash('sha256')
      .update(signed.subarray(page * pageSize, (page + 1) * pageSize))
      .digest()
    if (hash.equals(hashes.subarray(page * hash.length, (page + 1) * hash.length))) matching++
  }
  return {
    ok: signed.length === start && matching === pages,
    text: `its signature matches ${matching} of ${pages} pages`,
  }
}
