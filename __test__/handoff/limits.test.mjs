import assert from 'node:assert/strict'
import { appendFileSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { FLASH as DEFAULT_MODEL, LINE, assertContinuesWithoutPlugin, byLine } from '../harness/index.js'
import { call, refuse, resultsIn, shareHost, step, succeed } from '../memory/support.mjs'
import { assertCreatesNothing, handOff, newProject, startedSession } from './support.mjs'

const shared = shareHost({ profile: 'web' })
const PRO = { provider: 'deepseek-official', model: 'deepseek-v4-pro', reasoningEffort: 'max' }
const FLASH = { ...PRO, model: DEFAULT_MODEL, reasoningEffort: 'low' }
const toolNames = request => request.body.tools.map(tool => tool.function.name)
const modelOf = ({ body, effort }) => [body.model, effort]
const lastRequest = (host, id) => host.model.requestsOf(id, 'turn').at(-1)
const listed = async (host, id) => (await host.api('session.list')).items.find(item => item.sessionId === id)

/** Picking a model also makes it the default for new sessions, so another session then picks another. */
async function pick(host, sessionId, selection) {
  await host.api('session.selectModel', { sessionId, ...selection })
  await host.api('session.selectModel', { sessionId: await host.create(), ...FLASH })
}

/** On 0.1 a page that shows a new session asks for its models at once, which makes the web profile apply its default. */
function askForModelsOfNextSession(host) {
  return host.run(ctx => {
    const stop = ctx.on('agent/created', ({ agent }) => {
      stop()
      void ctx.get('apiProxy').sessions.models({ rpcId: 'page', payload: { sessionId: agent.id } })
    })
  })
}

const TODO_TOOL = { id: 'tool-todo', name: '@deepseek-ai/dsh-tool-todo', config: { allowParallelInProgress: true } }

/** Defines the preset `narrow`, and gives a function that adds `todo_write` to it. On 0.1 it is a file, and on 0.2 a registration. */
const defineNarrowPreset = byLine({
  async 0.1(host) {
    const { path } = await host.run(async ctx => {
      await ctx.get('agentPresets').copy('minimal', 'narrow')
      return ctx.get('agentPresets').resolve('narrow')
    })
    return () => appendFileSync(path, `\n- ${JSON.stringify(TODO_TOOL)}\n`)
  },
  async 0.2(host) {
    const define = plugins =>
      host.run(async (ctx, { state }, rows) => {
        await state.undefineNarrow?.()
        state.undefineNarrow = await ctx.get('agentPresets').register({ id: 'narrow', plugins: rows })
      }, plugins)
    await define([])
    return () => define([TODO_TOOL])
  },
})

/** Whether the session's own `write` tool can make a file. */
async function canWrite(host, id, cwd) {
  const path = join(cwd, `by-${id}.txt`)
  await host.prompt(id, 'Write a file.', { replies: [step(call('write', { file_path: path, content: 'text' }))] })
  if (!existsSync(path)) assert.match(resultsIn(lastRequest(host, id)).at(-1), /read-only/)
  return existsSync(path)
}

test('the model that was picked since the last request is the new session’s, through a retry of its first request', async () => {
  const { host } = shared
  const source = await startedSession(host)
  await pick(host, source, PRO)
  if (LINE === '0.1') await askForModelsOfNextSession(host)
  const replies = [{ error: { status: 503, message: 'Busy.' } }, step(call('note_action', { action: 'list' }))]
  host.model.respond = () => replies.shift()
  const { id } = await handOff(host, source)
  assert.deepEqual(host.model.requestsOf(id).map(modelOf), Array(3).fill([PRO.model, 'max']))

  await host.api('session.selectModel', { sessionId: id, ...FLASH })
  await host.prompt(id, 'Go on.')
  assert.deepEqual(modelOf(lastRequest(host, id)), [FLASH.model, 'low'])
})

test('a preset that has gained tools since the source began gives the new session only the source’s', async () => {
  const { host } = shared
  const widen = await defineNarrowPreset(host)
  const source = await startedSession(host, { agentPreset: 'narrow' })
  await widen()
  assert.ok(toolNames(lastRequest(host, await startedSession(host, { agentPreset: 'narrow' }))).includes('todo_write'))
  const { request } = await handOff(host, source)
  assert.deepEqual(toolNames(request), toolNames(lastRequest(host, source)))
})

test('a source that another plugin has taken a tool from is refused, and nothing is started', async () => {
  const { host } = shared
  const source = await startedSession(host)
  await host.run(
    (ctx, _, id) =>
      void ctx.agents
        .get(id)
        .ctx.get('tools')
        .restrict({ deny: ['bash'] }),
    source,
  )
  const loaded = () => host.run(ctx => ctx.agents.list().map(agent => agent.id))
  const shown = async () =>
    (await host.api('session.list')).items
      .filter(item => !item.blank)
      .map(item => item.sessionId)
      .toSorted()
  const before = [await loaded(), await shown(), host.model.requests.length]
  assert.match(await refuse(host, source, '/handoff'), /tools that this one lacks \(bash\)/)
  await host.quiet()
  assert.deepEqual([await loaded(), await shown(), host.model.requests.length], before)
})

test('sandbox and approval settings that match no preset are refused', async () => {
  const { host } = shared
  const source = await startedSession(host)
  await succeed(host, source, '/permission read-only')
  await host.run((ctx, _, id) => ctx.get('approval').setPolicy(ctx.agents.get(id), 'never'), source)
  await assertCreatesNothing(host, source, /match no preset.*\/permission/)
})

test('a wider default for new sessions does not reach the new session', async () => {
  const { host } = shared
  const source = await startedSession(host)
  const setDefault = defaultPreset =>
    host.run((ctx, _, patch) => ctx.get('settings').update('permission', patch), { defaultPreset })
  await setDefault('danger-full-access')
  assert.match(host.model.lastPrompt(await startedSession(host)), /file policy: danger-full-access/)
  const { request } = await handOff(host, source)
  await setDefault('workspace-write')
  assert.match(request.text, /file policy: workspace-write[^]*Approval policy: ask/)
  assert.doesNotMatch(request.text, /file policy: danger-full-access/)
})

test('a source that was made read-only after one handoff gets a new, read-only session from the next', async () => {
  const { host } = shared
  const { cwd } = newProject(host)
  const source = await startedSession(host, { cwd })
  const first = await handOff(host, source)
  await succeed(host, source, '/permission read-only')
  const second = await handOff(host, source)
  assert.deepEqual([await canWrite(host, first.id, cwd), await canWrite(host, second.id, cwd)], [true, false])
})

test('a plan that waits for approval is handed on unapproved, in plan mode', async () => {
  const { host } = shared
  const source = await host.create()
  await succeed(host, source, '/plan')
  await host.prompt(source, 'Plan the port.', {
    replies: [step(call('exit_plan_mode', { plan: '# Drop the old tables' }))],
    wait: false,
  })
  await host.until(
    (ctx, kit, id) => kit.eventsOf(ctx.agents.get(id).session).some(event => event.type === 'tool/call'),
    source,
  )
  assert.match(
    await succeed(host, source, '/handoff --preview'),
    /Nothing in it was approved[^]*<ck-call by="model">\n.*Drop the old tables[^]*<ck-mode>\nPlan mode is on/,
  )
  await host.api('session.cancel', { sessionId: source })
  await host.quiet()
  const { request } = await handOff(host, source)
  assert.deepEqual(request.body.messages[0], host.model.requestsOf(source)[0].body.messages[0])
})

test('after a restart with the plugin removed, the new session has its source’s place, preset, tools, model, mode and permissions', async () => {
  const { host } = shared
  const { cwd } = newProject(host)
  const { workspace } = await host.api('workspace.create', { path: cwd })
  const source = await host.create({ workspaceId: workspace.workspaceId, agentPreset: 'cordis' })
  await pick(host, source, PRO)
  for (const line of ['/permission read-only', '/plan']) await succeed(host, source, line)
  await host.prompt(source, 'Port the billing module.')
  await host.api('session.rename', { sessionId: source, title: 'Billing port' })
  const { id, request } = await handOff(host, source)

  const assertAlike = (theirs, ours) => {
    assert.deepEqual(ours.body.tools, theirs.body.tools)
    assert.deepEqual(ours.body.messages[0], theirs.body.messages[0])
    assert.match(ours.body.messages[0].content, /plan mode/i)
    assert.deepEqual([modelOf(ours), modelOf(theirs)], Array(2).fill([PRO.model, 'max']))
  }
  assertAlike(lastRequest(host, source), request)
  await host.disablePlugin()
  assert.equal(
    await host.run((ctx, _, session) => Boolean(ctx.agents.get(session)), id),
    true,
    'it outlives the plugin',
  )

  await assertContinuesWithoutPlugin(host, source, id)
  assertAlike(lastRequest(host, source), lastRequest(host, id))
  assert.equal(await canWrite(host, id, cwd), false)
  const { parentSessionId, cwd: directory } = await listed(host, id)
  const preset = await host.run(
    (ctx, _, session) => ctx.get('agentPresets').composedPreset(ctx.agents.get(session).ctx),
    id,
  )
  assert.deepEqual([preset, parentSessionId, directory], ['cordis', undefined, cwd])
  assert.equal((await host.events(id, 'session/title')).at(-1).data.title, 'Billing port (continued)')
  const inWorkspace = await host.run(
    (ctx, _, wanted) =>
      ctx
        .get('workspaceRegistry')
        .list()
        .find(each => each.id === wanted).sessionIds,
    workspace.workspaceId,
  )
  assert.ok(inWorkspace.includes(id))
})

test('on a host without permission presets, only a source with no permissions of its own is handed off', async () => {
  const { host } = shared
  const restricted = await startedSession(host)
  await succeed(host, restricted, '/permission read-only')
  await host.restart({ plugin: 'tree', patches: [{ id: 'permission', disabled: true }] })
  await host.until(ctx => Boolean(ctx.get('newWindows')))
  await assertCreatesNothing(host, restricted, /permissions cannot be copied/)
  const { request } = await handOff(host, await startedSession(host))
  assert.match(request.text, /file policy: workspace-write/)
})
