// Turns SmolLM2, as its makers publish it, into a GGUF file. The usual converter would need PyTorch.

import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { writeGguf } from './gguf.mjs'
import { openSafetensors } from './safetensors.mjs'

/**
 * @import { Field } from './gguf.mjs'
 * @import { Tensor } from './safetensors.mjs'
 */

const NORMAL_TOKEN = 1
const CONTROL_TOKEN = 3
/** The tensors of a layer: llama.cpp's name, the published one, and the setting that counts its rotated heads. */
const LAYER_TENSORS = [
  ['attn_norm', 'input_layernorm'],
  ['attn_q', 'self_attn.q_proj', 'num_attention_heads'],
  ['attn_k', 'self_attn.k_proj', 'num_key_value_heads'],
  ['attn_v', 'self_attn.v_proj'],
  ['attn_output', 'self_attn.o_proj'],
  ['ffn_norm', 'post_attention_layernorm'],
  ['ffn_gate', 'mlp.gate_proj'],
  ['ffn_up', 'mlp.up_proj'],
  ['ffn_down', 'mlp.down_proj'],
]

/** @param {string} folder Holds `config.json`, `tokenizer.json` and `model.safetensors`. @param {string} file */
export function convert(folder, file) {
  /** @param {string} name */
  const readJson = name => JSON.parse(readFileSync(join(folder, name), 'utf8'))
  const config = readJson('config.json')
  const fields = [...shapeFields(config), ...tokenizerFields(readJson('tokenizer.json'), config)]
  writeGguf(file, fields, weights(join(folder, 'model.safetensors'), config))
}

/** @param {Record<string, number>} config @returns {Field[]} */
function shapeFields(config) {
  return [
    ['general.architecture', 'string', 'llama'],
    ['llama.block_count', 'uint32', config.num_hidden_layers],
    ['llama.context_length', 'uint32', config.max_position_embeddings],
    ['llama.embedding_length', 'uint32', config.hidden_size],
    ['llama.feed_forward_length', 'uint32', config.intermediate_size],
    ['llama.attention.head_count', 'uint32', config.num_attention_heads],
    ['llama.attention.head_count_kv', 'uint32', config.num_key_value_heads],
    ['llama.attention.layer_norm_rms_epsilon', 'float32', config.rms_norm_eps],
    ['llama.rope.freq_base', 'float32', config.rope_theta],
  ]
}

/**
 * @param {{ model: { vocab: Record<string, number>, merges: string[] }, added_tokens: { id: number }[] }} tokenizer
 * @param {Record<string, number>} config
 * @returns {Field[]}
 */
function tokenizerFields({ model, added_tokens: added }, config) {
  const tokens = Object.keys(model.vocab).toSorted((a, b) => model.vocab[a] - model.vocab[b])
  const controls = new Set(added.map(token => token.id))
  const kinds = tokens.map((_, id) => (controls.has(id) ? CONTROL_TOKEN : NORMAL_TOKEN))
  return [
    ['tokenizer.ggml.model', 'string', 'gpt2'],
    ['tokenizer.ggml.pre', 'string', 'smollm'],
    ['tokenizer.ggml.tokens', 'string', tokens],
    ['tokenizer.ggml.token_type', 'int32', kinds],
    ['tokenizer.ggml.merges', 'string', model.merges],
    ['tokenizer.ggml.bos_token_id', 'uint32', config.bos_token_id],
    ['tokenizer.ggml.eos_token_id', 'uint32', config.eos_token_id],
    ['tokenizer.ggml.add_bos_token', 'bool', false],
  ]
}

/** The output layer shares the embedding, so it has no tensor. @param {string} file @param {Record<string, number>} config */
function weights(file, config) {
  const read = openSafetensors(file)
  const tensors = new Map([
    ['token_embd.weight', read('model.embed_tokens.weight')],
    ['output_norm.weight', read('model.norm.weight')],
  ])
  for (let layer = 0; layer < config.num_hidden_layers; layer++) {
    for (const [name, published, heads] of LAYER_TENSORS) {
      const tensor = read(`model.layers.${layer}.${published}.weight`)
      tensors.set(`blk.${layer}.${name}.weight`, heads ? pairRotatedRows(tensor, config[heads]) : tensor)
    }
  }
  return tensors
}

/**
 * The published weights rotate each row of a head's first half with its match in the second. llama.cpp rotates neighbours.
 * @param {Tensor} tensor @param {number} heads
 * @returns {Tensor}
 */
function pairRotatedRows({ shape, values }, heads) {
  const [rows, width] = shape
  const headRows = rows / heads
  const paired = new Float32Array(values.length)
  for (let row = 0; row < rows; row++) {
    const place = row % headRows
    const half = place % 2
    const source = row - place + half * (headRows / 2) + Math.floor(place / 2)
    paired.set(values.subarray(source * width, (source + 1) * width), row * width)
  }
  return { shape, values: paired }
}
