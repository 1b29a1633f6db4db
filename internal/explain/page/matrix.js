
const numberWidth = 30;
const heatSigns = ['○', '◔', '◑', '●'];

// Matrix draws only the rows in view, so that thousands cost no more than thirty.
// Column -1 is the workload itself.
class Matrix {
  constructor(onSelect) {
    this.grid = byId('matrix');
    this.onSelect = onSelect;
    this.grid.addEventListener('scroll', () => this.draw());
    window.addEventListener('resize', () => this.layOut());
    this.grid.addEventListener('keydown', event => this.press(event));
    byId('rows').addEventListener('click', event => {
      const row = event.target.closest('[data-row]');
      if (row) this.select(Number(row.dataset.row), Number(event.target.closest('[data-column]')?.dataset.column ?? -1));
    });
  }

  // show keeps the selected workload if it is still there, and else takes the first.
  show(pools, workloads) {
    const kept = workloads.indexOf(this.workloads?.[this.row]);
    const column = pools === this.pools ? this.column : -1;
    Object.assign(this, {pools, workloads});
    this.grid.hidden = workloads.length === 0;
    this.grid.setAttribute('aria-rowcount', workloads.length + 1);
    byId('columns').replaceChildren(
      el('div', {role: 'columnheader', class: 'name'}, 'Workload'),
      el('div', {role: 'columnheader', class: 'verdict'}, 'Verdict'),
      ...pools.map(pool => el('div', {role: 'columnheader', class: 'pool', title: `${pool.name}, ${pool.size}`},
        el('span', {}, pool.name), el('small', {}, pool.size))));
    this.layOut();
    this.select(kept, column);
  }

  layOut() {
    const clamp = (least, value, most) => Math.max(least, Math.min(Math.floor(value), most));
    const longest = this.workloads.reduce((most, w) => Math.max(most, w.namespace.length + w.name.length), 0);
    const name = clamp(160, longest * 7.5 + 24, Math.max(160, this.grid.clientWidth * 0.4));
    const share = (this.grid.clientWidth - name - 130) / Math.max(this.pools.length, 1);
    this.dense = share < 72;
    this.grid.classList.toggle('dense', this.dense);
    this.rowHeight = this.dense ? 26 : 32;
    this.cellWidth = this.dense ? clamp(16, share, 48) : clamp(72, share, 140);
    for (const [key, pixels] of Object.entries({name, row: this.rowHeight, cell: this.cellWidth})) this.grid.style.setProperty(`--${key}`, `${pixels}px`);
    byId('rows').style.height = `${this.workloads.length * this.rowHeight}px`;
    byId('rows').replaceChildren();
    this.drawn = new Map();
    this.draw();
    this.drawLegend();
  }

  draw() {
    const first = Math.max(Math.floor(this.grid.scrollTop / this.rowHeight) - 5, 0);
    const end = Math.min(first + Math.ceil(window.innerHeight / this.rowHeight) + 10, this.workloads.length);
    const wanted = new Set(Array.from({length: end - first}, (_, i) => first + i));
    if (this.workloads[this.row]) wanted.add(this.row);
    for (const [index, row] of this.drawn) {
      if (!wanted.has(index)) {
        row.remove();
        this.drawn.delete(index);
      }
    }
    for (const index of wanted) {
      if (this.drawn.has(index)) continue;
      const row = this.newRow(index);
      const next = [...byId('rows').children].find(other => Number(other.dataset.row) > index);
      this.drawn.set(index, byId('rows').insertBefore(row, next ?? null));
    }
    this.mark();
  }

  newRow(index) {
    const workload = this.workloads[index];
    const {word, sign, tone} = standing(workload);
    const title = `${workload.kind} ${workload.namespace}/${workload.name}`;
    const row = el('div', {role: 'row', 'aria-rowindex': index + 2, 'data-row': index},
      el('div', {role: 'rowheader', class: 'name', id: `cell-${index}--1`, title, 'aria-label': `${title}: ${word}`},
        el('span', {}, `${workload.namespace}/`), workload.name),
      el('div', {role: 'gridcell', class: `verdict ${tone}`}, `${sign} ${word}`),
      cellsOf(workload).map((cell, column) => {
        const said = `${this.pools[column].name}: ${text(cell.text)}`;
        const attributes = {role: 'gridcell', id: `cell-${index}-${column}`, 'data-column': column, title: said, 'aria-label': said};
        return el('div', {...attributes, class: `cell ${cell.fit} heat${heat(cell, workload)}`}, this.label(cell, heat(cell, workload)));
      }));
    row.style.top = `${index * this.rowHeight}px`;
    return row;
  }

