// What the other scripts share. pack.go describes the data.
const byId = id => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);
const text = index => data.texts[index];
const textsOf = list => data.lists[list].map(text);
const cellsOf = workload => data.lists[workload.cells].map(index => data.cells[index]);
const legends = Object.fromEntries(data.legends.map(legend => [legend.fit, legend]));

// el makes an element. A string among its children becomes text, never markup.
function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat().filter(Boolean));
  return element;
}

// standing is the one phrase for a row, with a sign and a tone that say the same.
function standing(workload) {
  if (workload.verdict !== 'schedulable') {
    const fails = ['pending', 'rejected'].includes(workload.verdict);
    return {word: workload.verdict, sign: fails ? '✕' : workload.verdict === 'unknown' ? '?' : '△', tone: fails ? 'bad' : 'doubt'};
  }
  if (workload.rollout === 'stuck') return {word: 'rollout stuck', sign: '✕', tone: 'bad'};
  if (workload.rollout === 'at-risk') return {word: 'rollout at-risk', sign: '△', tone: 'doubt'};
  return {word: 'schedulable', sign: '✓', tone: 'good'};
}
