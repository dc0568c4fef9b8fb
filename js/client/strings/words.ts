import type { Translate } from '../services.js'
import { en, type Key } from './en.js'

type OpenSet = 'stop' | 'outcome' | 'part'

export function knownWord(t: Translate, set: OpenSet, word: string): string | undefined {
  const key = `${set}.${word}`
  return key in en ? t(key as Key) : undefined
}

/** An unknown word is shown as it came. */
export function wordFor(t: Translate, set: OpenSet, word: string): string {
  return knownWord(t, set, word) ?? word
}
