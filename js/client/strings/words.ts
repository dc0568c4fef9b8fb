import type { Translate } from '../services.js'
import { en, type Key } from './en.js'

/** Stop reasons and outcomes are open sets: an unknown one is shown as it came. */
export function wordFor(t: Translate, set: 'stop' | 'outcome', word: string): string {
  const key = `${set}.${word}`
  return key in en ? t(key as Key) : word
}
