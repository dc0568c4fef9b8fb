/** What the user sends: stock reports, each different from the last. */

const ENGLISH = {
  goods: ['copper wire', 'oak planks', 'window glass', 'roof tiles', 'garden hose', 'white paint', 'door hinges'],
  places: ['the north shed', 'the loading bay', 'the upper floor', 'the old cellar', 'the front yard'],
  /** @param {string} goods @param {string} place @param {number} boxes */
  sentence: (goods, place, boxes) => `This morning we counted ${boxes} boxes of ${goods} in ${place}. `,
  ask: 'Say which goods were counted.',
}

const CHINESE = {
  goods: ['铜线', '木板', '玻璃', '瓦片', '水管', '白漆', '门锁'],
  places: ['北边的仓库', '装货区', '二楼', '地下室', '前院'],
  /** @param {string} goods @param {string} place @param {number} boxes */
  sentence: (goods, place, boxes) => `今天上午我们在${place}清点了${boxes}箱${goods}。`,
  ask: '请说出清点了哪些货物。',
}

const LANGUAGES = { English: ENGLISH, Chinese: CHINESE }

let sentencesWritten = 0

/** @param {keyof typeof LANGUAGES} language @param {number} length In sentences. */
export function report(language, length) {
  const { goods, places, sentence, ask } = LANGUAGES[language]
  const sentences = Array.from({ length }, () => {
    const serial = ++sentencesWritten
    return sentence(goods[serial % goods.length], places[serial % places.length], serial)
  })
  return sentences.join('') + ask
}
