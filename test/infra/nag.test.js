import { Bucket } from "aws-cdk-lib/aws-s3";
import { AwsSolutionsChecks } from "cdk-nag";
import { describe, expect, it } from "vitest";
import { CONFIGURED } from "./configured.js";
import { synthesiseAfresh } from "./synthesised.js";

const findings = (stack) =>
  new AwsSolutionsChecks()
    .validateScope(stack)
    .violations.flatMap(({ ruleName, violatingResources }) =>
      violatingResources.map(({ constructPath }) => `${ruleName} ${constructPath}`),
    );

describe("cdk-nag's AwsSolutions pack", () => {
  it("passes a stack with every setting", () => {
    expect(findings(synthesiseAfresh({ settings: CONFIGURED }).construct)).toEqual([]);
  });

  it("passes the default stack, and still judges what another app puts beside it", () => {
    const { construct } = synthesiseAfresh();
    expect(findings(construct)).toEqual([]);
    new Bucket(construct, "Other");
    expect(findings(construct)).toContain("AwsSolutions-S1 Library/Other/Resource");
  });
});
