// The settings that the page offers, and how each is written in its field. The engine alone decides what is valid.
import type { SettingError } from '../../protocol/types.js'
import type { Translate } from '../services.js'
import type { Key } from '../strings/en.js'

type NamesIn<K> = K extends `setting.${infer Name}.hint` ? Name : never
type Choice<K> = K extends `choice.${infer Name}` ? Name : never

export type TextKind = 'percent' | 'integer' | 'text' | 'list' | 'route'
export type Field = { key: NamesIn<Key> } & ({ kind: 'switch' } | { kind: 'choice'; choices: Choice<Key>[] } | { kind: TextKind })

export const GROUPS: { title: Key; fields: Field[] }[] = [
  {
    title: 'group.cuts',
    fields: [
      { key: 'enabled', kind: 'switch' },
      { key: 'auto', kind: 'switch' },
      { key: 'strategy', kind: 'choice', choices: ['summary', 'rollover'] },
      { key: 'budgetTokens', kind: 'integer' },
      { key: 'thresholdRatio', kind: 'percent' },
      { key: 'overflowThresholdRatio', kind: 'percent' },
      { key: 'evictThresholdRatio', kind: 'percent' },
      { key: 'reminderThresholdRatio', kind: 'percent' },
    ],
  },
  {
    title: 'group.summaries',
    fields: [
      { key: 'summariseAhead', kind: 'switch' },
      { key: 'summaryTarget', kind: 'route' },
      { key: 'summaryGuidance', kind: 'text' },
    ],
  },
  {
    title: 'group.output',
    fields: [
      { key: 'spillBytes', kind: 'integer' },
      { key: 'spillExemptTools', kind: 'list' },
      { key: 'evictableTools', kind: 'list' },
    ],
  },
  {
    title: 'group.sessions',
    fields: [
      { key: 'watchdog', kind: 'switch' },
      { key: 'resumeInactive', kind: 'switch' },
      { key: 'language', kind: 'choice', choices: ['auto', 'en', 'zh'] },
    ],
  },
]

const toPercent = (ratio: number) => Number((ratio * 100).toFixed(4))

export function toText(kind: TextKind, value: unknown): string {
  if (typeof value === 'number') return String(kind === 'percent' ? toPercent(value) : value)
  if (typeof value === 'string') return value
  if (Array.isArray(value)) return value.join(', ')
  const route = value as { provider: string; model: string } | null | undefined
  return route ? `${route.provider}/${route.model}` : ''
}

/** Text that cannot be read as its kind is sent as it is, for the engine to refuse. */
export function fromText({ key, kind }: Field, input: string): unknown {
  const text = input.trim()
  if (kind === 'list') return text.split(/[\s,，、]+/).filter(Boolean)
  // Dropping the stored budget could bring back one from the profile; 0 is "none".
  if (text === '') return key === 'budgetTokens' ? 0 : null
  if (kind === 'route') {
    const [, provider, model] = /^([^/]+)\/(.+)$/.exec(text) ?? []
    return provider && model ? { provider: provider.trim(), model: model.trim() } : text
  }
  if (kind !== 'percent' && kind !== 'integer') return text
  const number = Number(kind === 'percent' ? text.replace(/%$/, '') : text.replace(/,(?=\d{3})/g, ''))
  if (!Number.isFinite(number)) return text
  return kind === 'percent' ? Number((number / 100).toFixed(6)) : number
}

export function describeError(t: Translate, { expected, min, max, message }: SettingError): string {
  if (expected === 'other') return message
  if (expected === 'text' && max !== null) return t('expected.shorter', { max })
  if (expected !== 'ratio' && expected !== 'integer') return t(`expected.${expected}`)
  const bound = (value: number) => (expected === 'ratio' ? `${toPercent(value)}%` : value.toLocaleString('en'))
  const kind = t(`expected.${expected}`)
  if (min === null) return t('expected.any', { kind })
  if (max === null) return t('expected.atLeast', { kind, min: bound(min) })
  return t(expected === 'ratio' && min === 0 ? 'expected.above' : 'expected.between', { kind, min: bound(min), max: bound(max) })
}
