import assert from 'node:assert/strict'
import { test } from 'node:test'
import { CODE_PRESET, FLASH, PRO, byLine } from '../harness/index.js'
import {
  Workshop,
  bash,
  briefIn,
  catalog,
  checkpointOf,
  code,
  framed,
  log,
  pointerIn,
  size,
  toolResults,
  windowOf,
} from './support.js'

const [LARGE, SMALL, TINY] = [400_000, 40_000, 16_000]
const PRESETS = ['standard', 'cordis', CODE_PRESET, 'minimal']
/** Every preset of 0.2 has an engine, so there the tests define one that has none. */
const NO_ENGINE = byLine({ 0.1: 'minimal', 0.2: 'bare' })
const PERSONA = {
  id: 'persona',
  name: '@deepseek-ai/dsh-persona',
  config: { prefix: 'You write software.', complete: true },
}
const BARE = { id: 'preset-bare', name: '@deepseek-ai/dsh-agent-preset', config: { id: 'bare', plugins: [PERSONA] } }

const shop = await Workshop.open({
  profile: 'web',
  plugin: false,
  window: SMALL,
  rows: byLine({ 0.1: [], 0.2: [BARE] }),
  patches: [catalog({ [FLASH]: SMALL, [PRO]: LARGE, tiny: TINY })],
})
const { host, model } = shop
const isCut = request => windowOf(request) > 0
const runCode = source => ({ name: 'run_code', arguments: { code: source, description: 'Run a step' } })

/** A call that gives this text. Under the code preset, the one tool that the model has is run_code. */
const giving = (preset, text, tool = 'bash') =>
  preset === CODE_PRESET ? runCode(`return ${JSON.stringify(text)}`) : { ...bash(text), name: tool }

async function sessionUnder(agentPreset) {
  const id = await shop.session({}, { agentPreset })
  if (agentPreset === CODE_PRESET) await host.allowCommands(id)
  return id
}

async function select(sessionId, name) {
  const provider = await host.run((_, kit) => kit.route().provider)
  await host.api('session.selectModel', { sessionId, provider, model: name })
}

/** A session that has outgrown the small model on the large one, and has just been switched back. */
async function switchedDown(grow) {
  const id = await shop.session({}, { agentPreset: 'standard' })
  model.window = LARGE
  await select(id, PRO)
  await grow(id)
  await select(id, FLASH)
  return id
}

function assertFitsSmallModel(id) {
  const requests = model.requestsOf(id).filter(({ body }) => body.model === FLASH)
  assert.equal(requests.at(-1), shop.last(id))
  for (const request of requests)
    assert.ok(size(request) + request.body.max_tokens <= SMALL, `${size(request)} tokens were sent`)
  assert.equal(framed(checkpointOf(shop.last(id)), 'ck-user')[0], 'Never push.')
}

const longBuild = id => shop.steps(id, 'Never push.', 3, () => ({ calls: Array.from({ length: 8 }, () => bash()) }))

const older = {}
for (const preset of PRESETS) {
  older[preset] = await sessionUnder(preset)
  await shop.steps(older[preset], `A rule from before the plugin, under ${preset}.`, 2, () => ({
    calls: [giving(preset, code(3000))],
  }))
}
// The stock engine of 0.2 asks for a summary of up to 65,536 tokens.
model.window = LARGE
await shop.report(older.standard, '/compact')
await host.restart({ plugin: 'tree' })
await shop.registered()

for (const preset of PRESETS) {
  test(`a ${preset} session older than the plugin is folded, spilled and summarised, and so is its subagent`, async () => {
    const id = older[preset]
    const [folded, spilled] = await shop.call(id, giving(preset, 'retrying\n'.repeat(200)), giving(preset, log(9000)))
    assert.match(folded, /\[folded 200x\]/)
    assert.ok(pointerIn(spilled))

    const reply = () => ({ calls: Array.from({ length: 3 }, () => giving(preset, code(6000))) })
    await shop.work(id, 'Build it.', isCut, reply)
    assert.equal(framed(checkpointOf(shop.last(id)), 'ck-user')[0], `A rule from before the plugin, under ${preset}.`)
    await host.prompt(id, 'Thanks.')
    assert.match(await shop.report(id, '/ctx compact'), /^Compacted/)

    const child = shop.remember(
      await host.spawn(id, { prompt: 'Touch no test.', replies: [shop.labour(isCut, reply)] }),
    )
    const briefs = framed(checkpointOf(shop.last(child)), 'ck-parent')
    // A minimal child has no tool to reach its parent with, so the host adds nothing to its brief.
    assert.deepEqual(preset === 'minimal' ? briefs : briefs.map(brief => briefIn(id, brief)), ['Touch no test.'])
    for (const session of [id, child]) shop.assertNoOverflow(session)
  })
}

