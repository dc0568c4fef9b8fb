/**
 * Preloaded into DSH 0.2. Its executable holds the directory picker only beneath another package,
 * where the workspace controller does not find it, and the web UI cannot work without that controller.
 */
const { registerHooks } = require('node:module')
const { pathToFileURL } = require('node:url')

const PICKER = '@deepseek-ai/dsh-host-directory-picker'
const BURIED = `/snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${PICKER}-browse/node_modules/${PICKER}/lib/index.js`

registerHooks({
  resolve(specifier, context, nextResolve) {
    if (specifier !== PICKER) return nextResolve(specifier, context)
    return { url: pathToFileURL(BURIED).href, format: 'module', shortCircuit: true }
  },
})
