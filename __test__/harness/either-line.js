/** Preloaded by `npm start`: where `setup.js --either` could not fetch DSH 0.2, picks the older line and says so. */
import { hasWheel } from './wheel.js'

const chosen = process.env.DSH_LINE || process.env.DSH_BIN
if (!chosen && !hasWheel()) {
  process.env.DSH_LINE = '0.1'
  console.log(
    'DSH 0.2 could not be fetched, so this runs on the older DSH 0.1. For 0.2, install Python with pip and start again.',
  )
}
