/** The Messages API, which DSH 0.2 speaks. Requests are recorded in the chat API's shape, so that tests need know only one. */

/**
 * @import { Call, Reply } from './model.js'
 * @import { Usage, WireBody, WireMessage } from './wire.js'
 * @typedef {{ type: string, [field: string]: any }} Block
 * @typedef {{ role: string, content: string | Block[] }} Turn
 */

/** @type {Record<string, string>} */
const STOP_REASONS = { stop: 'end_turn', tool_calls: 'tool_use', length: 'max_tokens' }

/** @param {string | Block[] | undefined} content @returns {Block[]} */
const blocksOf = (content = []) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content)

/** @param {Block[]} blocks */
const joined = (blocks, type = 'text') => blocks.map(block => (block.type === type ? block[type] : '')).join('')

/**
 * @param {{ model: string, system?: Turn['content'], messages: Turn[], tools?: { name: string, input_schema: object }[] }} body
 * @returns {WireBody}
 */
export function asChat({ system, messages, tools, ...rest }) {
  const opening = system ? [{ role: 'system', content: joined(blocksOf(system)) }] : []
  const functions = tools?.map(({ input_schema: parameters, ...tool }) => ({ function: { ...tool, parameters } }))
  return { ...rest, messages: [...opening, ...messages.flatMap(chatMessages)], ...(functions && { tools: functions }) }
}

/** A checkpoint is one message of three blocks, the first of which opens this tag and the last closes it. */
const CHECKPOINT = { open: '<compacted-summary>', close: '</compacted-summary>' }

/** @param {Block[]} blocks @returns {Block[]} */
function withWholeCheckpoints(blocks) {
  const first = blocks.findIndex(({ text }) => text?.trimEnd().endsWith(CHECKPOINT.open))
  const last = blocks.findIndex(({ text }, index) => index > first && text === CHECKPOINT.close)
  if (first < 0 || last < 0) return blocks
  const whole = { type: 'text', text: joined(blocks.slice(first, last + 1)) }
  return [...blocks.slice(0, first), whole, ...withWholeCheckpoints(blocks.slice(last + 1))]
}

/**
 * This API merges neighbouring messages of one role. Parting them again lets a prompt share a cached prefix with a shorter one.
 * @param {Turn} turn
 * @returns {WireMessage[]}
 */
function chatMessages({ role, content }) {
  const blocks = blocksOf(content)
  if (role !== 'assistant') {
    return withWholeCheckpoints(blocks).map(block =>
      block.type === 'tool_result'
        ? { role: 'tool', tool_call_id: block.tool_use_id, content: joined(blocksOf(block.content)) }
        : { role, content: block.text ?? '' },
    )
  }
  const calls = blocks
    .filter(({ type }) => type === 'tool_use')
    .map(({ id, name, input }) => ({ id, function: { name, arguments: JSON.stringify(input) } }))
  return [
    {
      role,
      content: joined(blocks),
      reasoning_content: joined(blocks, 'thinking'),
      ...(calls.length > 0 && { tool_calls: calls }),
    },
  ]
}

/** A reply as server-sent events. @param {Reply & { calls: Call[], finish: string }} reply @param {Usage} usage */
export function messagesStream({ text, reasoning, calls, finish }, { hit, miss, output }) {
  const blocks = [
    ...(reasoning
      ? [
          [
            { type: 'thinking', thinking: '' },
            { type: 'thinking_delta', thinking: reasoning },
          ],
        ]
      : []),
    ...(text
      ? [
          [
            { type: 'text', text: '' },
            { type: 'text_delta', text },
          ],
        ]
      : []),
    ...calls.map(({ id, name, arguments: input = {} }) => [
      { type: 'tool_use', id, name, input: {} },
      { type: 'input_json_delta', partial_json: JSON.stringify(input) },
    ]),
  ]
  const events = [
    {
      type: 'message_start',
      message: {
        id: 'scripted',
        role: 'assistant',
        content: [],
        usage: { input_tokens: miss, cache_read_input_tokens: hit, output_tokens: 0 },
      },
    },
    ...blocks.flatMap(([opening, delta], index) => [
      { type: 'content_block_start', index, content_block: opening },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason: STOP_REASONS[finish] ?? finish }, usage: { output_tokens: output } },
    { type: 'message_stop' },
  ]
  return events.map(event => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('')
}
