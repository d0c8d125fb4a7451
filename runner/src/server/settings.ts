import { type Command, InvalidArgumentError } from 'commander';
import { evidenceOption } from '../cli/flags/evidence.ts';

/** What the viewer reads from `site.json`. */
export interface SiteSettings {
  feedbackUrl?: string;
  liveUrl?: string;
  live?: boolean;
  unpublished?: boolean;
  /** Tells apart the evidence folders that one loopback address serves at different times. */
  scope?: string;
}

export const SETTINGS_FILE = 'site.json';

export function toSettingsFile({ feedbackUrl, liveUrl, live, unpublished, scope }: SiteSettings): string {
  return `${JSON.stringify({ format: 1, feedbackUrl, liveUrl, live, unpublished, scope })}\n`;
}

/** Adds the flags that `site` and `serve` share. */
export function addSiteFlags(command: Command): Command {
  return command
    .addOption(evidenceOption())
    .option('--feedback-url <url>', 'where the Guide sends feedback', toLink)
    .option('--live-url <url>', 'a hosted live workspace for the site to link to', toLink);
}

function toLink(text: string): string {
  if (/^(https?:\/\/|mailto:)/i.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError('It must be an http, https or mailto address.');
}