  // label is a word or a number where there is room for one, and else a sign.
  label(cell, level) {
    if (cell.fit !== 'fits') return this.dense ? legends[cell.fit].symbol : cell.fit;
    if (this.cellWidth < numberWidth) return heatSigns[level];
    if (cell.room === null) return '∞';
    if (!this.dense || cell.room < 1e3) return String(cell.room);
    return cell.room < 1e6 ? `${Math.floor(cell.room / 1e3)}k` : `${Math.floor(cell.room / 1e6)}M`;
  }

  drawLegend() {
    const used = new Set([...new Set(this.workloads.map(workload => workload.cells))].flatMap(list => data.lists[list].map(index => data.cells[index].fit)));
    const swatch = (style, label) => el('span', {class: `cell ${style}`}, label);
    const signed = this.cellWidth < numberWidth;
    const shades = ['<1×', '1×', '2×', '5×'].map((times, level) => swatch(`fits heat${level}`, signed ? `${heatSigns[level]} ${times}` : times));
    const misses = data.legends.filter(legend => legend.fit !== 'fits' && used.has(legend.fit));
    byId('legend').replaceChildren(...[
      used.has('fits') && el('li', {}, signed ? 'Room for its replicas' : 'Most pods that fit, against its replicas', shades),
      ...this.dense ? misses.map(legend => el('li', {}, swatch(legend.fit, legend.symbol), legend.meaning)) : [misses.length > 0 && el('li', {}, 'A word is what keeps pods off')],
    ].filter(Boolean));
  }

  press(event) {
    const page = Math.max(Math.floor((this.grid.clientHeight - byId('columns').offsetHeight) / this.rowHeight), 1);
    const {row, column} = this;
    const to = {
      ArrowUp: [row - 1, column], ArrowDown: [row + 1, column], ArrowLeft: [row, column - 1], ArrowRight: [row, column + 1],
      PageUp: [row - page, column], PageDown: [row + page, column],
      Home: event.ctrlKey ? [0, column] : [row, -1], End: event.ctrlKey ? [Infinity, column] : [row, Infinity],
    }[event.key];
    if (event.altKey || event.metaKey || !to && event.key !== 'Enter') return;
    event.preventDefault();
    if (to) this.select(...to);
    else byId('panel').focus();
  }

  select(row, column) {
    this.row = Math.max(Math.min(row, this.workloads.length - 1), 0);
    this.column = Math.max(Math.min(column, this.pools.length - 1), -1);
    this.reveal();
    this.draw();
    this.onSelect(this.workloads[this.row], this.column);
  }

  // reveal scrolls the selection out from under the headings, which stay put.
  reveal() {
    const {grid} = this;
    const columns = byId('columns');
    const nearest = (scroll, start, size, view) => Math.min(Math.max(scroll, start + size - view), start);
    grid.scrollTop = nearest(grid.scrollTop, this.row * this.rowHeight, this.rowHeight, grid.clientHeight - columns.offsetHeight);
    const fixed = columns.children[0].offsetWidth + columns.children[1].offsetWidth;
    if (this.column >= 0) grid.scrollLeft = nearest(grid.scrollLeft, this.column * this.cellWidth, this.cellWidth, grid.clientWidth - fixed);
  }

  mark() {
    this.grid.querySelector('[aria-selected]')?.removeAttribute('aria-selected');
    for (const element of this.grid.querySelectorAll('.current')) element.classList.remove('current');
    const cell = byId(`cell-${this.row}-${this.column}`);
    this.grid.setAttribute('aria-activedescendant', cell?.id ?? '');
    cell?.setAttribute('aria-selected', 'true');
    cell?.parentElement.classList.add('current');
    if (this.column >= 0) byId('columns').children[this.column + 2]?.classList.add('current');
  }
}

// heat grades a pool by how many times over it can take the workload's replicas.
function heat(cell, workload) {
  if (cell.fit !== 'fits') return '';
  // A DaemonSet wants one pod on each node, and gets just that.
  const times = workload.kind === 'DaemonSet' ? 1 : (cell.room ?? Infinity) / Math.max(workload.wanted, 1);
  return [1, 2, 5].filter(step => times >= step).length;
}
