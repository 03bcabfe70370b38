// The caller's jobs. The filters and the order are kept in the page's address.
import {call, readPages} from './api.js';
import {MAX_COMPARED} from './compare.js';
import {askToDelete} from './delete.js';
import {alertLine, button, drawing, el, field, form, note, put, title} from './dom.js';
import {counted} from './format.js';
import {jobTable, sorted} from './job-table.js';
import {Poll} from './poll.js';

const STATES = ['Pending', 'Running', 'Complete', 'Error', 'Canceled', 'Unknown'];
const PAGE_SIZE = 100;
const PAUSE = 3000;

const orderIn = (address) =>
  (address.get('sort') ? {metric: address.get('sort'), direction: address.get('order') === 'ascending' ? 'ascending' : 'descending'} : null);

/** Each press of a heading goes one step on: the largest first, the smallest first, and the newest job first again. */
function nextOrder(order, metric) {
  if (order?.metric !== metric) return {sort: metric, order: 'descending'};
  return order.direction === 'descending' ? {sort: metric, order: 'ascending'} : {sort: '', order: ''};
}

/** Sorting reads every page, because the best job may be on any of them. */
async function readJobs(address, wanted, signal) {
  const order = orderIn(address);
  const filters = [...address].filter(([name]) => ['status', 'label'].includes(name));
  const {items, hasMore} = await readPages((query) => call(`jobs?${query}`, {signal}), filters, order ? Infinity : wanted);
  return {jobs: (order ? sorted(items, order) : items).slice(0, wanted), hasMore: hasMore || items.length > wanted, order};
}

/** A status leaves out the metrics that the server cannot read, so only a read of the store tells whether a job has none. */
async function isStoreDown(jobs, signal) {
  const bare = jobs.find((job) => job.status === 'Running' && job.results_dir && !job.metrics);
  return Boolean(bare) && call(`jobs/${bare.job_id}/metrics`, {signal}).then(() => false, (failure) => failure.status === 503);
}

function filterForm(address, onFilter) {
  const status = el('select', {}, el('option', {value: ''}, 'Any'), STATES.map((state) => el('option', {selected: state === address.get('status')}, state)));
  const label = el('input', {placeholder: 'team=vision', value: address.getAll('label').join(',')});
  return form({class: 'row', role: 'search'}, () => onFilter({status: status.value, label: label.value.replaceAll(' ', '')}),
    field('Status', status), field('Labels', label), el('button', {}, 'Filter'));
}

/** The ticked jobs, and the buttons that act on them. */
function choice(signal, onDeleted) {
  const chosen = new Set();
  const compare = button('Compare', () => (location.hash = `#/compare/${[...chosen].join(',')}`));
  const remove = button('Delete', () => askToDelete([...chosen], signal, onDeleted), {class: 'danger'});
  const hint = el('span', {class: 'faint'});

  function update() {
    compare.disabled = chosen.size === 0 || chosen.size > MAX_COMPARED;
    remove.disabled = chosen.size === 0;
    put(hint, chosen.size > 0 && `${counted(chosen.size, 'job')} chosen`, chosen.size > MAX_COMPARED && `; up to ${MAX_COMPARED} can be compared`);
  }

  function onChoose(id, isChosen) {
    if (isChosen) chosen.add(id);
    else chosen.delete(id);
    update();
  }

  /** A job that is out of sight must not be deleted with the others. */
  function keepOnly(jobs) {
    [...chosen].filter((id) => !jobs.some((job) => job.job_id === id)).forEach((id) => onChoose(id, false));
  }

  update();
  return {element: el('div', {class: 'row actions'}, hint, compare, remove), chosen, onChoose, keepOnly};
}

export function listView(signal, query) {
  const address = new URLSearchParams(query);
  const body = el('section', {'aria-label': 'Jobs', class: 'wide', tabindex: -1});
  const storeAlert = el('div');
  const {element: actions, chosen, onChoose, keepOnly} = choice(signal, () => poll.refresh());
  let wanted = PAGE_SIZE;

  const drawStoreAlert = drawing(storeAlert, (isDown) => isDown && alertLine('The store cannot be reached, so running jobs lack their metrics.'));
  const draw = drawing(body, (page) => page && [
    page.jobs.length > 0 ? jobTable(page.jobs, page.order, {chosen, onChoose, onSort}) : el('p', {}, 'No jobs.'),
    page.hasMore && note(`These are the first ${counted(page.jobs.length, 'job')}. `, button('Show more', showMore, {class: 'quiet', 'data-key': 'show more'})),
  ]);
  const poll = new Poll(signal, () => PAUSE, async (round) => {
    const page = await readJobs(address, wanted, round);
    keepOnly(page.jobs);
    draw(page);
    drawStoreAlert(await isStoreDown(page.jobs, round));
  });

  /** Changes the address without building the view again, which would lose the focus. */
  function change(parameters) {
    Object.entries(parameters).forEach(([name, value]) => (value ? address.set(name, value) : address.delete(name)));
    history.pushState(null, '', `#/?${address}`);
  }

  function onFilter(filters) {
    change(filters);
    keepOnly([]);
    draw(null);
    poll.restart();
  }

  function onSort(metric) {
    change(nextOrder(orderIn(address), metric));
    poll.refresh();
  }

  function showMore() {
    wanted += PAGE_SIZE;
    poll.refresh();
  }

  return [title('Jobs'), el('div', {class: 'row'}, filterForm(address, onFilter), actions), poll.alert, storeAlert, body];
}
