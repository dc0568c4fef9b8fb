// The host's standing messages across an overflow, whose retry passes none of the hooks that would send them again.
import assert from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Workshop, bash, occurrences } from './support.js'

const RULE = 'Indent with three spaces.'
const SKILL = 'Balances the ledger to the cent.'
const OVERFLOW = { error: { status: 400, message: "This model's maximum context length is 30000 tokens." } }

const shop = await Workshop.open({ profile: 'web', window: 200_000 })
const { host } = shop

const skillFolder = join(host.home.project, '.dsh/skills/ledger')
mkdirSync(skillFolder, { recursive: true })
writeFileSync(join(skillFolder, 'SKILL.md'), `---\nname: ledger\ndescription: ${SKILL}\n---\nAdd it up.\n`)
writeFileSync(join(host.home.project, 'AGENTS.md'), `${RULE}\n`)

async function runtimeContextOf(id) {
  const isRuntime = ({ source }) => source.kind === 'runtime-context' || source.plugin?.endsWith('system-prompt')
  return (await host.events(id, 'user/message')).find(({ data }) => isRuntime(data)).data.content[0].text
}

for (const strategy of ['summary', 'rollover']) {
  test(`after an overflow, each request has the instructions, the skills and the runtime context once (${strategy})`, async () => {
    const id = await shop.session({ strategy })
    for (const cuts of [1, 2]) {
      await shop.steps(id, 'Build it.', 12)
      await host.prompt(id, 'Look again.', { replies: [OVERFLOW, { calls: [bash()] }] })
      assert.equal(await shop.cuts(id), cuts)
    }
    const standing = [RULE, SKILL, await runtimeContextOf(id)]
    const counts = shop.turns(id).map(({ text }) => standing.map(part => occurrences(text, part)))
    assert.deepEqual(
      counts,
      counts.map(() => [1, 1, 1]),
    )
  })
}

test('every log goes on without the plugin', () => shop.assertAllSound())
