// Installs llama.cpp and a small chat model into the tools folder.

import { hash } from 'node:crypto'
import { mkdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { fail, run } from '../lib/run.mjs'
import { condaInstall, ensureTool } from '../lib/tools.mjs'
import { convert } from './convert.mjs'

const LLAMA_CPP = ['llama.cpp=9222=cpu*']
const HUB = process.env.HF_ENDPOINT || 'https://huggingface.co'
/** Under the Apache 2.0 licence. */
const MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct'
const REVISION = '12fd25f77366fa6b3b4b768ec3050bf629380bac'
const SHA256_OF = {
  'config.json': '8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a',
  'tokenizer.json': '9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c',
  'model.safetensors': '5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c',
}
const MODEL_FILE = 'model.gguf'

/** @returns {string} the path of `llama-server` */
export function installServer() {
  return join(ensureTool('llama.cpp', LLAMA_CPP, condaInstall), 'bin', 'llama-server')
}

/** @returns {string} the path of the GGUF file */
export function installModel() {
  const installed = ensureTool('smollm2', [`${MODEL}@${REVISION}`], folder => {
    const downloads = join(folder, 'downloads')
    mkdirSync(downloads, { recursive: true })
    for (const [name, sha256] of Object.entries(SHA256_OF)) download(name, sha256, downloads)
    convert(downloads, join(folder, MODEL_FILE))
    rmSync(downloads, { recursive: true })
  })
  return join(installed, MODEL_FILE)
}

/** @param {string} name @param {string} sha256 @param {string} folder */
function download(name, sha256, folder) {
  const url = `${HUB}/${MODEL}/resolve/${REVISION}/${name}`
  const file = join(folder, name)
  run('curl', ['--fail', '--location', '--silent', '--show-error', '--output', file, url])
  if (hash('sha256', readFileSync(file)) !== sha256) fail(`${url} does not have the pinned hash.`)
}
