/** How the holdings stand. */
export interface FixityProblems {
  failing: { crawl: string; key: string; problem: string }[];
  overdue: { crawl: string; key: string; checked: string | null }[];
}

/** Of one scheduled run. */
export interface AuditSummary extends FixityProblems {
  at: string;
  /** Of the files that it read. */
  results: Record<string, number>;
  uncatalogued: string[];
}
