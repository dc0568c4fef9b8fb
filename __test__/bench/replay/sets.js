/** Groups the input into sets, whose figures are shown apart. */
import { statSync } from 'node:fs'
import { basename } from 'node:path'
import { readTraces } from './trace.js'

/** @typedef {{ name: string, traces: import('./trace.js').Trace[] }} TraceSet */

const LOOSE_FILES = 'loose files'

/** @param {string} path */
const isFolder = path => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false

/**
 * One set for each folder, and a last one for all the files that were named one by one.
 * @param {string[]} paths Absolute.
 * @returns {TraceSet[]}
 */
export function readSets(paths) {
  const distinct = [...new Set(paths)]
  const folders = distinct.filter(isFolder)
  const files = distinct.filter(path => !folders.includes(path))
  const sets = folders.map(folder => ({ name: nameAmong(folders, folder), traces: readTraces(folder) }))
  if (files.length > 0) sets.push({ name: LOOSE_FILES, traces: files.flatMap(readTraces) })
  return sets
}

/** A folder's own name, or its whole path if another has that name too. @param {string[]} folders @param {string} folder */
function nameAmong(folders, folder) {
  const namesakes = folders.filter(other => basename(other) === basename(folder))
  return namesakes.length > 1 ? folder : basename(folder)
}
