// What the platform knows of a job: its status, why it failed, and its ranks.
import {badge, el, note, section, table, time} from './dom.js';
import {labelsOf, progressOf} from './format.js';
import {plainLine, withoutEscapes} from './terminal.js';

const RANK_COLUMNS = [
  {name: 'Rank', cell: ({rank}) => rank},
  {name: 'Phase', cell: ({status}) => badge(status.phase)},
  {name: 'Node', cell: ({status}) => status.node},
  {name: 'Pod', kind: 'prose', cell: ({name}) => name},
  {name: 'Waiting for', kind: 'prose', cell: ({status: {readiness_issue: issue}}) => issue && `${issue.reason}: ${issue.message}`},
];

export function summaryOf(job) {
  const facts = {
    Progress: progressOf(job), Attempt: job.attempt, Labels: labelsOf(job),
    Created: time(job.created_at), Started: time(job.started_at), Finished: time(job.finished_at),
  };
  return [
    el('p', {}, withoutEscapes(job.message)),
    (job.lost_attempts ?? []).map((lost) => note(`Attempt ${lost.attempt} was lost: ${lost.message}`)),
    el('dl', {}, Object.entries(facts).filter(([, value]) => value).map(([name, value]) => el('div', {}, el('dt', {}, name), el('dd', {}, value)))),
  ];
}

export function analysisOf(analysis) {
  if (!analysis) return null;
  const culprit = analysis.root_cause_rank === null ? '' : ` on rank ${analysis.root_cause_rank}`;
  const evidence = analysis.evidence.map(({rank, line}) => `[rank ${rank}] ${plainLine(line)}`).join('\n');
  return section('Why',
    el('p', {}, el('strong', {}, `${analysis.err_class}${culprit}: `), withoutEscapes(analysis.suggestion)),
    analysis.job_failure_by_node_event.map((event) => note(`${event.node_event_name}: ${event.message}`)),
    evidence && el('pre', {tabindex: 0, 'data-key': 'evidence'}, evidence));
}

export const ranksOf = (replicas) => section('Ranks', table(RANK_COLUMNS, replicas));
