import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { chromium } from 'playwright-core'

const NAMES = ['chromium', 'chromium-browser']
const MISSING = 'Chromium is not on PATH. Install it to run the browser tests (on Debian: apt-get install chromium).'

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap(folder => NAMES.map(name => join(folder, name)))
  .find(path => existsSync(path))

/** Why the browser tests are skipped, if they are. In CI they are never skipped, and fail instead. */
export const skip = executablePath || process.env.CI ? false : MISSING

export function launchChromium() {
  if (!executablePath) throw new Error(MISSING)
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] })
}
