/** A session on a real llama.cpp server. `npm run test:llama` names the server and the model, and runs this file. */
import assert from 'node:assert/strict'
import { after, before, test } from 'node:test'
import { messageText } from '../harness/index.js'
import { RecordingProxy } from './proxy.js'
import { report } from './reports.js'
import { startServer } from './server.js'
import { readCtx, startLeanHost, takeTurn } from './support.js'

/** @import { Exchange } from './proxy.js' */

const SERVER_CONTEXT = 4352
/** A checkpoint keeps only the ends of a message this long, which leaves a cut something to free. */
const PASTE_SENTENCES = 75
const FIRST_SENTENCES = { Chinese: 16, English: PASTE_SENTENCES }
/** Longer than a summary's instruction, so that history which one of these overflows can mostly still be summarised. */
const FILLING_SENTENCES = 50
/** More than it takes to fill the server's context with any tokenizer. */
const MOST_FILLINGS = 8
/** How far `/ctx` may be from the server just after a cut, when it has only its own estimate. */
const ESTIMATE_TOLERANCE = 0.15
/** Beside its instruction, a summary request may read the last reply afresh, with the template's marks. */
const REREAD_TOKENS = 64
const SHORT_ASK = 'Go on.'

/** @type {Awaited<ReturnType<typeof startServer>>} */
let server
/** @type {RecordingProxy} */
let proxy
/** @type {import('../harness/index.js').Host} */
let host
/** The one session, which each test takes further. */
let id = ''

before(async () => {
  server = await startServer(JSON.parse(process.env.LLAMA_TEST_SERVER ?? '{}'), SERVER_CONTEXT)
  proxy = new RecordingProxy(server.url)
  await proxy.listen()
  host = await startLeanHost(proxy.url)
  id = await host.create()
})

after(async () => {
  await host?.discard()
  proxy?.close()
  server?.stop()
})

/** The server's counts for the latest request of a kind that it answered. @param {Exchange['kind']} kind */
function lastAnswered(kind) {
  const exchange = proxy.exchanges.findLast(candidate => candidate.kind === kind && candidate.answer)
  assert.ok(exchange?.answer, `the server has answered no ${kind} request`)
  return { ...exchange.answer, messages: exchange.body.messages }
}

for (const language of /** @type {const} */ (['Chinese', 'English'])) {
  test(`/ctx has the server's count after a message in ${language}`, async t => {
    await takeTurn(host, id, report(language, FIRST_SENTENCES[language]))
    const { prompt, output } = lastAnswered('turn')
    const { tokens } = await readCtx(host, id)
    t.diagnostic(`/ctx ${tokens}, server ${prompt + output}`)
    assert.equal(tokens, prompt + output)
  })
}

test("/ctx stays near the server's count after a cut, when it has only its own estimate", async t => {
  const cut = await host.command(id, '/compact')
  const { window, tokens } = await readCtx(host, id)
  assert.equal(window, 2, cut.text)

  await takeTurn(host, id, SHORT_ASK)
  const { prompt, messages } = lastAnswered('turn')
  // `/ctx` was asked before these were added: the user's message, and what the host repeats after a cut.
  const added = messages.slice(messages.findLastIndex(message => messageText(message) === SHORT_ASK))
  const counted = prompt - (await server.countTokens(added.map(messageText).join('\n')))
  t.diagnostic(`/ctx ${tokens}, server ${counted}`)
  assert.ok(Math.abs(tokens - counted) <= counted * ESTIMATE_TOLERANCE, `/ctx said ${tokens} of ${counted} tokens`)
})

test("the summary request hit the server's cache, and its answer is in the next prompt", async t => {
  const { prompt, cached, messages, text } = lastAnswered('summary')
  const instruction = await server.countTokens(messageText(messages[messages.length - 1]))
  t.diagnostic(`summary request: ${cached} of ${prompt} tokens cached, with an instruction of ${instruction}`)
  assert.ok(cached > instruction, 'the request held too little history to tell')
  assert.ok(prompt - cached <= instruction + REREAD_TOKENS, `${prompt - cached} tokens were read afresh`)

  const checkpoint = lastAnswered('turn').messages.find(message => message.role === 'user')
  assert.ok(text && checkpoint && messageText(checkpoint).includes(text), `the checkpoint lacks the summary: ${text}`)
})

test('the server refuses a prompt that is over its context, and the turn recovers', async t => {
  const start = await readCtx(host, id)
  const refused = () => proxy.exchanges.filter(exchange => exchange.kind === 'turn' && exchange.refusal)
  let lastReport = report('English', PASTE_SENTENCES)
  await takeTurn(host, id, lastReport)
  for (let fillings = 0; refused().length === 0; fillings++) {
    assert.ok(fillings < MOST_FILLINGS, 'the server refused nothing')
    lastReport = report('English', FILLING_SENTENCES)
    await takeTurn(host, id, lastReport)
  }

  const [{ refusal }] = refused()
  const { prompt, messages } = lastAnswered('turn')
  t.diagnostic(`refusals: ${refused().length}, the first with "${refusal?.message}". Answered at ${prompt} tokens`)
  assert.equal(refusal?.type, 'exceed_context_size_error')
  assert.ok((await readCtx(host, id)).window > start.window, 'no cut was made')
  assert.ok(
    messages.some(message => messageText(message).includes(lastReport)),
    "the user's message was lost",
  )
})

test('the logs reopen, without the plugin and with it', async () => {
  assert.notDeepEqual(await host.events(id, 'compaction/summary'), [])
  await host.close()
})
