// Written by `profile-compiler types campaigns --lang typescript`. Do not edit.

export type CampaignsData = {
  /** The currency of every amount. */
  currency: string;
  /** The budget for one year. */
  budget: number;
  audiences?: unknown[];
  sfInstanceUrl?: string;
  includeCharts?: boolean;
};
