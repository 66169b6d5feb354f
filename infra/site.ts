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
import { FunctionUrlAuthType, type IFunction, InvokeMode } from "aws-cdk-lib/aws-lambda";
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

const UNCACHED = {
  // Every answer rests on the access rules of the moment.
  cachePolicy: CachePolicy.CACHING_DISABLED,
  originRequestPolicy: OriginRequestPolicy.ALL_VIEWER_EXCEPT_HOST_HEADER,
  // Compression may drop Content-Length, without which ReplayWeb.page refuses a manifest.
  compress: false,
};

/** Replies at these paths may pass the 6 MB that a function can return in one piece. */
const STREAMED_PATHS = { portal: ["/cdx", "/timemap/*", "/api/pages/*"], replay: ["/web/*"] };

/** Two functions that only read, with one package and one role, behind a distribution of their own. */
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
    const runtime = {
      memorySize: 1024,
      environment: { ...backend.environment, CARREL_PARAMETER: parameterName },
    };
    const site = carrelFunction(this, name, {
      ...runtime,
      // Just under CloudFront's 30 s, so that a slow request gets Carrel's answer and a line in the log.
      timeout: Duration.seconds(29),
    });
    // Apart from the other, as a streamed reply may lose Content-Length, and needs longer.
    const streamer = carrelFunction(new Construct(this, "Streamed"), name, {
      ...runtime,
      description: `Carrel's ${name}, streamed`,
      handler: "dist/index.streamed",
      role: site.role,
      // Lambda streams up to 200 MB, at 2 MB/s.
      timeout: Duration.minutes(5),
    });
    this.grantPrincipal = site.grantPrincipal;
    backend.storage.grantReadCatalog(site);
    backend.search.grantRead(site);
    // By name: the parameter holds this site's address, so a reference to it would be a dependency cycle.
    const parameterArn = stack.formatArn({ service: "ssm", resource: `parameter${parameterName}` });
    site.addToRolePolicy(new PolicyStatement({ actions: ["ssm:GetParameter"], resources: [parameterArn] }));

    const common = behind(site, InvokeMode.BUFFERED);
    const cached = { ...common, cachePolicy: this.#staticCache(), compress: true };
    const streamed = { ...behind(streamer, InvokeMode.RESPONSE_STREAM), ...UNCACHED };
    const distribution = new Distribution(this, "Distribution", {
      comment: `Carrel's ${name} (${stack.stackName})`,
      httpVersion: HttpVersion.HTTP2_AND_3,
      defaultBehavior: { ...common, ...UNCACHED },
      additionalBehaviors: Object.fromEntries([
        ...staticPaths.map((path) => [path, cached]),
        ...STREAMED_PATHS[name].map((path) => [path, streamed]),
      ]),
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

function behind(lambda: IFunction, invokeMode: InvokeMode) {
  const functionUrl = lambda.addFunctionUrl({ authType: FunctionUrlAuthType.AWS_IAM, invokeMode });
  return {
    origin: FunctionUrlOrigin.withOriginAccessControl(functionUrl),
    viewerProtocolPolicy: ViewerProtocolPolicy.REDIRECT_TO_HTTPS,
  };
}
