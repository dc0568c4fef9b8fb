import assert from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, describe, test } from 'node:test'
import { scratchFolder, startHost } from '../harness/index.js'
import { LONG_OUTPUT, TOOLS, call, problems, reads, toolsIn, untilDoctor, warnings } from './support.mjs'

const STAND_IN = import.meta.resolve('./fixtures/stand-in.js')
const WINDOW = { window: 50_000, fakeTools: ['bash', 'read'] }

const ORIGINALS = {
  'dsh-subagent-compactor': { tools: ['compact_subagent'], commands: ['subagent-compact', 'subagent-compact-all'] },
  'dsh-tiered-compaction': { tools: ['tiered_restore'], services: ['tieredCompaction'] },
  'dsh-newwindows': { tools: ['note_action', 'new_context', 'lookup_raw_history'], services: ['newWindows'] },
  'dsh-context-bridge': {},
  'dsh-subagent-watchdog': {},
}

/** A row whose module lies in a folder with the package's name. */
function row(name, config) {
  const folder = join(scratchFolder('plugin'), name)
  mkdirSync(folder)
  writeFileSync(join(folder, 'index.mjs'), `export * from '${STAND_IN}'`)
  return { id: name, name: join(folder, 'index.mjs'), config: { label: name, ...config } }
}

/** Edits a row and waits for its plugin. Rejects if that fails to load. */
function editRow(host, id, changes) {
  return host.run(
    async (ctx, _, name, options) => {
      const entry = [...ctx.get('loader').entries()].find(candidate => candidate.options.id === name)
      await entry.update(options)
      await entry.fiber?.await()
    },
    id,
    changes,
  )
}

const setDisabled = (host, id, disabled) => editRow(host, id, { disabled })

async function spills(host) {
  const id = await host.create()
  await host.prompt(id, 'Build.', { replies: [call('bash', { command: 'make' }, LONG_OUTPUT)] })
  return !host.model.lastPrompt(id).includes(LONG_OUTPUT)
}

async function opensWindowOnRequest(host, id) {
  await host.prompt(id, 'Read, then start afresh.', {
    replies: [...reads(3), call('new_context', { next_goal: 'Go on.' })],
  })
  return (await host.events(id, 'compaction/summary')).length > 0
}

async function continuesCutOffChild(host) {
  const child = await host.spawn(await host.create(), { replies: [{ text: 'Half of', finish: 'length' }] })
  return host.model.requestsOf(child).length > 1
}

for (const order of ['before', 'after']) {
  describe(`with all five originals, loaded ${order} the plugin`, () => {
    let host, id
    before(async () => {
      const rows = Object.entries(ORIGINALS).map(([name, config]) => row(name, { ...config, late: order === 'after' }))
      const patches = order === 'before' ? [{ id: 'context-keeper', inject: ['newWindows', 'tieredCompaction'] }] : []
      host = await startHost({ ...WINDOW, rows, patches })
      id = await host.create()
    })
    after(() => host.close())

    test('the doctor and the log name each once, as the thing to remove', async () => {
      for (const lines of [await problems(host, id), warnings(host)]) {
        assert.deepEqual(
          lines.map(line => /(\S+) is installed too\. Remove it/.exec(line)?.[1]).toSorted(),
          Object.keys(ORIGINALS).toSorted(),
        )
      }
    })

    test('they keep their names', async () => {
      assert.equal((await host.command(id, '/subagent-compact')).text, 'dsh-subagent-compactor answered')
      assert.deepEqual(await host.run(ctx => ctx.get('newWindows')), { label: 'dsh-newwindows' })
      await host.prompt(id, 'Hello.')
      const offered = host.model
        .requestsOf(id)[0]
        .body.tools.map(tool => tool.function)
        .filter(({ name }) => TOOLS.includes(name))
      assert.deepEqual(
        offered.map(({ description }) => description in ORIGINALS),
        TOOLS.map(() => true),
      )
    })

    test('none of their jobs is done a second time', async () => {
      assert.equal(await spills(host), false)
      assert.equal(await opensWindowOnRequest(host, await host.create()), false)
      assert.equal(await continuesCutOffChild(host), false)
    })

    if (order === 'before') return
    test('once they are switched off, the plugin takes over without a restart', async () => {
      for (const name of Object.keys(ORIGINALS)) await setDisabled(host, name, true)
      await untilDoctor(host, id, /No problems found/)
      assert.equal(await spills(host), true)
      assert.equal(await opensWindowOnRequest(host, await host.create()), true)
      assert.equal(await continuesCutOffChild(host), true)
      assert.doesNotMatch((await host.command(id, '/subagent-compact')).text, /answered/)
      assert.ok(await host.run(ctx => 'notesStore' in ctx.get('newWindows')))
    })

    test('an original that is switched on later gets its job back', async () => {
      await setDisabled(host, 'dsh-subagent-watchdog', false)
      await untilDoctor(host, id, /dsh-subagent-watchdog is installed too/)
      assert.equal(await continuesCutOffChild(host), false)
    })

    test("a session whose preset brings its own new_context is left to that tool's plugin", async () => {
      const theirs = await host.create()
      await host.run(
        async (ctx, kit, session, url) => {
          ctx.agents
            .get(session)
            .ctx.get('tools')
            .register((await kit.import(url)).standInTool('new_context', 'the preset'))
        },
        theirs,
        STAND_IN,
      )
      assert.equal(await opensWindowOnRequest(host, theirs), false)
      assert.match(host.model.lastPrompt(theirs), /the preset answered/)
      assert.match((await problems(host, theirs)).join('\n'), /new_context.*Remove that plugin/)
      assert.equal(await opensWindowOnRequest(host, await host.create()), true)
    })
  })
}

