/** The patch entries that put the models behind one of the host's two adapters. */
import { MODELS } from './lines.js'

/** @import { LaunchOptions } from './launch.js' */

/** The provider's name on a pi-ai route. */
export const PI_AI_PROVIDER = 'local'

/** @param {LaunchOptions} options @param {string} modelUrl The scripted model's. */
export function route(options, modelUrl) {
  const provider = options.piAi ? PI_AI_PROVIDER : 'deepseek-official'
  const catalog = options.piAi ? piAiCatalog(options, modelUrl) : deepSeekCatalog(options)
  return [...catalog, { id: 'agent-default-model', config: { provider, model: MODELS[options.line][0].id } }]
}

/** @param {LaunchOptions} options */
function deepSeekCatalog({ line, window, maxOutput, adapter }) {
  if (window === null) return []
  const models = MODELS[line].map(model => ({ ...model, contextWindow: window }))
  return [{ id: 'llm-deepseek', config: { maxTokens: maxOutput ?? undefined, models, ...adapter } }]
}

/** @param {LaunchOptions} options @param {string} modelUrl */
function piAiCatalog({ line, window, maxOutput, piAi }, modelUrl) {
  const limits = { contextWindow: window ?? undefined, maxTokens: maxOutput ?? undefined }
  const profile = {
    api: 'openai-completions',
    apiKeyEnv: 'DEEPSEEK_API_KEY',
    baseURL: modelUrl,
    compat: { maxTokensField: 'max_tokens' },
    models: MODELS[line].map(({ id }) => ({ id, ...limits })),
    ...(piAi === true ? {} : piAi),
  }
  return [{ id: 'llm-pi-ai', config: { providers: { [PI_AI_PROVIDER]: profile } } }]
}
