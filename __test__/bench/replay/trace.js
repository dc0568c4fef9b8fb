/** Reads recorded sessions from JSON Lines files. */
import { readFileSync, readdirSync, statSync } from 'node:fs'
import { basename, extname, join } from 'node:path'
import { InputError } from './input-error.js'

/**
 * @typedef {{ name: string, arguments: Record<string, any>, result: string, fails: boolean }} RecordedCall
 * @typedef {{ kind: 'assistant', text: string, reasoning?: string, calls: RecordedCall[] }} AssistantEntry
 * @typedef {{ kind: 'user', text: string } | AssistantEntry} Entry
 * @typedef {{ name: string, entries: Entry[] }} Trace
 */

/** @param {unknown} value @returns {value is Record<string, any>} */
export const isRecord = value => typeof value === 'object' && value !== null && !Array.isArray(value)

/** The trace in a file, or those in a folder's `.jsonl` files. @param {string} path @returns {Trace[]} */
export function readTraces(path) {
  const stats = statSync(path, { throwIfNoEntry: false })
  if (!stats) throw new InputError(`${path}: no such file or folder`)
  if (!stats.isDirectory()) return [readTrace(path)]
  const names = readdirSync(path).filter(name => /^[^.].*\.jsonl$/i.test(name))
  if (names.length === 0) throw new InputError(`${path}: no .jsonl file in this folder`)
  return names.toSorted().map(name => readTrace(join(path, name)))
}

/** @param {string} file @returns {Trace} */
function readTrace(file) {
  /** @type {Entry[]} */
  const entries = []
  /** Calls that wait for their result, by id. @type {Map<string, { call: RecordedCall, line: number }>} */
  const open = new Map()

  for (const [index, source] of readText(file)
    .split(/\r\n?|\n/)
    .entries()) {
    if (source.trim() === '') continue
    const line = index + 1
    try {
      const row = JSON.parse(source)
      expect(isRecord(row), 'expected one JSON object on each line')
      if (row.kind === 'user') {
        expect(typeof row.text === 'string' && row.text.trim() !== '', '"text" must be a string that is not blank')
        entries.push({ kind: 'user', text: row.text })
      } else if (row.kind === 'assistant') {
        const calls = row.calls ?? []
        expect(Array.isArray(calls), '"calls" must be a list')
        const recorded = calls.map((/** @type {unknown} */ value) => {
          const { id, call } = parseCall(value)
          expect(!open.has(id), `the call id "${id}" is already waiting for a result`)
          open.set(id, { call, line })
          return call
        })
        entries.push({
          kind: 'assistant',
          text: textAt(row, 'text'),
          reasoning: textAt(row, 'reasoning'),
          calls: recorded,
        })
      } else if (row.kind === 'result') {
        const waiting = open.get(row.id)
        expect(waiting, `no call with the id ${JSON.stringify(row.id)} is waiting for a result`)
        expect(typeof row.text === 'string', '"text" must be a string')
        expect(typeof (row.error ?? false) === 'boolean', '"error" must be true or false')
        Object.assign(waiting.call, { result: row.text, fails: row.error ?? false })
        open.delete(row.id)
      } else {
        expect(row.kind === 'meta', `"kind" must be meta, user, assistant or result, not ${JSON.stringify(row.kind)}`)
      }
    } catch (error) {
      if (error instanceof SyntaxError) throw new InputError(`${file}:${line}: not a line of JSON (${error.message})`)
      throw error instanceof InputError ? new InputError(`${file}:${line}: ${error.message}`) : error
    }
  }

  for (const [id, { line }] of open) throw new InputError(`${file}:${line}: the call "${id}" has no result`)
  if (!entries.some(entry => entry.kind === 'assistant')) throw new InputError(`${file}: no assistant line to replay`)
  return { name: basename(file, extname(file)), entries }
}

/** @param {string} file */
function readText(file) {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file))
  } catch (error) {
    throw new InputError(`${file}: ${error instanceof TypeError ? 'not UTF-8 text; save it as UTF-8' : error}`)
  }
}

/** @param {unknown} value @returns {{ id: string, call: RecordedCall }} */
function parseCall(value) {
  expect(
    isRecord(value) && typeof value.id === 'string' && typeof value.name === 'string',
    'each call needs an "id" and a "name", as strings',
  )
  expect(isRecord(value.arguments ?? {}), `the "arguments" of the call "${value.id}" must be an object`)
  return { id: value.id, call: { name: value.name, arguments: value.arguments ?? {}, result: '', fails: false } }
}

/** An optional text field. @param {Record<string, any>} row @param {string} key @returns {string} */
function textAt(row, key) {
  expect(typeof (row[key] ?? '') === 'string', `"${key}" must be a string`)
  return row[key] ?? ''
}

/** @param {unknown} condition @param {string} complaint @returns {asserts condition} */
function expect(condition, complaint) {
  if (!condition) throw new InputError(complaint)
}