describe('with an unknown plugin that holds some of the names', () => {
  const names = { tools: ['tiered_restore'], commands: ['handoff'], services: ['newWindows'] }
  let host, id
  before(async () => {
    host = await startHost({ ...WINDOW, rows: [row('stranger', { ...names, late: true })] })
    id = await host.create()
    await untilDoctor(host, id, /holds the name/)
  })
  after(() => host.close())

  test('it keeps them, the doctor lists them, and the other names work', async () => {
    const held = (await problems(host, id)).map(line => /holds the name (\w+)\. Remove that plugin/.exec(line)?.[1])
    assert.deepEqual(held.toSorted(), Object.values(names).flat().toSorted())
    assert.equal((await host.command(id, '/handoff')).text, 'stranger answered')
    await host.prompt(id, 'Note it.', {
      replies: [call('note_action', { action: 'create', title: 'Port', content: 'It is 8123.' })],
    })
    assert.deepEqual(toolsIn(host.model.requestsOf(id)[0]), TOOLS)
    assert.match((await host.command(id, '/ctx notes')).text, /It is 8123/)
  })

  test('nothing is spilled while the tool that reads it back is not ours', async () => {
    assert.equal(await spills(host), false)
  })

  test('it gets them back when its settings are edited', async () => {
    await editRow(host, 'stranger', { config: { ...names, label: 'the edited stranger', late: true } })
    assert.equal((await host.command(id, '/handoff')).text, 'the edited stranger answered')
  })

  test('the names pass to the plugin when it is switched off', async () => {
    await setDisabled(host, 'stranger', true)
    await untilDoctor(host, id, /No problems found/)
    assert.equal(await spills(host), true)
    assert.match((await host.command(id, '/handoff --preview')).text, /Note it\./)
  })

  test('switched on again, it is refused by the host, and sessions go on', async () => {
    await assert.rejects(setDisabled(host, 'stranger', false), /already registered/)
    assert.equal(await spills(host), true)
  })
})

test("another plugin's compaction engine does all the compacting", async () => {
  await using host = await startHost({
    ...WINDOW,
    rows: [{ id: 'other-engine', name: import.meta.resolve('./fixtures/other-engine.js') }],
    patches: [{ id: 'compaction-basic', disabled: true }],
  })
  const id = await host.create()
  await host.prompt(id, 'Read everything.', { replies: reads(22) })

  const summaries = await host.events(id, 'compaction/summary')
  assert.ok(summaries.length > 0)
  assert.deepEqual(new Set(summaries.map(({ data }) => data.provider)), new Set(['other']))
  assert.deepEqual(host.model.requestsOf(id, 'summary'), [])
  assert.match((await problems(host, id)).join('\n'), /OtherEngine.*Remove that plugin/)
  assert.equal((await host.command(id, '/ctx rollover')).kind, 'error')
  assert.deepEqual(
    await host.run(ctx =>
      Object.keys(Object.getOwnPropertyDescriptors(ctx.get('compaction'))).filter(key =>
        /^(summarize|compact)/.test(key),
      ),
    ),
    [],
  )
})
