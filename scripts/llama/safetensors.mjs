// Reads the weights in a safetensors file.

import { readFileSync } from 'node:fs'

/** @typedef {{ shape: number[], values: Float32Array }} Tensor The outermost dimension comes first. */

const LENGTH_BYTES = 8
/** A bfloat16 is the upper half of a float32. */
const BFLOAT_SHIFT = 16

/**
 * @param {string} file
 * @returns {(name: string) => Tensor} reads one tensor, which must be stored as bfloat16
 */
export function openSafetensors(file) {
  const bytes = readFileSync(file)
  const dataStart = LENGTH_BYTES + Number(bytes.readBigUInt64LE(0))
  const index = JSON.parse(bytes.toString('utf8', LENGTH_BYTES, dataStart))
  return name => {
    if (index[name]?.dtype !== 'BF16') throw new Error(`${file} has no bfloat16 tensor named ${name}.`)
    const [start, end] = index[name].data_offsets
    const stored = Uint8Array.from(bytes.subarray(dataStart + start, dataStart + end))
    const halves = new Uint16Array(stored.buffer)
    const words = new Uint32Array(halves).map(half => half << BFLOAT_SHIFT)
    return { shape: index[name].shape, values: new Float32Array(words.buffer) }
  }
}
