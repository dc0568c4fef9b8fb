import assert from 'node:assert/strict'
import { after, before, test } from 'node:test'
import { DEFAULT_SUMMARY, assertContinuesWithoutPlugin, startHost } from '../harness/index.js'
import { TOOLS, reads, toolsIn, untilDoctor, warnings } from './support.mjs'

let host, standard, minimal

before(async () => {
  host = await startHost({ profile: 'web', fakeTools: ['read'], nodeArgs: ['--expose-gc'] })
  standard = await host.create({ agentPreset: 'standard' })
  minimal = await host.create({ agentPreset: 'minimal' })
})
after(() => host.close())

/** Everything in the host that the plugin adds to or reaches into. */
function census() {
  return host.run((ctx, _, id) => {
    const agent = ctx.agents.get(id)
    const ownMethods = service => {
      const raw = service[Symbol.for('cordis.original')] ?? service
      return Object.getOwnPropertyNames(raw).filter(key => typeof raw[key] === 'function')
    }
    const counted = pairs => Object.fromEntries(pairs.filter(([, count]) => count > 0))
    const { store } = ctx.reflect
    return {
      listeners: counted(Object.entries(ctx.events._hooks).map(([event, hooks]) => [event, hooks.length])),
      plugins: [...ctx.registry.values()]
        .flatMap(runtime => [...runtime.fibers].map(() => String(runtime.name)))
        .toSorted(),
      services: Object.getOwnPropertySymbols(store)
        .map(key => store[key].name)
        .toSorted(),
      tools: ctx.tools
        .schemas(agent)
        .map(({ name }) => name)
        .toSorted(),
      commands: ctx.commands.list(agent).map(({ name }) => name),
      overrides: [ctx.get('agentPresets').serviceFor(agent, 'compaction'), ctx.subagents].map(ownMethods),
    }
  }, standard)
}

/** Has the plugin hold the preset's engine and borrow one for the preset with none, and remembers this load weakly. */
async function useIt() {
  await untilDoctor(host, standard, /No problems found/)
  for (const id of [standard, minimal]) {
    await host.prompt(id, 'Read on, and never push.', { replies: reads(2) })
    assert.match((await host.command(id, '/ctx rollover')).text, /A new window is open/)
  }
  await host.query('settings', {})
  await host.run((ctx, kit) => void (kit.state.loads ??= []).push(new WeakRef(ctx.get('newWindows').notesStore)))
}

test('switching the plugin off and on, and editing its settings, leave nothing behind', async () => {
  await host.disablePlugin()
  for (const id of [standard, minimal]) await host.prompt(id, 'Hello.')
  const without = await census()

  await host.enablePlugin()
  await useIt()
  const withPlugin = await census()
  for (const part of Object.keys(without)) assert.notDeepEqual(withPlugin[part], without[part], part)

  for (const maxNotes of [10, 20]) {
    await host.configure({ maxNotes })
    await useIt()
    assert.deepEqual(await census(), withPlugin)
  }
  await host.disablePlugin()
  assert.deepEqual(await census(), without)
  await assert.rejects(host.query('settings', {}), /answered 40[45]/)
  await host.until((_, kit) => (globalThis.gc(), kit.state.loads.every(load => !load.deref())))
  assert.deepEqual(warnings(host), [])
})

test('while it is off the stock engine summarises, and afterwards the plugin does again', async () => {
  const lastSummary = async () => (await host.events(standard, 'compaction/summary')).at(-1).data.summary[0].text
  await host.prompt(standard, 'Read on.', { replies: reads(2) })
  await host.command(standard, '/compact')
  assert.equal(await lastSummary(), DEFAULT_SUMMARY)
  assert.deepEqual(toolsIn(host.model.requestsOf(standard, 'turn').at(-1)), [])

  await host.enablePlugin()
  await untilDoctor(host, standard, /No problems found/)
  await host.prompt(standard, 'Read on.', { replies: reads(3) })
  await host.command(standard, '/compact')
  assert.match(await lastSummary(), /never push/)
  assert.deepEqual(toolsIn(host.model.requestsOf(standard, 'turn').at(-1)), TOOLS)
  await assertContinuesWithoutPlugin(host, standard, minimal)
})
