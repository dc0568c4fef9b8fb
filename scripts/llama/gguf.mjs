// Writes a GGUF file, the format that llama.cpp loads, with float32 weights.

import { appendFileSync, writeFileSync } from 'node:fs'

/**
 * @import { Tensor } from './safetensors.mjs'
 * @typedef {keyof typeof TYPE_CODES} ValueType
 * @typedef {[key: string, type: ValueType, value: unknown]} Field A list is stored as an array of that type.
 */

const MAGIC = 'GGUF'
const VERSION = 3
const ALIGNMENT = 32
const TYPE_CODES = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8 }
const ARRAY_CODE = 9
const FLOAT32_TENSOR_CODE = 0

/** @param {ArrayBufferView} view */
const bytesOf = view => Buffer.from(view.buffer, view.byteOffset, view.byteLength)
/** @param {number} value */
const uint32 = value => bytesOf(Uint32Array.of(value))
/** @param {number} value */
const uint64 = value => bytesOf(BigUint64Array.of(BigInt(value)))
/** @param {string} text */
const string = text => Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)])
/** @param {number} length */
const paddingAfter = length => (ALIGNMENT - (length % ALIGNMENT)) % ALIGNMENT

/** @type {Record<ValueType, (value: any) => Buffer>} */
const ENCODERS = {
  uint32,
  int32: value => bytesOf(Int32Array.of(value)),
  float32: value => bytesOf(Float32Array.of(value)),
  bool: value => Buffer.of(Number(value)),
  string,
}

/** @param {Field} field */
function encodeField([key, type, value]) {
  const code = uint32(TYPE_CODES[type])
  if (!Array.isArray(value)) return [string(key), code, ENCODERS[type](value)]
  return [string(key), uint32(ARRAY_CODE), code, uint64(value.length), ...value.map(ENCODERS[type])]
}

/** Each tensor's name, its dimensions from the innermost, and where its data starts. @param {Map<string, Tensor>} tensors */
function encodeIndex(tensors) {
  const parts = []
  let offset = 0
  for (const [name, { shape, values }] of tensors) {
    const dimensions = shape.toReversed().map(uint64)
    parts.push(string(name), uint32(shape.length), ...dimensions, uint32(FLOAT32_TENSOR_CODE), uint64(offset))
    offset += values.byteLength + paddingAfter(values.byteLength)
  }
  return parts
}

/**
 * @param {string} file
 * @param {Field[]} fields
 * @param {Map<string, Tensor>} tensors
 */
export function writeGguf(file, fields, tensors) {
  const opening = [Buffer.from(MAGIC), uint32(VERSION), uint64(tensors.size), uint64(fields.length)]
  const header = Buffer.concat([...opening, ...fields.flatMap(encodeField), ...encodeIndex(tensors)])
  const data = [...tensors.values()].map(tensor => bytesOf(tensor.values))
  writeFileSync(file, '')
  for (const block of [header, ...data]) {
    appendFileSync(file, block)
    appendFileSync(file, Buffer.alloc(paddingAfter(block.length)))
  }
}
