import assert from 'node:assert/strict'
import { test } from 'node:test'
import { FLASH, PRO, Workshop, bash, catalog, checkpointOf, code, framed, pointerIn, toolResults, windowOf } from './support.js'

const [LARGE, SMALL] = [400_000, 40_000]
const PRESETS = ['standard', 'cordis', 'code', 'minimal']
const shop = await Workshop.open({ profile: 'web', plugin: false, window: SMALL, patches: [catalog({ [FLASH]: SMALL, [PRO]: LARGE })] })
const { host, model } = shop
const isCut = (request) => windowOf(request) > 0
const runCode = (source) => ({ name: 'run_code', arguments: { code: source, description: 'Run a step' } })

/** A call that gives this text. Under `code`, the one tool that the model has is run_code. */
const giving = (preset, text, tool = 'bash') => (preset === 'code' ? runCode(`return ${JSON.stringify(text)}`) : { ...bash(text), name: tool })

async function select(sessionId, name) {
  const provider = await host.run((_, kit) => kit.route().provider)
  await host.api('session.selectModel', { sessionId, provider, model: name })
  model.window = name === PRO ? LARGE : SMALL
}

const older = {}
for (const preset of PRESETS) {
  older[preset] = await shop.session({}, { agentPreset: preset })
  await shop.steps(older[preset], `A rule from before the plugin, under ${preset}.`, 2, () => ({ calls: [giving(preset, code(3000))] }))
}
await shop.report(older.standard, '/compact')
await host.restart({ plugin: 'tree' })
await shop.registered()

for (const preset of PRESETS) {
  test(`a ${preset} session older than the plugin is folded, spilled and summarised, and so is its subagent`, async () => {
    const id = older[preset]
    const [folded, spilled] = await shop.call(id, giving(preset, 'retrying\n'.repeat(200)), giving(preset, code(9000)))
    assert.match(folded, /\[folded 200x\]/)
    assert.ok(pointerIn(spilled))

    const reply = () => ({ calls: [giving(preset, code(5000)), giving(preset, code(5000))] })
    await shop.work(id, 'Build it.', isCut, reply)
    assert.equal(framed(checkpointOf(shop.last(id)), 'ck-user')[0], `A rule from before the plugin, under ${preset}.`)
    await shop.steps(id, 'Go on.', 1, reply)
    assert.match(await shop.report(id, '/ctx compact'), /^Compacted/)

    const child = shop.remember(await host.spawn(id, { prompt: 'Touch no test.', replies: [shop.labour(isCut, reply)] }))
    assert.deepEqual(framed(checkpointOf(shop.last(child)), 'ck-parent'), ['Touch no test.'])
    for (const session of [id, child]) shop.assertNoOverflow(session)
  })
}

test('a preset with no engine evicts through a borrowed pruner, says so, and borrows again after a reload', async () => {
  const id = await shop.session({}, { agentPreset: 'minimal' })
  const evicted = (request) => toolResults(request).some((result) => result.startsWith('[context-keeper evicted'))
  await shop.work(id, 'Read it.', evicted, () => ({ calls: [giving('minimal', code(12_000), 'read')] }))
  assert.match(await shop.report(id, '/ctx doctor'), /no engine, so a stock one is borrowed/)
  assert.equal(await host.run((ctx) => Boolean(ctx.get('compaction'))), false, 'the borrowed engine is visible to others')

  await host.disablePlugin()
  await host.enablePlugin()
  await shop.registered()
  assert.match(await shop.report(id, '/ctx compact'), /^Compacted/)
})

test('a page that run_code passes on is not folded or spilled again', async () => {
  const id = await shop.session({}, { agentPreset: 'code' })
  const output = `${'retrying\n'.repeat(300)}${code(9000)}`
  const pointer = pointerIn((await shop.call(id, giving('code', output)))[0])
  const [page] = await shop.call(id, runCode(`return await tools.tiered_restore(${JSON.stringify(pointer)})`))
  assert.ok(page.includes(output.slice(0, 7000)), page.slice(0, 300))
})

test("stock /compact under a preset gives the plugin's checkpoint in a session that has taken no step since it was loaded", async () => {
  const id = await shop.session({}, { agentPreset: 'standard' })
  await shop.steps(id, 'Never push.', 3)
  await host.disablePlugin()
  await host.enablePlugin()
  await shop.report(id, '/compact')
  await host.prompt(id, 'Go on.')
  assert.deepEqual(framed(checkpointOf(shop.last(id)), 'ck-user'), ['Never push.'])
})

test('the first request after a switch to a smaller model already fits it', async () => {
  const id = await shop.session({}, { agentPreset: 'standard' })
  await select(id, PRO)
  await shop.steps(id, 'Never push.', 4, () => ({ calls: Array.from({ length: 8 }, () => bash()) }))
  await select(id, FLASH)
  model.onRequest = () => (model.window = SMALL)
  model.window = LARGE
  await host.prompt(id, 'Go on.')

  assert.deepEqual(shop.summaries(id).map(({ body, usage }) => [body.model, usage.miss < 400]), [[PRO, true]])
  assert.equal(shop.last(id).body.model, FLASH)
  assert.deepEqual(framed(checkpointOf(shop.last(id)), 'ck-user'), ['Never push.'])
  shop.assertNoOverflow(id)
  model.onRequest = () => {}
})

test('a checkpoint that was written for a larger window is written again for the smaller one', async () => {
  const id = await shop.session({}, { agentPreset: 'standard' })
  await select(id, PRO)
  for (const text of ['Never push.', code(200_000), 'Thanks.']) await host.prompt(id, text)
  assert.match(await shop.report(id, '/ctx compact'), /^Compacted/)
  await select(id, FLASH)
  model.onRequest = () => (model.window = SMALL)
  model.window = LARGE
  await host.prompt(id, 'Go on.')

  assert.equal(await shop.ending(id), 'completed')
  assert.equal(framed(checkpointOf(shop.last(id)), 'ck-user')[0], 'Never push.')
  shop.assertNoOverflow(id)
  model.onRequest = () => {}
})

test('a 16k model with no engine of its own works on through many cuts', async () => {
  await host.restart({ window: 16_000, patches: [] })
  await shop.registered()
  const id = await shop.session({}, { agentPreset: 'minimal' })
  await shop.work(id, 'Never push.', (request) => windowOf(request) === 3, () => ({ calls: [bash(code(3000))] }))
  assert.ok(shop.turns(id).length > 15, 'it is cut after nearly every step')
  assert.deepEqual(framed(checkpointOf(shop.last(id)), 'ck-user'), ['Never push.'])
  shop.assertNoOverflow(id)
})

test('every log of every preset continues without the plugin', () => shop.assertAllSound({ window: LARGE }))
