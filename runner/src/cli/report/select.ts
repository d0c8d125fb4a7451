import { SAVED_CHECKS } from '../../../../shared/formats/run.ts';
import { joinSavedChecks } from '../../../../shared/present/statistics/authors.ts';
import { type Entrant, toEntrants } from '../../../../shared/present/statistics/entrants.ts';
import { excerpt } from '../../../../shared/text.ts';
import type { Catalog } from '../../publish/catalog.ts';
import { InputError } from '../../system/errors.ts';

const MOST_LISTED = 12;

export function entrantsOf({ plans, runs }: Catalog): Entrant[] {
  const entrants = toEntrants(
    plans,
    runs.map(({ summary }) => summary),
  );
  if (entrants.length > 0) return entrants;
  throw new InputError('There is no campaign here. Start one with `patchdesk run`, or name a folder with --evidence.');
}

/** With it come the other models of the same command, or the other saved checks of the same author. */
export function latestCampaign(entrants: Entrant[]): Entrant[] {
  const groupOf = ({ plan, campaign }: Entrant): string => plan?.group ?? campaign;
  const group = groupOf(entrants.at(-1) as Entrant);
  const members = entrants.filter((entrant) => groupOf(entrant) === group);
  return group === SAVED_CHECKS ? joinSavedChecks(members).slice(-1) : members;
}

/** Reads `CAMPAIGN` or `CAMPAIGN:MODEL`, where the campaign may be cut to a unique prefix; failing that, `MODEL`. */
export function selectEntrants(apart: Entrant[], name: string): Entrant[] {
  const joined = joinSavedChecks(apart);
  const entrants = [...new Set([...apart, ...joined])];
  const [prefix = '', ...rest] = name.split(':');
  const exact = entrants.filter(({ campaign }) => campaign === prefix);
  const members = exact.length > 0 ? exact : entrants.filter(({ campaign }) => prefix && campaign.startsWith(prefix));
  const ofModel = joined.filter(({ model }) => model === name);
  if (exact.length === 0 && ofModel.length > 0) return ofModel;
  if (members.length === 0) {
    throw new InputError(`No campaign or model is called "${excerpt(name, 80)}". These are here:${list(entrants)}`);
  }
  if (new Set(members.map(({ campaign }) => campaign)).size > 1) {
    throw new InputError(`"${prefix}" begins the id of several campaigns. Name one:${list(members)}`);
  }
  return rest.length === 0 ? members : selectModel(members, rest.join(':'));
}

function selectModel(members: Entrant[], wanted: string): Entrant[] {
  const found = members.find(({ id, campaign }) => id === `${campaign}:${wanted}`);
  const chosen = found ? [found] : members.filter(({ model }) => model === wanted);
  if (chosen.length > 0) return chosen;
  throw new InputError(`That campaign has no model "${excerpt(wanted, 80)}". It holds:${list(members)}`);
}

export function selectOne(entrants: Entrant[], name: string): Entrant {
  return onlyOne(selectEntrants(entrants, name), `"${excerpt(name, 80)}"`);
}

export function onlyOne(found: Entrant[], subject: string): Entrant {
  if (found[0] && found.length === 1) return found[0];
  throw new InputError(`${subject} stands for ${found.length} sets of runs. Name one:${list(found)}`);
}

function list(entrants: Entrant[]): string {
  const lines = entrants
    .slice(-MOST_LISTED)
    .map(({ id, model, approachLabel }) => `\n  ${id}  (${model}, ${approachLabel})`);
  const older = entrants.length - lines.length;
  return lines.join('') + (older > 0 ? `\n  and ${older} older; \`patchdesk report --all\` lists them` : '');
}
