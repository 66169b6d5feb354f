import * as z from "zod";

/** Whether nothing on the way to an address can read a cookie or a token. */
export function isSecureAddress(address: string): boolean {
  const url = URL.parse(address);
  return url?.protocol === "https:" || /^(127\.0\.0\.1|\[::1\]|(.+\.)?localhost)$/.test(url?.hostname ?? "");
}

const name = z.string().trim().min(1);

/** `signIn` in carrel.json. Without `issuer`, a stack makes a Cognito pool. */
export const signInSchema = z
  .strictObject({
    issuer: z
      .url({ protocol: /^https?$/ })
      .refine(isSecureAddress, "Give an https address")
      .optional(),
    clientId: name.optional(),
    /** For a stack: the name of the Secrets Manager secret that holds the client's secret. */
    clientSecretName: name.optional(),
    scope: name.default("openid email profile"),
    groupsClaim: name.default("groups"),
    staffGroup: name.optional(),
    /** Verified e-mail addresses, or the provider's subject ids. */
    staff: z.array(name).default([]),
  })
  .refine(({ issuer, clientId }) => !issuer === !clientId, 'Give "issuer" and "clientId" together')
  .refine(
    ({ staffGroup, staff }) => staffGroup || staff.length > 0,
    'Say who is staff, with "staffGroup" or "staff"',
  );

export type SignInSettings = z.output<typeof signInSchema>;
