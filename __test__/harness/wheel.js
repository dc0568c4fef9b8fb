/** The pinned DSH 0.2: one executable for each platform, which its makers publish in a Python wheel. Runs on Node 20. */
import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'

const PROJECT = 'deepseek-harness-runtime-bin'
const VERSION = '0.2.1rc2'
/** The wheel asks for this much, although no Python runs it. */
const DECLARED_PYTHON = '3.10'

/** By Node's `platform-arch`. @type {Record<string, { tag: string, suffix: string, sha256: string }>} */
const WHEELS = {
  'darwin-arm64': {
    tag: 'macosx_14_0_arm64',
    suffix: 'macos-arm64',
    sha256: '96a173abd14141d5328a78791b69729cbfe22fa3e9daf1dc2600d0daa4d6bb28',
  },
  'darwin-x64': {
    tag: 'macosx_14_0_x86_64',
    suffix: 'macos-x64',
    sha256: '80614eee24916ce97d692baf8aed3ba146ed00fc2155d266cb0ede98d9354139',
  },
  'linux-arm64': {
    tag: 'manylinux_2_28_aarch64',
    suffix: 'linux-arm64',
    sha256: '71ed869e3e9a0e3ea398521730889d2d7e154767834165f1553755818e3f2a78',
  },
  'linux-x64': {
    tag: 'manylinux_2_28_x86_64',
    suffix: 'linux-x64',
    sha256: '0a0a4eb85a22cd9339972e6a5ced77a27ec791353a5b220e3e10b8cdbbdeca39',
  },
  'win32-x64': {
    tag: 'win_amd64',
    suffix: 'win-x64.exe',
    sha256: 'd38c18f5117859feedaaa791a0eea37b8644bc187118e7e6f3afa231a5381cb7',
  },
}

const THIS_PLATFORM = `${process.platform}-${process.arch}`

/** Shared by every checkout of this user. */
export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'dsh-context-keeper')

/** @param {string} platform */
const folderFor = platform => join(CACHE, `dsh-${VERSION}-${platform}`)

/** @param {string} platform */
function wheelFor(platform) {
  const wheel = WHEELS[platform]
  if (!wheel) throw new Error(`DSH 0.2 is not published for ${platform}.`)
  return wheel
}

export function hasWheel(platform = THIS_PLATFORM) {
  return existsSync(folderFor(platform))
}

/** Where `fetchWheel` puts the executable. The programs that it needs lie beside it. */
export function wheelExecutable(platform = THIS_PLATFORM) {
  const name = `deepseek-harness-sdk-runtime-${wheelFor(platform).suffix}`
  return join(folderFor(platform), 'deepseek_harness_runtime', 'runtime', name)
}

function pythonWithPip() {
  const hasPip = (/** @type {string} */ name) => spawnSync(name, ['-m', 'pip', '--version']).status === 0
  const python = ['python3', 'python', 'py'].find(hasPip)
  if (!python) throw new Error('DSH 0.2 is fetched with pip, and no Python on PATH has it.')
  return python
}

/** Unpacks a platform's wheel into the cache, unless it is there, and gives its executable. pip checks the checksum. */
export function fetchWheel(platform = THIS_PLATFORM) {
  if (hasWheel(platform)) return wheelExecutable(platform)
  const { tag, sha256 } = wheelFor(platform)
  const python = pythonWithPip()
  mkdirSync(CACHE, { recursive: true })
  const draft = mkdtempSync(join(CACHE, 'draft-'))
  try {
    const requirements = join(draft, 'requirements.txt')
    const unpacked = join(draft, 'wheel')
    writeFileSync(requirements, `${PROJECT}==${VERSION} --hash=sha256:${sha256}\n`)
    const what = ['--require-hashes', '--requirement', requirements, '--no-deps', '--only-binary', ':all:']
    const where = ['--platform', tag, '--python-version', DECLARED_PYTHON, '--target', unpacked, '--no-compile']
    execFileSync(python, ['-m', 'pip', 'install', ...what, ...where], { stdio: ['ignore', 2, 2] })
    renameSync(unpacked, folderFor(platform))
  } catch (cause) {
    // Another checkout may have got there first.
    if (!hasWheel(platform))
      throw new Error(`pip could not fetch ${PROJECT} ${VERSION}, which holds DSH 0.2.`, { cause })
  } finally {
    rmSync(draft, { recursive: true, force: true })
  }
  return wheelExecutable(platform)
}
