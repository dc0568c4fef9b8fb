import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'

/** From the package's own folder, where its name resolves through its exports. */
const require = createRequire(new URL('../../package.json', import.meta.url))
const bundle = readFileSync(require.resolve('dsh-context-keeper/client'), 'utf8')

test('the committed bundle is what the source builds', () => {
  const script = fileURLToPath(new URL('../../scripts/build-client.mjs', import.meta.url))
  const { status, stderr } = spawnSync(process.execPath, [script, '--check'], { encoding: 'utf8' })
  assert.equal(status, 0, stderr)
})

test('the bundle requires only modules that both host lines share', () => {
  const required = new Set(Array.from(bundle.matchAll(/\brequire\("([^"]+)"\)/g), match => match[1]))
  assert.deepEqual([...required].sort(), ['@deepseek-ai/dsh-client-ui-primitives', 'react', 'react/jsx-runtime'])
})

test('the bundle observes no DOM and writes no HTML', () => {
  assert.doesNotMatch(bundle, /(Mutation|Resize|Intersection)Observer|innerHTML|insertAdjacentHTML/i)
})

test('the package exports a title and description in both languages, and names an icon', () => {
  for (const language of ['en', 'zh']) {
    const { meta } = require(`dsh-context-keeper/locale/${language}.json`)
    assert.ok(meta.title && meta.description, language)
  }
  const { icon } = require('dsh-context-keeper/package.json')
  assert.match(readFileSync(new URL(`../../${icon}`, import.meta.url), 'utf8'), /^<svg /)
})
