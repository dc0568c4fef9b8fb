// The page's requests to the plugin. Each line of the host gives a plugin a different route.
import { byLine } from '../../harness/index.js'

/** The path and the JSON body of a query. */
export const queryCall = byLine({
  0.1: (endpoint, payload) => ({ path: `/context-keeper/${endpoint}`, method: endpoint, payload }),
  0.2: (endpoint, payload) => ({
    path: '/api/context-keeper',
    method: 'context-keeper',
    payload: { endpoint, payload },
  }),
})

/** The payload of a request, if it is a query to this endpoint on the route that the host serves. */
export function payloadOf(request, endpoint) {
  if (new URL(request.url()).pathname !== queryCall(endpoint).path) return undefined
  const body = request.postDataJSON()
  const query = byLine({ 0.1: { endpoint: body.method, payload: body.payload }, 0.2: body.payload })
  return query.endpoint === endpoint ? query.payload : undefined
}

/** The `watch` requests that the page has open, and every request it has made. Call it before the page loads. */
export function recordRequests(page) {
  const record = { all: [], held: new Set() }
  page.on('request', request => {
    record.all.push(request.url())
    if (payloadOf(request, 'watch')) record.held.add(request)
  })
  for (const event of ['requestfinished', 'requestfailed']) page.on(event, request => record.held.delete(request))
  return record
}
