import { Duration, Stack } from "aws-cdk-lib";
import {
  CachePolicy,
  CacheQueryStringBehavior,
  Distribution,
  HttpVersion,
  OriginRequestPolicy,
  ViewerProtocolPolicy,
} from "aws-cdk-lib/aws-cloudfront";
import { FunctionUrlOrigin } from "aws-cdk-lib/aws-cloudfront-origins";
import { type IGrantable, type IPrincipal, PolicyStatement } from "aws-cdk-lib/aws-iam";
import { FunctionUrlAuthType } from "aws-cdk-lib/aws-lambda";
import { Construct } from "constructs";
import type { Backend } from "./backend.ts";
import { carrelFunction } from "./carrel-function.ts";

export interface SiteProps {
  name: "portal" | "replay";
  /** Path patterns of files that are the same for every reader, and so may be cached. */
  staticPaths: string[];
  /** The SSM parameter that holds both sites' addresses. */
  parameterName: string;
}

/** CloudFront keeps these for 10 s even with caching off, under a key that leaves out the query. */
const CACHED_ERRORS = [404, 414, 500, 501, 502, 503, 504];

/** A function that only reads, behind a distribution of its own. */
export class Site extends Construct implements IGrantable {
  /** An origin, with no slash at its end. */
  readonly url: string;
  readonly grantPrincipal: IPrincipal;

  constructor(
    scope: Construct,
    id: string,
    backend: Backend,
    { name, staticPaths, parameterName }: SiteProps,
  ) {
    super(scope, id);
    const stack = Stack.of(this);
    const site = carrelFunction(this, name, {
      // Just under CloudFront's 30 s, so that a slow request gets Carrel's answer and a line in the log.
      timeout: Duration.seconds(29),
      memorySize: 1024,
      environment: { ...backend.environment, CARREL_PARAMETER: parameterName },
    });
    this.grantPrincipal = site.grantPrincipal;
    backend.storage.grantReadCatalog(site);
    backend.search.grantRead(site);
    // By name: the parameter holds this site's address, so a reference to it would be a dependency cycle.
    const parameterArn = stack.formatArn({ service: "ssm", resource: `parameter${parameterName}` });
    site.addToRolePolicy(new PolicyStatement({ actions: ["ssm:GetParameter"], resources: [parameterArn] }));

    const functionUrl = site.addFunctionUrl({ authType: FunctionUrlAuthType.AWS_IAM });
    const common = {
      origin: FunctionUrlOrigin.withOriginAccessControl(functionUrl),
      viewerProtocolPolicy: ViewerProtocolPolicy.REDIRECT_TO_HTTPS,
    };
    const cached = { ...common, cachePolicy: this.#staticCache(), compress: true };
    const distribution = new Distribution(this, "Distribution", {
      comment: `Carrel's ${name} (${stack.stackName})`,
      httpVersion: HttpVersion.HTTP2_AND_3,
      defaultBehavior: {
        ...common,
        // Every answer rests on the access rules of the moment.
        cachePolicy: CachePolicy.CACHING_DISABLED,
        originRequestPolicy: OriginRequestPolicy.ALL_VIEWER_EXCEPT_HOST_HEADER,
        // Compression may drop Content-Length, without which ReplayWeb.page refuses a manifest.
        compress: false,
      },
      additionalBehaviors: Object.fromEntries(staticPaths.map((path) => [path, cached])),
      errorResponses: CACHED_ERRORS.map((httpStatus) => ({ httpStatus, ttl: Duration.seconds(0) })),
    });
    this.url = `https://${distribution.distributionDomainName}`;
  }

  /** Keeps a file for as long as the function's Cache-Control says, and no longer. */
  #staticCache(): CachePolicy {
    return new CachePolicy(this, "StaticCache", {
      minTtl: Duration.seconds(0),
      defaultTtl: Duration.seconds(0),
      queryStringBehavior: CacheQueryStringBehavior.all(),
      enableAcceptEncodingGzip: true,
      enableAcceptEncodingBrotli: true,
    });
  }
}
