/**
 * At this status from a site's streaming function, CloudFront asks the site's other function instead.
 * An origin group can fail over on only a few statuses, and Carrel itself never sends this one with a body.
 */
export const HAND_OVER_STATUS = 416;