function readUntilEvicted(id) {
  const evicted = request => toolResults(request).some(result => result.startsWith('[context-keeper evicted'))
  return shop.work(id, 'Read it.', evicted, () => ({ calls: [giving('minimal', code(12_000), 'read')] }))
}

test('the minimal preset, which has no pruner, evicts through a borrowed one', async () => {
  const id = await shop.session({}, { agentPreset: 'minimal' })
  await readUntilEvicted(id)
  assert.deepEqual(shop.summaries(id), [])
})

test('a preset with no engine evicts through a borrowed pruner, says so, and borrows again after a reload', async () => {
  const id = await shop.session({}, { agentPreset: NO_ENGINE })
  await readUntilEvicted(id)
  assert.match(await shop.report(id, '/ctx doctor'), /no engine, so a stock one is borrowed/)
  assert.equal(await host.run(ctx => Boolean(ctx.get('compaction'))), false, 'the borrowed engine is visible to others')

  await host.disablePlugin()
  await host.enablePlugin()
  await shop.registered()
  assert.match(await shop.report(id, '/ctx compact'), /^Compacted/)
})

test('a page that run_code passes on is not folded or spilled again', async () => {
  const id = await sessionUnder(CODE_PRESET)
  const output = `${'retrying\n'.repeat(300)}${log(20_000)}`
  const pointer = pointerIn((await shop.call(id, giving(CODE_PRESET, output)))[0])
  const [page] = await shop.call(id, runCode(`return await tools.tiered_restore(${JSON.stringify(pointer)})`))
  assert.ok(page.includes(output), page.slice(0, 300))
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
  const id = await switchedDown(longBuild)
  await host.prompt(id, 'Go on.')
  assert.deepEqual(
    shop.summaries(id).map(({ body, usage }) => [body.model, usage.miss < 600]),
    [[PRO, true]],
  )
  assertFitsSmallModel(id)
})

test('when the model that was left no longer answers, the smaller one writes the summary in parts', async () => {
  const id = await switchedDown(longBuild)
  model.queueSummary(
    id,
    ...Array(9).fill(({ body }) =>
      body.model === PRO ? { error: { status: 402, message: 'Insufficient balance.' } } : 'By the small model.',
    ),
  )
  await host.prompt(id, 'Go on.')
  assert.deepEqual(framed(checkpointOf(shop.last(id)), 'ck-summary'), ['By the small model.'])
  assertFitsSmallModel(id)
})

test('a checkpoint that was written for a larger window is written again for the smaller one', async () => {
  const id = await switchedDown(async session => {
    for (const text of ['Never push.', code(200_000), 'Thanks.']) await host.prompt(session, text)
    assert.match(await shop.report(session, '/ctx compact'), /^Compacted/)
  })
  await host.prompt(id, 'Go on.')
  assertFitsSmallModel(id)
})

test('a 16k model with no engine of its own works on through many cuts', async () => {
  const id = await shop.session({}, { agentPreset: NO_ENGINE })
  await select(id, 'tiny')
  model.window = TINY
  await shop.work(
    id,
    'Never push.',
    request => windowOf(request) === 3,
    () => ({ calls: [bash(code(4500))] }),
  )
  assert.ok(shop.turns(id).length > 12, 'it is cut after nearly every step')
  assert.deepEqual(framed(checkpointOf(shop.last(id)), 'ck-user'), ['Never push.'])
  shop.assertNoOverflow(id)
})

test('every log of every preset continues without the plugin', () => shop.assertAllSound({ window: LARGE }))
