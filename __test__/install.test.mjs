import assert from 'node:assert/strict'
import { globSync, readFileSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { CHECKOUT, DEFAULT_SUMMARY, assertContinuesWithoutPlugin, packageSource, startHost } from './harness/index.js'
import { SyntheticText } from './harness/synthetic-text.js'
import { currentPlatform } from '../js/addon.js'

const binaries = folder => globSync('npm/*/*.node', { cwd: folder }).toSorted()

function longWork(seed) {
  const text = new SyntheticText(seed)
  const reads = [1, 2, 3, 4].map(n => ({
    calls: [{ name: 'read', arguments: { file_path: `${n}.js` }, result: text.code(150).join('\n') }],
  }))
  return [...reads, 'Finished.']
}

for (const plugin of ['git', 'tarball']) {
  for (const profile of ['web', 'headless']) {
    test(`installed from ${plugin} on the ${profile} profile, it compacts every subagent`, async () => {
      await using host = await startHost({ profile, plugin, fakeTools: ['read'] })

      const installed = realpathSync(host.home.packageFolder)
      assert.ok(installed.startsWith(host.home.dsh), `${installed} is outside the home`)
      assert.notEqual(binaries(CHECKOUT).length, 0)
      assert.deepEqual(binaries(installed), binaries(CHECKOUT))
      for (const path of binaries(CHECKOUT)) {
        assert.ok(readFileSync(join(installed, path)).equals(readFileSync(join(CHECKOUT, path))), `${path} differs`)
      }

      const parent = await host.create()
      await host.prompt(parent, 'Split the work in two.')
      const children = [
        await host.spawn(parent, { replies: longWork(1) }),
        await host.spawn(parent, { replies: longWork(2) }),
      ]
      const sizes = children.map(child => host.model.lastPrompt(child).length)
      const requestsBefore = host.model.requests.length

      const { kind, text } = await host.command(parent, '/subagent-compact all')
      await host.quiet()
      assert.equal(kind, 'success', text)
      assert.match(text, /total 2: compacted 2/)
      assert.deepEqual(
        host.model.requests.slice(requestsBefore).map(request => request.kind),
        ['summary', 'summary'],
      )
      assert.deepEqual(
        host.pluginLogs.filter(line => ['warn', 'error'].includes(line.level)),
        [],
      )

      await assertContinuesWithoutPlugin(host, ...children, parent)
      for (const [index, child] of children.entries()) {
        assert.ok(host.model.lastPrompt(child).includes(DEFAULT_SUMMARY))
        assert.ok(host.model.lastPrompt(child).length < sizes[index] / 2)
      }
    })
  }
}

for (const profile of ['web', 'headless']) {
  test(`with no binary for this platform, the ${profile} profile still works and says how to build one`, async () => {
    const add = packageSource('git', { omit: path => path.startsWith(`npm/${currentPlatform()}/`) })
    await using host = await startHost({ profile, plugin: { add } })
    const session = await host.create()
    await host.prompt(session, 'Are you there?')

    assert.deepEqual(
      (await host.events(session, 'turn/end')).map(event => event.data.reason),
      [{ kind: 'completed' }],
    )
    const advice = new RegExp(`no engine binary for ${currentPlatform()}.*npm run build`, 's')
    assert.match(host.pluginLogs.map(line => line.text).join('\n'), advice)
  })
}
