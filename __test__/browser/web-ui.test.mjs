// The suites share one browser and one installed host, so they run in one process. Each also runs alone, with `node --test`.
// Neighbours here want the same host, which saves restarts. The last one deletes the addon.
import './suites/hud.mjs'
import './suites/tab.mjs'
import './suites/subagents.mjs'
import './suites/cards.mjs'
import './suites/handoff.mjs'
import './suites/handoff-places.mjs'
import './suites/channel.mjs'
import './suites/plugin-manager.mjs'
import './suites/settings.mjs'
import './suites/no-addon.mjs'
