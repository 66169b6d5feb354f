/** What the worker reports after each daily audit, and the stack's alarms watch. */
export const AUDIT_METRICS = {
  namespace: "Carrel",
  /** The alert topic's ARN, which tells one stack from another. */
  dimension: "Topic",
  failing: "AuditsFailing",
  overdue: "AuditsOverdue",
} as const;
